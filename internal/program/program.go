// Package program gives the four commands one behaviour for versions, logs,
// signals and exit codes.
package program

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
)

// version is set by the Makefile.
var version string

// Version names this build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// Root adds --version and -v to a program's top command.
func Root(cmd *cobra.Command) *cobra.Command {
	cmd.Version = Version()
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

// Run executes cmd until it ends or a signal cancels it, and returns the exit code.
func Run(cmd *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	defer klog.Flush()
	if err := cmd.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", Printable(err.Error()))
		return 1
	}
	return 0
}
