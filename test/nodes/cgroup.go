//go:build nodes && linux

package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const cgroupMounts = "/sys/fs/cgroup"

// hierarchy is a line of /proc/self/cgroup.
type hierarchy struct {
	// controllers is empty for the unified hierarchy.
	controllers string
	// own is this process's cgroup.
	own string
}

func hierarchies() ([]hierarchy, error) {
	text, err := os.ReadFile("/proc/self/cgroup")
	var found []hierarchy
	for line := range strings.Lines(string(text)) {
		if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); len(fields) == 3 {
			if h := (hierarchy{controllers: fields[1], own: fields[2]}); exists(h.mountPoint()) {
				found = append(found, h)
			}
		}
	}
	return found, err
}

func (h hierarchy) mountPoint() string {
	return filepath.Join(cgroupMounts, cmp.Or(strings.TrimPrefix(h.controllers, "name="), "unified"))
}

// cgroup is a path below this process's own cgroup in every hierarchy, so the caller's limits still hold.
type cgroup string

func suiteCgroup(state string) cgroup { return cgroup(filepath.Base(state)) }

func (g cgroup) child(name string) cgroup { return g + "/" + cgroup(name) }

func (g cgroup) each(do func(folder string) error) error {
	all, err := hierarchies()
	for _, h := range all {
		err = errors.Join(err, do(filepath.Join(h.mountPoint(), h.own, string(g))))
	}
	return err
}

func (g cgroup) create() error {
	return g.each(func(folder string) error {
		err := os.Mkdir(folder, 0o750)
		// A new cpuset is empty, and takes no process until it is filled.
		for _, file := range []string{"cpuset.cpus", "cpuset.mems"} {
			if inherited, absent := os.ReadFile(filepath.Join(filepath.Dir(folder), file)); absent == nil && err == nil {
				err = os.WriteFile(filepath.Join(folder, file), inherited, 0o600)
			}
		}
		return err
	})
}

func (g cgroup) add(pid int) error {
	return g.each(func(folder string) error {
		return os.WriteFile(filepath.Join(folder, "cgroup.procs"), []byte(strconv.Itoa(pid)), 0o600)
	})
}

// remove waits, because a cgroup stays busy for a moment after its last process has ended.
func (g cgroup) remove() error {
	var last error
	if wait.PollUntilContextTimeout(context.Background(), 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		last = g.each(removeFolders)
		return last == nil, nil
	}) != nil {
		return fmt.Errorf("remove cgroup %s: %w", g, last)
	}
	return nil
}

// removeFolders is os.RemoveAll for a tree whose files cannot be removed.
func removeFolders(root string) error {
	if !exists(root) {
		return nil
	}
	var folders []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		}
		return err
	})
	for _, folder := range slices.Backward(folders) {
		err = errors.Join(err, os.Remove(folder))
	}
	return err
}
