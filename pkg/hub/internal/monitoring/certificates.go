package monitoring

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

const day = 24 * time.Hour

var horizons = map[string]time.Duration{"0d": 0, "1d": day, "7d": 7 * day, "30d": 30 * day}

// countCertificates goes by the agents' conditions, for Kubernetes deletes a request an hour after it is answered.
func (f figures) countCertificates(c *cached, now time.Time) {
	var ofClusters, ofAddOns []*metav1.Condition
	accepted := map[string]bool{}
	for i := range c.clusters.Items {
		if cluster := &c.clusters.Items[i]; cluster.Spec.HubAcceptsClient {
			accepted[cluster.Name] = true
			ofClusters = append(ofClusters, meta.FindStatusCondition(cluster.Status.Conditions, ocm.ConditionCertificateRotated))
		}
	}
	for i := range c.addOns.Items {
		if addOn := &c.addOns.Items[i]; accepted[addOn.Namespace] {
			ofAddOns = append(ofAddOns, meta.FindStatusCondition(addOn.Status.Conditions, ocm.ConditionCertificateRotated))
		}
	}
	f.countReports("cluster", ofClusters, now)
	f.countReports("addon", ofAddOns, now)
}

// countReports takes nil for what has no certificate.
func (f figures) countReports(of string, reports []*metav1.Condition, now time.Time) {
	var expiries []time.Time
	failing := 0.0
	for _, report := range reports {
		if report != nil {
			failing += oneIf(report.Status == metav1.ConditionFalse)
			if expiry, told := expiryIn(report.Message); told {
				expiries = append(expiries, expiry)
			}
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

// expiryWords are our agent's, and then OCM's.
var expiryWords = regexp.MustCompile(`(?:valid until|expires at) (\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)Z| to (\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) \+0000 UTC`)

func expiryIn(message string) (expiry time.Time, told bool) {
	parts := expiryWords.FindStringSubmatch(message)
	if parts == nil {
		return expiry, false
	}
	expiry, err := time.Parse(time.DateTime, cmp.Or(parts[1], parts[3])+" "+cmp.Or(parts[2], parts[4]))
	return expiry, err == nil
}
