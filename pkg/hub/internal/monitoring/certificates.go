package monitoring

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const day = 24 * time.Hour

var horizons = map[string]time.Duration{"0d": 0, "1d": day, "7d": 7 * day, "30d": 30 * day}

// countCertificates goes by the agents' conditions, for Kubernetes deletes a request an hour after it is answered.
func (f figures) countCertificates(c *cached, now time.Time) {
	var ofClusters, ofAddOns [][]metav1.Condition
	accepted := map[string]bool{}
	for i := range c.clusters.Items {
		if cluster := &c.clusters.Items[i]; cluster.Spec.HubAcceptsClient {
			accepted[cluster.Name] = true
			ofClusters = append(ofClusters, cluster.Status.Conditions)
		}
	}
	for i := range c.addOns.Items {
		if addOn := &c.addOns.Items[i]; accepted[addOn.Namespace] {
			ofAddOns = append(ofAddOns, addOn.Status.Conditions)
		}
	}
	f.countReports("cluster", ofClusters, now)
	f.countReports("addon", ofAddOns, now)
}

// countReports takes the conditions of each cluster or add-on.
func (f figures) countReports(of string, reports [][]metav1.Condition, now time.Time) {
	var expiries []time.Time
	failing := 0.0
	for _, report := range reports {
		expiry, unreadable := state.CertificateExpiryIn(report)
		failing += oneIf(unreadable != nil || meta.IsStatusConditionFalse(report, ocm.ConditionCertificateRotated))
		if expiry != nil {
			expiries = append(expiries, *expiry)
		}
	}
	f[series{renewalsFailing, of, ""}] = failing
	for within, horizon := range horizons {
		number := 0.0
		for _, expiry := range expiries {
			number += oneIf(expiry.Sub(now) <= horizon)
		}
		f[series{expiring, of, within}] = number
	}
	if len(expiries) > 0 {
		f[series{earliestExpiry, of, ""}] = float64(slices.MinFunc(expiries, time.Time.Compare).Unix())
	}
}
