package chaos

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/lab/controlplane"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	// edgeCount clusters are the fewest with which two stay while one comes and goes.
	edgeCount     = 3
	leaseDuration = 5 * time.Second
	grace         = 3 * leaseDuration
)

// fleet is a lab in which every program reaches its API servers through a link. The test itself goes direct.
type fleet struct {
	t       *testing.T
	hub     Cluster
	hubLink *link
	edges   []*edge
	// restores counts those that the faults have made.
	restores atomic.Int64
}

type edge struct {
	Cluster
	uplink, local *link
	// impaired is when the cluster had a reason not to be heard.
	impaired timeline
}

func newFleet(t *testing.T, certificateLifetime time.Duration) *fleet {
	_, err := controlplane.FindEtcdutl(t.Context(), io.Discard) // Its first build must not count as an outage.
	Must(t, err)
	clusters := NewLab(t, lab.Options{CertificateLifetime: certificateLifetime}).Add(lab.Names(edgeCount)...)
	f := &fleet{t: t, hub: clusters[0], hubLink: newLink(t, clusters[0], func() {})}
	webhooks, err := lab.FreeAddress(t.Context())
	Must(t, err)
	install := []string{"init", "--external", "--webhook-url", "https://" + webhooks}
	Must(t, f.runThrough(f.hubLink, f.hub, install, fmt.Sprint("--lease-duration=", leaseDuration), "--addon-grace=5s"))
	f.hub.Espalier(append(install, "--wait")...)

	var joining errgroup.Group
	for _, cluster := range clusters[1:] {
		e := &edge{Cluster: cluster, local: newLink(t, cluster, func() {})}
		e.uplink = newLink(t, f.hub, func() { e.impaired.open()() })
		f.edges = append(f.edges, e)
		joining.Go(func() error {
			defer e.impaired.open()()
			join, err := f.joinArgs(t.Context(), e)
			if err != nil {
				return err
			}
			return f.runThrough(e.local, e.Cluster, join)
		})
	}
	Must(t, joining.Wait())
	return f
}

func (f *fleet) joinArgs(ctx context.Context, e *edge) ([]string, error) {
	return f.hub.JoinArgs(ctx, "--cluster", e.Name, "--auto-accept", "--ttl=24h", "--hub-apiserver", e.uplink.url)
}

// runThrough runs init or join, and then the program that it prints, with l between that and its cluster.
func (f *fleet) runThrough(l *link, cluster Cluster, install []string, args ...string) error {
	path := filepath.Join(f.t.TempDir(), "kubeconfig")
	printed, err := cluster.CLI(f.t.Context(), append(install, "--process-kubeconfig", path)...)
	if err != nil {
		return err
	}
	config, err := clientcmd.LoadFromFile(path)
	if err != nil {
		return err
	}
	for _, server := range config.Clusters {
		server.Server = l.url
	}
	if err := clientcmd.WriteToFile(*config, path); err != nil {
		return err
	}
	return cluster.RunPrinted(f.t.Context(), printed, args...)
}
