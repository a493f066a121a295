//go:build linux

package pods

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// sandbox is a running pod.
type sandbox struct {
	pod        *corev1.Pod
	network    *network
	cancel     context.CancelFunc
	containers sync.WaitGroup
}

func (s *sandbox) stop() {
	s.cancel()
	s.containers.Wait()
}

// container is all that one run of a container needs.
type container struct {
	root string
	// mounts has, for each path inside, the file or folder outside.
	mounts  map[string]string
	command []string
	env     []string
	log     string
}

func (n *Node) start(ctx context.Context, pod *corev1.Pod, workload *Workload) (*sandbox, error) {
	own := APIServer(n.cluster)
	routes := append([]Route{own, {Host: "kubernetes.default.svc", Port: 443, Dial: own.Dial}}, workload.Routes...)
	hosts := filepath.Join(n.folderOf(pod), "hosts")
	if err := os.WriteFile(hosts, hostsFile(pod, routes), 0o600); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	network, err := newNetwork(ctx, routes)
	if err != nil {
		cancel()
		return nil, err
	}
	started := &sandbox{pod: pod, network: network, cancel: cancel}
	for _, spec := range pod.Spec.Containers {
		c := container{
			root:    filepath.Join(n.folderOf(pod), "containers", spec.Name),
			mounts:  map[string]string{"/etc/hosts": hosts, os.DevNull: os.DevNull},
			command: slices.Concat(spec.Command, spec.Args),
			env:     append(environment(pod, spec), "PATH=/", "KUBERNETES_SERVICE_HOST="+loopback, fmt.Sprint("KUBERNETES_SERVICE_PORT=", own.Port)),
			log:     n.Log(workload.Deployment, spec.Name),
		}
		if len(spec.Command) == 0 && workload.Image.Entrypoint != "" {
			c.command = slices.Insert(c.command, 0, workload.Image.Entrypoint)
		}
		maps.Copy(c.mounts, workload.Image.Files)
		for _, mount := range spec.VolumeMounts {
			c.mounts[mount.MountPath] = n.volumeFolder(pod, mount.Name)
		}
		started.containers.Go(func() {
			wait.UntilWithContext(ctx, func(ctx context.Context) { c.runOnce(ctx, network) }, time.Second)
		})
	}
	return started, nil
}

func hostsFile(pod *corev1.Pod, routes []Route) []byte {
	names := []string{loopback, "localhost"}
	for _, route := range routes {
		names = append(names, route.Host)
	}
	lines := []string{strings.Join(names, " ")}
	for _, alias := range pod.Spec.HostAliases {
		lines = append(lines, alias.IP+" "+strings.Join(alias.Hostnames, " "))
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

func environment(pod *corev1.Pod, spec corev1.Container) []string {
	var env []string
	for _, variable := range spec.Env {
		value := variable.Value
		if variable.ValueFrom != nil {
			value = fieldOf(pod, variable.ValueFrom.FieldRef)
		}
		env = append(env, variable.Name+"="+value)
	}
	return env
}

func fieldOf(pod *corev1.Pod, field *corev1.ObjectFieldSelector) string {
	if field == nil {
		return ""
	}
	return map[string]string{"metadata.namespace": pod.Namespace, "metadata.name": pod.Name, "metadata.uid": string(pod.UID)}[field.FieldPath]
}

func (c container) runOnce(ctx context.Context, network *network) {
	log, err := os.OpenFile(c.log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer func() { _ = log.Close() }()
	err = network.inside(func() error {
		if err := c.mount(); err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, c.command[0], c.command[1:]...)
		cmd.Dir = "/"
		cmd.Env = c.env
		cmd.Stdout = log
		cmd.Stderr = log
		// Its children end with it, for it is the first process of its namespace.
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: c.root, Cloneflags: unix.CLONE_NEWPID, Pdeathsig: unix.SIGKILL}
		return cmd.Run()
	})
	_, _ = fmt.Fprintf(log, "pods: the container ended (%v)\n", err)
}

// mount changes only what the calling thread sees.
func (c container) mount() error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("make a mount namespace: %w", err)
	}
	if err := errors.Join(unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""), os.MkdirAll(filepath.Join(c.root, "tmp"), 0o700)); err != nil {
		return err
	}
	for _, inside := range slices.Sorted(maps.Keys(c.mounts)) {
		if err := bind(c.mounts[inside], filepath.Join(c.root, inside)); err != nil {
			return fmt.Errorf("mount %s: %w", inside, err)
		}
	}
	return nil
}

func bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o700)
	} else {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, nil, 0o600))
	}
	if err != nil {
		return err
	}
	return unix.Mount(source, target, "", unix.MS_BIND, "")
}
