package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

const (
	defaultTimeout = 2 * time.Minute
	requestTimeout = 30 * time.Second
	pollEvery      = 200 * time.Millisecond
)

// target is the cluster that a command acts on.
type target struct {
	kubeconfig, context string
}

// session is one command's connection and terminal.
type session struct {
	client.Client
	config *rest.Config
	target target
	// out takes results, and notes takes what is meant only for people.
	out, notes *program.Screen
}

type action func(ctx context.Context, s *session, args []string) error

// run makes cmd perform an action on the target.
func (t *target) run(cmd *cobra.Command, act action) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := t.connect(cmd.OutOrStdout(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		// The client's log quotes servers. klog has applied -v by the time that a line gets here.
		klog.SetLogger(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(s.notes), textlogger.Verbosity(math.MaxInt32))))
		ctx := salvage.WithReporter(program.WithProgress(cmd.Context(), s.notes), func(d salvage.Damage) {
			s.note("Warning: %s.", program.Line(d.String()))
		})
		return s.explain(ctx, act(ctx, s, args))
	}
	return cmd
}

func (t *target) connect(out, notes io.Writer) (*session, error) {
	log.SetLogger(logr.Discard())
	config, err := restconfig.Load(t.kubeconfig, t.context)
	if err != nil {
		return nil, err
	}
	config.Timeout = requestTimeout
	config.WarningHandlerWithContext = rest.NoWarnings{}
	c, err := client.New(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", config.Host, err)
	}
	return &session{Client: c, config: config, target: *t, out: program.NewScreen(out), notes: program.NewScreen(notes)}, nil
}

// runTimed is run for a command that may wait, and gives it --timeout.
func (t *target) runTimed(cmd *cobra.Command, act action) *cobra.Command {
	timeout := addTimeoutFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, args []string) error {
		return within(ctx, *timeout, func(ctx context.Context) error { return act(ctx, s, args) })
	})
}

func addTimeoutFlag(cmd *cobra.Command) *time.Duration {
	return cmd.Flags().Duration("timeout", defaultTimeout, "how long to try before giving up")
}

func within(ctx context.Context, timeout time.Duration, do func(ctx context.Context) error) error {
	if timeout <= 0 {
		return errors.New("--timeout must be positive")
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return do(ctx)
}

// command is an espalier command to suggest. It has the user's own flags, without which it would go to another hub.
func (s *session) command(words ...string) string {
	line := append([]string{"espalier"}, words...)
	if s.target.kubeconfig != "" {
		line = append(line, "--kubeconfig", s.target.kubeconfig)
	}
	if s.target.context != "" {
		line = append(line, "--context", s.target.context)
	}
	return program.ShellCommand(line...)
}

// confirmCommand answers what waits on those clusters, or with none on all.
func (s *session) confirmCommand(named owner, clusters ...string) string {
	if len(clusters) == 0 {
		return s.command("confirm", named.argument())
	}
	return s.command("confirm", named.argument(), "--clusters", strings.Join(clusters, ","))
}

type notAHubError string

func (e notAHubError) Error() string {
	return string(e) + ` is not a hub: point --kubeconfig or --context at the hub, or run "espalier init" there`
}

func (s *session) explain(ctx context.Context, err error) error {
	switch {
	case meta.IsNoMatchError(err):
		return notAHubError(s.config.Host)
	case !apierrors.IsInternalError(err):
		return err
	}
	// A webhook that does not answer gives this kind of error, but so does much else.
	if report, hubErr := s.target.source(ctx, s).OfHub(ctx); hubErr == nil && report.Cause != nil {
		return fmt.Errorf("%w: check that espalier-hub is running", err)
	}
	return err
}

func (s *session) say(format string, args ...any) {
	_, _ = fmt.Fprintf(s.out, format+"\n", args...)
}

func (s *session) note(format string, args ...any) {
	_, _ = fmt.Fprintf(s.notes, format+"\n", args...)
}

// await polls until check has nothing to wait for. It shows the cause
// meanwhile, and names the last one when time runs out. A heldError ends it once that has lasted.
func (s *session) await(ctx context.Context, check func() (waitingFor string, err error)) error {
	progress := program.NewWait(ctx)
	defer progress.End()
	var last string
	lastUnheld := time.Now()
	for {
		waitingFor, err := check()
		switch {
		case !errors.As(err, new(heldError)):
			lastUnheld = time.Now()
		case time.Since(lastUnheld) < recordingGrace:
			// The hub may not yet have seen the change that ends it.
			waitingFor = err.Error()
			err = nil
		}
		switch {
		case ctx.Err() != nil && last != "":
		case err != nil || waitingFor == "":
			return err
		default:
			last = waitingFor
			progress.For(last)
		}
		if !timing.Pause(ctx, pollEvery) {
			return fmt.Errorf("gave up waiting: %s", last)
		}
	}
}

type unknownClusterError string

func (e unknownClusterError) Error() string {
	return fmt.Sprintf(`the hub has no cluster %q: "espalier status" lists those it has`, string(e))
}

func (s *session) cluster(ctx context.Context, name string) (*clusterv1.ManagedCluster, error) {
	cluster := &clusterv1.ManagedCluster{}
	err := s.Get(ctx, client.ObjectKey{Name: name}, cluster)
	if apierrors.IsNotFound(err) {
		return nil, unknownClusterError(name)
	}
	return cluster, err
}

// patientRetry is for an object whose status the hub and an agent keep writing.
func patientRetry() wait.Backoff {
	backoff := retry.DefaultRetry
	backoff.Steps = 20
	return backoff
}

// editCluster patches a cluster with what change does to it, and starts over if someone else was faster.
func (s *session) editCluster(ctx context.Context, name string, change func(*clusterv1.ManagedCluster) error) error {
	return retry.RetryOnConflict(patientRetry(), func() error {
		cluster, err := s.cluster(ctx, name)
		if err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(cluster.DeepCopy(), client.MergeFromWithOptimisticLock{})
		if err := change(cluster); err != nil {
			return err
		}
		return s.Patch(ctx, cluster, patch)
	})
}

// eachOf goes on after a failure, so that one bad name does not hold up the rest.
func eachOf[Name any](names []Name, do func(name Name) error) error {
	var errs []error
	for _, name := range names {
		errs = append(errs, do(name))
	}
	return errors.Join(errs...)
}

// eachAtOnce is eachOf for a write to each of thousands of clusters. It names only the first few failures.
func eachAtOnce[Item any](items []Item, do func(item Item) error) error {
	const inFlight, mostNamed = 16, 5
	errs := make([]error, len(items))
	workqueue.ParallelizeUntil(context.Background(), inFlight, len(items), func(i int) { errs[i] = do(items[i]) })
	errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil })
	if len(errs) > mostNamed {
		errs = append(errs[:mostNamed], fmt.Errorf("%d of %d failed: run the command again for those", len(errs), len(items)))
	}
	return errors.Join(errs...)
}

// addClustersFlag lets clusters be named as for clusteradm: with --clusters, --cluster or -c.
func addClustersFlag(cmd *cobra.Command) *[]string {
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "cluster" {
			return "clusters"
		}
		return pflag.NormalizedName(name)
	})
	return cmd.Flags().StringSliceP("clusters", "c", nil, "clusters, as an alternative to naming them as arguments")
}

// needs asks for at least one argument and, unless most is zero, no more than most.
func needs(what string, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || most > 0 && len(args) > most {
			return fmt.Errorf("name %s: %s", what, cmd.UseLine())
		}
		return nil
	}
}
