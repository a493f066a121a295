package bundle

import (
	"context"
	"errors"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// plan is a bundle's revision, read. Without one it is zero.
type plan struct {
	state.Outline
	revision *state.Revision
}

func planOf(r *state.Revision) plan {
	outline, isBundles := r.Outline()
	if !isBundles {
		return plan{}
	}
	return plan{Outline: outline, revision: r}
}

// revisionOf returns the revision that the plan gives a member, or nil if it could not be pinned.
func (p plan) revisionOf(member string) *state.Revision {
	if slices.Contains(p.Unresolved, member) {
		return nil
	}
	r := &state.Revision{Stored: !slices.Contains(p.External, member)}
	for _, c := range p.revision.Configs {
		if c.AddOn == member {
			c.AddOn = ""
			r.Configs = append(r.Configs, c)
		}
	}
	if part := p.revision.Inline(); r.Stored && len(p.Registries) > 0 {
		r.Configs = append(r.Configs, state.PartOf(client.ObjectKey{Namespace: part.Namespace, Name: part.Name}, p.Registries))
	}
	return r
}

type resolver struct {
	hub   *control.Hub
	store *snapshot.Store
}

// member pins one member's configs for a cluster.
func (r resolver) member(ctx context.Context, cluster string, member fleet.BundleMember) (desired.Resolved, error) {
	var cma addonv1beta1.ClusterManagementAddOn
	var addOn addonv1beta1.ManagedClusterAddOn
	cmaErr := r.hub.Cache.Get(ctx, client.ObjectKey{Name: member.Name}, &cma, client.UnsafeDisableDeepCopy)
	addOnErr := r.hub.Cache.Get(ctx, client.ObjectKey{Namespace: cluster, Name: member.Name}, &addOn, client.UnsafeDisableDeepCopy)
	if err := errors.Join(client.IgnoreNotFound(cmaErr), client.IgnoreNotFound(addOnErr)); err != nil {
		return desired.Resolved{}, err
	}
	if cma.Name == "" || cma.DeletionTimestamp != nil {
		return desired.Resolved{}, reason.Faultf(
			reason.AddOnNotDefined,
			"ClusterManagementAddOn %s does not exist: create it, or correct the member's name",
			member.Name,
		)
	}
	wanted, err := desired.OfMember(&cma, cluster, member.Configs, &addOn)
	if err != nil {
		return desired.Resolved{}, err
	}
	return wanted.Resolve(r.store.Hasher(ctx))
}

// resolve sets the revision that a release gives a cluster. A member that cannot be pinned holds the cluster
// where it is; only one that has never been ready goes ahead with the others, since it has nothing to lose.
func (r resolver) resolve(ctx context.Context, bundle client.ObjectKey, release fleet.BundleRelease, c *cluster) error {
	members, err := inOrder(release.AddOns)
	if err != nil {
		c.Fault = reason.Faultf(reason.InvalidRelease, "release %q: %v", release.Name, err)
		return nil
	}
	o := state.Outline{Release: release.Name, Registries: release.Registries, Members: members}
	var configs []state.PinnedConfig
	for i := range members {
		members[i].Configs = membership.ConfigsOf(members[i], bundle.Namespace)
		name := members[i].Name
		resolved, err := r.member(ctx, c.Cluster.Name, members[i])
		switch fault, err := reason.Split(err); {
		case err != nil:
			return err
		case fault != nil && (slices.Contains(c.object.Spec.Skip, name) || !fault.Waits() && c.object.Status.ReadyRevision == ""):
			o.Unresolved = append(o.Unresolved, name)
			continue
		case fault != nil:
			c.Fault = fault.Of(name)
			return nil //nolint:nilerr // The fault is this cluster's, and the pass goes on.
		case !resolved.Stored:
			o.External = append(o.External, name)
		}
		c.Own = c.Own || resolved.Own
		c.Unhashed = c.Unhashed || resolved.Unhashed
		for _, config := range resolved.Configs {
			config.AddOn = name
			configs = append(configs, config)
		}
	}
	c.Desired = &state.Revision{Stored: true, Configs: append(configs, state.PartOf(bundle, o))}
	return nil
}
