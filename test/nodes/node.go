//go:build nodes && linux

package nodes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/lab/controlplane"
)

// The further parts of a cluster with a real node. All have a Log, but only the Scheduler can be killed.
const (
	Scheduler  lab.Part = "scheduler"
	Containerd lab.Part = "containerd"
	Kubelet    lab.Part = "kubelet"
	Proxy      lab.Part = "proxy"
)

// Root may lack CAP_SYS_RESOURCE, so nothing here lowers an OOM score.
const containerdConfig = `version = 2
# The first writes to /opt, and the second loads a kernel module.
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]

[plugins."io.containerd.grpc.v1.cri"]
restrict_oom_score_adj = true
sandbox_image = %q
cni = { bin_dir = %q, conf_dir = %q }
`

const kubeletConfig = `kind: KubeletConfiguration
apiVersion: kubelet.config.k8s.io/v1beta1
authentication:
  x509:
    clientCAFile: %q
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
volumePluginDir: /var/lib/kubelet/volume-plugins
# The disk is the host's, however full, and an image that is collected cannot be pulled again.
evictionHard:
  memory.available: 100Mi
imageGCHighThresholdPercent: 100
# A changed Secret reaches a pod's volume at the next sync, by default up to a minute later.
syncFrequency: 5s
`

// Pods leave the node under its address, so other machines need no route back to them.
const cniConfig = `{"name": "pods", "cniVersion": "1.0.0", "plugins": [{
  "type": "bridge", "isGateway": true, "ipMasq": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "ranges": [[{"subnet": %q}]], "routes": [{"dst": %q}]}}]}
`

func (m *machine) path(name string) string { return filepath.Join(m.folder, name) }

func (m *machine) cniFile() string { return m.path("cni/10-pods.conflist") }

func (m *machine) cniConfig() string { return fmt.Sprintf(cniConfig, m.slot.pods(), private) }

func nodeName(cluster string) string { return cluster + "-node" }

// startNode makes the machine the node of a cluster whose control plane runs.
func (m *machine) startNode(ctx context.Context, cluster *lab.Cluster, sandbox Image) error {
	programs, err := controlplane.FindNode(ctx, io.Discard)
	if err != nil {
		return err
	}
	// Beside the lab's own logs, those of the pods outlive a failed test.
	disk := layout{Hostname: nodeName(cluster.Name), Lib: m.path("lib"), Log: strings.TrimSuffix(cluster.Log("node"), ".log")}
	if err := errors.Join(
		os.Mkdir(disk.Lib, 0o750), os.Mkdir(disk.Log, 0o750),
		writeFile(m.path("ca.crt"), string(cluster.Config.CAData)),
		writeFile(m.path("containerd.toml"), fmt.Sprintf(containerdConfig, sandbox.Name, cniPlugins(), filepath.Dir(m.cniFile()))),
		writeFile(m.path("kubelet.yaml"), fmt.Sprintf(kubeletConfig, m.path("ca.crt"))),
	); err != nil {
		return err
	}
	launch := func(part lab.Part, command ...string) error {
		return m.orders.Encode(daemon{Command: command, Log: cluster.Log(part)})
	}
	if err := errors.Join(m.orders.Encode(disk), launch(Containerd, "containerd", "--config="+m.path("containerd.toml"))); err != nil {
		return err
	}
	// A kubelet exits if its runtime does not answer.
	if err := m.await(ctx, "containerd", func(ctx context.Context) error { return m.load(ctx, sandbox) }); err != nil {
		return err
	}
	kubeconfig := "--kubeconfig=" + cluster.Kubeconfig
	return errors.Join(
		launch(Kubelet, programs.Kubelet, kubeconfig, "--config="+m.path("kubelet.yaml"), "--node-ip="+m.slot.address().String()),
		// A limit on tracked connections would be the whole host's.
		launch(
			Proxy,
			programs.Proxy,
			kubeconfig,
			"--proxy-mode=iptables",
			"--cluster-cidr="+m.slot.pods().String(),
			"--conntrack-max-per-core=0",
			"--oom-score-adj=0",
		),
		cluster.Run(ctx, Scheduler, append(m.enter("--net"), programs.Scheduler, kubeconfig, "--secure-port=0", "--leader-elect=false")...),
	)
}

func (m *machine) load(ctx context.Context, image Image) error {
	_, err := run(ctx, append(m.enter("--mount", "--net", "--pid"), "ctr", "--namespace=k8s.io", "images", "import", image.archive)...)
	return err
}
