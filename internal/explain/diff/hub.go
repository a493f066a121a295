package diff

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/fit"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// clusters is what a preview takes as given.
type clusters struct {
	byName map[string]*clusterv1.ManagedCluster
	// bound are the cluster sets of each namespace.
	bound          map[string][]*clusterv1beta2.ManagedClusterSet
	bundles        map[client.ObjectKey]*fleet.Bundle
	clusterBundles []fleet.ClusterBundle
	maxWorkBytes   int
}

func (c clusters) worksFor(cluster string) fit.Works {
	return fit.Works{Bytes: c.maxWorkBytes, References: content.AbilityOf(c.byName[cluster]) != content.NeedsWholeWorks}
}

// hubState is the objects that a preview may edit.
type hubState struct {
	client.Reader
	placementState
	cmas   map[string]*addonv1beta1.ClusterManagementAddOn
	addOns map[client.ObjectKey]*addonv1beta1.ManagedClusterAddOn
	// bundles holds only those that are edited.
	bundles map[client.ObjectKey]*fleet.Bundle
	configs map[manifest.ID]*unstructured.Unstructured
	// edited are the configs, Secrets and ConfigMaps that differ from the hub's.
	edited map[manifest.ID]*unstructured.Unstructured

	live  objectref.Lookup
	taken map[addonv1beta1.AddOnConfig]taken
}

type taken struct {
	snapshot revision.Snapshot
	hash     string
	err      error
}

func (p *previewer) readHub(ctx context.Context) error {
	var (
		members        clusterv1.ManagedClusterList
		clusterBundles fleet.ClusterBundleList
		cmas           addonv1beta1.ClusterManagementAddOnList
		addOns         addonv1beta1.ManagedClusterAddOnList
	)
	for _, list := range []client.ObjectList{&members, &clusterBundles, &cmas, &addOns} {
		if err := p.List(ctx, list); err != nil {
			return fmt.Errorf("read the fleet: %w", err)
		}
	}
	p.fleet = clusters{byName: map[string]*clusterv1.ManagedCluster{}, clusterBundles: clusterBundles.Items, maxWorkBytes: p.maxWorkBytes(ctx)}
	for i, cluster := range members.Items {
		if cluster.DeletionTimestamp == nil {
			p.fleet.byName[cluster.Name] = &members.Items[i]
		}
	}

	s := newHubState(remembering(p.Lookup))
	for i, cma := range cmas.Items {
		s.cmas[cma.Name] = &cmas.Items[i]
	}
	for i := range addOns.Items {
		s.addOns[client.ObjectKeyFromObject(&addOns.Items[i])] = &addOns.Items[i]
	}
	// Listing spares a request for each cluster's overlay.
	for _, kind := range revision.Kinds() {
		var list unstructured.UnstructuredList
		list.SetGroupVersionKind(kind)
		if err := p.List(ctx, &list); err != nil {
			return fmt.Errorf("read the add-ons' configs: %w", err)
		}
		for i := range list.Items {
			s.configs[manifest.IDOf(&list.Items[i])] = &list.Items[i]
		}
	}
	if err := p.readSelection(ctx, s); err != nil {
		return err
	}
	p.before = s
	p.after = newHubState(s.live)
	p.after.placementState = s.clone()
	p.after.cmas = maps.Clone(s.cmas)
	p.after.addOns = maps.Clone(s.addOns)
	p.after.configs = maps.Clone(s.configs)
	return nil
}

// maxWorkBytes is the default if no hub has said otherwise, or if the user may not ask.
func (p *previewer) maxWorkBytes(ctx context.Context) int {
	var lease coordinationv1.Lease
	if p.Get(ctx, client.ObjectKey{Namespace: ocm.HubNamespace, Name: layout.Hub}, &lease) != nil {
		return fit.DefaultWorkBytes
	}
	limit, err := strconv.Atoi(state.MaxWorkBytes.Of(&lease))
	if err != nil {
		return fit.DefaultWorkBytes
	}
	return limit
}

// readSelection reads what decides which cluster gets what. A user who may not read the cluster sets can still preview all else.
func (p *previewer) readSelection(ctx context.Context, s *hubState) error {
	var (
		decisions  clusterv1beta1.PlacementDecisionList
		placements clusterv1beta1.PlacementList
		sets       clusterv1beta2.ManagedClusterSetList
		bindings   clusterv1beta2.ManagedClusterSetBindingList
		bundles    fleet.BundleList
	)
	if err := p.List(ctx, &decisions); err != nil {
		return fmt.Errorf("read the fleet: %w", err)
	}
	s.selected = map[addonv1beta1.PlacementRef][]string{}
	for _, decision := range decisions.Items {
		placement := addonv1beta1.PlacementRef{Namespace: decision.Namespace, Name: decision.Labels[clusterv1beta1.PlacementLabel]}
		selected := s.selected[placement]
		for _, cluster := range decision.Status.Decisions {
			selected = append(selected, cluster.ClusterName)
		}
		s.selected[placement] = selected
	}
	for _, list := range []client.ObjectList{&placements, &sets, &bindings, &bundles} {
		if err := p.List(ctx, list); apierrors.IsForbidden(err) {
			return nil
		} else if err != nil {
			return fmt.Errorf("read the fleet: %w", err)
		}
	}
	s.placements = map[addonv1beta1.PlacementRef]*clusterv1beta1.Placement{}
	for i := range placements.Items {
		s.placements[refOf(client.ObjectKeyFromObject(&placements.Items[i]))] = &placements.Items[i]
	}
	p.fleet.bound = map[string][]*clusterv1beta2.ManagedClusterSet{}
	for _, binding := range bindings.Items {
		if at := slices.IndexFunc(sets.Items, func(set clusterv1beta2.ManagedClusterSet) bool { return set.Name == binding.Spec.ClusterSet }); at >= 0 {
			p.fleet.bound[binding.Namespace] = append(p.fleet.bound[binding.Namespace], &sets.Items[at])
		}
	}
	p.fleet.bundles = map[client.ObjectKey]*fleet.Bundle{}
	for i := range bundles.Items {
		p.fleet.bundles[client.ObjectKeyFromObject(&bundles.Items[i])] = &bundles.Items[i]
	}
	return nil
}

func newHubState(live objectref.Lookup) *hubState {
	return &hubState{
		cmas:    map[string]*addonv1beta1.ClusterManagementAddOn{},
		addOns:  map[client.ObjectKey]*addonv1beta1.ManagedClusterAddOn{},
		bundles: map[client.ObjectKey]*fleet.Bundle{},
		configs: map[manifest.ID]*unstructured.Unstructured{},
		edited:  map[manifest.ID]*unstructured.Unstructured{},
		taken:   map[addonv1beta1.AddOnConfig]taken{},
		live:    live,
	}
}

func idOf(kind schema.GroupKind, at fleet.Reference) manifest.ID {
	return manifest.ID{GroupKind: kind, Namespace: at.Namespace, Name: at.Name}
}

// remembering reads each object once.
func remembering(lookup objectref.Lookup) objectref.Lookup {
	read := map[manifest.ID]*unstructured.Unstructured{}
	return func(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (*unstructured.Unstructured, error) {
		return once(read, idOf(kind, at), func() (*unstructured.Unstructured, error) { return lookup(ctx, kind, at) })
	}
}

func once[K comparable, V any](known map[K]V, key K, find func() (V, error)) (value V, err error) {
	value, found := known[key]
	if !found {
		if value, err = find(); err == nil {
			known[key] = value
		}
	}
	return value, err
}

func (s *hubState) lookup(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (*unstructured.Unstructured, error) {
	if object := s.edited[idOf(kind, at)]; object != nil {
		return object, nil
	}
	return s.live(ctx, kind, at)
}

// Get serves configs, which is all that revision.ReadConfig asks of a reader.
func (s *hubState) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	object, untyped := into.(*unstructured.Unstructured)
	config := s.configs[idOf(into.GetObjectKind().GroupVersionKind().GroupKind(), fleet.Reference{Namespace: key.Namespace, Name: key.Name})]
	if config == nil || !untyped {
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	object.Object = config.Object
	return nil
}

func (s *hubState) take(ctx context.Context, reference addonv1beta1.AddOnConfig) taken {
	t, known := s.taken[reference]
	if !known {
		var config *unstructured.Unstructured
		config, t.err = revision.ReadConfig(ctx, s, reference)
		if t.err == nil {
			t.snapshot, t.hash, t.err = revision.Take(config)
		}
		s.taken[reference] = t
	}
	return t
}
