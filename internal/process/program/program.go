// Package program gives the four commands one behaviour for versions, logs,
// signals and exit codes.
package program

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/version"
)

// Root adds --version and -v to a program's top command.
func Root(cmd *cobra.Command) *cobra.Command {
	cmd.Version = version.String()
	cmd.SilenceUsage = true
	cmd.SilenceErrors = true
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w: see %q", err, cmd.CommandPath()+" --help")
	})
	logFlags := flag.NewFlagSet("klog", flag.ContinueOnError)
	klog.InitFlags(logFlags)
	verbosity := logFlags.Lookup("v")
	verbosity.Usage = "log verbosity; 2 adds routine steps, 6 every API request"
	cmd.PersistentFlags().AddGoFlag(verbosity)
	return cmd
}

// Compares is the annotation of a command whose exit codes are diff's: 1 for ErrDifferent, and 2 for any other error.
const Compares = "compares"

// ErrDifferent is how such a command says that it has printed differences.
var ErrDifferent = errors.New("there are differences")

// Run executes cmd until it ends or a signal cancels it, and returns the exit code.
func Run(cmd *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer klog.Flush()
	executed, err := cmd.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrDifferent):
		return 1
	}
	fmt.Fprintln(os.Stderr, "Error:", Printable(err.Error()))
	if executed.Annotations[Compares] != "" {
		return 2
	}
	return 1
}
