package chaos

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	// recovery is how long an agent may take to be heard again after a fault.
	recovery = 2 * leaseDuration
	// credit is how long a cluster that was heard until a fault cannot be lost: the grace, less a period and rounding.
	credit = grace - leaseDuration - 2*time.Second
)

// loss has the hub's own time, so one that a restore brings back is the same loss.
type loss struct {
	cluster string
	at      time.Time
}

func (v *invariants) watchClusters(clusters *watchcache.Mirror[*clusterv1.ManagedCluster]) {
	ends := map[string]func(){}
	note := func(cluster *clusterv1.ManagedCluster, available bool) {
		if end := ends[cluster.Name]; available && end != nil {
			end()
			delete(ends, cluster.Name)
		} else if !available && end == nil {
			ends[cluster.Name] = v.unavailable[cluster.Name].open()
		}
	}
	clusters.OnEvent(func(cluster *clusterv1.ManagedCluster) {
		note(cluster, ocm.Available(cluster) && cluster.DeletionTimestamp == nil)
		if ocm.Lost(cluster) {
			at := meta.FindStatusCondition(cluster.Status.Conditions, Available).LastTransitionTime
			v.note(func() { v.losses[loss{cluster.Name, at.Time}] = true })
		}
	}, func(cluster *clusterv1.ManagedCluster) { note(cluster, false) })
	start(v.fleet, clusters)
}

func (v *invariants) wrongLosses() error {
	var errs []error
	for _, e := range v.edges {
		for l := range v.losses {
			if l.cluster == e.Name && shouldBeHeard(e.impaired.all(), l.at) {
				errs = append(errs, fmt.Errorf("%s: %s was marked lost, though it was healthy and connected", l.at.Format(time.TimeOnly), e.Name))
			}
		}
	}
	return errors.Join(errs...)
}

// shouldBeHeard reports whether a cluster was left in peace for long enough, and lately enough, to count as alive at that time.
func shouldBeHeard(impaired []span, at time.Time) bool {
	var peace time.Time
	for _, s := range impaired {
		if s.start.After(at) {
			break
		}
		if s.start.Sub(peace) >= recovery && at.Sub(s.start) < credit {
			return true
		}
		if s.end.IsZero() {
			return false
		}
		if s.end.After(peace) {
			peace = s.end
		}
	}
	return at.Sub(peace) >= recovery
}

func second(n int) time.Time {
	return time.Unix(1_000_000+int64(n), 0)
}

func TestShouldBeHeard(t *testing.T) {
	for name, tc := range map[string]struct {
		impaired []span
		want     bool
	}{
		"a cluster that nothing touched":           {nil, true},
		"one that has had time to recover":         {[]span{{second(0), second(90)}}, true},
		"one that was cut off only just now":       {[]span{{second(95), time.Time{}}}, true},
		"one whose fault comes later":              {[]span{{second(101), second(130)}}, true},
		"not one that was cut off for the grace":   {[]span{{second(85), time.Time{}}}, false},
		"nor one that has only just come back":     {[]span{{second(0), second(95)}}, false},
		"nor one between faults in a quick row":    {[]span{{second(70), second(90)}, {second(95), second(99)}}, false},
		"nor one with a short fault in a long one": {[]span{{second(50), second(99)}, {second(60), second(61)}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			if got := shouldBeHeard(tc.impaired, second(100)); got != tc.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
