package bundle

import (
	"context"
	"encoding/json"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// outline is the part of a bundle's revision that no config holds. The rest is its members' configs. This is a stored format.
type outline struct {
	Release    string                     `json:"release"`
	Registries []addonv1beta1.ImageMirror `json:"registries,omitempty"`
	// Members are in order, with their indirect dependencies and their configs' namespaces.
	Members []fleet.BundleMember `json:"members"`
	// External members have a manager of their own. Unresolved ones could not be pinned.
	External   []string `json:"external,omitempty"`
	Unresolved []string `json:"unresolved,omitempty"`
}

// plan is a bundle's revision, read. Without one it is zero.
type plan struct {
	outline
	revision *revision.Revision
}

func planOf(r *revision.Revision) (p plan) {
	if part := r.Inline(); part != nil && json.Unmarshal([]byte(part.Inline), &p.outline) == nil {
		p.revision = r
	}
	return p
}

// revisionOf returns the revision that the plan gives a member, or nil if it could not be pinned.
func (p plan) revisionOf(member string) *revision.Revision {
	if slices.Contains(p.Unresolved, member) {
		return nil
	}
	r := &revision.Revision{Stored: !slices.Contains(p.External, member)}
	for _, c := range p.revision.Configs {
		if c.AddOn == member {
			c.AddOn = ""
			r.Configs = append(r.Configs, c)
		}
	}
	if part := p.revision.Inline(); r.Stored && len(p.Registries) > 0 {
		r.Configs = append(r.Configs, revision.PartOf(client.ObjectKey{Namespace: part.Namespace, Name: part.Name}, p.Registries))
	}
	return r
}

type resolver struct {
	hub   *control.Hub
	store *snapshot.Store
}

// member pins one member's configs for a cluster. own means that some are the cluster's alone.
func (r resolver) member(ctx context.Context, cluster string, member fleet.BundleMember) (resolved snapshot.Resolved, own bool, err error) {
	var definition addonv1beta1.ClusterManagementAddOn
	var addOn addonv1beta1.ManagedClusterAddOn
	for key, object := range map[client.ObjectKey]client.Object{{Name: member.Name}: &definition, {Namespace: cluster, Name: member.Name}: &addOn} {
		if err := r.hub.Cache.Get(ctx, key, object, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
			return resolved, false, err
		}
	}
	if definition.Name == "" || definition.DeletionTimestamp != nil {
		return resolved, false, reason.Faultf(reason.AddOnNotDefined, "ClusterManagementAddOn %s does not exist: create it, or correct the member's name", member.Name)
	}
	var persons []addonv1beta1.AddOnConfig
	if _, bundled := membership.Owner(&addOn); bundled || membership.Offered(&addOn) {
		persons = membership.PersonsConfigs(&addOn)
	}
	resolved, err = r.store.NewResolver().Resolve(ctx, &definition, cluster, nil, revision.Effective(member.Configs, persons))
	return resolved, len(persons) > 0 || resolved.Overlaid, err
}

// resolve sets the revision that a release gives a cluster. A member that cannot be pinned holds the cluster
// where it is; only one that has never been ready goes ahead with the others, since it has nothing to lose.
func (r resolver) resolve(ctx context.Context, bundle client.ObjectKey, release fleet.BundleRelease, c *cluster) error {
	members, err := inOrder(release.AddOns)
	if err != nil {
		c.Fault = reason.Faultf(reason.InvalidRelease, "release %q: %v", release.Name, err)
		return nil
	}
	o := outline{Release: release.Name, Registries: release.Registries, Members: members}
	var configs []revision.Config
	for i := range members {
		members[i].Configs = membership.ConfigsOf(members[i], bundle.Namespace)
		name := members[i].Name
		resolved, own, err := r.member(ctx, c.Cluster.Name, members[i])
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
		c.Own, c.Unhashed = c.Own || own, c.Unhashed || resolved.Unhashed
		for _, config := range resolved.Configs {
			config.AddOn = name
			configs = append(configs, config)
		}
	}
	c.Desired = &revision.Revision{Stored: true, Configs: append(configs, revision.PartOf(bundle, o))}
	return nil
}
