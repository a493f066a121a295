package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// runner is the flags of init and join that say how the program is to run.
type runner struct {
	process
	image            string
	replicas         int
	takeOver, dryRun bool
	output           *format
	flags            *pflag.FlagSet
}

func (r *runner) addFlags(cmd *cobra.Command, account client.ObjectKey) {
	r.account = account
	r.flags = cmd.Flags()
	r.output = addFormatFlag(cmd)
	r.process.addFlags(cmd)
	r.flags.StringVar(&r.image, "image", "", "the image of "+account.Name+" (default: the one that is installed)")
	r.flags.IntVar(&r.replicas, "replicas", 0, "how many pods to run (default: 3 with several control-plane nodes, or else 1)")
	r.flags.BoolVar(&r.takeOver, "take-over", false, "stop OCM's operator and programs on this cluster, and adopt what they manage")
	r.flags.BoolVar(&r.dryRun, "dry-run", false, "contact no cluster, and print manifests for another tool to apply and keep")
}

// pods is nil with --external, which none of podFlags may go with.
func (r *runner) pods(podFlags ...string) (*steps.Pods, error) {
	for _, flag := range append(podFlags, "image", "replicas", "dry-run") {
		if r.external && r.flags.Changed(flag) {
			return nil, fmt.Errorf("--%s is for pods: leave out either it or --external", flag)
		}
	}
	switch {
	case *r.output != "" && !r.dryRun:
		return nil, errors.New("--output needs --dry-run")
	case r.tokenLifetime < 10*time.Minute || r.tokenLifetime > 365*24*time.Hour:
		return nil, errors.New("--token-lifetime must be between 10m and 8760h")
	case r.external:
		return nil, nil
	case r.kubeconfig != "":
		return nil, errors.New("--process-kubeconfig needs --external")
	case r.dryRun && (r.image == "" || r.takeOver):
		return nil, errors.New("--dry-run reads no cluster, so it needs --image and cannot take over")
	case r.flags.Changed("replicas") && r.replicas < 1:
		return nil, errors.New("--replicas must be at least 1")
	}
	pods := &steps.Pods{Image: r.image, Settings: map[string]string{}}
	if r.replicas > 0 {
		pods.Settings[state.Replicas.Name] = strconv.Itoa(r.replicas)
	}
	return pods, nil
}

// orPrint makes cmd print manifests under --dry-run, for which it needs no kubeconfig.
func (r *runner) orPrint(cmd *cobra.Command, manifests func() ([]*unstructured.Unstructured, error)) *cobra.Command {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !r.dryRun {
			return run(cmd, args)
		}
		objects, err := manifests()
		if err != nil {
			return err
		}
		return r.output.printObjects(cmd.OutOrStdout(), objects)
	}
	return cmd
}

// awaitPods waits until only new pods run, and have brought owner up to date, unless that is nil.
func (s *session) awaitPods(ctx context.Context, at client.ObjectKey, owner client.Object) error {
	return s.await(ctx, func() (string, error) {
		var deployment appsv1.Deployment
		if err := s.Get(ctx, at, &deployment); err != nil {
			return "", err
		}
		if rollout := operator.RolloutOf(&deployment); !rollout.Done {
			var pods corev1.PodList
			err := s.List(ctx, &pods, client.InNamespace(at.Namespace), client.MatchingLabels{layout.LabelProgram: at.Name})
			return rollout.String() + podTrouble(pods.Items), err
		}
		if owner == nil {
			return "", nil
		}
		if err := s.Get(ctx, client.ObjectKey{Name: layout.Installation}, owner); err != nil {
			return "", err
		}
		return operatorProgress(owner), nil
	})
}

func operatorProgress(owner client.Object) (waitingFor string) {
	var conditions []metav1.Condition
	switch owner := owner.(type) {
	case *operatorv1.ClusterManager:
		conditions = owner.Status.Conditions
	case *operatorv1.Klusterlet:
		conditions = owner.Status.Conditions
	}
	switch applied := condition.Current(conditions, operatorv1.ConditionClusterManagerApplied, owner.GetGeneration()); {
	case applied != nil && applied.Status != metav1.ConditionTrue:
		return applied.Message
	case applied == nil || !meta.IsStatusConditionFalse(conditions, operatorv1.ConditionProgressing):
		return "the new pods have not reported yet"
	}
	return ""
}

// podTrouble is the first cause that a pod gives for not running, as the end of a sentence.
func podTrouble(pods []corev1.Pod) string {
	const room = 600
	for _, pod := range pods {
		var cause string
		for _, c := range pod.Status.Conditions {
			if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
				cause = c.Message
			}
		}
		for _, c := range pod.Status.ContainerStatuses {
			switch exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated); {
			case c.Ready:
			case exit != nil:
				cause = fmt.Sprintf("it exited with code %d: %s", exit.ExitCode, strings.TrimSpace(exit.Message))
			case c.State.Waiting != nil && c.State.Waiting.Message != "":
				cause = c.State.Waiting.Reason + ": " + c.State.Waiting.Message
			}
		}
		if cause != "" && pod.DeletionTimestamp == nil {
			return fmt.Sprintf("; pod %s does not run: %s", pod.Name, wording.Shorten(cause, room))
		}
	}
	return ""
}
