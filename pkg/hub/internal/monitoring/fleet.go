package monitoring

import (
	"context"
	"maps"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	// mostNames bounds the add-ons, the bundles and the replica sets that have series of their own. The rest share otherName, which no object can have.
	mostNames = 200
	otherName = "(other)"
)

var (
	leader          = gauge("espalier_hub_leader", "1 on the replica that leads and has read the fleet. Only that one has the fleet's figures.")
	inDoubt         = gauge("espalier_clusters_in_doubt", "Clusters whose agents keep, for a time, what the hub has forgotten.")
	clusters        = gauge("espalier_clusters", "Clusters, by state.", "state")
	addOnClusters   = gauge("espalier_addon_clusters", "Clusters that have an add-on, by its state there.", "addon", "state")
	rolloutClusters = gauge("espalier_rollout_clusters", "An add-on's clusters, by how far they are with its current revision.", "addon", "progress")
	rollouts        = gauge("espalier_rollouts", "1 for the state of an add-on's rollout, which is the worst of its Placements'.", "addon", "state")
	bundleClusters  = gauge("espalier_bundle_clusters", "A bundle's clusters, by state.", "bundle", "state")
	bundleStalled   = gauge("espalier_bundle_stalled", "1 if a bundle needs a person.", "bundle")
	deletionsHeld   = gauge("espalier_deletions_held", "Clusters on which a deletion for an add-on, bundle or replica set waits for an answer.", "kind", "name")
	works           = gauge("espalier_works", "ManifestWorks, by whether their current generation is applied.", "state")
	contested       = gauge("espalier_drift_contested_objects", "Delivered objects that stay drifted, for another writer undoes each repair.")
	earliestExpiry  = gauge(
		"espalier_certificate_earliest_expiry_timestamp_seconds",
		"When the first of the certificates expires that agents of accepted clusters report.",
		"of",
	)
	expiring        = gauge("espalier_certificates_expiring", "Those certificates that expire within a time, or have expired.", "of", "within")
	renewalsFailing = gauge("espalier_certificate_renewals_failing", "Certificates that their agent cannot get or renew.", "of")
)

func gauge(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, labels, nil)
}

// series is a gauge with the values of its labels.
type series struct {
	gauge         *prometheus.Desc
	first, second string
}

type figures map[series]float64

// fleetCollector counts at each scrape, so that it costs nothing in between and no figure outlives its objects.
type fleetCollector struct {
	leading *atomic.Pointer[control.Hub]
}

// Describe says nothing, for which gauges there are depends on who leads.
func (fleetCollector) Describe(chan<- *prometheus.Desc) {}

func (c fleetCollector) Collect(into chan<- prometheus.Metric) {
	f := figures{{gauge: leader}: 0}
	if hub := c.leading.Load(); hub != nil {
		if objects, err := readCaches(hub.Cache); err == nil {
			f = count(objects, hub.Clock.Now())
			f[series{gauge: leader}] = 1
		}
	}
	for s, value := range f {
		labels := slices.DeleteFunc([]string{s.first, s.second}, func(label string) bool { return label == "" })
		into <- prometheus.MustNewConstMetric(s.gauge, prometheus.GaugeValue, value, labels...)
	}
}

// cached must not be changed.
type cached struct {
	clusters    clusterv1.ManagedClusterList
	addOns      addonv1beta1.ManagedClusterAddOnList
	cmas        addonv1beta1.ClusterManagementAddOnList
	works       workv1.ManifestWorkList
	bundles     fleet.BundleList
	replicaSets workv1alpha1.ManifestWorkReplicaSetList
}

// readCaches fails while they are filling, for half a fleet would look like a loss.
func readCaches(from client.Reader) (*cached, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	c := &cached{}
	for _, list := range []client.ObjectList{&c.clusters, &c.addOns, &c.cmas, &c.works, &c.bundles, &c.replicaSets} {
		if err := from.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *cached) objects() summary.Objects {
	return summary.Objects{
		Clusters: summary.Pointers(
			c.clusters.Items,
		),
		AddOns:      summary.Pointers(c.addOns.Items),
		CMAs:        summary.Pointers(c.cmas.Items),
		Bundles:     summary.Pointers(c.bundles.Items),
		ReplicaSets: summary.AsObjects(c.replicaSets.Items),
		Works:       summary.AsObjects(c.works.Items),
	}
}

// bounded returns the label for a name: its own if it is among the first of names.
func bounded(names []string) func(string) string {
	slices.Sort(names)
	names = names[:min(len(names), mostNames)]
	return func(name string) string {
		if _, own := slices.BinarySearch(names, name); own {
			return name
		}
		return otherName
	}
}

func count(c *cached, now time.Time) figures {
	f := figures{{gauge: inDoubt}: 0}
	overall := summary.Of(c.objects(), now)
	f.countStates(c, overall)
	f.countDeletions(overall.Deletions)
	f.countBundles(c.bundles.Items)
	f.countWorks(c.works.Items)
	f.countCertificates(c, now)
	return f
}

func (f figures) countStates(c *cached, overall summary.Fleet) {
	var names []string
	for _, cma := range c.cmas.Items {
		names = append(names, cma.Name)
	}
	labelOf := bounded(names)
	// Each state is there as zero, so that an alert can tell none from no data.
	for _, state := range []summary.State{summary.Pending, summary.Joining, summary.Available, summary.Unavailable, summary.Unknown, summary.Denied, summary.Detaching} {
		f[series{clusters, string(state), ""}] = 0
	}
	for i := range c.cmas.Items {
		addOn := labelOf(c.cmas.Items[i].Name)
		r := summary.RolloutOf(&c.cmas.Items[i])
		for _, state := range []summary.State{
			summary.Available, summary.Progressing, summary.Degraded, summary.Unavailable,
			summary.Unknown, summary.Stale, summary.Removing, summary.DeletionHeld,
		} {
			f[series{addOnClusters, addOn, string(state)}] = 0
		}
		for _, state := range rollout.Phases() {
			f[series{rollouts, addOn, string(state)}] += oneIf(r.State == state)
		}
		for progress, number := range map[string]int{"Updated": r.Updated, "Failed": r.Failed, "Pending": r.Total - r.Updated - r.Failed} {
			f[series{rolloutClusters, addOn, progress}] += float64(number)
		}
	}

	for i := range c.clusters.Items {
		f[series{gauge: inDoubt}] += oneIf(meta.IsStatusConditionTrue(c.clusters.Items[i].Status.Conditions, fleet.ConditionWorksInDoubt))
	}
	for _, cluster := range overall.Clusters {
		f[series{clusters, string(cluster.State), ""}]++
		for _, addOn := range cluster.AddOns {
			f[series{addOnClusters, labelOf(addOn.Name), string(addOn.State)}]++
		}
	}
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func (f figures) countBundles(bundles []fleet.Bundle) {
	var names []string
	for _, bundle := range bundles {
		names = append(names, bundle.Namespace+"/"+bundle.Name)
	}
	labelOf := bounded(names)
	for _, bundle := range bundles {
		name := labelOf(bundle.Namespace + "/" + bundle.Name)
		t := bundle.Status.Clusters
		for state, number := range map[string]int32{"Ready": t.Ready, "Reconciling": t.Reconciling, "Stalled": t.Stalled, "Paused": t.Paused, "Lost": t.Lost} {
			f[series{bundleClusters, name, state}] += float64(number)
		}
		f[series{bundleStalled, name, ""}] += oneIf(meta.IsStatusConditionTrue(bundle.Status.Conditions, fleet.ConditionStalled))
	}
}

// countDeletions takes its names from the waits, since their owner may have been deleted.
func (f figures) countDeletions(deletions []summary.Deletion) {
	for _, kind := range []summary.OwnerKind{summary.OwnerAddOn, summary.OwnerBundle, summary.OwnerReplicaSet} {
		waiting := map[string]sets.Set[string]{}
		for _, d := range deletions {
			if d.Owner.Kind != kind {
				continue
			}
			name := path.Join(d.Owner.Namespace, d.Owner.Name)
			if waiting[name] == nil {
				waiting[name] = sets.New[string]()
			}
			waiting[name].Insert(d.Clusters...)
		}
		// This series is always there, so that an alert can tell none from no data.
		f[series{deletionsHeld, string(kind), otherName}] = 0
		labelOf := bounded(slices.Collect(maps.Keys(waiting)))
		for name, clusters := range waiting {
			f[series{deletionsHeld, string(kind), labelOf(name)}] += float64(clusters.Len())
		}
	}
}

func (f figures) countWorks(all []workv1.ManifestWork) {
	var applied, pending, failed, drifted float64
	for i := range all {
		switch c := condition.Current(all[i].Status.Conditions, workv1.WorkApplied, all[i].Generation); {
		case c == nil || c.Reason == fleet.ReasonHubWentBack || content.Awaited(c):
			pending++
		case c.Status == metav1.ConditionTrue:
			applied++
		default:
			failed++
			for _, m := range all[i].Status.ResourceStatus.Manifests {
				drifted += oneIf(slices.ContainsFunc(m.Conditions, func(c metav1.Condition) bool { return c.Reason == fleet.ReasonContested }))
			}
		}
	}
	f[series{works, "Applied", ""}] = applied
	f[series{works, "Pending", ""}] = pending
	f[series{works, "Failed", ""}] = failed
	f[series{gauge: contested}] = drifted
}
