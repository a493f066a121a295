//go:build nodes && linux

package nodes

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/harness"
)

// Options describe a cluster.
type Options struct {
	Name string
	// WithoutCNI leaves the node NotReady, and able to run only pods on the host network, until its CNIFile is written.
	WithoutCNI bool
}

// Cluster has one real node. Its Config and Kubeconfig work from the tests, and from the pods of every cluster.
type Cluster struct {
	harness.Cluster
	// Node is the node's name, and Address where it and the API server are.
	Node    string
	Address netip.Addr
	// CNIFile is a path, the same for a hostPath volume as for the test. With CNIConfig in it, pods have a network.
	CNIFile, CNIConfig string

	machine *machine
	t       testing.TB
}

// Start starts empty clusters, all at once, which end with the test.
func Start(t testing.TB, options ...Options) []Cluster {
	t.Helper()
	sandbox := sandboxImage(t)
	l := harness.NewLab(t, lab.Options{})
	machines := make([]machine, len(options))
	group, ctx := errgroup.WithContext(t.Context())
	for i, o := range options {
		t.Cleanup(func() {
			if err := machines[i].stop(); err != nil {
				t.Errorf("cluster %s: %v", o.Name, err)
			}
		})
		group.Go(func() error {
			if err := boot(ctx, l.Lab, &machines[i], o, sandbox); err != nil {
				return fmt.Errorf("start cluster %s: %w", o.Name, err)
			}
			return nil
		})
	}
	harness.Must(t, group.Wait())
	clusters := make([]Cluster, len(options))
	for i, o := range options {
		m := &machines[i]
		clusters[i] = Cluster{
			Cluster: harness.Wrap(t, l.Cluster(o.Name)), Node: nodeName(o.Name), Address: m.slot.address(),
			CNIFile: m.cniFile(), CNIConfig: m.cniConfig(), machine: m, t: t,
		}
	}
	return clusters
}

func boot(ctx context.Context, l *lab.Lab, m *machine, o Options, sandbox Image) error {
	if err := m.start(ctx); err != nil {
		return err
	}
	cluster, err := l.AddClusterOn(ctx, o.Name, lab.Machine{Enter: m.enter("--net"), Address: m.slot.address(), Services: m.slot.services()})
	if err == nil && !o.WithoutCNI {
		err = writeFile(m.cniFile(), m.cniConfig())
	}
	if err == nil {
		err = m.startNode(ctx, cluster, sandbox)
	}
	if err != nil {
		return err
	}
	core, err := kubernetes.NewForConfig(cluster.Config)
	if err != nil {
		return err
	}
	return m.await(ctx, "the node", func(ctx context.Context) error { return takesPods(ctx, core, o) })
}

func takesPods(ctx context.Context, core kubernetes.Interface, o Options) error {
	node, err := core.CoreV1().Nodes().Get(ctx, nodeName(o.Name), metav1.GetOptions{})
	if err != nil {
		return err
	}
	// A node is tainted from its creation until it is ready.
	if !o.WithoutCNI && len(node.Spec.Taints) > 0 {
		return fmt.Errorf("it has the taints %v and the conditions %v", node.Spec.Taints, node.Status.Conditions)
	}
	_, err = core.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
	return err
}

// In returns the cluster for a subtest.
func (c Cluster) In(t testing.TB) Cluster {
	c.Cluster = c.Cluster.In(t)
	c.t = t
	return c
}

// Load puts images on the node, which can pull none. A pod's pull policy must not be Always.
func (c Cluster) Load(images ...Image) {
	c.t.Helper()
	for _, image := range images {
		harness.Must(c.t, c.machine.load(c.t.Context(), image))
	}
}

// InstallCNI gives a cluster that was started WithoutCNI its pod network.
func (c Cluster) InstallCNI() {
	c.t.Helper()
	harness.Must(c.t, writeFile(c.CNIFile, c.CNIConfig))
}

// PodLogs returns what the pods that match a label selector have printed, oldest first.
func (c Cluster) PodLogs(namespace, selector string) (string, error) {
	core, err := kubernetes.NewForConfig(c.Config)
	if err != nil {
		return "", err
	}
	api := core.CoreV1().Pods(namespace)
	pods, err := api.List(c.t.Context(), metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return "", err
	}
	if len(pods.Items) == 0 {
		return "", fmt.Errorf("no pod in %s on %s matches %q", namespace, c.Name, selector)
	}
	slices.SortStableFunc(pods.Items, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	var logs strings.Builder
	for _, pod := range pods.Items {
		for _, container := range pod.Spec.Containers {
			result := api.GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name}).Do(c.t.Context())
			if err := result.Error(); err != nil {
				return "", fmt.Errorf("read the log of pod %s on %s: %w", pod.Name, c.Name, err)
			}
			text, _ := result.Raw()
			logs.Write(text)
		}
	}
	return logs.String(), nil
}

// Prints is a check that PodLogs mention every part.
func (c Cluster) Prints(namespace, selector string, parts ...string) func() error {
	return func() error {
		logs, err := c.PodLogs(namespace, selector)
		if err != nil {
			return err
		}
		return harness.Mentions(logs, parts...)
	}
}
