package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// OwnerKind is the kind of thing that a deletion is confirmed for.
type OwnerKind string

// The kinds of owners.
const (
	OwnerAddOn      OwnerKind = "addon"
	OwnerBundle     OwnerKind = "bundle"
	OwnerReplicaSet OwnerKind = "replicaset"
)

// Owner is the add-on, bundle or replica set that a deletion is confirmed for. It may have been deleted.
type Owner struct {
	Kind      OwnerKind `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
}

// String is the name that "espalier confirm" takes.
func (o Owner) String() string {
	if o.Kind == OwnerAddOn {
		return o.Name
	}
	return string(o.Kind) + "/" + o.Namespace + "/" + o.Name
}

// Deletion is one that waits for an answer, on all the clusters where the same change has caused it.
type Deletion struct {
	Owner Owner `json:"owner"`
	// AddOn is empty for a replica set.
	AddOn    string   `json:"addOn,omitempty"`
	Clusters []string `json:"clusters"`
	// Removal means that the whole add-on or work would go, and not only Objects.
	Removal bool          `json:"removal"`
	Reason  reason.Reason `json:"reason,omitempty"`
	Cause   string        `json:"cause,omitempty"`
	// Objects are the data that would go from any of the clusters.
	Objects      []state.DataObject `json:"objects,omitempty"`
	OwnerDeleted bool               `json:"ownerDeleted,omitempty"`
	// Since is when the first of the clusters began to wait.
	Since time.Time `json:"since,omitzero"`
	// Error is why the record of the wait cannot be read.
	Error string `json:"error,omitempty"`
}

// Effect says what would go, and because of which change.
func (d Deletion) Effect() string {
	if d.Error != "" {
		return d.Error
	}
	wait := state.DeletionWait{Scope: state.Pruning, Reason: d.Reason, Cause: d.Cause, Objects: d.Objects}
	if d.Removal {
		wait.Scope = state.Removal
	}
	return wait.String()
}

// Where names the first few clusters.
func (d Deletion) Where() string {
	if len(d.Clusters) == 1 {
		return d.Clusters[0]
	}
	return fmt.Sprintf("%d clusters (%s)", len(d.Clusters), wording.FirstFew(d.Clusters, ", "))
}

// ReplicaSetLabel is on each work of a replica set.
const ReplicaSetLabel = workv1alpha1.ManifestWorkReplicaSetControllerNameLabelKey

// WorkMetadata is an empty list for the metadata of works, whose manifests are large.
func WorkMetadata() *metav1.PartialObjectMetadataList {
	return metadataList(workv1.GroupVersion.String(), "ManifestWorkList")
}

// ReplicaSetMetadata is an empty list for the metadata of replica sets.
func ReplicaSetMetadata() *metav1.PartialObjectMetadataList {
	return metadataList(workv1alpha1.GroupVersion.String(), "ManifestWorkReplicaSetList")
}

func metadataList(apiVersion, kind string) *metav1.PartialObjectMetadataList {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	return list
}

// AsObjects points to each item of a list.
func AsObjects[T any, P interface {
	*T
	metav1.Object
}](items []T) []metav1.Object {
	objects := make([]metav1.Object, len(items))
	for i := range items {
		objects[i] = P(&items[i])
	}
	return objects
}

// Deletions lists those that wait for an answer, by owner.
func Deletions(objects Objects) []Deletion {
	owners := map[Owner]metav1.Object{}
	for _, cma := range objects.CMAs {
		owners[Owner{Kind: OwnerAddOn, Name: cma.Name}] = cma
	}
	for _, bundle := range objects.Bundles {
		owners[Owner{OwnerBundle, bundle.Namespace, bundle.Name}] = bundle
	}
	for _, set := range objects.ReplicaSets {
		owners[Owner{OwnerReplicaSet, set.GetNamespace(), set.GetName()}] = set
	}
	var single []Deletion
	for _, addOn := range objects.AddOns {
		if mayWait(addOn) {
			single = append(single, deletionsOfAddOn(addOn, owners)...)
		}
	}
	for _, work := range objects.Works {
		if namespace, name, labelled := strings.Cut(work.GetLabels()[ReplicaSetLabel], "."); labelled && mayWait(work) {
			set := Owner{OwnerReplicaSet, namespace, name}
			single = append(single, deletionsOn(work, Deletion{Owner: set}, owners[set])...)
		}
	}
	return mergeDeletions(single)
}

func mayWait(carrier metav1.Object) bool {
	return state.Removal.Recorded(carrier) || state.Pruning.Recorded(carrier)
}

func deletionsOfAddOn(addOn *addonv1beta1.ManagedClusterAddOn, owners map[Owner]metav1.Object) []Deletion {
	own := Owner{Kind: OwnerAddOn, Name: addOn.Name}
	key, bundled := membership.Owner(addOn)
	if !bundled {
		return deletionsOn(addOn, Deletion{Owner: own, AddOn: addOn.Name}, owners[own])
	}
	bundle := BundleOwner(key)
	found := deletionsOn(addOn, Deletion{Owner: bundle, AddOn: addOn.Name}, owners[own], owners[bundle])
	for i := range found {
		// The Bundle is still there, so it is the member's ClusterManagementAddOn that was deleted.
		if found[i].OwnerDeleted && owners[bundle] != nil && owners[own] == nil {
			found[i].Owner = own
		}
	}
	return found
}

// BundleOwner names a Bundle as an owner.
func BundleOwner(key client.ObjectKey) Owner {
	return Owner{OwnerBundle, key.Namespace, key.Name}
}

// deletionsOn fills in base for each open wait of one cluster. An owner that does not exist is nil.
func deletionsOn(carrier metav1.Object, base Deletion, owners ...metav1.Object) []Deletion {
	base.Clusters = []string{carrier.GetNamespace()}
	existing := slices.DeleteFunc(owners, func(owner metav1.Object) bool { return owner == nil })
	waits, err := deletion.Unanswered(carrier, existing...)
	if err != nil {
		base.Removal = state.Removal.Recorded(carrier)
		base.Error = err.Error()
		return []Deletion{base}
	}
	var found []Deletion
	for _, wait := range waits {
		d := base
		d.Removal = wait.Scope == state.Removal
		d.Reason = wait.Reason
		d.Cause = wait.Cause
		d.Objects = wait.Objects
		d.OwnerDeleted = wait.OwnerDeleted
		d.Since = wait.Since
		found = append(found, d)
	}
	return found
}

// mergeDeletions joins the clusters on which one change would delete from the same add-on or replica set.
func mergeDeletions(single []Deletion) []Deletion {
	type change struct {
		owner               Owner
		addOn, cause, error string
		removal, move       bool
	}
	slices.SortStableFunc(single, func(a, b Deletion) int {
		return cmp.Or(cmp.Compare(a.Owner.String(), b.Owner.String()), cmp.Compare(a.AddOn, b.AddOn), cmp.Compare(a.Clusters[0], b.Clusters[0]))
	})
	var order []change
	alike := map[change][]Deletion{}
	for _, d := range single {
		key := change{d.Owner, d.AddOn, d.Cause, d.Error, d.Removal, d.Reason == reason.DataWouldStayBehind}
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], d)
	}
	var merged []Deletion
	for _, key := range order {
		merged = append(merged, Merge(alike[key]))
	}
	return merged
}

// Merge gives the first of some deletions the clusters and objects of all.
func Merge(alike []Deletion) Deletion {
	merged := alike[0]
	merged.Clusters = nil
	objects := map[state.DataObject]bool{}
	for _, d := range alike {
		merged.Clusters = append(merged.Clusters, d.Clusters...)
		for _, object := range d.Objects {
			objects[object] = true
		}
		if d.Since.Before(merged.Since) {
			merged.Since = d.Since
		}
		if d.Reason == reason.DataWouldBeDeleted || merged.Reason == reason.PartOfAWaitingChange {
			merged.Reason = d.Reason
		}
	}
	slices.Sort(merged.Clusters)
	merged.Clusters = slices.Compact(merged.Clusters)
	merged.Objects = slices.Collect(maps.Keys(objects))
	deletion.Sort(merged.Objects)
	return merged
}

// effectsByAddOn says for each cluster's add-on what waits there.
func effectsByAddOn(deletions []Deletion) map[client.ObjectKey]string {
	effects := map[client.ObjectKey]string{}
	for _, d := range deletions {
		effect := d.Effect()
		for _, cluster := range d.Clusters {
			// A removal takes with it all that another wait of that add-on lists.
			if key := (client.ObjectKey{Namespace: cluster, Name: d.AddOn}); d.Removal || effects[key] == "" {
				effects[key] = effect
			}
		}
	}
	return effects
}

// withDeletion shows that a deletion waits. A wait has no deadline, so it must not hide a fault.
func (a AddOn) withDeletion(effect string) AddOn {
	switch {
	case effect == "":
	case a.State == Degraded || a.State == Unavailable:
		a.Message = "a deletion waits for an answer, and: " + a.Message
	default:
		a.State = DeletionHeld
		a.Message = effect
		if a.Verdict != Broken {
			a.Finding = Finding{Verdict: Held, Reason: reason.DeletionHeld, Cause: effect}
		}
	}
	return a
}
