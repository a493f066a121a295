// Package cli is the espalier command.
package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

// NewCommand returns the espalier command.
func NewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "espalier",
		Short: "Keep a fleet of Kubernetes clusters joined, equipped and watched from one hub",
		Long: `Espalier keeps a fleet of Kubernetes clusters joined, equipped and watched from one hub.

To begin:
  on the hub        espalier init --image IMAGE --agent-image IMAGE
  on the hub        espalier token create --cluster NAME
  on the cluster    the join command that this prints
  on the hub        espalier accept NAME

Results go to standard output, and progress to standard error. Every command can be run twice.`,
	}
	target := &target{}
	cmd.PersistentFlags().StringVar(&target.kubeconfig, "kubeconfig", "", "the kubeconfig file to use")
	cmd.PersistentFlags().StringVar(&target.context, "context", "", "the kubeconfig context to use")
	cmd.AddCommand(
		newInitCommand(target), newTokenCommand(target), newJoinCommand(target),
		newAcceptCommand(target), newDenyCommand(target), newDetachCommand(target), newRekeyCommand(target),
		newAddOnCommand(target), newBundleCommand(target), newConfirmCommand(target), newStatusCommand(target),
		newWhyCommand(target), newDashboardCommand(target),
		newUnjoinCommand(target), newUninstallCommand(target), sandbox.WorkerCommand(),
	)
	target.completeNames(cmd)
	_ = cmd.RegisterFlagCompletionFunc("context", target.completeContexts) // The flag exists.
	asPlugin(cmd, os.Args)
	return program.Root(cmd)
}

// group is a command that only holds others. Unlike cobra's default, it fails on a misspelt one.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}
