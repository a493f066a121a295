// Package agent is the command that runs beside each managed cluster, dials the hub and does what it asks.
package agent

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/process/metrics"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

type options struct {
	kubeconfig    string
	context       string
	evictionGrace time.Duration
	rawFeedback   bool
	addOnAuth     string
	metricsListen string
	operator      bool
	hosted        bool
}

// NewCommand returns the espalier-agent command.
func NewCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "espalier-agent",
		Short: "Keep a cluster joined to its hub and apply what the hub wants",
		Long: `espalier-agent gets and renews this cluster's certificate, sends heartbeats and
applies ManifestWorks. It only dials out, and listens on no port but for --metrics-listen.
"espalier join" runs it as a pod, or with --external prints the command that starts it.

It keeps no state of its own, so it can be killed at any time. It says how its
connection is doing in the ConfigMap espalier-agent-status, in the namespace
open-cluster-management-agent, and exits when "espalier unjoin" is run.`,
		Example: "  espalier-agent --kubeconfig agent.kubeconfig",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.evictionGrace < 0 {
				return errors.New("--eviction-grace must not be negative")
			}
			if o.addOnAuth != ocm.CSRDriver && o.addOnAuth != ocm.TokenDriver {
				return errors.New("--addon-auth must be csr or token")
			}
			return run(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", `the kubeconfig of the managed cluster that "espalier join" wrote`)
	flags.StringVar(&o.context, "context", "", "the kubeconfig context to use")
	flags.DurationVar(
		&o.evictionGrace,
		"eviction-grace",
		0,
		"how long objects stay once the hub no longer knows their work, and how long a work that went back is held; by default, for ever",
	)
	flags.BoolVar(&o.rawFeedback, "raw-feedback", false, "report lists, maps and fractions in status feedback as JSON")
	flags.StringVar(&o.addOnAuth, "addon-auth", ocm.CSRDriver, "how add-ons authenticate to the hub: csr for certificates, or token")
	flags.StringVar(&o.metricsListen, "metrics-listen", "", metrics.FlagUsage)
	flags.BoolVar(&o.operator, "operator", false, "keep the installation as its Klusterlet says")
	flags.BoolVar(&o.hosted, "hosted", false, "take --kubeconfig for a mounted Secret, which is checked and followed")
	for _, name := range []string{"operator", "hosted"} {
		_ = flags.MarkHidden(name) // They exist, and are set by the installation itself.
	}
	cmd.AddCommand(newReadyCommand())
	cmd.CompletionOptions.DisableDefaultCmd = true
	return program.Root(cmd)
}
