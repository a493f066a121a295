package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

type detachOptions struct {
	force, keep bool
}

func newDetachCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "detach CLUSTER",
		Short: "Remove a cluster from the hub, with its add-ons and works",
		Long: `Remove a cluster from the hub. Its agent first deletes what Espalier made for the cluster's
add-ons and works; then it loses its access. If data would go, this lists it and asks.

With --keep the agent deletes nothing, and hands all objects back to the cluster.
With --force the access goes first, and all that was delivered stays on the cluster. Use
it when the cluster or its agent is gone for good.`,
		Args: needs("one cluster", 1),
	}
	var o detachOptions
	cmd.Flags().BoolVar(&o.force, "force", false, "do not wait for the agent, and leave what was delivered on the cluster")
	cmd.Flags().BoolVar(&o.keep, "keep", false, "hand the objects back to the cluster, and delete none")
	return t.runAsking(cmd, func(ctx context.Context, s *session, args []string) (*proposal, error) {
		name := args[0]
		listed, err := s.detachLosses(ctx, name, o)
		if err != nil {
			return nil, err
		}
		proposed := &proposal{carryOut: func(ctx context.Context) error { return s.detachListed(ctx, name, o, listed) }}
		if len(listed) > 0 {
			proposed.question = fmt.Sprintf("Detach %s, and delete this data? (--keep would leave it there.)", name)
		}
		_, err = io.WriteString(s.out, describeLosses(listed))
		return proposed, err
	})
}

// detachLosses returns the data that this command would delete. A detachment that is under way was ordered before.
func (s *session) detachLosses(ctx context.Context, name string, o detachOptions) ([]loss, error) {
	cluster, err := s.cluster(ctx, name)
	switch {
	case errors.As(err, new(unknownClusterError)):
		return nil, nil
	case err != nil:
		return nil, err
	case o.force || o.keep || abandoned(cluster) || state.ForceDetach.IsSet(cluster) || cluster.DeletionTimestamp != nil:
		return nil, nil
	}
	addOns, err := s.addOnCarriers(ctx, client.InNamespace(name))
	if err != nil {
		return nil, err
	}
	stays := map[string]bool{}
	for _, addOn := range addOns {
		stays[addOn.Name] = abandoned(addOn) || membership.Stays(addOn)
	}
	data := map[string][]state.DataObject{}
	err = s.eachWork(ctx, func(work *workv1.ManifestWork) {
		addOn := work.Labels[addonv1beta1.AddonLabelKey]
		what := "work " + work.Name
		if addOn != "" {
			what = addOnNamed(addOn).String()
		}
		if !stays[addOn] {
			data[what] = withDataOf(data[what], work)
		}
	}, client.InNamespace(name))
	var losses []loss
	for what, objects := range data {
		if len(objects) > 0 {
			losses = append(losses, loss{cluster: name, what: what, effect: "It would be removed", data: objects})
		}
	}
	return losses, err
}

func dataIn(losses []loss) (objects []state.DataObject) {
	for _, l := range losses {
		objects = append(objects, l.data...)
	}
	return objects
}

// detachListed looks again first, because the question may have been open for long.
func (s *session) detachListed(ctx context.Context, name string, o detachOptions, listed []loss) error {
	now, err := s.detachLosses(ctx, name, o)
	if err != nil {
		return err
	}
	if more := deletion.Without(dataIn(now), dataIn(listed)); len(more) > 0 {
		return fmt.Errorf(
			"nothing was changed, because %s now has data that was not listed (%s): run the command again",
			name,
			wording.FirstFew(deletion.Names(more), ", "),
		)
	}
	switch err := s.detach(ctx, name, o); {
	case errors.As(err, new(unknownClusterError)):
		s.say("The hub has no cluster %s.", name)
	case err != nil:
		return err
	default:
		s.say(`Cluster %s is detached. "espalier unjoin" on it removes its agent.`, name)
	}
	return s.removeClusterNamespace(ctx, name)
}

func (s *session) detach(ctx context.Context, name string, o detachOptions) error {
	cluster, err := s.cluster(ctx, name)
	if err != nil {
		return err
	}
	if o.force || o.keep {
		// A forced detachment keeps all, and asks no agent.
		mark := state.Abandon.Name
		if o.force {
			mark = state.ForceDetach.Name
		}
		if err := s.listWhatStays(ctx, name, o.force); err != nil {
			return err
		}
		if err := s.annotate(ctx, cluster, mark, "true"); err != nil {
			return fmt.Errorf("annotate cluster %q: %w", name, err)
		}
	}
	if err := s.Delete(ctx, cluster); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete cluster %q: %w", name, err)
	}
	started := time.Now()
	return s.await(ctx, func() (string, error) {
		cluster, err := s.cluster(ctx, name)
		if errors.As(err, new(unknownClusterError)) {
			return "", nil
		} else if err != nil {
			return "", err
		}
		deleting := meta.FindStatusCondition(cluster.Status.Conditions, clusterv1.ManagedClusterConditionDeleting)
		// What needs no agent is gone by then.
		const settled = 3 * time.Second
		switch {
		case deleting == nil:
			return fmt.Sprintf("%s is held by the finalizer %s: check that espalier-hub is running", name, wording.FirstFew(cluster.Finalizers, ", ")), nil
		case !o.force && (!ocm.Available(cluster) || !cluster.Spec.HubAcceptsClient) && time.Since(started) > settled:
			return "", fmt.Errorf("the detachment of %s %s", name, deleting.Message)
		}
		hook, err := s.hookHoldUp(ctx, name)
		return name + " " + deleting.Message + hook, err
	})
}

// hookHoldUp names a pre-delete hook that holds one of a cluster's add-ons, as the end of a sentence.
func (s *session) hookHoldUp(ctx context.Context, cluster string) (string, error) {
	var addOns addonv1beta1.ManagedClusterAddOnList
	if err := s.List(ctx, &addOns, client.InNamespace(cluster)); err != nil {
		return "", err
	}
	for i := range addOns.Items {
		if heldByHook(&addOns.Items[i]) {
			return "; " + s.removalHoldUp(&addOns.Items[i]), nil
		}
	}
	return "", nil
}

func (s *session) listWhatStays(ctx context.Context, cluster string, force bool) error {
	var works workv1.ManifestWorkList
	if err := s.List(ctx, &works, client.InNamespace(cluster)); err != nil {
		return fmt.Errorf("list the cluster's works: %w", err)
	}
	heading := fmt.Sprintf("These objects stay on %s:", cluster)
	if force {
		heading = fmt.Sprintf("These objects stay on %s, if it still exists:", cluster)
	}
	for _, work := range works.Items {
		if work.DeletionTimestamp != nil && !force {
			s.note("Work %s was deleted before, so its objects may go all the same.", work.Name)
			continue
		}
		for _, name := range existingObjects(&work) {
			if heading != "" {
				s.say("%s", heading)
				heading = ""
			}
			s.say("  %s (work %s)", program.Line(name), work.Name)
		}
	}
	return nil
}

// existingObjects names those that the agent reports, and those that it leaves out because they are well.
func existingObjects(work *workv1.ManifestWork) []string {
	var names []string
	reported := sets.New[int]()
	for _, m := range work.Status.ResourceStatus.Manifests {
		reported.Insert(int(m.ResourceMeta.Ordinal))
		if !meta.IsStatusConditionFalse(m.Conditions, workv1.ManifestAvailable) {
			names = append(names, wording.Describe(m.ResourceMeta.Kind, m.ResourceMeta.Namespace, m.ResourceMeta.Name))
		}
	}
	if !meta.IsStatusConditionTrue(work.Status.Conditions, fleet.ConditionStatusTruncated) {
		return names
	}
	for ordinal, m := range content.Listed(&work.Spec).Workload.Manifests {
		if object, err := manifest.Decode(m.Raw); err == nil && !reported.Has(ordinal) {
			names = append(names, manifest.IDOf(object).String())
		}
	}
	return names
}

func (s *session) removeClusterNamespace(ctx context.Context, name string) error {
	var namespace corev1.Namespace
	if err := s.Get(ctx, client.ObjectKey{Name: name}, &namespace); err != nil || namespace.Labels[clusterv1.ClusterNameLabelKey] != name {
		return client.IgnoreNotFound(err)
	}
	if !state.CreatedByHub.IsSet(&namespace) {
		s.say("Namespace %s stays, for the hub did not make it.", name)
		return nil
	}
	// The hub deletes the cluster's ClusterBundles a moment after it. If something stays, the last attempt says what.
	const every, patience = time.Second, 3 * time.Second
	_ = wait.PollUntilContextTimeout(ctx, every, patience, true, func(context.Context) (bool, error) {
		keptFor, err := steps.RemoveNamespaceIfEmpty(ctx, s.config, s, name)
		return len(keptFor) == 0, err
	})
	return s.removeNamespaces(ctx, name)
}

// removeNamespaces deletes those that are empty, and says why others stay.
func (s *session) removeNamespaces(ctx context.Context, names ...string) error {
	return eachOf(names, func(name string) error {
		keptFor, err := steps.RemoveNamespaceIfEmpty(ctx, s.config, s, name)
		if err != nil {
			return fmt.Errorf("remove namespace %q: %w", name, err)
		}
		if len(keptFor) > 0 {
			s.say("Namespace %s stays, for it holds %s.", name, wording.FirstFew(keptFor, ", "))
		}
		return nil
	})
}
