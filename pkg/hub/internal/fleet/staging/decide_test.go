package staging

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
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
)

func version(hash string) *revision.Revision {
	if hash == "-" {
		return nil
	}
	return &revision.Revision{Stored: true, Configs: []revision.Config{{SpecHash: hash}}}
}

// clusterAt reads "ADMITTED LAST-GOOD STATE", and wants version 2. Its state is ok, failed, or broke after it ran.
func clusterAt(name, text string) *Member {
	words := strings.Fields(text)
	m := &Member{Desired: version("2"), Admitted: version(words[0]), LastGood: version(words[1])}
	m.Cluster = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
	m.Cluster.Status.Conditions = []metav1.Condition{condition.True(clusterv1.ManagedClusterConditionAvailable, "", "")}
	if m.Admitted != nil {
		m.Record = Record{Ran: words[2] != "failed", State: map[string]planner.State{"ok": planner.Succeeded, "failed": planner.Failed, "broke": planner.Failed, "lost": planner.Progressing}[words[2]]}
		m.Record.Broken = m.Record.State == planner.Failed
	}
	if words[2] == "lost" {
		m.Cluster.Status.Conditions = nil
	}
	return m
}

func progressive(placement string, clusters ...string) *Scope {
	s := &Scope{}
	s.Strategy = clusterv1alpha1.RolloutStrategy{Type: clusterv1alpha1.Progressive, Progressive: &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)}}
	for i, text := range clusters {
		m := clusterAt(placement+strconv.Itoa(i), text)
		m.Desired.From = placement
		s.Members = append(s.Members, m)
	}
	return s
}

// outcome has each cluster's next version, and then what is remembered.
func outcome(h *History, scopes ...*Scope) string {
	Decide(scopes, h, time.Now())
	var got []string
	for _, s := range scopes {
		for _, m := range s.Members {
			got = append(got, cmp.Or(m.Next, &revision.Revision{Configs: []revision.Config{{SpecHash: "-"}}}).Configs[0].SpecHash)
		}
	}
	return strings.Join(slices.Concat(got, slices.Repeat([]string{"rejected"}, len(h.rejected)), slices.Repeat([]string{"proven"}, len(h.proven))), " ")
}

func remembering(past History) *History {
	h := HistoryOf(&metav1.ObjectMeta{})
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
		History  History
		clusters []string
		want     string
	}{
		{"one goes first", History{}, []string{"1 - ok", "1 - ok"}, "2 -"},
		{"the next follows its success", History{}, []string{"2 1 ok", "1 - ok"}, "- 2"},
		{"a completed rollout is proven", History{}, []string{"2 1 ok", "2 1 ok"}, "- - proven"},
		{"a failure halts, and a newcomer gets the last good one", History{}, []string{"2 1 failed", "1 - ok", fresh}, "- - 1"},
		{"automatic rollback returns all that it touched", History{automatic: true}, []string{"2 1 ok", "2 1 failed", "1 - ok"}, "1 1 - rejected"},
		{"a first install has nowhere to return to", History{automatic: true}, []string{"2 - failed", fresh}, "- -"},
		{"a rejected one is not tried again", History{rejected: two}, []string{"1 1 ok", fresh}, "- 1 rejected"},
		{"a proven one is not blamed for a later fault", History{automatic: true, proven: two}, []string{"2 1 broke", "2 1 failed", fresh}, "- - 2 proven"},
		{"but can be rolled back by hand", History{requested: true, proven: two}, []string{"2 1 ok"}, "1 rejected"},
		{"a change of config clears a rejection", History{rejected: map[string]bool{"earlier": true}}, []string{"1 1 ok"}, "2"},
		{"asking twice goes no further back", History{requested: true, rejected: two}, []string{"1 1 ok"}, "- rejected"},
		{"two lost clusters hold nothing up", History{}, []string{"2 1 lost", "2 1 lost", "1 - ok"}, "- - 2"},
		{"a revision that cuts clusters off is paused", History{}, []string{"2 1 lost", "2 1 lost", "2 1 lost", "1 - ok"}, "- - - -"},
	} {
		if got := outcome(remembering(tc.History), progressive("", tc.clusters...)); got != tc.want {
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
		outcome(remembering(History{}), progressive("staging", "2 1 ok"), progressive("prod", "- - -", "- - -")), "- 2 - proven")
	provenInProd := map[string]bool{version("2").ID() + "@prod": true}
	check("a failure elsewhere does not roll back where it is proven",
		outcome(remembering(History{automatic: true, proven: provenInProd}), progressive("prod", "2 1 ok"), progressive("new", "2 1 failed")), "- 1 rejected proven")

	canary := progressive("canary", "3 2 failed")
	canary.Members[0].Desired = version("3")
	check("a rollback by hand undoes only the rollout under way",
		outcome(remembering(History{requested: true, proven: provenInProd}), progressive("prod", "2 1 ok"), canary), "- 2 rejected proven")

	check("a Placement whose clusters are away keeps its rejection",
		outcome(remembering(History{rejected: map[string]bool{version("3").ID(): true}}), &Scope{Base: version("3")}, progressive("", "1 - ok")), "2 rejected")

	recent := progressive("", "2 1 failed", "1 - ok")
	recent.Members[0].Admitted.Since = time.Now()
	check("a failure that may pass only halts", outcome(remembering(History{automatic: true}), recent), "- -")

	fromTheFuture := progressive("", "2 1 ok", "1 - ok")
	fromTheFuture.Members[0].Cluster.Status.Conditions[0].LastTransitionTime = metav1.NewTime(time.Now().Add(time.Hour))
	check("a cluster's wrong clock holds no slot", outcome(remembering(History{}), fromTheFuture), "- 2")

	check("a revision that broke after it ran is not the last good one", clusterAt("c", "2 1 broke").good().Configs[0].SpecHash, "1")
}

func TestPausingAFailedClusterResumesNothing(t *testing.T) {
	s := progressive("", "2 1 failed", "1 - ok")
	s.Members[0].Held, s.Members[0].StillCounts = true, true
	if got := outcome(remembering(History{}), s); got != "- -" {
		t.Errorf("got %q", got)
	}
}
