package harness

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/process/processtoken"
)

// FreeAddress is one on loopback.
func FreeAddress(t testing.TB) string {
	t.Helper()
	address, err := lab.FreeAddress(t.Context())
	Must(t, err)
	return address
}

// StandInForPod runs the program that a simulated pod would, under the pod's account.
func (c Cluster) StandInForPod(deployment string, args ...string) {
	c.t.Helper()
	account := client.ObjectKeyFromObject(c.Ref(deployment))
	kubeconfig := filepath.Join(c.t.TempDir(), "kubeconfig")
	endpoint, err := steps.EndpointOf(c.Config)
	Must(c.t, err)
	Must(c.t, steps.WriteProcessKubeconfig(c.t.Context(), c.API, endpoint, account, processtoken.DefaultLifetime, kubeconfig))
	Must(c.t, c.RunPrinted(c.t.Context(), account.Name, append(args, "--operator", "--kubeconfig", kubeconfig)...))
}

// Usage is what processes take.
type Usage struct {
	// CPU is all that they have used since they started.
	CPU time.Duration
	// AnonymousMiB leaves out their programs' files, which the kernel can drop.
	AnonymousMiB float64
}

// Usage adds up that of running parts.
func (c Cluster) Usage(parts ...lab.Part) (total Usage) {
	c.t.Helper()
	for _, part := range parts {
		process, err := procfs.NewProc(c.PID(part))
		Must(c.t, err)
		stat, statErr := process.Stat()
		status, statusErr := process.NewStatus()
		Must(c.t, errors.Join(statErr, statusErr))
		total.CPU += time.Duration(stat.CPUTime() * float64(time.Second))
		total.AnonymousMiB += float64(status.RssAnon) / (1 << 20)
	}
	return total
}
