package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// uninstallPlan is all that "addon uninstall" lists, and so all that it may delete.
type uninstallPlan struct {
	name string
	keep bool
	// clusterManagementAddOn is nil if the ClusterManagementAddOn is deleted already.
	clusterManagementAddOn *addonv1beta1.ClusterManagementAddOn
	// addOns are the ManagedClusterAddOns that the plan changes.
	addOns []*addonv1beta1.ManagedClusterAddOn
	// leaving are the clusters from which the add-on is being removed already.
	leaving []string
	// data is by cluster.
	data  map[string][]state.DataObject
	parts []packagePart
}

func newAddOnUninstallCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall ADDON",
		Short: "Remove an add-on from the whole fleet, with its package",
		Long: `Remove an add-on from every cluster and from the hub. This lists the clusters and the data that would go,
and asks. The answer covers what was listed, and no "espalier confirm" is needed.

The package goes too: the AddOnPackage or AddOnTemplate, and the ConfigMaps and Secrets that
"espalier addon install" made for it. What another add-on or a bundle uses stays. While a pre-delete
hook has yet to succeed, the package stays: use --wait, or run this again later.`,
		Example: "  espalier addon uninstall hello --wait\n  espalier addon uninstall postgres --keep --yes",
		Args:    needs("one add-on", 1),
	}
	keep := cmd.Flags().Bool("keep", false, "hand the objects back to their clusters, and delete none there")
	wait := cmd.Flags().Bool("wait", false, "return only when it has gone from every cluster")
	return t.runAsking(cmd, func(ctx context.Context, s *session, args []string) (*proposal, error) {
		if named, err := parseOwner(args[0]); err != nil || named.kind != addOnOwner {
			return nil, fmt.Errorf("%q is not the name of an add-on: %s", args[0], cmd.UseLine())
		}
		plan, err := s.planUninstall(ctx, args[0], *keep)
		if apierrors.IsForbidden(err) {
			return nil, fmt.Errorf(
				`%w: as its author, take the Placements out of ClusterManagementAddOn %s, run "espalier confirm %[2]s" if that waits, and then delete that object`,
				err,
				args[0],
			)
		}
		if err != nil {
			return nil, err
		}
		if err := plan.describe(s); err != nil {
			return nil, err
		}
		return &proposal{question: plan.question(), carryOut: func(ctx context.Context) error { return s.uninstallAddOn(ctx, plan, *wait) }}, nil
	})
}

func (s *session) planUninstall(ctx context.Context, name string, keep bool) (*uninstallPlan, error) {
	users, err := s.readConfigUsers(ctx)
	if err != nil {
		return nil, err
	}
	plan := &uninstallPlan{name: name, keep: keep}
	for i := range users.cmas {
		if users.cmas[i].Name == name {
			plan.clusterManagementAddOn = &users.cmas[i]
		}
	}
	var members []*addonv1beta1.ManagedClusterAddOn
	for i := range users.addOns {
		addOn := &users.addOns[i]
		_, bundled := membership.Owner(addOn)
		switch {
		case addOn.Name != name:
		case addOn.DeletionTimestamp != nil && (!keep || abandoned(addOn)):
			plan.leaving = append(plan.leaving, addOn.Namespace)
		case bundled && addOn.DeletionTimestamp == nil:
			members = append(members, addOn)
		default:
			plan.addOns = append(plan.addOns, addOn)
		}
	}
	if len(members) > 0 {
		return nil, fmt.Errorf("nothing was changed, because a bundle has %s on %s. %w", name, describeClusters(namespacesOf(members)), s.bundleOwns(members[0]))
	}
	if plan.data, err = s.dataOfAddOn(ctx, name); err != nil {
		return nil, err
	}
	plan.parts, err = s.findPackage(ctx, name, users)
	return plan, err
}

func namespacesOf(addOns []*addonv1beta1.ManagedClusterAddOn) []string {
	names := make([]string, len(addOns))
	for i, addOn := range addOns {
		names[i] = addOn.Namespace
	}
	return names
}

func (p *uninstallPlan) describe(s *session) error {
	losses := make([]loss, len(p.addOns))
	for i, addOn := range p.addOns {
		losses[i] = loss{cluster: addOn.Namespace, what: addOnNamed(p.name).String(), effect: "It would be removed", data: p.data[addOn.Namespace]}
		if p.keep || abandoned(addOn) {
			losses[i].effect = "It would be handed back, and nothing deleted"
		}
	}
	if _, err := io.WriteString(s.out, describeLosses(losses)); err != nil {
		return err
	}
	if len(p.leaving) > 0 {
		s.say("Add-on %s is already leaving %s.", p.name, describeClusters(p.leaving))
	}
	if p.changesHub() {
		s.say("On the hub, these would be deleted:")
	}
	if p.clusterManagementAddOn != nil {
		s.say("  ClusterManagementAddOn %s", p.name)
	}
	for _, part := range unused(p.parts) {
		s.say("  %s", part)
	}
	for _, part := range p.parts {
		if part.usedBy != "" {
			s.say("%s stays, because %s uses it.", part, program.Line(part.usedBy))
		}
	}
	return nil
}

func (p *uninstallPlan) changesHub() bool {
	return p.clusterManagementAddOn != nil || len(unused(p.parts)) > 0
}

// question is empty if only waiting is left to do.
func (p *uninstallPlan) question() string {
	switch {
	case len(p.addOns) > 0 && p.keep:
		return fmt.Sprintf("Uninstall %s, and hand its objects back to %s?", p.name, countClusters(namespacesOf(p.addOns)))
	case len(p.addOns) > 0:
		return fmt.Sprintf("Uninstall %s, and delete it from %s?", p.name, countClusters(namespacesOf(p.addOns)))
	case p.changesHub():
		return fmt.Sprintf("Uninstall %s?", p.name)
	}
	return ""
}

// unlisted returns the clusters on which a newer plan would do more than this one has listed.
func (p *uninstallPlan) unlisted(newer *uninstallPlan) []string {
	listed := map[string]*addonv1beta1.ManagedClusterAddOn{}
	for _, addOn := range p.addOns {
		listed[addOn.Namespace] = addOn
	}
	var clusters []string
	for _, addOn := range newer.addOns {
		cluster := addOn.Namespace
		before := listed[cluster]
		switch {
		case before == nil:
			clusters = append(clusters, cluster)
		case p.keep || abandoned(addOn):
		case abandoned(before) || len(deletion.Without(newer.data[cluster], p.data[cluster])) > 0:
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}

func (s *session) uninstallAddOn(ctx context.Context, listed *uninstallPlan, wait bool) error {
	// The question may have been open for long.
	plan, err := s.planUninstall(ctx, listed.name, listed.keep)
	if err != nil {
		return err
	}
	if clusters := listed.unlisted(plan); len(clusters) > 0 {
		return fmt.Errorf("nothing was changed, because %s now has more than was listed, on %s: run the command again", plan.name, describeClusters(clusters))
	}
	parts := slices.DeleteFunc(unused(plan.parts), func(part packagePart) bool { return !part.in(unused(listed.parts)) })
	if err := s.markPackage(ctx, plan.name, parts); err != nil {
		return err
	}
	if err := s.deleteEverywhere(ctx, plan); err != nil {
		return err
	}
	if wait {
		if err := s.await(ctx, func() (string, error) { return s.uninstallProgress(ctx, plan.name) }); err != nil {
			return err
		}
	}
	remaining, err := s.addOnCarriers(ctx, client.MatchingFields{"metadata.name": plan.name})
	if err != nil {
		return err
	}
	if clusters := needingPackage(remaining); len(clusters) > 0 && len(parts) > 0 {
		s.say("Add-on %s is being uninstalled. Its package stays while pre-delete hooks may need it on %s: %q finishes.",
			plan.name, countClusters(clusters), s.command("addon", "uninstall", plan.name, "--wait"))
		return nil
	}
	if err := s.deletePackage(ctx, parts); err != nil {
		return err
	}
	switch {
	case plan.question() == "" && len(plan.leaving) == 0:
		s.say("The hub has no add-on %s.", plan.name)
	case plan.keep:
		s.say("Add-on %s is uninstalled, and its objects stay on their clusters.", plan.name)
	case wait || len(plan.addOns)+len(plan.leaving) == 0:
		s.say("Add-on %s is uninstalled.", plan.name)
	default:
		s.say("Add-on %s is uninstalled from the hub, and each cluster's agent now removes it.", plan.name)
	}
	return nil
}

// deleteEverywhere deletes the ClusterManagementAddOn before the clusters' add-ons, so that no Placement makes them again.
func (s *session) deleteEverywhere(ctx context.Context, plan *uninstallPlan) error {
	// The hub may remove add-ons as soon as their ClusterManagementAddOn is gone, so they must know how by then.
	err := eachAtOnce(plan.addOns, func(addOn *addonv1beta1.ManagedClusterAddOn) error {
		return client.IgnoreNotFound(s.prepareRemoval(ctx, plan, addOn))
	})
	if err != nil {
		return err
	}
	if plan.clusterManagementAddOn != nil {
		if err := s.deleteExactly(ctx, plan.clusterManagementAddOn); err != nil {
			return fmt.Errorf("delete ClusterManagementAddOn %s: %w", plan.name, err)
		}
	}
	return eachAtOnce(plan.addOns, func(addOn *addonv1beta1.ManagedClusterAddOn) error {
		if err := s.deleteExactly(ctx, addOn); err != nil {
			return fmt.Errorf("remove %s from %s: %w", plan.name, addOn.Namespace, err)
		}
		return nil
	})
}

func (s *session) prepareRemoval(ctx context.Context, plan *uninstallPlan, addOn *addonv1beta1.ManagedClusterAddOn) error {
	timeout := state.PreDeleteTimeout.Name
	switch {
	case plan.keep:
		return s.abandon(ctx, addOn)
	case plan.clusterManagementAddOn != nil && plan.clusterManagementAddOn.Annotations[timeout] != "" && addOn.Annotations[timeout] == "":
		// The hooks' deadline would be lost with the ClusterManagementAddOn.
		return s.annotate(ctx, addOn, timeout, plan.clusterManagementAddOn.Annotations[timeout])
	}
	return nil
}

// deleteExactly fails if another object has taken the name.
func (s *session) deleteExactly(ctx context.Context, object client.Object) error {
	uid := object.GetUID()
	return client.IgnoreNotFound(s.Delete(ctx, object, client.Preconditions{UID: &uid}))
}

// needingPackage returns the clusters on which the add-on may still be rendered.
func needingPackage(addOns []carrier) (clusters []string) {
	for _, addOn := range addOns {
		hasHooks := controllerutil.ContainsFinalizer(addOn, addonv1beta1.AddonPreDeleteHookFinalizer)
		if addOn.DeletionTimestamp == nil || hasHooks && !abandoned(addOn) {
			clusters = append(clusters, addOn.Namespace)
		}
	}
	return clusters
}

// uninstallProgress waits until no cluster has the add-on or a work of it, and speaks of the cluster that most needs a person.
func (s *session) uninstallProgress(ctx context.Context, name string) (string, error) {
	var addOns addonv1beta1.ManagedClusterAddOnList
	if err := s.List(ctx, &addOns, client.MatchingFields{"metadata.name": name}); err != nil {
		return "", err
	}
	var holdUp string
	for i := range addOns.Items {
		switch addOn := &addOns.Items[i]; {
		case addOn.DeletionTimestamp == nil:
			return "", heldError{errors.New(name + " has come to " + addOn.Namespace + " since it was listed, and stays there: run the command again")}
		case holdUp == "" || heldByHook(addOn):
			holdUp = s.removalHoldUp(addOn)
		}
	}
	if holdUp != "" {
		return andOthers(holdUp, len(addOns.Items)-1), nil
	}
	works, err := s.listMetadata(ctx, workKind(), ofAddOn(name))
	// A work without a controller was orphaned on purpose, and does not go.
	works = slices.DeleteFunc(works, func(work *metav1.PartialObjectMetadata) bool {
		return !isDeleted(work) && metav1.GetControllerOf(work) == nil
	})
	if err != nil || len(works) == 0 {
		return "", err
	}
	work := &workv1.ManifestWork{ObjectMeta: works[0].ObjectMeta}
	if err := s.Get(ctx, client.ObjectKeyFromObject(work), work); client.IgnoreNotFound(err) != nil {
		return "", err
	}
	return andOthers(workHoldUp(work), len(works)-1), nil
}

func andOthers(holdUp string, others int) string {
	if others == 0 {
		return holdUp
	}
	return fmt.Sprintf("%s (and %d more)", holdUp, others)
}
