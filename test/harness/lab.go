// Package harness is what the black-box suites share: labs that end with their
// test, clusters to apply YAML to, and waits that say what they last saw.
package harness

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/lab/controlplane"
)

// Root is the checkout, as seen from a suite's folder.
const Root = "../.."

// Programs is the folder with the programs under test.
var Programs string

// Main runs a suite, after building the programs unless $ESPALIER_BIN has them.
func Main(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		fmt.Println("skipping the lab tests, because of -short")
		return
	}
	log.SetLogger(logr.Discard())
	// Lab tests mostly wait, so more of them fit than there are cores.
	if !slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.parallel") }) {
		_ = flag.Set("test.parallel", "5")
	}
	if err := prepare(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	if shared.lab != nil && !closeLab(shared.lab, shared.dir, code != 0, func(args ...any) { fmt.Println(args...) }) {
		code = 1
	}
	os.Exit(code)
}

func prepare() (err error) {
	Programs = os.Getenv("ESPALIER_BIN")
	if Programs == "" {
		if Programs, err = filepath.Abs(Root + "/bin"); err != nil {
			return err
		}
		if output, err := exec.CommandContext(context.Background(), "go", "build", "-o", Programs+"/", Root+"/cmd/...").CombinedOutput(); err != nil {
			return fmt.Errorf("build the programs: %w\n%s", err, output)
		}
	}
	_, err = controlplane.Find(context.Background(), os.Stdout)
	return err
}

// Build compiles a further program of the checkout, and returns its path.
func Build(t testing.TB, folder string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(folder))
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", program, Root+"/"+folder).CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", folder, err, output)
	}
	return program
}

// Lab is a lab as one test sees it.
type Lab struct {
	*lab.Lab
	t testing.TB
}

func openLab(options lab.Options) (*lab.Lab, string, error) {
	dir, err := os.MkdirTemp("", "espalier-test-")
	if err != nil {
		return nil, "", err
	}
	options.Dir = dir
	options.Programs = Programs
	options.Progress = io.Discard
	l, err := lab.New(context.Background(), options)
	return l, dir, err
}

// closeLab also reports whether the programs ran without a panic or a data race.
func closeLab(l *lab.Lab, dir string, keepLogs bool, say func(...any)) (clean bool) {
	clean = l.Close() == nil
	logs, _ := filepath.Glob(filepath.Join(dir, "logs", "*-espalier.log"))
	for _, file := range logs {
		text, _ := os.ReadFile(file)
		for _, sign := range []string{"DATA RACE", "panic:", "Observed a panic", "fatal error:"} {
			if strings.Contains(string(text), sign) {
				say(file, "shows", sign)
				clean = false
			}
		}
	}
	if keepLogs || !clean {
		say("the lab's logs are in", dir)
		return clean
	}
	return os.RemoveAll(dir) == nil
}

// NewLab starts a lab for a test that stops its hub or needs one of its own.
func NewLab(t testing.TB, options lab.Options) Lab {
	t.Helper()
	l, dir, err := openLab(options)
	Must(t, err)
	t.Cleanup(func() {
		if !closeLab(l, dir, t.Failed(), t.Log) {
			t.Fail()
		}
	})
	return Lab{l, t}
}

// Add starts empty clusters, which end with the test.
func (l Lab) Add(names ...string) []Cluster {
	l.t.Helper()
	started, err := l.AddClusters(l.t.Context(), names...)
	Must(l.t, err)
	clusters := make([]Cluster, len(started))
	for i, cluster := range started {
		l.t.Cleanup(cluster.ShutDown)
		clusters[i] = Wrap(l.t, cluster)
	}
	return clusters
}

// NewFleet starts a hub of the test's own with one joined cluster.
func NewFleet(t testing.TB, options lab.Options, hubArgs ...string) (hub, edge Cluster) {
	t.Helper()
	clusters := NewLab(t, options).Add(lab.Names(1)...)
	hub = clusters[0]
	edge = clusters[1]
	Must(t, hub.InstallHub(t.Context(), hubArgs...))
	Must(t, edge.Join(t.Context(), hub.Cluster))
	return hub, edge
}

var shared struct {
	once sync.Once
	lab  *lab.Lab
	dir  string
	err  error
}

// Shared returns the hub and the cluster edge-1 that most tests use side by
// side. A test must not stop them, and must keep to names of its own.
func Shared(t *testing.T) (hub, edge Cluster) {
	t.Helper()
	t.Parallel()
	shared.once.Do(func() {
		ctx := context.Background()
		shared.lab, shared.dir, shared.err = openLab(lab.Options{})
		if shared.err != nil {
			return
		}
		var clusters []*lab.Cluster
		clusters, shared.err = shared.lab.AddClusters(ctx, lab.Names(1)...)
		if shared.err == nil {
			shared.err = clusters[0].InstallHub(ctx, "--addon-grace=8s")
		}
		if shared.err == nil {
			shared.err = clusters[1].Join(ctx, clusters[0])
		}
	})
	Must(t, shared.err)
	return Wrap(t, shared.lab.Cluster(lab.HubName)), Wrap(t, shared.lab.Cluster("edge-1"))
}

// NewSpoke starts an empty cluster beside the shared hub.
func NewSpoke(t *testing.T, name string) Cluster {
	t.Helper()
	return Lab{shared.lab, t}.Add(name)[0]
}

// SharedWithOwnSpoke returns the shared hub, and a joined cluster that the test may stop.
func SharedWithOwnSpoke(t *testing.T, name string, agentArgs ...string) (hub, edge Cluster) {
	t.Helper()
	hub, _ = Shared(t)
	edge = NewSpoke(t, name)
	Must(t, edge.Join(t.Context(), hub.Cluster, agentArgs...))
	return hub, edge
}

// Sample reads a public manifest from beside the checkout, and skips the test without it.
func Sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root, "..", "shared", "samples", name))
	if err != nil {
		t.Skipf("skipping, because the samples are not beside the checkout: %v", err)
	}
	return string(data)
}
