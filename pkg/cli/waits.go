package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const replicaSetLabel = workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey

// ownerKind is the kind of an owner, as a person types it.
type ownerKind string

const (
	addOnOwner      ownerKind = "add-on"
	bundleOwner     ownerKind = "bundle"
	replicaSetOwner ownerKind = "replicaset"
)

// owner is the add-on, bundle or replica set whose deletions wait. Its object may have been deleted.
type owner struct {
	kind ownerKind
	key  client.ObjectKey
}

func addOnNamed(name string) owner {
	return owner{kind: addOnOwner, key: client.ObjectKey{Name: name}}
}

// parseOwner is the inverse of argument.
func parseOwner(argument string) (owner, error) {
	parts := strings.Split(argument, "/")
	invalid := slices.ContainsFunc(parts, func(part string) bool { return len(validation.IsDNS1123Subdomain(part)) > 0 })
	kind := ownerKind(parts[0])
	switch {
	case invalid:
	case len(parts) == 1:
		return addOnNamed(argument), nil
	case len(parts) == 3 && (kind == bundleOwner || kind == replicaSetOwner):
		return owner{kind: kind, key: client.ObjectKey{Namespace: parts[1], Name: parts[2]}}, nil
	}
	return owner{}, fmt.Errorf("%q names nothing: give an add-on's name, bundle/NAMESPACE/NAME or replicaset/NAMESPACE/NAME", argument)
}

// argument is how "espalier confirm" is told of the owner.
func (o owner) argument() string {
	if o.kind == addOnOwner {
		return o.key.Name
	}
	return string(o.kind) + "/" + o.key.String()
}

func (o owner) String() string {
	switch o.kind {
	case bundleOwner:
		return "bundle " + o.key.String()
	case replicaSetOwner:
		return "replica set " + o.key.String()
	}
	return "add-on " + o.key.Name
}

func (o owner) groupVersionKind() schema.GroupVersionKind {
	switch o.kind {
	case bundleOwner:
		return fleet.GroupVersion.WithKind("Bundle")
	case replicaSetOwner:
		return schema.GroupVersion(workv1alpha1.GroupVersion).WithKind("ManifestWorkReplicaSet")
	}
	return ocm.AddOnKind("ClusterManagementAddOn")
}

// carrier is an object on which the hub records one cluster's waits: a ManagedClusterAddOn, or a replica set's work.
type carrier struct {
	*metav1.PartialObjectMetadata
	// owners begin with the add-on or the replica set. A member's bundle follows.
	owners []owner
}

// waiting is a carrier with waits that have no answer.
type waiting struct {
	carrier
	waits []state.DeletionWait
}

func workKind() schema.GroupVersionKind {
	return schema.GroupVersion(workv1.GroupVersion).WithKind("ManifestWork")
}

// listMetadata reads no specs, because a fleet's works are large.
func (s *session) listMetadata(ctx context.Context, kind schema.GroupVersionKind, options ...client.ListOption) ([]*metav1.PartialObjectMetadata, error) {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	if err := s.List(ctx, &list, options...); err != nil {
		return nil, fmt.Errorf("list %ss: %w", kind.Kind, err)
	}
	objects := make([]*metav1.PartialObjectMetadata, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
		objects[i].SetGroupVersionKind(kind)
	}
	return objects, nil
}

// findOwner returns nil for an owner that the hub does not have.
func (s *session) findOwner(ctx context.Context, o owner) (*metav1.PartialObjectMetadata, error) {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(o.groupVersionKind())
	err := s.Get(ctx, o.key, object)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", o, err)
	}
	return object, nil
}

func addOnCarrier(addOn *metav1.PartialObjectMetadata) carrier {
	c := carrier{PartialObjectMetadata: addOn, owners: []owner{addOnNamed(addOn.Name)}}
	if bundle, bundled := membership.Owner(addOn); bundled {
		c.owners = append(c.owners, owner{kind: bundleOwner, key: bundle})
	}
	return c
}

func (s *session) addOnCarriers(ctx context.Context, options ...client.ListOption) ([]carrier, error) {
	addOns, err := s.listMetadata(ctx, ocm.AddOnKind("ManagedClusterAddOn"), options...)
	carriers := make([]carrier, len(addOns))
	for i, addOn := range addOns {
		carriers[i] = addOnCarrier(addOn)
	}
	return carriers, err
}

func (s *session) replicaSetCarriers(ctx context.Context) ([]carrier, error) {
	works, err := s.listMetadata(ctx, workKind(), client.HasLabels{replicaSetLabel})
	carriers := make([]carrier, len(works))
	for i, work := range works {
		namespace, name, _ := strings.Cut(work.Labels[replicaSetLabel], ".")
		set := owner{kind: replicaSetOwner, key: client.ObjectKey{Namespace: namespace, Name: name}}
		carriers[i] = carrier{PartialObjectMetadata: work, owners: []owner{set}}
	}
	return carriers, err
}

// carriersOf returns an owner's carriers, whether they wait or not.
func (s *session) carriersOf(ctx context.Context, o owner) (carriers []carrier, err error) {
	switch o.kind {
	case addOnOwner:
		carriers, err = s.addOnCarriers(ctx, client.MatchingFields{"metadata.name": o.key.Name})
	case bundleOwner:
		carriers, err = s.addOnCarriers(ctx)
	case replicaSetOwner:
		carriers, err = s.replicaSetCarriers(ctx)
	}
	return slices.DeleteFunc(carriers, func(c carrier) bool { return !slices.Contains(c.owners, o) }), err
}

// openWaits is what waits on some carriers.
type openWaits struct {
	waiting []waiting
	// damaged has an error for each carrier whose record cannot be read. Such a carrier holds up no other.
	damaged []error
}

func (s *session) fleetWaits(ctx context.Context) (openWaits, error) {
	addOns, err := s.addOnCarriers(ctx)
	if err != nil {
		return openWaits{}, err
	}
	works, err := s.replicaSetCarriers(ctx)
	if err != nil {
		return openWaits{}, err
	}
	return s.waitsOn(ctx, slices.Concat(addOns, works))
}

// waitsOn leaves out the waits that have an answer, be it on the carrier or on an owner.
func (s *session) waitsOn(ctx context.Context, carriers []carrier) (openWaits, error) {
	var open openWaits
	found := map[owner]*metav1.PartialObjectMetadata{}
	for _, c := range carriers {
		if !state.Removal.Recorded(c) && !state.Pruning.Recorded(c) {
			continue
		}
		var owners []metav1.Object
		for _, o := range c.owners {
			if _, known := found[o]; !known {
				object, err := s.findOwner(ctx, o)
				if err != nil {
					return openWaits{}, err
				}
				found[o] = object
			}
			if found[o] != nil {
				owners = append(owners, found[o])
			}
		}
		waits, err := deletion.Unanswered(c, owners...)
		if err != nil {
			open.damaged = append(open.damaged, err)
		} else if len(waits) > 0 {
			open.waiting = append(open.waiting, waiting{carrier: c, waits: waits})
		}
	}
	return open, nil
}
