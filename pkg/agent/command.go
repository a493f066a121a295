// Package agent is the command that runs beside each managed cluster, dials the hub and does what it asks.
package agent

import (
	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/process/metrics"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/heartbeat"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/session"
)

type options struct {
	kubeconfig    string
	context       string
	settings      session.Settings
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
			if err := o.settings.Check(); err != nil {
				return err
			}
			return run(cmd.Context(), o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", `the kubeconfig of the managed cluster that "espalier join" wrote`)
	flags.StringVar(&o.context, "context", "", "the kubeconfig context to use")
	flags.DurationVar(
		&o.settings.EvictionGrace,
		"eviction-grace",
		0,
		"how long objects stay once the hub no longer knows their work, and how long a work that went back is held; by default, for ever",
	)
	flags.BoolVar(&o.settings.RawFeedback, "raw-feedback", false, "report lists, maps and fractions in status feedback as JSON")
	flags.StringVar(&o.settings.AddOnAuth, "addon-auth", ocm.CSRDriver, "how add-ons authenticate to the hub: csr for certificates, or token")
	flags.DurationVar(&o.settings.AddOnTokenLifetime, "addon-token-lifetime", ocm.AddOnCredentialLifetime, "how long add-ons' tokens last, from 10m to 24h")
	flags.DurationVar(
		&o.settings.CertificateLifetime,
		"certificate-lifetime",
		0,
		"how long the agent's certificates last, at least 10m; by default, as long as the hub's signer allows",
	)
	flags.StringArrayVar(
		&o.settings.ClusterURLs,
		"cluster-url",
		nil,
		"an https URL of this cluster's API server, to list with its CA in the ManagedCluster's client configs",
	)
	flags.StringArrayVar(
		&o.settings.ClusterAnnotations,
		"cluster-annotation",
		nil,
		"a KEY=VALUE for the ManagedCluster, whose key begins with "+ocm.AgentKeyPrefix,
	)
	flags.IntVar(&o.settings.Claims.MaxCustom, "max-custom-claims", heartbeat.DefaultMaxCustomClaims, "how many claims are reported besides the reserved ones")
	flags.StringSliceVar(&o.settings.Claims.ReservedSuffixes, "reserved-claim-suffixes", nil, "the endings of further names of claims that are always reported")
	flags.BoolVar(&o.settings.Claims.Properties, "cluster-properties", true, "report ClusterProperties as claims")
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
