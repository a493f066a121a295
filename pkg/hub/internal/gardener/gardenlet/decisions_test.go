package gardenlet

import (
	"cmp"
	"strings"
	"testing"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

var (
	now  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	past = now.Add(-time.Hour)
)

func TestNext(t *testing.T) {
	stored := sighting{answered: true, exists: true, values: map[string]string{onlyValue: "uid"}}
	for _, tc := range []struct {
		name string
		situation
		want action
	}{
		{"a gardenlet without a kubeconfig gets a credential", situation{heard: true}, issue},
		{"one that has a credential gets no second, whatever became of the token", situation{heard: true, credential: applied, usable: true}, rest},
		{"until that has run out", situation{heard: true, credential: applied}, issue},
		{"a silent cluster's is not renewed", situation{credential: applied}, withdraw},
		{"a stored kubeconfig ends the credential", situation{heard: true, kubeconfig: stored, credential: applied, usable: true}, withdraw},
		{"and needs none", situation{heard: true, kubeconfig: stored}, rest},
		{"unless it is the one that was deleted", situation{heard: true, kubeconfig: stored, state: state.Gardenlet{Retired: "uid"}, credential: applied, usable: true}, rest},
		{"an expired certificate starts a renewal", situation{kubeconfig: stored, expiry: past}, startRenewal},
		{"but only one", situation{kubeconfig: stored, expiry: past, state: state.Gardenlet{Expiry: past}}, rest},
		{"the operation starts one at any time", situation{kubeconfig: stored, requested: true, expiry: now.Add(time.Hour)}, startRenewal},
		{"a renewal first withdraws an old credential", situation{state: state.Gardenlet{Renewal: state.StepAdopting}, credential: applied, usable: true, requested: true}, withdraw},
		{"then deletes the kubeconfig", situation{state: state.Gardenlet{Renewal: state.StepDeleting}, clearing: leaving, heard: true}, clearStored},
		{"and goes on only when that is gone", situation{state: state.Gardenlet{Renewal: state.StepDeleting}}, startIssuing},
		{"whatever the probe still says", situation{state: state.Gardenlet{Renewal: state.StepBootstrapping}, kubeconfig: stored, heard: true}, issue},
		{"the restart waits for the credential", situation{state: state.Gardenlet{Renewal: state.StepBootstrapping}, credential: sent, usable: true, heard: true}, rest},
		{"and then ends the renewal", situation{state: state.Gardenlet{Renewal: state.StepBootstrapping}, credential: applied, usable: true, requested: true}, finishRenewal},
		{"the mode None renews nothing", situation{mode: fleet.BootstrapNone, expiry: past, heard: true}, rest},
		{"and drops a request", situation{mode: fleet.BootstrapNone, requested: true}, dismiss},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.now = now
			if tc.next() != tc.want {
				t.Errorf("got %q, want %q", tc.next(), tc.want)
			}
		})
	}
}

func TestNamesAndSumsAreGardeners(t *testing.T) {
	// printf %s "$(printf 1 | sha256sum | head -c64)$(printf 2 | sha256sum | head -c64)" | sha256sum
	if id, sum := tokenID("edge-1"), checksum(map[string][]byte{"b": []byte("2"), "a": []byte("1")}); id != "885a7a" || sum != "33b67563" {
		t.Errorf("got the token ID %s and the checksum %s", id, sum)
	}
}

func TestCheckVersion(t *testing.T) {
	for _, tc := range []struct{ image, chart, want string }{
		{"r:5000/g:v1.155.2", "0.1.0", ""},
		{"r/g:v1.153.0-custom", "0.1.0", ""},
		{"r/g:v1.155.3", "0.1.0", "newer"},
		{"r/g:v1.152.9@sha256:1", "v1.155.2", "behind"},
		{"r/g@sha256:1", "v1.156.0", "newer"},
		{"r:5000/g:latest", "0.1.0", ""},
	} {
		t.Run("image "+tc.image+" with chart "+tc.chart, func(t *testing.T) {
			if fault := checkVersion(tc.image, tc.chart, "v1.155.2"); (fault == nil) != (tc.want == "") || fault != nil && !strings.Contains(fault.Message, tc.want) {
				t.Errorf("%s of chart %s: got %v, want %q", tc.image, tc.chart, fault, tc.want)
			}
		})
	}
}

func TestAProbeIsReadByAvailabilityAlone(t *testing.T) {
	applied := condition.True(workv1.ManifestApplied, "", "")
	synced := condition.True("StatusFeedbackSynced", "", "")
	for _, tc := range []struct {
		name       string
		conditions []metav1.Condition
		generation int64
		want       sighting
	}{
		{"a value that outlived its object counts for nothing", []metav1.Condition{applied, synced, condition.False(workv1.ManifestAvailable, "ResourceNotAvailable", "")}, 0, sighting{answered: true}},
		{"a failed read is no answer", []metav1.Condition{applied, condition.Unknown(workv1.ManifestAvailable, "FetchingResourceFailed", "")}, 0, sighting{}},
		{"nor is one to an earlier question", []metav1.Condition{applied, synced, condition.True(workv1.ManifestAvailable, "", "")}, 2, sighting{}},
		{"an object comes with its value", []metav1.Condition{applied, synced, condition.True(workv1.ManifestAvailable, "", "")}, 0, sighting{true, true, map[string]string{onlyValue: "v"}}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Generation: tc.generation}}
			work.Status.Conditions = []metav1.Condition{condition.False(workv1.WorkAvailable, "", "")}
			work.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{
				{ResourceMeta: workv1.ManifestResourceMeta{Kind: "Secret", Name: storedKubeconfig().GetName()}, Conditions: tc.conditions,
					StatusFeedbacks: workv1.StatusFeedbackResult{Values: []workv1.FeedbackValue{{Name: "value", Value: workv1.FieldValue{String: new("v")}}}}},
			}
			if got := sighted(work, storedKubeconfig()); got.answered != tc.want.answered || got.exists != tc.want.exists || got.value() != tc.want.value() {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestObstacle(t *testing.T) {
	there := func(value string) sighting { return sighting{true, true, map[string]string{onlyValue: value}} }
	for _, tc := range []struct {
		name string
		findings
		want string
	}{
		{"an empty cluster has none", findings{}, ""},
		{"our own Seed's gardenlet is taken over, with its VPA", findings{deployment: there("c"), config: there("seedConfig: {metadata: {name: s}}"), vpa: there("")}, ""},
		{"a Deployment without that volume passes", findings{deployment: there("")}, ""},
		{"another Seed's does not", findings{deployment: there("c"), config: there("seedConfig: {metadata: {name: other}}")}, "ForeignGardenlet"},
		{"nor does an unreadable one", findings{deployment: there("c"), config: there("{")}, "ForeignGardenlet"},
		{"nor a second VPA", findings{vpa: there("")}, "ConflictingVPA"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := string(cmp.Or(tc.obstacle("s", true), &reason.Outcome{}).Reason); got != tc.want {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestReport(t *testing.T) {
	seed := func(status gardencore.ConditionStatus, stamp string, expired bool) *gardencore.Seed {
		s := &gardencore.Seed{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{state.GardenletStamp.Name: stamp}}}
		s.Status.Conditions = []gardencore.Condition{{Type: gardencore.GardenletReady, Status: status, Reason: "Own", Message: "its words"}}
		if expired {
			s.Status.ClientCertificateExpirationTimestamp = &metav1.Time{Time: past}
		}
		return s
	}
	proven := state.Gardenlet{Reconciler: state.SeedReconciler{Stamp: "a", Proven: true}}
	failed := state.Gardenlet{Reconciler: state.SeedReconciler{Stamp: "a", Failure: "no DNS"}}
	for _, tc := range []struct {
		name string
		Report
		reason, pending string
	}{
		{"no Seed is not ready", Report{}, "NotRegistered", "no Seed"},
		{"an unready Seed gives its reason", Report{seed: seed("False", "", false)}, "SeedNotReady", "Own: its words"},
		{"silence on a reachable cluster is the gardenlet's", Report{seed: seed("Unknown", "", false)}, "GardenletSilent", "hears nothing"},
		{"on a lost one it is not", Report{seed: seed("Unknown", "", true), clusterLost: true}, "ClusterLost", "neither"},
		{"an expired certificate is named", Report{seed: seed("Unknown", "", true), state: state.Gardenlet{Expiry: past}}, "CertificateExpired", "bootstrapping again"},
		{"the moment after a reconciliation is no failure", Report{seed: seed("Progressing", "a", false), stamp: "a", state: proven}, "GardenletReady", ""},
		{"the old gardenlet's heartbeats do not finish an upgrade", Report{seed: seed("True", "a", false), stamp: "b"}, "GardenletReady", "new gardenlet"},
		{"nor do those of one that cannot reconcile its Seed", Report{seed: seed("True", "a", false), stamp: "a", state: failed}, "GardenletReady", "failed: no DNS"},
		{"nor a take-over", Report{seed: seed("True", "", false), stamp: "b"}, "GardenletReady", "new gardenlet"},
		{"nor a new stamp beside the old gardenlet's status", Report{seed: seed("True", "b", false), stamp: "b", state: proven}, "GardenletReady", "not begun"},
		{"a crash is named", Report{bootstrapping: true, PodFault: "it exits"}, "Bootstrapping", "it exits"},
		{"the garden's fault comes before the crash that it causes", Report{bootstrapping: true, PodFault: "it exits", gardenFault: "no approval"}, "Bootstrapping", "no approval"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.now = now
			if reason, pending := tc.Ready().Reason, tc.Pending(); reason != tc.reason || (pending == "") != (tc.pending == "") ||
				!strings.Contains(pending, tc.pending) {
				t.Errorf("got %s and %q", reason, pending)
			}
		})
	}
}
