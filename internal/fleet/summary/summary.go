// Package summary sums up a fleet from the hub's objects. Its types are the JSON of "espalier status".
package summary

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// State is one word for how a cluster or an add-on is doing.
type State string

// The states of clusters, of add-ons, and of both.
const (
	Pending   State = "Pending"
	Joining   State = "Joining"
	Denied    State = "Denied"
	Detaching State = "Detaching"

	Progressing State = "Progressing"
	Degraded    State = "Degraded"
	Stale       State = "Stale"
	Removing    State = "Removing"
	// DeletionHeld is of an add-on that runs on while a deletion waits for an answer.
	DeletionHeld State = fleet.ConditionDeletionHeld

	Available   State = "Available"
	Unavailable State = "Unavailable"
	Unknown     State = "Unknown"
)

// Fleet is every cluster, by name.
type Fleet struct {
	Clusters []Cluster `json:"clusters"`
	Bundles  []Bundle  `json:"bundles,omitempty"`
	// Rollouts are those that are under way or have stopped.
	Rollouts []Rollout `json:"rollouts,omitempty"`
	// Deletions are those that wait for an answer.
	Deletions []Deletion `json:"deletions,omitempty"`
}

// Cluster is one managed cluster.
type Cluster struct {
	Name  string `json:"name"`
	State State  `json:"state"`
	// Message says what is wrong or awaited, if anything.
	Message           string        `json:"message,omitempty"`
	Reason            reason.Reason `json:"reason,omitempty"`
	KubernetesVersion string        `json:"kubernetesVersion,omitempty"`
	// LastHeartbeat is by the hub's clock.
	LastHeartbeat time.Time       `json:"lastHeartbeat,omitzero"`
	AddOns        []AddOn         `json:"addOns"`
	Bundles       []ClusterBundle `json:"bundles,omitempty"`
	// AddOnsHidden means that the user may not list the cluster's add-ons.
	AddOnsHidden bool `json:"addOnsHidden,omitempty"`
	// Outdated means that what the cluster last reported may no longer hold.
	Outdated bool `json:"outdated,omitempty"`
}

// AddOn is one add-on on one cluster.
type AddOn struct {
	Name    string `json:"name"`
	State   State  `json:"state"`
	Message string `json:"message,omitempty"`
	// Finding leaves out its place in a bundle, which Cluster.Judge adds.
	Finding
}

// Objects is what a Fleet is made from. Leases must have their managed fields.
type Objects struct {
	Clusters       []*clusterv1.ManagedCluster
	Leases         []*coordinationv1.Lease
	AddOns         []*addonv1beta1.ManagedClusterAddOn
	Bundles        []*fleet.Bundle
	ClusterBundles []*fleet.ClusterBundle
	CMAs           []*addonv1beta1.ClusterManagementAddOn
	// Only the metadata of ReplicaSets and of their Works is read.
	ReplicaSets, Works []metav1.Object
	// Hidden names the clusters whose add-ons the user may not see.
	Hidden []string
}

// Of sums up objects.
func Of(objects Objects, now time.Time) Fleet {
	heartbeats := map[string]time.Time{}
	for _, lease := range objects.Leases {
		heartbeats[lease.Namespace] = LastRenewal(lease)
	}
	addOns := map[string][]*addonv1beta1.ManagedClusterAddOn{}
	for _, addOn := range objects.AddOns {
		addOns[addOn.Namespace] = append(addOns[addOn.Namespace], addOn)
	}
	clusterBundles := ofClusterBundles(objects.ClusterBundles)

	f := Fleet{Clusters: []Cluster{}, Bundles: ofBundles(objects.Bundles), Rollouts: openRollouts(objects.CMAs), Deletions: Deletions(objects)}
	effects := effectsByAddOn(f.Deletions)
	for _, cluster := range objects.Clusters {
		c := ofCluster(cluster, heartbeats[cluster.Name], now)
		c.Bundles = clusterBundles[cluster.Name]
		c.AddOnsHidden = slices.Contains(objects.Hidden, cluster.Name)
		for _, addOn := range addOns[cluster.Name] {
			a := OfAddOn(addOn)
			if c.Outdated {
				a = a.stale()
			}
			c.AddOns = append(c.AddOns, a.withDeletion(effects[client.ObjectKeyFromObject(addOn)]))
		}
		slices.SortFunc(c.AddOns, func(a, b AddOn) int { return cmp.Compare(a.Name, b.Name) })
		f.Clusters = append(f.Clusters, c)
	}
	slices.SortFunc(f.Clusters, func(a, b Cluster) int { return cmp.Compare(a.Name, b.Name) })
	return f
}

func ofCluster(cluster *clusterv1.ManagedCluster, heartbeat, now time.Time) Cluster {
	c := Cluster{Name: cluster.Name, KubernetesVersion: cluster.Status.Version.Kubernetes, LastHeartbeat: heartbeat, AddOns: []AddOn{}}
	state, remark := clusterState(cluster)
	c.State = state
	c.Reason = reason.Reason(remark.Reason)
	c.Message = remark.Message
	// The heartbeat counts too, because a hub that is down marks nothing.
	silent := Overdue(cluster, heartbeat, now)
	c.Outdated = silent || ocm.Lost(cluster) || c.State == Denied || c.State == Unavailable
	if silent && c.State == Available {
		c.Reason = reason.ClusterLost
		c.Message = "its heartbeat is overdue, and the hub has not marked it: check that espalier-hub is running"
	}
	return c
}

// stale keeps a silent cluster's last word from passing for the present.
func (a AddOn) stale() AddOn {
	a.Finding = outdated()
	if a.State != Removing {
		a.Message = "the cluster is not reporting; last known: " + string(a.State)
		a.State = Stale
	}
	return a
}

// Overdue reports whether a cluster has missed too many heartbeats since one, whose stamp is cut to whole seconds.
func Overdue(cluster *clusterv1.ManagedCluster, heartbeat, now time.Time) bool {
	return !heartbeat.IsZero() && now.Sub(heartbeat) > ocm.MissedPeriods*ocm.LeasePeriod(cluster)+time.Second
}

// LastRenewal prefers the API server's stamp on the write to renewTime, which is by the agent's clock.
func LastRenewal(lease *coordinationv1.Lease) time.Time {
	if lease.Spec.RenewTime == nil {
		return time.Time{}
	}
	for _, fields := range lease.ManagedFields {
		if fields.Time != nil && fields.FieldsV1 != nil && bytes.Contains(fields.FieldsV1.GetRawBytes(), []byte(`"f:renewTime"`)) {
			return fields.Time.UTC()
		}
	}
	return lease.Spec.RenewTime.UTC()
}

// conditions finds a condition, or the zero one.
type conditions []metav1.Condition

func (list conditions) get(kind string) metav1.Condition {
	if c := meta.FindStatusCondition(list, kind); c != nil {
		return *c
	}
	return metav1.Condition{}
}

// whyFalse returns a condition's message if it is false.
func (list conditions) whyFalse(kind string) string {
	return list.with(kind, metav1.ConditionFalse).Message
}

// with returns a condition if it has that status and a message, or else the zero one.
func (list conditions) with(kind string, status metav1.ConditionStatus) metav1.Condition {
	if c := list.get(kind); c.Status == status && c.Message != "" {
		return c
	}
	return metav1.Condition{}
}

// clusterState also returns the condition that says what is wrong or awaited, if anything.
func clusterState(cluster *clusterv1.ManagedCluster) (State, metav1.Condition) {
	list := conditions(cluster.Status.Conditions)
	available := list.get(clusterv1.ManagedClusterConditionAvailable)
	refusal := list.with(clusterv1.ManagedClusterConditionHubAccepted, metav1.ConditionFalse)
	admission := list.with(fleet.ConditionAgentAdmitted, metav1.ConditionFalse)
	conflict := list.with(fleet.ConditionIdentityConflict, metav1.ConditionTrue)
	switch {
	case cluster.DeletionTimestamp != nil:
		return Detaching, list.get(clusterv1.ManagedClusterConditionDeleting)
	case !cluster.Spec.HubAcceptsClient && refusal.Type != "":
		return Denied, refusal
	case !cluster.Spec.HubAcceptsClient:
		return Pending, admission
	case list.get(clusterv1.ManagedClusterConditionJoined).Status != metav1.ConditionTrue && available.Status != metav1.ConditionTrue:
		return Joining, cmp.Or(refusal, admission, metav1.Condition{Message: "accepted, and waits for its agent to report"})
	case available.Status == metav1.ConditionFalse:
		return Unavailable, available
	case available.Status != metav1.ConditionTrue:
		return Unknown, cmp.Or(admission, conflict, available)
	}
	return Available, cmp.Or(
		list.with(fleet.ConditionWorksInDoubt, metav1.ConditionTrue),
		conflict,
		admission,
		list.with(fleet.ConditionSealingKeyTrusted, metav1.ConditionFalse),
		list.with(ocm.ConditionCertificateRotated, metav1.ConditionFalse),
		list.with(clusterv1.ManagedClusterConditionClockSynced, metav1.ConditionFalse),
	)
}

// OfAddOn sums up an add-on by its own conditions.
func OfAddOn(addOn *addonv1beta1.ManagedClusterAddOn) AddOn {
	list := conditions(addOn.Status.Conditions)
	available := list.get(addonv1beta1.ManagedClusterAddOnConditionAvailable)
	degraded := list.get(addonv1beta1.ManagedClusterAddOnConditionDegraded)
	progressing := list.get(addonv1beta1.ManagedClusterAddOnConditionProgressing)
	a := AddOn{Name: addOn.Name}
	switch {
	case addOn.DeletionTimestamp != nil && progressing.Reason == fleet.ReasonDeleting:
		a.State = Removing
		a.Message = progressing.Message
	case addOn.DeletionTimestamp != nil:
		a.State = Removing
		a.Message = cmp.Or(
			list.whyFalse(addonv1beta1.ManagedClusterAddOnHookManifestCompleted),
			"held by the finalizer "+wording.FirstFew(addOn.Finalizers, ", "))
	case degraded.Status == metav1.ConditionTrue:
		a.State = Degraded
		a.Message = degraded.Message
	case progressing.Status == metav1.ConditionTrue:
		a.State = Progressing
		a.Message = progressing.Message
	case progressing.ObservedGeneration != 0 && progressing.ObservedGeneration != addOn.Generation:
		a.State = Progressing
		a.Message = "the hub has not acted on its last change yet"
	case available.Status == metav1.ConditionTrue:
		a.State = Available
		a.Message = cmp.Or(
			list.whyFalse(addonv1beta1.ManagedClusterAddOnConditionConfigured),
			list.whyFalse(fleet.ConditionVariablesResolved),
			list.whyFalse(fleet.ConditionSecretsSealed),
			list.whyFalse(fleet.ConditionChartSupported))
	case available.Status == metav1.ConditionFalse:
		a.State = Unavailable
		a.Message = available.Message
	default:
		a.State = Unknown
		a.Message = cmp.Or(
			list.whyFalse(addonv1beta1.ManagedClusterAddOnConditionConfigured),
			available.Message, "nothing has reported on it yet")
	}
	a.Finding = judgeAddOn(addOn, a)
	return a
}
