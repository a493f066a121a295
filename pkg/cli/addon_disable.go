package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newDisableCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "disable ADDON CLUSTER...",
		Short: "Take an add-on off clusters, deleting what Espalier made for it",
		Long: `Take an add-on off clusters. This is an order: it asks nothing, and deletes what Espalier made for
the add-on, its data too. With --keep nothing is deleted, no pre-delete hook runs, and the
objects stay on the cluster, no longer managed.

If a Placement or a bundle wants an add-on that a person enabled, the add-on is handed to that
owner, and stays in place.`,
		Example: "  espalier addon disable hello edge-1 --wait\n  espalier addon disable postgres edge-1 --keep",
	}
	keep := cmd.Flags().Bool("keep", false, "hand the objects back to the cluster, and delete none")
	return changeAddOns(t, cmd, func(ctx context.Context, s *session, key client.ObjectKey) (change addOnChange, err error) {
		err = retry.RetryOnConflict(patientRetry(), func() error {
			change, err = s.disable(ctx, key, *keep)
			return err
		})
		return change, err
	})
}

// disable fails with a conflict if the add-on changes meanwhile, because what it says would then be wrong.
func (s *session) disable(ctx context.Context, key client.ObjectKey, keep bool) (addOnChange, error) {
	addOn := &addonv1beta1.ManagedClusterAddOn{}
	if err := s.Get(ctx, key, addOn); apierrors.IsNotFound(err) {
		return s.disableAbsent(ctx, key, keep)
	} else if err != nil {
		return addOnChange{}, err
	}
	if _, bundled := membership.Owner(addOn); bundled && addOn.DeletionTimestamp == nil {
		return addOnChange{}, s.bundleOwns(addOn)
	}
	data, err := s.dataOfAddOn(ctx, key.Name, client.InNamespace(key.Namespace))
	if err != nil {
		return addOnChange{}, err
	}
	successor, err := s.successorOf(ctx, addOn)
	if err != nil {
		return addOnChange{}, err
	}
	if keep {
		if err := s.abandon(ctx, addOn); err != nil {
			return addOnChange{}, err
		}
	}
	if err := s.Delete(ctx, addOn, client.Preconditions{ResourceVersion: &addOn.ResourceVersion}); client.IgnoreNotFound(err) != nil {
		return addOnChange{}, fmt.Errorf("disable %s on %s: %w", key.Name, key.Namespace, err)
	}

	change := s.removal(key, addOn.UID)
	switch {
	case abandoned(addOn):
		change.started = fmt.Sprintf("Add-on %s is disabled on %s, and its objects stay there.", key.Name, key.Namespace)
		change.finished = fmt.Sprintf("Add-on %s is handed back to %s, and its objects stay there.", key.Name, key.Namespace)
	case successor != "":
		change.started = fmt.Sprintf("Add-on %s stays on %s, and is handed to %s.", key.Name, key.Namespace, successor)
		change.finished = change.started
		change.progress = func(ctx context.Context) (string, error) { return s.handOverProgress(ctx, key, addOn.UID) }
	case len(data[key.Namespace]) > 0:
		s.say("This data goes with add-on %s on %s:", key.Name, key.Namespace)
		for _, object := range data[key.Namespace] {
			s.say("  %s", program.Line(object.String()))
		}
	}
	if state.Owner.Of(addOn) == state.OwnerPlacement && !state.Removal.Recorded(addOn) {
		s.note("A Placement put %s on %s, and puts it back for as long as it selects that cluster.", key.Name, key.Namespace)
	}
	return change, nil
}

// successorOf names the owner that waits for a person's add-on, or is empty.
func (s *session) successorOf(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn) (string, error) {
	if !controllerutil.ContainsFinalizer(addOn, fleet.FinalizerHandOver) {
		return "", nil
	}
	var clusterBundles fleet.ClusterBundleList
	if err := s.List(ctx, &clusterBundles, client.InNamespace(addOn.Namespace)); err != nil {
		return "", err
	}
	for _, clusterBundle := range clusterBundles.Items {
		wanted := func(m fleet.MemberStatus) bool { return m.Name == addOn.Name && m.Phase == fleet.PhaseConflict }
		if slices.ContainsFunc(clusterBundle.Status.AddOns, wanted) {
			return "the bundle " + clusterBundle.Name, nil
		}
	}
	if meta.IsStatusConditionTrue(addOn.Status.Conditions, fleet.ConditionOwnerConflict) {
		return "the Placement that selects that cluster", nil
	}
	return "", nil
}

// disableAbsent tells a second run from a misspelt name.
func (s *session) disableAbsent(ctx context.Context, key client.ObjectKey, keep bool) (addOnChange, error) {
	if _, err := s.clusterManagementAddOn(ctx, key.Name); err != nil {
		return addOnChange{}, err
	}
	change := s.removal(key, "")
	if keep {
		change.started = fmt.Sprintf("Add-on %s is not on %s any more, so --keep changes nothing.", key.Name, key.Namespace)
		change.finished = change.started
	}
	return change, nil
}

func (s *session) removal(key client.ObjectKey, removed types.UID) addOnChange {
	return addOnChange{
		started:  fmt.Sprintf("Add-on %s is disabled on %s.", key.Name, key.Namespace),
		finished: fmt.Sprintf("Add-on %s is removed from %s.", key.Name, key.Namespace),
		progress: func(ctx context.Context) (string, error) { return s.removalProgress(ctx, key, removed) },
	}
}

// bundleOwns is the refusal to remove a bundle's member.
func (s *session) bundleOwns(addOn metav1.Object) error {
	key, _ := membership.Owner(addOn)
	if state.Removal.Recorded(addOn) {
		return fmt.Errorf("the Bundle %s owns %s on %s, and its removal from there waits: answer that with %q",
			key, addOn.GetName(), addOn.GetNamespace(), s.confirmCommand(owner{kind: bundleOwner, key: key}, addOn.GetNamespace()))
	}
	return fmt.Errorf(
		"the Bundle %s owns %s on %s, and would put it back: take it out of the Bundle's releases, or list it in spec.skip of that cluster's ClusterBundle first",
		key,
		addOn.GetName(),
		addOn.GetNamespace(),
	)
}

// abandon marks an add-on so that its deletion hands its objects back.
func (s *session) abandon(ctx context.Context, addOn client.Object) error {
	if err := s.annotate(ctx, addOn, state.Abandon.Name, "true"); err != nil {
		return fmt.Errorf("mark %s on %s to be kept: %w", addOn.GetName(), addOn.GetNamespace(), err)
	}
	// Without the finalizer, the garbage collector would delete the works as they are.
	if addOn.GetDeletionTimestamp() == nil && !controllerutil.ContainsFinalizer(addOn, fleet.FinalizerKeep) {
		return fmt.Errorf(
			"%s stays enabled on %s, because the hub has not promised to keep its objects: check that espalier-hub is running, and is no older than this command",
			addOn.GetName(),
			addOn.GetNamespace(),
		)
	}
	return nil
}

// removalProgress waits until the add-on of that UID is gone with its works. A Placement may have made another by then.
func (s *session) removalProgress(ctx context.Context, key client.ObjectKey, removed types.UID) (string, error) {
	var addOn addonv1beta1.ManagedClusterAddOn
	if err := s.Get(ctx, key, &addOn); client.IgnoreNotFound(err) != nil {
		return "", err
	}
	if addOn.DeletionTimestamp != nil {
		return s.removalHoldUp(&addOn), nil
	}
	var works workv1.ManifestWorkList
	if err := s.List(ctx, &works, client.InNamespace(key.Namespace), ofAddOn(key.Name)); err != nil {
		return "", err
	}
	for i := range works.Items {
		work := &works.Items[i]
		controller := metav1.GetControllerOf(work)
		// A work without a controller was orphaned on purpose, and does not go.
		if work.DeletionTimestamp != nil || controller != nil && (controller.UID == removed || addOn.UID == "") {
			return workHoldUp(work), nil
		}
	}
	return "", nil
}

// removalHoldUp says what holds a deleted add-on, and the ways out.
func (s *session) removalHoldUp(addOn *addonv1beta1.ManagedClusterAddOn) string {
	holdUp := fmt.Sprintf("%s/%s: %s", addOn.Namespace, addOn.Name, summary.OfAddOn(addOn).Message)
	switch {
	case abandoned(addOn):
		return fmt.Sprintf("the agent of %s has not yet let go of the objects of %s, which it does when it can reach the hub", addOn.Namespace, addOn.Name)
	case heldByHook(addOn):
		return fmt.Sprintf("%s; to run no hook and delete nothing, run %q", holdUp, s.command("addon", "disable", addOn.Name, addOn.Namespace, "--keep"))
	}
	return holdUp
}

func heldByHook(addOn *addonv1beta1.ManagedClusterAddOn) bool {
	return addOn.DeletionTimestamp != nil && meta.IsStatusConditionFalse(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnHookManifestCompleted)
}

func workHoldUp(work *workv1.ManifestWork) string {
	if deleting := condition.Current(work.Status.Conditions, workv1.WorkDeleting, work.Generation); deleting != nil {
		return fmt.Sprintf("work %s/%s %s", work.Namespace, work.Name, deleting.Message)
	}
	return fmt.Sprintf("the agent of %s has not removed work %s yet", work.Namespace, work.Name)
}

// handOverProgress waits until the Placement's add-on has taken the place of the one of that UID.
func (s *session) handOverProgress(ctx context.Context, key client.ObjectKey, removed types.UID) (string, error) {
	var addOn addonv1beta1.ManagedClusterAddOn
	if err := s.Get(ctx, key, &addOn); client.IgnoreNotFound(err) != nil {
		return "", err
	}
	works, err := s.listMetadata(ctx, workKind(), client.InNamespace(key.Namespace), ofAddOn(key.Name))
	switch {
	case err != nil:
		return "", err
	case addOn.UID == removed && heldByHook(&addOn), addOn.UID == "" && slices.ContainsFunc(works, isDeleted):
		return "", errors.New("the Placement no longer selects " + key.Namespace + ", so " + key.Name + " is being removed from there after all")
	case addOn.UID == "" || addOn.UID == removed:
		return fmt.Sprintf("the hub has not handed %s to its Placement yet: check that espalier-hub is running", key), nil
	}
	return "", nil
}

func isDeleted(object *metav1.PartialObjectMetadata) bool {
	return object.DeletionTimestamp != nil
}
