package addonfleet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/revision"
)

func version(hash string) *revision.Revision {
	if hash == "-" {
		return nil
	}
	return &revision.Revision{Stored: true, Configs: []revision.Config{{SpecHash: hash}}}
}

// clusterAt reads "ADMITTED LAST-GOOD STATE", and wants version 2. Its state is ok, failed, or broke after it ran.
func clusterAt(name, text string) *member {
	words := strings.Fields(text)
	m := &member{desired: version("2"), admitted: version(words[0]), lastGood: version(words[1]), addOn: &addonv1beta1.ManagedClusterAddOn{}}
	m.cluster = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
	m.cluster.Status.Conditions = []metav1.Condition{kube.True(clusterv1.ManagedClusterConditionAvailable, "", "")}
	if m.admitted != nil {
		status := &m.addOn.Status
		status.ConfigReferences = m.admitted.References(nil)
		if words[2] != "failed" {
			status.ConfigReferences[0].LastAppliedConfig = status.ConfigReferences[0].DesiredConfig
		}
		status.Conditions = []metav1.Condition{kube.False("Progressing", map[string]string{"ok": "Completed", "failed": "Failed", "broke": "Failed"}[words[2]], "")}
	}
	if words[2] == "lost" {
		m.cluster.Status.Conditions = nil
	}
	return m
}

func progressive(placement string, clusters ...string) *scope {
	s := &scope{}
	s.strategy.RolloutStrategy = clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)}}
	for i, text := range clusters {
		m := clusterAt(placement+strconv.Itoa(i), text)
		m.desired.From = placement
		s.members = append(s.members, m)
	}
	return s
}

// outcome has each cluster's next version, and then what is remembered.
func outcome(h *history, scopes ...*scope) string {
	decide(scopes, h, time.Now())
	var got []string
	for _, s := range scopes {
		for _, m := range s.members {
			got = append(got, cmp.Or(m.next, &revision.Revision{Configs: []revision.Config{{SpecHash: "-"}}}).Configs[0].SpecHash)
		}
	}
	return strings.Join(slices.Concat(got, slices.Repeat([]string{"rejected"}, len(h.rejected)), slices.Repeat([]string{"proven"}, len(h.proven))), " ")
}

func remembering(past history) *history {
	h := historyOf(&metav1.ObjectMeta{})
	h.automatic, h.requested = past.automatic, past.requested
	maps.Copy(h.rejected, past.rejected)
	maps.Copy(h.proven, past.proven)
	return h
}

func TestDecide(t *testing.T) {
	const fresh = "- - -"
	two := map[string]bool{version("2").ID(): true}
	for _, tc := range []struct {
		name     string
		history  history
		clusters []string
		want     string
	}{
		{"one goes first", history{}, []string{"1 - ok", "1 - ok"}, "2 -"},
		{"the next follows its success", history{}, []string{"2 1 ok", "1 - ok"}, "- 2"},
		{"a completed rollout is proven", history{}, []string{"2 1 ok", "2 1 ok"}, "- - proven"},
		{"a failure halts, and a newcomer gets the last good one", history{}, []string{"2 1 failed", "1 - ok", fresh}, "- - 1"},
		{"automatic rollback returns all that it touched", history{automatic: true}, []string{"2 1 ok", "2 1 failed", "1 - ok"}, "1 1 - rejected"},
		{"a first install has nowhere to return to", history{automatic: true}, []string{"2 - failed", fresh}, "- -"},
		{"a rejected one is not tried again", history{rejected: two}, []string{"1 1 ok", fresh}, "- 1 rejected"},
		{"a proven one is not blamed for a later fault", history{automatic: true, proven: two}, []string{"2 1 broke", "2 1 failed", fresh}, "- - 2 proven"},
		{"but can be rolled back by hand", history{requested: true, proven: two}, []string{"2 1 ok"}, "1 rejected"},
		{"a change of config clears a rejection", history{rejected: map[string]bool{"earlier": true}}, []string{"1 1 ok"}, "2"},
		{"asking twice goes no further back", history{requested: true, rejected: two}, []string{"1 1 ok"}, "- rejected"},
		{"two lost clusters hold nothing up", history{}, []string{"2 1 lost", "2 1 lost", "1 - ok"}, "- - 2"},
		{"a revision that cuts clusters off is paused", history{}, []string{"2 1 lost", "2 1 lost", "2 1 lost", "1 - ok"}, "- - - -"},
	} {
		if got := outcome(remembering(tc.history), progressive("", tc.clusters...)); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestDecideAcrossPlacementsAndTime(t *testing.T) {
	check := func(name, got, want string) {
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	check("success in staging does not open the gates of production",
		outcome(remembering(history{}), progressive("staging", "2 1 ok"), progressive("prod", "- - -", "- - -")), "- 2 - proven")
	provenInProd := map[string]bool{version("2").ID() + "@prod": true}
	check("a failure elsewhere does not roll back where it is proven",
		outcome(remembering(history{automatic: true, proven: provenInProd}), progressive("prod", "2 1 ok"), progressive("new", "2 1 failed")), "- 1 rejected proven")

	canary := progressive("canary", "3 2 failed")
	canary.members[0].desired = version("3")
	check("a rollback by hand undoes only the rollout under way",
		outcome(remembering(history{requested: true, proven: provenInProd}), progressive("prod", "2 1 ok"), canary), "- 2 rejected proven")

	check("a Placement whose clusters are away keeps its rejection",
		outcome(remembering(history{rejected: map[string]bool{version("3").ID(): true}}), &scope{base: version("3")}, progressive("", "1 - ok")), "2 rejected")

	recent := progressive("", "2 1 failed", "1 - ok")
	recent.members[0].admitted.Since = time.Now()
	check("a failure that may pass only halts", outcome(remembering(history{automatic: true}), recent), "- -")

	fromTheFuture := progressive("", "2 1 ok", "1 - ok")
	fromTheFuture.members[0].cluster.Status.Conditions[0].LastTransitionTime = metav1.NewTime(time.Now().Add(time.Hour))
	check("a cluster's wrong clock holds no slot", outcome(remembering(history{}), fromTheFuture), "- 2")

	check("a revision that broke after it ran is not the last good one", clusterAt("c", "2 1 broke").good().Configs[0].SpecHash, "1")
}
