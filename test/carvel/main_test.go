//go:build peers && linux

// Package carvel runs Espalier with kapp-controller, taken from $CARVEL_BIN.
package carvel

import (
	"path/filepath"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/pods"
)

var folder string

var programs = []string{"kapp-controller", "kapp", "ytt", "vendir"}

func TestMain(m *testing.M) {
	folder = pods.Folder("CARVEL_BIN", append(programs, "release.yml")...)
	IsolatedMain(m)
}

// runKappController runs its pod once somebody has installed it.
func runKappController(t *testing.T, edge Cluster) *pods.Node {
	Must(t, edge.EnableAggregation(t.Context()))
	image := pods.Image{Entrypoint: "/kapp-controller", Files: map[string]string{
		"/etc/pki/tls/certs/ca-bundle.crt.orig": File(t, "ca.crt", string(edge.Config.CAData)),
		"/etc/passwd":                           File(t, "passwd", "kapp-controller:x:0:0::/home/kapp-controller:\n"),
	}}
	for _, program := range programs {
		image.Files["/"+program] = filepath.Join(folder, program)
	}
	return pods.Start(t, edge, pods.Workload{Deployment: "kapp-controller", Image: image})
}
