//go:build nodes && linux

package nodes

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	suiteNamespaces   = unix.CLONE_NEWNET | unix.CLONE_NEWNS | unix.CLONE_NEWPID
	machineNamespaces = suiteNamespaces | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC
)

// The kubelet, containerd and the CNI plugins have paths under these built in.
const (
	runFolder = "/run"
	libFolder = "/var/lib"
	logFolder = "/var/log"
)

// kubeletTunables are machine-wide settings that a kubelet changes unless they have these values.
var kubeletTunables = map[string]string{
	"kernel/keys/root_maxbytes": "25000000",
	"kernel/keys/root_maxkeys":  "1000000",
	"kernel/panic":              "10",
	"kernel/panic_on_oops":      "1",
	"vm/overcommit_memory":      "1",
	"vm/panic_on_oom":           "0",
}

// mounter does nothing after its first error, since each mount relies on those before.
type mounter struct{ err error }

func (m *mounter) do(step func() error) {
	if m.err == nil {
		m.err = step()
	}
}

func (m *mounter) mount(source, target, kind string, flags uintptr, options string) {
	m.do(func() error {
		if err := unix.Mount(source, target, kind, flags, options); err != nil {
			return fmt.Errorf("mount %s: %w", target, err)
		}
		return nil
	})
}

func (m *mounter) fresh(kind, target string) { m.mount(kind, target, kind, 0, "") }

func (m *mounter) bind(source, target string) { m.mount(source, target, "", unix.MS_BIND, "") }

func (m *mounter) remount(target string, flags uintptr) {
	m.mount("", target, "", unix.MS_REMOUNT|unix.MS_BIND|flags, "")
}

func (m *mounter) write(path, content string) {
	m.do(func() error { return writeFile(path, content) })
}

// cover shows content in place of a file.
func (m *mounter) cover(target, content string) {
	standIn := filepath.Join(runFolder, "stand-ins", target)
	m.write(standIn, content)
	m.bind(standIn, target)
}

// leaveHost hides the host's processes, sockets and name servers, and protects its kernel settings.
func (m *mounter) leaveHost() {
	resolver, _ := filepath.EvalSymlinks("/etc/resolv.conf")
	m.mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
	m.fresh("proc", "/proc")
	m.bind("/proc/sys", "/proc/sys")
	m.remount("/proc/sys", unix.MS_RDONLY)
	m.fresh("tmpfs", runFolder)
	if strings.HasPrefix(resolver, runFolder+"/") {
		m.write(resolver, "")
	} else if resolver != "" {
		m.cover(resolver, "")
	}
}

func isolateSuite() error {
	var m mounter
	m.leaveHost()
	m.remount("/sys", unix.MS_RDONLY)
	// Wherever its images are, buildah keeps a cache here.
	m.fresh("tmpfs", libFolder)
	return m.err
}

// isolateMachine must be called in the machine's cgroup namespace.
func isolateMachine(disk layout) error {
	cgroups, err := hierarchies()
	m := mounter{err: err}
	m.leaveHost()

	// These settings belong to the network namespace.
	m.bind("/proc/sys/net", "/proc/sys/net")
	m.remount("/proc/sys/net", 0)
	m.write("/proc/sys/net/ipv4/ip_forward", "1")
	for name, value := range kubeletTunables {
		m.cover("/proc/sys/"+name, value)
	}

	// Mounted anew, each hierarchy has the machine's cgroup as its root.
	m.do(func() error { return unix.Unmount(cgroupMounts, unix.MNT_DETACH) })
	m.fresh("sysfs", "/sys")
	m.remount("/sys", unix.MS_RDONLY)
	m.fresh("tmpfs", cgroupMounts)
	for _, h := range cgroups {
		kind := "cgroup"
		options := h.controllers
		if options == "" {
			kind = "cgroup2"
		} else if strings.HasPrefix(options, "name=") {
			options += ",none"
		}
		m.do(func() error { return os.Mkdir(h.mountPoint(), 0o750) })
		m.mount(kind, h.mountPoint(), kind, 0, options)
	}

	m.bind(disk.Lib, libFolder)
	m.bind(disk.Log, logFolder)
	// Volumes need propagation. The mounts were made private first, so none reaches the host.
	m.mount("", "/", "", unix.MS_REC|unix.MS_SHARED, "")
	return m.err
}

func writeFile(path, content string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600))
}
