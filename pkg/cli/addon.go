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
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/internal/overview"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newAddOnCommand(t *target) *cobra.Command {
	return group("addon", "Install add-ons, put them on clusters, take them off and roll them back",
		newInstallCommand(t), newEnableCommand(t), newDisableCommand(t), newRenderCommand(t), newDiffCommand(t), newRollbackCommand(t))
}

// addOnChange is what enable and disable share: add-ons, clusters, and perhaps a wait.
type addOnChange struct {
	do       func(ctx context.Context, s *session, addOn client.ObjectKey) error
	progress func(ctx context.Context, s *session, addOn client.ObjectKey) (waitingFor string, err error)
	// started and finished take the add-on's name and the cluster's.
	started, finished string
}

func (c addOnChange) attach(t *target, cmd *cobra.Command) *cobra.Command {
	clusters := addClustersFlag(cmd)
	addOns := cmd.Flags().StringSlice("names", nil, "add-ons, in place of the first argument")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return needs("an add-on and its clusters", 0)(cmd, slices.Concat(*addOns, args))
	}
	wait := cmd.Flags().Bool("wait", false, "return only when the change has taken effect on every cluster")
	return t.runTimed(cmd, func(ctx context.Context, s *session, args []string) error {
		chosen := *addOns
		if len(chosen) == 0 {
			chosen, args = args[:1], args[1:]
		}
		names := slices.Concat(args, *clusters)
		if len(names) == 0 {
			return fmt.Errorf("name at least one cluster: %s", cmd.UseLine())
		}
		var changed []client.ObjectKey
		changeErr := eachOf(names, func(cluster string) error {
			if _, err := s.cluster(ctx, cluster); err != nil {
				return err
			}
			return eachOf(chosen, func(name string) error {
				addOn := client.ObjectKey{Namespace: cluster, Name: name}
				err := c.do(ctx, s, addOn)
				if err == nil {
					changed = append(changed, addOn)
				}
				return err
			})
		})
		return errors.Join(changeErr, eachOf(changed, func(addOn client.ObjectKey) error {
			if !*wait {
				s.say(c.started, addOn.Name, addOn.Namespace)
				return nil
			}
			err := s.await(ctx, func() (string, error) { return c.progress(ctx, s, addOn) })
			if err == nil {
				s.say(c.finished, addOn.Name, addOn.Namespace)
			}
			return err
		}))
	})
}

func newEnableCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "enable ADDON CLUSTER...",
		Short:   "Put an add-on on clusters",
		Long:    "Put an add-on on clusters. The hub must have a ClusterManagementAddOn of that name.",
		Example: "  espalier addon enable hello edge-1 edge-2 --wait",
	}
	config := cmd.Flags().String("config", "", "the NAMESPACE/NAME of an AddOnDeploymentConfig for these clusters")
	return addOnChange{
		do: func(ctx context.Context, s *session, addOn client.ObjectKey) error {
			return s.enable(ctx, addOn, *config)
		},
		progress: enableProgress,
		started:  "Add-on %s is enabled on %s.",
		finished: "Add-on %s is available on %s.",
	}.attach(t, cmd)
}

func (s *session) definition(ctx context.Context, name string) (*addonv1beta1.ClusterManagementAddOn, error) {
	definition := &addonv1beta1.ClusterManagementAddOn{}
	err := s.Get(ctx, client.ObjectKey{Name: name}, definition)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf(`the hub has no add-on %q: apply its ClusterManagementAddOn first; "kubectl get clustermanagementaddons" lists those it has`, name)
	}
	return definition, err
}

func (s *session) enable(ctx context.Context, key client.ObjectKey, config string) error {
	namespace, name, _ := strings.Cut(config, "/")
	if config != "" && (namespace == "" || name == "") {
		return fmt.Errorf("--config %q must be NAMESPACE/NAME", config)
	}
	definition, err := s.definition(ctx, key.Name)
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
				addOn.OwnerReferences = []metav1.OwnerReference{ocm.DefinitionOwner(definition)}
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
	if summary := overview.OfAddOn(&addOn); summary.State != overview.Available || meta.IsStatusConditionFalse(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionConfigured) {
		return fmt.Sprintf("%s is %s: %s", key, summary.State, summary.Message), nil
	}
	return "", nil
}

func newDisableCommand(t *target) *cobra.Command {
	return addOnChange{
		do: func(ctx context.Context, s *session, key client.ObjectKey) error {
			var addOn addonv1beta1.ManagedClusterAddOn
			err := s.Get(ctx, key, &addOn)
			if apierrors.IsNotFound(err) {
				_, err = s.definition(ctx, key.Name) // Tells a second run from a misspelt name.
				return err
			}
			if owner := addOn.Annotations[fleet.AnnotationOwner]; owner == fleet.OwnerPlacement {
				s.note("A Placement put %s on %s, and puts it back for as long as it selects that cluster.", key.Name, key.Namespace)
			} else if owner != "" {
				return fmt.Errorf("%s owns %s on %s, and would put it back: list it in spec.skip of that cluster's ClusterBundle first", owner, key.Name, key.Namespace)
			}
			if err != nil {
				return err
			}
			return client.IgnoreNotFound(s.Delete(ctx, &addOn))
		},
		progress: disableProgress,
		started:  "Add-on %s is disabled on %s.",
		finished: "Add-on %s is removed from %s.",
	}.attach(t, &cobra.Command{
		Use:     "disable ADDON CLUSTER...",
		Short:   "Take an add-on off clusters, deleting what it delivered",
		Example: "  espalier addon disable hello edge-1 --wait",
	})
}

func disableProgress(ctx context.Context, s *session, key client.ObjectKey) (string, error) {
	var addOn addonv1beta1.ManagedClusterAddOn
	if err := s.Get(ctx, key, &addOn); err == nil {
		return fmt.Sprintf("%s: %s", key, overview.OfAddOn(&addOn).Message), nil
	} else if !apierrors.IsNotFound(err) {
		return "", err
	}
	var works workv1.ManifestWorkList
	if err := s.List(ctx, &works, client.InNamespace(key.Namespace), client.MatchingLabels{addonv1beta1.AddonLabelKey: key.Name}); err != nil || len(works.Items) == 0 {
		return "", err
	}
	work := works.Items[0]
	if deleting := kube.Current(work.Status.Conditions, workv1.WorkDeleting, work.Generation); deleting != nil {
		return fmt.Sprintf("work %s/%s %s", work.Namespace, work.Name, deleting.Message), nil
	}
	return fmt.Sprintf("the agent of %s has not removed work %s yet", work.Namespace, work.Name), nil
}
