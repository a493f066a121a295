package why

import (
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Facts are what the hub holds about one cluster.
type Facts struct {
	// Now is by the API server's clock.
	Now time.Time
	// Leader is the hub program's lease: nil under another program, and empty before its first start.
	Leader *coordinationv1.Lease

	Name string
	// Cluster is nil if there is none of that name.
	Cluster   *clusterv1.ManagedCluster
	Heartbeat time.Time
	// Requests are the agent's and the add-ons', oldest first.
	Requests []certificatesv1.CertificateSigningRequest
	Tokens   []join.Token

	AddOns         []addonv1beta1.ManagedClusterAddOn
	Works          []workv1.ManifestWork
	ClusterBundles []fleet.ClusterBundle

	CMAs       []addonv1beta1.ClusterManagementAddOn
	Bundles    []fleet.Bundle
	Placements map[client.ObjectKey]Placement
	// Elsewhere are the other clusters' add-ons, of those whose rollout holds this one back.
	Elsewhere []addonv1beta1.ManagedClusterAddOn

	// Copies are the metadata of the cluster's works from replica sets.
	Copies []metav1.PartialObjectMetadata
	// Deletions has all that wait on this cluster, each with its other clusters.
	Deletions []summary.Deletion

	// Unread says what the user may not read, by the step that needs it.
	Unread map[Step]string
}

// Placement is one with what it chooses from and has chosen.
type Placement struct {
	// Object is nil if it does not exist.
	Object *clusterv1beta1.Placement
	// Bound are the sets that its namespace may use.
	Bound    []clusterv1beta2.ManagedClusterSet
	Selected []string
}

func named[T any, P interface {
	*T
	GetName() string
}](objects []T, name string) *T {
	return find(objects, func(object *T) bool { return P(object).GetName() == name })
}

func find[T any](items []T, matches func(*T) bool) *T {
	for i := range items {
		if matches(&items[i]) {
			return &items[i]
		}
	}
	return nil
}

// membership returns the bundle that has an add-on on this cluster, or nils.
func (f *Facts) membership(addOn string) (*fleet.ClusterBundle, *fleet.MemberStatus) {
	for i := range f.ClusterBundles {
		if member := find(f.ClusterBundles[i].Status.AddOns, func(m *fleet.MemberStatus) bool { return m.Name == addOn }); member != nil {
			return &f.ClusterBundles[i], member
		}
	}
	return nil, nil
}

// addOnNames are those that the cluster has or is to get.
func (f *Facts) addOnNames() (names []string) {
	for _, addOn := range f.AddOns {
		names = append(names, addOn.Name)
	}
	for _, clusterBundle := range f.ClusterBundles {
		for _, member := range clusterBundle.Status.AddOns {
			names = append(names, member.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// requestsOf returns an add-on's requests, or for "" the agent's.
func (f *Facts) requestsOf(addOn string) []certificatesv1.CertificateSigningRequest {
	return slices.DeleteFunc(slices.Clone(f.Requests), func(r certificatesv1.CertificateSigningRequest) bool {
		return r.Labels[addonv1beta1.AddonLabelKey] != addOn
	})
}

func span(d time.Duration) string {
	return duration.HumanDuration(max(0, d))
}

// held reports whether a leader lease is kept up, and when it last was.
func held(lease *coordinationv1.Lease, now time.Time) (bool, time.Time) {
	// A standby takes over within this, so that a change of leader raises no alarm.
	const patience = 20 * time.Second
	last := summary.LastRenewal(lease)
	return lease.Spec.HolderIdentity != nil && *lease.Spec.HolderIdentity != "" && now.Sub(last) <= patience, last
}

// observed is one of an object's, or the zero one.
type observed metav1.Condition

func conditionOf(list []metav1.Condition, kind string) observed {
	if c := meta.FindStatusCondition(list, kind); c != nil {
		return observed(*c)
	}
	return observed{}
}

func (c observed) isTrue() bool  { return c.Status == metav1.ConditionTrue }
func (c observed) isFalse() bool { return c.Status == metav1.ConditionFalse }

func (c observed) has(reasons ...reason.Reason) bool {
	return slices.Contains(reasons, reason.Reason(c.Reason))
}

// complaint is the message of a false condition.
func (c observed) complaint() string {
	if c.isFalse() {
		return c.Message
	}
	return ""
}

func (c observed) link(step Step, state State, remedies ...Remedy) Link {
	return Link{Step: step, State: state, Message: c.Message, Since: c.LastTransitionTime.UTC(), Remedies: remedies}
}

func link(step Step, state State, message string, remedies ...Remedy) Link {
	return Link{Step: step, State: state, Message: message, Remedies: remedies}
}
