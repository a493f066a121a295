package why

import (
	"context"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Source is the cluster that is asked. It is only read.
type Source struct {
	client.Reader
	// Now is by the API server's clock.
	Now func() time.Time
	// Flags point a command at this cluster.
	Flags []string
}

// Diagnose reports on a cluster of a hub, or unless addOn is empty on one add-on there. A name that
// the hub knows nothing of gives a NameError.
func (s Source) Diagnose(ctx context.Context, cluster, addOn string) (Report, error) {
	if err := checkNames(cluster, addOn); err != nil {
		return Report{}, err
	}
	var damage []salvage.Damage
	f, err := s.gather(salvage.WithReporter(ctx, func(d salvage.Damage) { damage = append(damage, d) }), cluster, addOn)
	if err == nil {
		err = s.checkKnown(ctx, f, addOn)
	}
	if err != nil {
		return Report{}, err
	}
	var r Report
	if addOn == "" {
		r = f.OfCluster()
	} else {
		r = f.OfAddOn(addOn)
	}
	r = r.withDamage(damage)
	r.aim(OnHub, s.Flags)
	return r, nil
}

// reading is one round of reads. It ends at the first error, but goes on without what the user may not read.
type reading struct {
	from   client.Reader
	unread map[Step]string
	err    error
}

// note takes the result of a read that step needs, or for "" of one that all depends on.
func (r *reading) note(step Step, err error) bool {
	switch {
	case err == nil:
		return true
	case apierrors.IsNotFound(err):
	case step != "" && meta.IsNoMatchError(err): // OCM's own hub has no bundles.
	case step != "" && apierrors.IsForbidden(err):
		r.unread[step] = err.Error()
	default:
		r.err = err
	}
	return false
}

func (r *reading) get(ctx context.Context, step Step, namespace, name string, into client.Object) (found bool) {
	return r.err == nil && r.note(step, r.from.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into))
}

func (r *reading) list(ctx context.Context, step Step, into client.ObjectList, options ...client.ListOption) {
	if r.err == nil {
		r.note(step, r.from.List(ctx, into, options...))
	}
}

func (s Source) gather(ctx context.Context, name, addOn string) (*Facts, error) {
	f := &Facts{Name: name, Placements: map[client.ObjectKey]Placement{}, Unread: map[Step]string{}}
	r := &reading{from: s, unread: f.Unread}
	if cluster := (&clusterv1.ManagedCluster{}); r.get(ctx, "", "", name, cluster) {
		f.Cluster = cluster
	}
	if f.Cluster != nil {
		r.addOns(ctx, f, addOn)
	}
	if f.Cluster != nil && addOn == "" {
		r.replicaSets(ctx, f)
	}
	r.joining(ctx, f)
	// The leases come last, so that slow reads do not age them.
	var lease coordinationv1.Lease
	if r.get(ctx, StepHeartbeat, name, ocm.ClusterLease, &lease) {
		f.Heartbeat = summary.LastRenewal(&lease)
	}
	f.Leader = r.leader(ctx)
	f.Now = s.Now()
	if r.err != nil {
		return nil, fmt.Errorf("read what the hub knows of cluster %q: %w", name, r.err)
	}
	return f, nil
}

func (r *reading) leader(ctx context.Context) *coordinationv1.Lease {
	var lease coordinationv1.Lease
	if r.get(ctx, StepHub, ocm.HubNamespace, layout.Hub, &lease) ||
		r.unread[StepHub] == "" && r.get(ctx, StepHub, ocm.HubNamespace, layout.Hub, &corev1.ServiceAccount{}) {
		return &lease
	}
	return nil
}

func (r *reading) joining(ctx context.Context, f *Facts) {
	// The server goes through the requests of the whole fleet, so they are read only for what lacks its certificate.
	if f.condition(clusterv1.ManagedClusterConditionJoined).isTrue() && !slices.ContainsFunc(f.AddOns, func(a addonv1beta1.ManagedClusterAddOn) bool {
		return len(a.Status.Registrations) > 0 && conditionOf(a.Status.Conditions, ocm.ConditionCertificateRotated).Type == ""
	}) {
		return
	}
	var requests certificatesv1.CertificateSigningRequestList
	r.list(ctx, StepRequest, &requests, client.MatchingLabels{clusterv1.ClusterNameLabelKey: f.Name})
	f.Requests = requests.Items
	slices.SortStableFunc(f.Requests, func(a, b certificatesv1.CertificateSigningRequest) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	if f.Cluster != nil && join.Claimed(f.Cluster) {
		return
	}
	var accounts corev1.ServiceAccountList
	r.list(ctx, StepToken, &accounts, client.InNamespace(ocm.TokenNamespace))
	for i, account := range accounts.Items {
		if state.Token.Of(&account) != "" || account.Name == ocm.BootstrapAccount {
			f.Tokens = append(f.Tokens, join.TokenOf(&accounts.Items[i]))
		}
	}
}

// addOns reads all that the add-on asked about needs, or without one what all need.
func (r *reading) addOns(ctx context.Context, f *Facts, asked string) {
	var addOns addonv1beta1.ManagedClusterAddOnList
	var cmas addonv1beta1.ClusterManagementAddOnList
	var clusterBundles fleet.ClusterBundleList
	var known fleet.BundleList
	// The cluster's own chain can be told without them.
	needs := StepPlacement
	if asked != "" {
		needs = ""
	}
	r.list(ctx, needs, &addOns, client.InNamespace(f.Name))
	r.list(ctx, StepConfig, &cmas)
	r.list(ctx, StepBundle, &clusterBundles, client.InNamespace(f.Name))
	r.list(ctx, StepBundle, &known)
	f.AddOns = addOns.Items
	f.CMAs = cmas.Items
	f.ClusterBundles = clusterBundles.Items
	f.Bundles = known.Items

	names := f.addOnNames()
	if asked != "" {
		// Works are large. Those of other members matter only if they may be what this one waits for.
		clusterBundle, _ := f.membership(asked)
		names = append(slices.DeleteFunc(names, func(name string) bool {
			other, member := f.membership(name)
			return name == asked || clusterBundle == nil || other != clusterBundle || member.Phase == fleet.PhaseReady
		}), asked)
	}
	for _, name := range names {
		var works workv1.ManifestWorkList
		r.list(ctx, StepWork, &works, client.InNamespace(f.Name), client.MatchingLabels{addonv1beta1.AddonLabelKey: name})
		f.Works = append(f.Works, works.Items...)
		s := f.addOnFactsOf(name)
		for _, strategy := range s.strategies() {
			r.placement(ctx, f, keyOf(strategy.PlacementRef))
		}
		if s.addOn != nil {
			r.deletions(ctx, f, s.addOn)
		}
		if s.addOn == nil && s.member == nil {
			for _, bundle := range f.bundlesOf(name) {
				r.placement(ctx, f, membership.PlacementOf(&bundle))
			}
		}
		if s.waitsForOthers() {
			var others addonv1beta1.ManagedClusterAddOnList
			r.list(ctx, StepRollout, &others, client.MatchingFields{"metadata.name": name})
			f.Elsewhere = append(f.Elsewhere, others.Items...)
		}
	}
}

// deletions finds those that wait for an add-on here. Only then are its other clusters read, which an answer would cover too.
func (r *reading) deletions(ctx context.Context, f *Facts, addOn *addonv1beta1.ManagedClusterAddOn) {
	objects := summary.Objects{AddOns: []*addonv1beta1.ManagedClusterAddOn{addOn}}
	if cma := named(f.CMAs, addOn.Name); cma != nil {
		objects.CMAs = append(objects.CMAs, cma)
	}
	owner, _ := membership.Owner(addOn)
	bundle := f.bundle(owner)
	if bundle != nil {
		objects.Bundles = append(objects.Bundles, bundle)
	}
	if len(summary.Deletions(objects)) == 0 {
		return
	}
	if bundle != nil {
		r.placement(ctx, f, membership.PlacementOf(bundle))
	}
	var all addonv1beta1.ManagedClusterAddOnList
	r.list(ctx, StepDeletion, &all, client.MatchingFields{"metadata.name": addOn.Name})
	for i := range all.Items {
		if all.Items[i].Namespace != f.Name {
			objects.AddOns = append(objects.AddOns, &all.Items[i])
		}
	}
	f.Deletions = append(f.Deletions, summary.Deletions(objects)...)
}

// replicaSets finds the deletions that wait for the cluster's works from replica sets.
func (r *reading) replicaSets(ctx context.Context, f *Facts) {
	here := summary.WorkMetadata()
	r.list(ctx, StepWork, here, client.InNamespace(f.Name), client.HasLabels{summary.ReplicaSetLabel})
	f.Copies = here.Items
	objects := summary.Objects{Works: summary.AsObjects(here.Items)}
	if len(summary.Deletions(objects)) == 0 {
		return
	}
	sets := summary.ReplicaSetMetadata()
	all := summary.WorkMetadata()
	r.list(ctx, StepDeletion, sets)
	r.list(ctx, StepDeletion, all, client.HasLabels{summary.ReplicaSetLabel})
	elsewhere := slices.DeleteFunc(all.Items, func(work metav1.PartialObjectMetadata) bool { return work.Namespace == f.Name })
	objects.ReplicaSets = summary.AsObjects(sets.Items)
	objects.Works = append(objects.Works, summary.AsObjects(elsewhere)...)
	f.Deletions = append(f.Deletions, summary.Deletions(objects)...)
}

func (r *reading) placement(ctx context.Context, f *Facts, key client.ObjectKey) {
	if _, read := f.Placements[key]; read {
		return
	}
	var p Placement
	defer func() { f.Placements[key] = p }()
	object := &clusterv1beta1.Placement{}
	if !r.get(ctx, StepPlacement, key.Namespace, key.Name, object) {
		return
	}
	p.Object = object
	var decisions clusterv1beta1.PlacementDecisionList
	r.list(ctx, StepPlacement, &decisions, client.InNamespace(key.Namespace), client.MatchingLabels{clusterv1beta1.PlacementLabel: key.Name})
	for _, decision := range decisions.Items {
		for _, d := range decision.Status.Decisions {
			p.Selected = append(p.Selected, d.ClusterName)
		}
	}
	if slices.Contains(p.Selected, f.Name) {
		return
	}
	var bindings clusterv1beta2.ManagedClusterSetBindingList
	r.list(ctx, StepPlacement, &bindings, client.InNamespace(key.Namespace))
	for _, binding := range bindings.Items {
		var set clusterv1beta2.ManagedClusterSet
		if r.get(ctx, StepPlacement, "", binding.Spec.ClusterSet, &set) {
			p.Bound = append(p.Bound, set)
		}
	}
}
