//go:build nodes && linux

package nodes

import (
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const caRoots = "/etc/ssl/certs/ca-certificates.crt"

// lacking lists what keeps real nodes from running here, each with its remedy.
func lacking() []string {
	var lacks []string
	if os.Geteuid() != 0 {
		lacks = append(lacks, "they need root")
	} else if err := tryNamespaces(); err != nil {
		lacks = append(lacks, fmt.Sprintf("namespaces cannot be made (%v): use a virtual machine or a privileged container", err))
	}
	if !exists(filepath.Join(cgroupMounts, "memory")) {
		lacks = append(lacks, "they need cgroup v1: boot with systemd.unified_cgroup_hierarchy=0")
	}
	cache, _ := os.UserCacheDir()
	for _, folder := range []string{os.TempDir(), cache} {
		if slices.ContainsFunc([]string{runFolder, libFolder, logFolder}, func(private string) bool { return strings.HasPrefix(folder+"/", private+"/") }) {
			lacks = append(lacks, "a node cannot see "+folder+": point TMPDIR and XDG_CACHE_HOME elsewhere")
		}
	}
	if packages := lackingPackages(); len(packages) > 0 {
		lacks = append(lacks, "programs are missing; on Debian: apt-get install "+strings.Join(packages, " "))
	}
	return lacks
}

func lackingPackages() []string {
	var packages []string
	for name, present := range map[string]bool{
		"buildah":                     onPath("buildah"),
		"busybox-static":              staticBusybox() != "",
		"ca-certificates":             exists(caRoots),
		"containerd":                  onPath("containerd") && onPath("ctr"),
		"containernetworking-plugins": cniPlugins() != "",
		"iproute2":                    onPath("ip"),
		"iptables":                    onPath("iptables"),
		"runc":                        onPath("runc"),
		"util-linux":                  onPath("nsenter"),
	} {
		if !present {
			packages = append(packages, name)
		}
	}
	slices.Sort(packages)
	return packages
}

func tryNamespaces() error {
	cmd := exec.CommandContext(context.Background(), "true")
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: machineNamespaces}
	return cmd.Run()
}

// staticBusybox returns the path of a busybox that runs in an empty image, if there is one.
func staticBusybox() string {
	path, _ := exec.LookPath("busybox")
	program, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = program.Close() }()
	if slices.ContainsFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return ""
	}
	return path
}

// cniPlugins returns the folder of the reference plugins, if they are installed.
func cniPlugins() string {
	for _, folder := range []string{"/usr/lib/cni", "/usr/libexec/cni", "/opt/cni/bin"} {
		if exists(filepath.Join(folder, "bridge")) {
			return folder
		}
	}
	return ""
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
