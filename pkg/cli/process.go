package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/process/processtoken"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// process is the hub or the agent, run by the user beside its cluster. Program and service account share a name.
type process struct {
	account       client.ObjectKey
	external      bool
	kubeconfig    string
	endpoint      hublink.Endpoint
	tokenLifetime time.Duration
}

func (p *process) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&p.external, "external", false, "run "+p.account.Name+" as a process of your own, not as a pod")
	cmd.Flags().StringVar(&p.kubeconfig, "process-kubeconfig", "", "where to save that process's kubeconfig (default: in your configuration folder)")
	cmd.Flags().DurationVar(
		&p.tokenLifetime,
		"token-lifetime",
		processtoken.DefaultLifetime,
		"how long an external or hosted process may be off before its token, which it renews, runs out",
	)
}

// prepare settles all that can fail before anything is installed.
func (p *process) prepare(s *session) (err error) {
	if p.endpoint, err = steps.EndpointOf(s.config); err != nil {
		return err
	}
	if p.kubeconfig == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return fmt.Errorf("%w: say where to save the process's kubeconfig with --process-kubeconfig", err)
		}
		p.kubeconfig = filepath.Join(folder, "espalier", p.account.Name+"-"+ocm.HubHash(s.config.Host)[:8]+".kubeconfig")
	}
	if p.kubeconfig, err = filepath.Abs(p.kubeconfig); err != nil {
		return err
	}
	return steps.CheckReplaceable(p.kubeconfig)
}

// handOver saves the process's kubeconfig, and prints the command that starts it.
func (p *process) handOver(ctx context.Context, s *session, args ...string) error {
	if err := steps.WriteProcessKubeconfig(ctx, s, p.endpoint, p.account, p.tokenLifetime, p.kubeconfig); err != nil {
		return err
	}
	s.note("Installed. Unless it runs already, start %s under its own service account with:", p.account.Name)
	s.say("%s", program.ShellCommand(append([]string{p.account.Name, "--kubeconfig", p.kubeconfig}, args...)...))
	return nil
}
