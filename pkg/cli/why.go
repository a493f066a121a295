package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/espalier-fleet/espalier/internal/explain/why"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
)

func newWhyCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why [CLUSTER[/ADDON]]",
		Short: "Say why a cluster or an add-on is not ready, and how to mend it",
		Long: `Follow the chain from a cluster's join token to an add-on's pods and credential, and
print the first broken link, its message and the command that mends it. For an add-on that is
not on the cluster, say why not. For a deletion that waits, say what would go, from which clusters
and because of which change. This only reads, and on a hub needs no access to the cluster.

Without a name, on a hub, list each cause in the fleet once. On a managed cluster, diagnose
its agent's connection.`,
		Example: "  espalier why edge-1/hello\n  espalier why edge-1\n  espalier why",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("name one cluster, and an add-on after a slash: %s", cmd.UseLine())
			}
			return nil
		},
	}
	output := addFormatFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, args []string) error {
		source := t.source(ctx, s)
		var report why.Report
		var err error
		if len(args) == 0 {
			report, err = s.diagnoseHere(ctx, source)
		} else {
			cluster, addOn, _ := strings.Cut(args[0], "/")
			if report, err = source.Diagnose(ctx, cluster, addOn); meta.IsNoMatchError(err) {
				return fmt.Errorf(`%w; to diagnose this cluster's own agent, run "espalier why" without a name`, notAHubError(s.config.Host))
			}
		}
		if err != nil {
			return err
		}
		return output.print(s.out, report, func() error {
			_, err := io.WriteString(s.out, describeReport(report, source.Now()))
			return err
		})
	})
}

// source keeps the user's own flags in the commands that it suggests, which would otherwise go to another cluster.
func (t *target) source(ctx context.Context, s *session) why.Source {
	source := why.Source{Reader: s, Now: restconfig.ServerClock(ctx, s.config)}
	if t.kubeconfig != "" {
		source.Flags = append(source.Flags, "--kubeconfig", t.kubeconfig)
	}
	if t.context != "" {
		source.Flags = append(source.Flags, "--context", t.context)
	}
	return source
}

// diagnoseHere reports on a hub's fleet or on a managed cluster's agent. Of a hub that is managed too, the agent is a part.
func (s *session) diagnoseHere(ctx context.Context, source why.Source) (why.Report, error) {
	agent, agentErr := source.OfAgent(ctx)
	if agentErr != nil && !errors.Is(agentErr, why.ErrNoAgent) && !apierrors.IsForbidden(agentErr) {
		return agent, agentErr
	}
	objects, err := summary.NewReader(s).Read(ctx)
	switch noHub := meta.IsNoMatchError(err); {
	case noHub && errors.Is(agentErr, why.ErrNoAgent):
		return agent, fmt.Errorf(
			`%s is no hub and has no espalier-agent: point --kubeconfig or --context at one, or join it with the command that "espalier token create" prints on a hub`,
			s.config.Host,
		)
	case noHub, apierrors.IsForbidden(err) && agentErr == nil:
		return agent, agentErr
	case err != nil:
		return agent, err
	}
	report, err := source.OfFleet(ctx, summary.Of(objects, source.Now()))
	if agentErr == nil && agent.State != why.OK {
		report.Parts = append([]why.Report{agent}, report.Parts...)
	}
	return report, err
}
