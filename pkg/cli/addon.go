package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func newAddOnCommand(t *target) *cobra.Command {
	return group("addon", "Install add-ons, put them on clusters, take them off and roll them back",
		t.sayingWhatWaits(newInstallCommand(t)), newAddOnUninstallCommand(t), newEnableCommand(t), newDisableCommand(t),
		newRenderCommand(t), newDiffCommand(t), newRollbackCommand(t))
}

// addOnChange is what enable or disable has begun for one add-on on one cluster.
type addOnChange struct {
	// started is said without --wait, and finished when progress has nothing to wait for.
	started, finished string
	progress          func(ctx context.Context) (waitingFor string, err error)
	// afterwards may be nil.
	afterwards func(ctx context.Context) error
}

// changeAddOns is what enable and disable share: add-ons, clusters, and perhaps a wait.
func changeAddOns(t *target, cmd *cobra.Command, begin func(ctx context.Context, s *session, addOn client.ObjectKey) (addOnChange, error)) *cobra.Command {
	clusters := addClustersFlag(cmd)
	addOns := cmd.Flags().StringSlice("names", nil, "add-ons, in place of the first argument")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return needs("an add-on and its clusters", 0)(cmd, slices.Concat(*addOns, args))
	}
	wait := cmd.Flags().Bool("wait", false, "return only when the change has taken effect on every cluster")
	return t.runTimed(cmd, func(ctx context.Context, s *session, args []string) error {
		chosen := *addOns
		if len(chosen) == 0 {
			chosen = args[:1]
			args = args[1:]
		}
		names := slices.Concat(args, *clusters)
		if len(names) == 0 {
			return fmt.Errorf("name at least one cluster: %s", cmd.UseLine())
		}
		var changes []addOnChange
		changeErr := eachOf(names, func(cluster string) error {
			if _, err := s.cluster(ctx, cluster); err != nil {
				return err
			}
			return eachOf(chosen, func(name string) error {
				change, err := begin(ctx, s, client.ObjectKey{Namespace: cluster, Name: name})
				if err == nil {
					changes = append(changes, change)
				}
				return err
			})
		})
		return errors.Join(changeErr, eachOf(changes, func(change addOnChange) error { return s.finish(ctx, change, *wait) }))
	})
}

func (s *session) finish(ctx context.Context, change addOnChange, wait bool) error {
	result := change.started
	if wait {
		if err := s.await(ctx, func() (string, error) { return change.progress(ctx) }); err != nil {
			return err
		}
		result = change.finished
	}
	s.say("%s", result)
	if change.afterwards == nil {
		return nil
	}
	return change.afterwards(ctx)
}

func newEnableCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "enable ADDON CLUSTER...",
		Short: "Put an add-on on clusters",
		Long: `Put an add-on on clusters. The hub must have a ClusterManagementAddOn of that name.

If --config would drop data or leave it behind, that waits for "espalier confirm".`,
		Example: "  espalier addon enable hello edge-1 edge-2 --wait",
	}
	config := cmd.Flags().String("config", "", "the NAMESPACE/NAME of an AddOnDeploymentConfig for these clusters")
	return changeAddOns(t, cmd, func(ctx context.Context, s *session, key client.ObjectKey) (addOnChange, error) {
		return addOnChange{
			started:    fmt.Sprintf("Add-on %s is enabled on %s.", key.Name, key.Namespace),
			finished:   fmt.Sprintf("Add-on %s is available on %s.", key.Name, key.Namespace),
			progress:   func(ctx context.Context) (string, error) { return enableProgress(ctx, s, key) },
			afterwards: func(ctx context.Context) error { return s.sayWhatWaits(ctx, key.Name, key.Namespace) },
		}, s.enable(ctx, key, *config)
	})
}

func (s *session) clusterManagementAddOn(ctx context.Context, name string) (*addonv1beta1.ClusterManagementAddOn, error) {
	cma := &addonv1beta1.ClusterManagementAddOn{}
	err := s.Get(ctx, client.ObjectKey{Name: name}, cma)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf(`the hub has no add-on %q: apply its ClusterManagementAddOn first; "kubectl get clustermanagementaddons" lists those it has`, name)
	}
	return cma, err
}

func (s *session) enable(ctx context.Context, key client.ObjectKey, config string) error {
	namespace, name, _ := strings.Cut(config, "/")
	if config != "" && (namespace == "" || name == "") {
		return fmt.Errorf("--config %q must be NAMESPACE/NAME", config)
	}
	cma, err := s.clusterManagementAddOn(ctx, key.Name)
	if err != nil {
		return err
	}
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
		_, err := controllerutil.CreateOrUpdate(ctx, s, addOn, func() error {
			if addOn.DeletionTimestamp != nil {
				return errors.New("it is still being removed: enable it again when that is done")
			}
			if addOn.ResourceVersion == "" {
				addOn.OwnerReferences = []metav1.OwnerReference{ocm.CMAOwner(cma)}
			}
			if config != "" {
				others := slices.DeleteFunc(addOn.Spec.Configs, func(c addonv1beta1.AddOnConfig) bool { return c.ConfigGroupResource == ocm.DeploymentConfigs() })
				addOn.Spec.Configs = slices.Concat(others, []addonv1beta1.AddOnConfig{{
					ConfigGroupResource: ocm.DeploymentConfigs(),
					ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: namespace, Name: name},
				}})
			}
			return nil
		})
		return err
	})
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf(`cluster %q has no namespace on the hub yet: run "espalier accept %s --wait" first`, key.Namespace, key.Namespace)
	case err != nil:
		return fmt.Errorf("enable %s on %s: %w", key.Name, key.Namespace, err)
	}
	return nil
}

func enableProgress(ctx context.Context, s *session, key client.ObjectKey) (string, error) {
	cluster, err := s.cluster(ctx, key.Namespace)
	if err != nil {
		return "", err
	}
	if !ocm.Available(cluster) {
		return "cluster " + key.Namespace + " is not available", nil
	}
	var addOn addonv1beta1.ManagedClusterAddOn
	if err := s.Get(ctx, key, &addOn); err != nil {
		return "", err
	}
	if state.Pruning.Recorded(&addOn) {
		if err := s.blockingWait(ctx, key.Name, key.Namespace); err != nil {
			return "", err
		}
	}
	overall := summary.OfAddOn(&addOn)
	state := fmt.Sprintf("%s is %s: %s", key, overall.State, overall.Message)
	if meta.IsStatusConditionFalse(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionConfigured) {
		// Its turn in a rollout may come only after a cluster that waits for a person.
		if err := s.blockingWait(ctx, key.Name); err != nil {
			return "", fmt.Errorf("%s; %w", state, err)
		}
		return state, nil
	}
	if overall.State != summary.Available {
		return state, nil
	}
	return "", nil
}
