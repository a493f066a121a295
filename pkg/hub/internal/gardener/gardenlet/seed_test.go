package gardenlet

import (
	"cmp"
	"testing"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func seedAt(stamp, pod string, operation gardencore.LastOperationState, components gardencore.ConditionStatus) *gardencore.Seed {
	return &gardencore.Seed{
		ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{state.GardenletStamp.Name: stamp}},
		Status: gardencore.SeedStatus{
			Gardener:      &gardencore.Gardener{Name: pod},
			LastOperation: &gardencore.LastOperation{State: operation, Description: "its words"},
			Conditions: []gardencore.Condition{
				{Type: gardencore.GardenletReady, Status: gardencore.ConditionTrue},
				{Type: gardencore.SeedSystemComponentsHealthy, Status: components},
			},
		},
	}
}

func TestASeedProvesOnlyTheConfigurationThatReconciledIt(t *testing.T) {
	type seeds = []*gardencore.Seed
	old := seedAt("v1", "a", "Succeeded", "True")
	unobserved := seedAt("v2", "b", "Succeeded", "True")
	unobserved.Generation = 2
	noBucket := seedAt("v2", "b", "Succeeded", "True")
	noBucket.Status.Conditions = append(noBucket.Status.Conditions, gardencore.Condition{Type: gardencore.SeedBackupBucketsReady, Status: "False"})
	for _, tc := range []struct {
		name    string
		seen    seeds
		stamp   string
		proven  bool
		failure string
	}{
		{"a ready Seed", seeds{old}, "v1", true, ""},
		{"a new stamp leaves the status the old gardenlet's", seeds{old, seedAt("v2", "a", "Succeeded", "True")}, "v1", true, ""},
		{"good conditions during the first operation are the old gardenlet's", seeds{old, seedAt("v2", "b", "Processing", "True")}, "v2", false, ""},
		{"a retry does not hide a failure", seeds{old, seedAt("v2", "b", "Error", "True"), seedAt("v2", "b", "Processing", "True")}, "v2", false, "its words"},
		{"nor does a restart", seeds{seedAt("v2", "b", "Error", "True"), seedAt("v2", "c", "Processing", "True")}, "v2", false, "its words"},
		{"a success waits for the components", seeds{old, seedAt("v2", "b", "Succeeded", "Progressing")}, "v2", false, ""},
		{"and for the generation", seeds{old, unobserved}, "v2", false, ""},
		{"and for the backup bucket", seeds{old, noBucket}, "v2", false, ""},
		{"a success ends a failure", seeds{seedAt("v2", "b", "Error", "True"), seedAt("v2", "b", "Succeeded", "True")}, "v2", true, ""},
		{"a periodic operation takes no proof away", seeds{old, seedAt("v1", "a", "Processing", "Progressing")}, "v1", true, ""},
		{"nor does a restart with the same configuration", seeds{old, seedAt("v1", "b", "Processing", "True")}, "v1", true, ""},
		{"sick components do", seeds{old, seedAt("v1", "a", "Succeeded", "False")}, "v1", false, ""},
		{"and so does the loss of the Seed", seeds{old, nil}, "", false, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var got state.SeedReconciler
			for _, seed := range tc.seen {
				got = followReconciler(got, seed)
			}
			if got.Stamp != tc.stamp || got.Proven != tc.proven || got.Failure != tc.failure {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestASeedsNetworksMustBeTheClusters(t *testing.T) {
	seed := gardencore.SeedNetworks{Pods: "10.1.0.0/16", Services: "10.2.0.0/16", Nodes: new("10.3.0.0/16")}
	shoot := func(pods, services, nodes string) findings {
		return findings{shootInfo: sighting{exists: true, values: map[string]string{podNetwork: pods, serviceNetwork: services, nodeNetwork: nodes}}}
	}
	service := func(address string) findings {
		return findings{apiService: sighting{exists: true, values: map[string]string{onlyValue: address}}}
	}
	for _, tc := range []struct {
		name  string
		found findings
		want  reason.Reason
	}{
		{"nothing is known", findings{}, ""},
		{"the API server's Service is inside", service("10.2.0.1"), ""},
		{"or outside", service("10.96.0.1"), reason.NetworkMismatch},
		{"a Shoot's networks are the same", shoot("10.1.0.0/16", "10.2.0.0/16", "10.3.0.0/16"), ""},
		{"it need not name its nodes'", shoot("10.1.0.0/16", "10.2.0.0/16", ""), ""},
		{"a part of its pod network is not the same", shoot("10.1.0.0/17", "10.2.0.0/16", ""), reason.NetworkMismatch},
		{"its services differ", shoot("10.1.0.0/16", "10.9.0.0/16", ""), reason.NetworkMismatch},
		{"its nodes differ", shoot("10.1.0.0/16", "10.2.0.0/16", "10.9.0.0/16"), reason.NetworkMismatch},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := cmp.Or(tc.found.checkNetworks(seed), &reason.Outcome{}).Reason; got != tc.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestASeedWithAnotherSeedsLabelHasAParent(t *testing.T) {
	seed := &gardencore.Seed{ObjectMeta: metav1.ObjectMeta{Name: "child", Labels: map[string]string{"name.seed.gardener.cloud/child": "true"}}}
	if hasParent(seed) || hasParent(nil) {
		t.Error("a Seed's own name counts as a parent")
	}
	seed.Labels["name.seed.gardener.cloud/soil"] = "true"
	if !hasParent(seed) {
		t.Error("the parent is missed")
	}
}
