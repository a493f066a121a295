package snapshot

import (
	"context"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
)

// Resolved is the revision that an add-on's configs give on one cluster.
type Resolved struct {
	*revision.Revision
	// Overlaid means that the cluster has an overlay, and Unhashed that a config awaits its external manager's hash.
	Overlaid, Unhashed bool
}

// Resolver serves one pass over a fleet. It reads each config once, so all clusters are judged by the same content.
type Resolver struct {
	store  *Store
	hashes map[addonv1beta1.AddOnConfig]string
}

// NewResolver starts a pass.
func (s *Store) NewResolver() Resolver {
	return Resolver{s, map[addonv1beta1.AddOnConfig]string{}}
}

func (s Resolver) hash(ctx context.Context, c addonv1beta1.AddOnConfig) (hash string, err error) {
	if hash = s.hashes[c]; hash == "" {
		if hash, err = s.store.Hash(ctx, c); err == nil {
			s.hashes[c] = hash
		}
	}
	return hash, err
}

// Resolve lays a Placement's configs and then a cluster's own over the definition's. One that cannot be used gives a *reason.Outcome.
func (s Resolver) Resolve(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, cluster string, placed, own []addonv1beta1.AddOnConfig) (Resolved, error) {
	r := Resolved{Revision: &revision.Revision{Stored: revision.Rendered(definition, own...)}}
	effective := revision.Effective(definition.Spec.DefaultConfigs, placed, own)
	if !r.Stored {
		for _, reference := range effective {
			c := revision.Config{AddOnConfig: reference}
			if !slices.Contains(own, reference) {
				c.SpecHash = ManagersHash(definition, reference)
				r.Unhashed = r.Unhashed || c.SpecHash == ""
			}
			r.Configs = append(r.Configs, c)
		}
		return r, nil
	}
	configs, err := revision.Resolve(client.ObjectKey{Namespace: cluster, Name: definition.Name}, effective, func(c addonv1beta1.AddOnConfig) (string, error) { return s.hash(ctx, c) })
	if err != nil {
		return Resolved{}, err
	}
	r.Configs, r.Overlaid = configs, configs[len(configs)-1].Overlay
	return r, nil
}

// ManagersHash finds what an external manager has written into the add-on's status.
func ManagersHash(definition *addonv1beta1.ClusterManagementAddOn, c addonv1beta1.AddOnConfig) (hash string) {
	consider := func(kind addonv1beta1.ConfigGroupResource, config *addonv1beta1.ConfigSpecHash) {
		if hash == "" && kind == c.ConfigGroupResource && config != nil && config.ConfigReferent == c.ConfigReferent {
			hash = config.SpecHash
		}
	}
	for _, reference := range definition.Status.DefaultConfigReferences {
		consider(reference.ConfigGroupResource, reference.DesiredConfig)
	}
	for _, progression := range definition.Status.InstallProgressions {
		for _, reference := range progression.ConfigReferences {
			consider(reference.ConfigGroupResource, reference.DesiredConfig)
		}
	}
	return hash
}
