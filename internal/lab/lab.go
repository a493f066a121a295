// Package lab runs real Kubernetes control planes on loopback, and Espalier on
// them as a user would: through the CLI, under its own service accounts.
// The demo, the tests and espalier-lab all use it.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/espalier-fleet/espalier/internal/lab/controlplane"
)

// HubName is the name of the cluster that Up makes the hub.
const HubName = "hub"

// Options describe a lab.
type Options struct {
	Dir string
	// Programs is the folder with Espalier's programs; by default this program's, or else the path.
	Programs string
	Progress io.Writer
	// CertificateLifetime is that of the certificates which the clusters sign; by default a year.
	CertificateLifetime time.Duration
}

// Lab is some clusters that end together.
type Lab struct {
	options      Options
	controlPlane controlplane.Programs
	lock         *flock.Flock
	lifetime     context.Context //nolint:containedctx // It ends the node simulators at Close.
	end          context.CancelFunc

	mu       sync.Mutex
	clusters map[string]*Cluster
}

// ErrRunning means that another lab uses the folder.
var ErrRunning = errors.New("a lab is running in that folder")

// lockName also marks a folder as a lab's, and so as safe to clear.
const lockName = "lab.lock"

// New prepares an empty lab. The caller must Close it.
func New(ctx context.Context, options Options) (*Lab, error) {
	var err error
	if options.Dir, err = filepath.Abs(options.Dir); err != nil {
		return nil, err
	}
	l := &Lab{options: options, clusters: map[string]*Cluster{}}
	if l.lock, err = claim(options.Dir); err != nil {
		return nil, err
	}
	l.lifetime, l.end = context.WithCancel(context.WithoutCancel(ctx))
	err = errors.Join(clean(options.Dir), os.RemoveAll(l.logDir()), os.MkdirAll(l.logDir(), 0o700))
	if err == nil {
		l.controlPlane, err = controlplane.Find(ctx, options.Progress)
	}
	if err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func claim(dir string) (*flock.Flock, error) {
	entries, _ := os.ReadDir(dir)
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == lockName }) {
		return nil, fmt.Errorf("%s holds files and is not a lab's folder: choose an empty or new one with --dir", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, ErrRunning
	}
	return lock, nil
}

// Tidy removes what a lab that has ended left in dir, but for its logs. It returns ErrRunning for one that has not.
func Tidy(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, lockName)); errors.Is(err, os.ErrNotExist) {
		return nil
	}
	lock, err := claim(dir)
	if err != nil {
		return err
	}
	return errors.Join(clean(dir), lock.Unlock())
}

func clean(dir string) error {
	data := filepath.Join(dir, dataFolder)
	clusters, _ := os.ReadDir(data)
	for _, cluster := range clusters {
		_ = os.Remove(filepath.Join(dir, cluster.Name()+".kubeconfig")) // A cluster may not have got that far.
	}
	return os.RemoveAll(data)
}

const dataFolder = "data"

func (l *Lab) dataDir() string { return filepath.Join(l.options.Dir, dataFolder) }
func (l *Lab) logDir() string  { return filepath.Join(l.options.Dir, "logs") }

// AddClusters starts empty clusters, all at once.
func (l *Lab) AddClusters(ctx context.Context, names ...string) ([]*Cluster, error) {
	clusters := make([]*Cluster, len(names))
	group, ctx := errgroup.WithContext(ctx)
	const atOnce = 4
	group.SetLimit(atOnce)
	for i, name := range names {
		clusters[i] = l.add(name, nil)
		group.Go(func() error { return clusters[i].boot(ctx) })
	}
	return clusters, group.Wait()
}

// AddClusterOn starts a control plane on a machine. Its node is the caller's to start.
func (l *Lab) AddClusterOn(ctx context.Context, name string, machine Machine) (*Cluster, error) {
	cluster := l.add(name, &machine)
	return cluster, cluster.boot(ctx)
}

func (l *Lab) add(name string, machine *Machine) *Cluster {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clusters[name] = &Cluster{Name: name, Kubeconfig: filepath.Join(l.options.Dir, name+".kubeconfig"), lab: l, machine: machine, parts: map[Part]*process{}}
	return l.clusters[name]
}

// Cluster returns nil for a name that the lab does not have.
func (l *Lab) Cluster(name string) *Cluster {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.clusters[name]
}

// Close ends every program, and removes all but the logs.
func (l *Lab) Close() error {
	l.end()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, cluster := range l.clusters {
		cluster.ShutDown()
	}
	return errors.Join(clean(l.options.Dir), l.lock.Unlock())
}

// Names returns the hub's name and those of that many spokes.
func Names(spokes int) []string {
	names := []string{HubName}
	for i := range spokes {
		names = append(names, fmt.Sprintf("edge-%d", i+1))
	}
	return names
}
