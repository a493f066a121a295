// Package controlplane finds, fetches or builds the lab's etcd and Kubernetes, once, into the user's cache.
package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

const (
	condaVersion  = "1.34.3"
	moduleVersion = "1.37.2"
	etcdVersion   = "3.7.4"

	// VersionVariable set to a version above chooses that Kubernetes.
	VersionVariable = "ESPALIER_LAB_KUBERNETES"

	apiServer         = "kube-apiserver"
	controllerManager = "kube-controller-manager"
)

// Programs are the paths of a control plane's programs.
type Programs struct {
	Etcd, APIServer, ControllerManager string
}

type finder struct {
	cache    string
	progress io.Writer
}

func newFinder(progress io.Writer) (finder, error) {
	userCache, err := os.UserCacheDir()
	if err != nil {
		return finder{}, fmt.Errorf("find a cache folder: %w: set XDG_CACHE_HOME", err)
	}
	return finder{cache: filepath.Join(userCache, "espalier-lab"), progress: progress}, nil
}

// Find returns the programs, and tells progress where each came from.
func Find(ctx context.Context, progress io.Writer) (Programs, error) {
	f, err := newFinder(progress)
	if err != nil {
		return Programs{}, err
	}
	p := Programs{Etcd: f.asset("etcd"), APIServer: f.asset(apiServer), ControllerManager: f.asset(controllerManager)}
	if p.APIServer == "" || p.ControllerManager == "" {
		folder, err := f.kubernetes(ctx)
		if err != nil {
			return Programs{}, err
		}
		p.APIServer = cmp.Or(p.APIServer, filepath.Join(folder, apiServer))
		p.ControllerManager = cmp.Or(p.ControllerManager, filepath.Join(folder, controllerManager))
	}
	if p.Etcd == "" {
		folder, err := f.cached(ctx, "etcd-"+etcdVersion, "etcd "+etcdVersion+" from Go modules", "a minute or two", buildEtcd)
		if err != nil {
			return Programs{}, err
		}
		p.Etcd = filepath.Join(folder, "etcd")
	}
	return p, nil
}

// FindEtcdutl is Find for the program that restores etcd's snapshots.
func FindEtcdutl(ctx context.Context, progress io.Writer) (string, error) {
	f, err := newFinder(progress)
	if err != nil {
		return "", err
	}
	if path := f.asset("etcdutl"); path != "" {
		return path, nil
	}
	folder, err := f.cached(ctx, "etcdutl-"+etcdVersion, "etcdutl "+etcdVersion+" from Go modules", "a minute or two", buildEtcdutl)
	return filepath.Join(folder, "etcdutl"), err
}

func (f finder) say(format string, args ...any) {
	_, _ = fmt.Fprintf(f.progress, format+"\n", args...)
}

func (f finder) asset(name string) string {
	folder := os.Getenv("KUBEBUILDER_ASSETS")
	path, err := filepath.Abs(filepath.Join(folder, name))
	if folder == "" || err != nil || !exists(path) {
		return ""
	}
	f.say("Using %s from $KUBEBUILDER_ASSETS", name)
	return path
}

func (f finder) kubernetes(ctx context.Context) (string, error) {
	chosen := os.Getenv(VersionVariable)
	if chosen != "" && chosen != condaVersion && chosen != moduleVersion {
		return "", fmt.Errorf("$%s is %q: set it to %s or %s, or put other programs in $KUBEBUILDER_ASSETS", VersionVariable, chosen, condaVersion, moduleVersion)
	}
	const condaEntry = "kubernetes-" + condaVersion
	_, noMicromamba := exec.LookPath("micromamba")
	if chosen == condaVersion || chosen == "" && (noMicromamba == nil || exists(filepath.Join(f.cache, condaEntry))) {
		folder, err := f.cached(ctx, condaEntry, "Kubernetes "+condaVersion+" from conda-forge", "some seconds", fetchKubernetes(apiServer, controllerManager))
		if err == nil || chosen != "" || ctx.Err() != nil {
			return folder, err
		}
		f.say("%v", err)
	}
	return f.cached(
		ctx,
		"kubernetes-"+moduleVersion,
		"Kubernetes "+moduleVersion+" from Go modules",
		"10 to 20 CPU minutes; with micromamba on the path, seconds",
		buildKubernetes,
	)
}

// maker puts programs in out, and may use scratch.
type maker func(ctx context.Context, scratch, out string) error

// cached returns a folder of the cache, which appears whole or not at all.
func (f finder) cached(ctx context.Context, entry, what, takes string, fill maker) (string, error) {
	folder := filepath.Join(f.cache, entry)
	if exists(folder) {
		f.say("Using %s (cached)", what)
		return folder, nil
	}
	f.say("Getting %s into %s. This happens once and takes %s.", what, f.cache, takes)
	started := time.Now()
	reporting, stop := context.WithCancel(ctx)
	var reporter sync.WaitGroup
	defer reporter.Wait()
	defer stop()
	reporter.Go(func() {
		for timing.Pause(reporting, 15*time.Second) {
			f.say("  still at it after %s", time.Since(started).Round(time.Second))
		}
	})
	if err := fillOnce(ctx, folder, fill); err != nil {
		return "", fmt.Errorf("get %s: %w", what, err)
	}
	return folder, nil
}

func fillOnce(ctx context.Context, folder string, fill maker) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o750); err != nil {
		return err
	}
	lock := flock.New(folder + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	if exists(folder) {
		return nil // Another lab was faster.
	}
	scratch := folder + ".partial"
	out := filepath.Join(scratch, "out")
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(out, 0o750)); err != nil {
		return err
	}
	if err := fill(ctx, scratch, out); err != nil {
		return err
	}
	return os.Rename(out, folder)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
