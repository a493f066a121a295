package rollout_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/gates"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout/planner"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func version(name string) *state.Revision {
	return &state.Revision{Stored: true, Configs: []state.PinnedConfig{{SpecHash: name}}}
}

// cluster builds a member whose configs give v2.
type cluster struct{ *rollout.Member }

func newcomer() cluster {
	managed := &clusterv1.ManagedCluster{Spec: clusterv1.ManagedClusterSpec{HubAcceptsClient: true}}
	managed.Status.Conditions = []metav1.Condition{condition.True(clusterv1.ManagedClusterConditionAvailable, "", "")}
	return cluster{&rollout.Member{Cluster: managed, Desired: version("v2")}}
}

func at(name string, record rollout.Record) cluster {
	c := newcomer()
	c.Admitted = version(name)
	c.Record = record
	return c
}

func runs(name string) cluster {
	return at(name, rollout.Record{Ran: true, State: planner.Succeeded})
}

func fails(name string) cluster {
	return at(name, rollout.Record{Broken: true, State: planner.Failed})
}

func ranAndBroke(name string) cluster {
	return at(name, rollout.Record{Ran: true, Broken: true, State: planner.Failed})
}

func lostOnV2() cluster {
	c := at("v2", rollout.Record{Ran: true, State: planner.Progressing})
	c.Cluster.Status.Conditions = nil
	return c
}

func (c cluster) after(lastGood string) cluster {
	c.LastGood = version(lastGood)
	return c
}

func (c cluster) wants(name string) cluster {
	c.Desired = version(name)
	return c
}

func (c cluster) admittedJustNow() cluster {
	c.Admitted.Since = now
	return c
}

func (c cluster) withClockAhead() cluster {
	c.Cluster.Status.Conditions[0].LastTransitionTime = metav1.NewTime(now.Add(time.Hour))
	return c
}

func (c cluster) paused() cluster {
	c.Held = reason.Waitf(reason.Paused, "it is paused")
	c.StillCounts = true
	return c
}

func oneAtATime(placement string, clusters ...cluster) *rollout.Scope {
	s := &rollout.Scope{}
	s.Strategy.Type = clusterv1alpha1.Progressive
	s.Strategy.Progressive = &clusterv1alpha1.RolloutProgressive{MaxConcurrency: intstr.FromInt32(1)}
	for i, c := range clusters {
		c.Cluster.Name = placement + strconv.Itoa(i)
		c.Desired.From = placement
		s.Members = append(s.Members, c.Member)
	}
	return s
}

func only(clusters ...cluster) []*rollout.Scope {
	return []*rollout.Scope{oneAtATime("", clusters...)}
}

// past is what the add-on's annotations hold before the decision.
type past struct {
	automatic, requested bool
	rejected, proven     []string
}

func (p past) history() *rollout.History {
	owner := &metav1.ObjectMeta{}
	state.Rejected.Write(owner, p.rejected)
	state.Proven.Write(owner, p.proven)
	if p.automatic {
		state.Rollback.Write(owner, fleet.RollbackAutomatic)
	}
	if p.requested {
		state.RollbackRequested.Write(owner, "now")
	}
	return rollout.HistoryOf(owner)
}

const stays = "stays"

// result is each cluster's next version, and how many revisions are remembered.
type result struct {
	Next             []string
	Rejected, Proven int
}

func next(versions ...string) []string {
	return versions
}

func decide(before past, scopes []*rollout.Scope, list []rollout.Gate) result {
	history := before.history()
	rollout.Decide(scopes, history, list, now)
	owner := &metav1.ObjectMeta{}
	history.Store(owner)

	got := result{Rejected: len(state.Rejected.Of(owner)), Proven: len(state.Proven.Of(owner))}
	for _, s := range scopes {
		for _, m := range s.Members {
			if m.Next == nil {
				got.Next = append(got.Next, stays)
			} else {
				got.Next = append(got.Next, m.Next.Configs[0].SpecHash)
			}
		}
	}
	return got
}

func TestDecide(t *testing.T) {
	v2 := []string{version("v2").ID()}
	v2InProd := []string{version("v2").ID() + "@prod"}
	for _, tc := range []struct {
		name   string
		past   past
		scopes []*rollout.Scope
		want   result
	}{
		{
			name:   "one goes first",
			scopes: only(runs("v1"), runs("v1")),
			want:   result{Next: next("v2", stays)},
		},
		{
			name:   "the next follows its success",
			scopes: only(runs("v2").after("v1"), runs("v1")),
			want:   result{Next: next(stays, "v2")},
		},
		{
			name:   "a completed rollout is proven",
			scopes: only(runs("v2").after("v1"), runs("v2").after("v1")),
			want:   result{Next: next(stays, stays), Proven: 1},
		},
		{
			name:   "a failure halts, and a newcomer gets the last good revision",
			scopes: only(fails("v2").after("v1"), runs("v1"), newcomer()),
			want:   result{Next: next(stays, stays, "v1")},
		},
		{
			name:   "automatic rollback returns all that it touched",
			past:   past{automatic: true},
			scopes: only(runs("v2").after("v1"), fails("v2").after("v1"), runs("v1")),
			want:   result{Next: next("v1", "v1", stays), Rejected: 1},
		},
		{
			name:   "a first install has nowhere to return to",
			past:   past{automatic: true},
			scopes: only(fails("v2"), newcomer()),
			want:   result{Next: next(stays, stays)},
		},
		{
			name:   "a rejected revision is not tried again",
			past:   past{rejected: v2},
			scopes: only(runs("v1").after("v1"), newcomer()),
			want:   result{Next: next(stays, "v1"), Rejected: 1},
		},
		{
			name:   "a proven revision is not blamed for a later fault",
			past:   past{automatic: true, proven: v2},
			scopes: only(ranAndBroke("v2").after("v1"), fails("v2").after("v1"), newcomer()),
			want:   result{Next: next(stays, stays, "v2"), Proven: 1},
		},
		{
			name:   "a proven revision can be rolled back by hand",
			past:   past{requested: true, proven: v2},
			scopes: only(runs("v2").after("v1")),
			want:   result{Next: next("v1"), Rejected: 1},
		},
		{
			name:   "a change of config clears a rejection",
			past:   past{rejected: []string{"earlier"}},
			scopes: only(runs("v1").after("v1")),
			want:   result{Next: next("v2")},
		},
		{
			name:   "asking twice goes no further back",
			past:   past{requested: true, rejected: v2},
			scopes: only(runs("v1").after("v1")),
			want:   result{Next: next(stays), Rejected: 1},
		},
		{
			name:   "two lost clusters hold nothing up",
			scopes: only(lostOnV2().after("v1"), lostOnV2().after("v1"), runs("v1")),
			want:   result{Next: next(stays, stays, "v2")},
		},
		{
			name:   "a revision that cuts clusters off is paused",
			scopes: only(lostOnV2().after("v1"), lostOnV2().after("v1"), lostOnV2().after("v1"), runs("v1")),
			want:   result{Next: next(stays, stays, stays, stays)},
		},
		{
			name:   "success in staging does not open the gates of production",
			scopes: []*rollout.Scope{oneAtATime("staging", runs("v2").after("v1")), oneAtATime("prod", newcomer(), newcomer())},
			want:   result{Next: next(stays, "v2", stays), Proven: 1},
		},
		{
			name:   "a failure elsewhere does not roll back where the revision is proven",
			past:   past{automatic: true, proven: v2InProd},
			scopes: []*rollout.Scope{oneAtATime("prod", runs("v2").after("v1")), oneAtATime("new", fails("v2").after("v1"))},
			want:   result{Next: next(stays, "v1"), Rejected: 1, Proven: 1},
		},
		{
			name:   "a rollback by hand undoes only the rollout under way",
			past:   past{requested: true, proven: v2InProd},
			scopes: []*rollout.Scope{oneAtATime("prod", runs("v2").after("v1")), oneAtATime("canary", fails("v3").after("v2").wants("v3"))},
			want:   result{Next: next(stays, "v2"), Rejected: 1, Proven: 1},
		},
		{
			name:   "a Placement whose clusters are away keeps its rejection",
			past:   past{rejected: []string{version("v3").ID()}},
			scopes: []*rollout.Scope{{Base: version("v3")}, oneAtATime("", runs("v1"))},
			want:   result{Next: next("v2"), Rejected: 1},
		},
		{
			name:   "a failure that may pass only halts",
			past:   past{automatic: true},
			scopes: only(fails("v2").after("v1").admittedJustNow(), runs("v1")),
			want:   result{Next: next(stays, stays)},
		},
		{
			name:   "a cluster's wrong clock holds no slot",
			scopes: only(runs("v2").after("v1").withClockAhead(), runs("v1")),
			want:   result{Next: next(stays, "v2")},
		},
		{
			name:   "pausing a failed cluster resumes nothing",
			scopes: only(fails("v2").after("v1").paused(), runs("v1")),
			want:   result{Next: next(stays, stays)},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, decide(tc.past, tc.scopes, gates.All())); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEachWaitHasItsReason(t *testing.T) {
	for _, tc := range []struct {
		name      string
		past      past
		ahead     cluster
		last      cluster
		want      reason.Reason
		wantPhase rollout.Phase
	}{
		{"another cluster goes first", past{}, runs("v1"), runs("v1"), reason.WaitingForTurn, rollout.Progressing},
		{"another cluster has failed", past{}, fails("v2").after("v1"), runs("v1"), reason.Halted, rollout.Halted},
		{"the revision was rolled back", past{automatic: true}, fails("v2").after("v1"), runs("v1"), reason.RolledBack, rollout.RolledBack},
		{"a pause comes before a halt", past{}, fails("v2").after("v1"), runs("v1").paused(), reason.Paused, rollout.Halted},
	} {
		t.Run(tc.name, func(t *testing.T) {
			scopes := only(tc.ahead, tc.last)
			decide(tc.past, scopes, gates.All())
			if !tc.last.Waiting.Has(tc.want) || scopes[0].Status.Phase != tc.wantPhase {
				t.Errorf("got %+v in a rollout that is %s, want %s and %s", tc.last.Waiting, scopes[0].Status.Phase, tc.want, tc.wantPhase)
			}
		})
	}
}

func TestAFurtherGateHoldsAClusterAndSaysWhenToLookAgain(t *testing.T) {
	closed := func(rollout.Candidate) *rollout.Wait {
		return &rollout.Wait{Outcome: reason.Waitf("Closed", "it opens in an hour"), RecheckIn: time.Hour}
	}
	c := runs("v1")
	recheckIn := rollout.Decide(only(c), past{}.history(), append([]rollout.Gate{closed}, gates.All()...), now)
	if c.Next != nil || !c.Waiting.Has("Closed") || recheckIn != time.Hour {
		t.Errorf("the cluster moves to %+v, waits for %+v, and is looked at again in %s", c.Next, c.Waiting, recheckIn)
	}
}

func TestARevisionThatBrokeAfterItRanIsNotTheLastGoodOne(t *testing.T) {
	c := ranAndBroke("v2").after("v1").wants("v3")
	decide(past{}, only(c), gates.All())
	addOn := &metav1.ObjectMeta{}
	c.Annotate(addOn, true, now)
	if good, err := state.LastGoodRevision.Read(addOn); err != nil || !good.Same(version("v1")) {
		t.Errorf("got %+v, %v", good, err)
	}
}

func TestTheHistoryOfAFleetWithOwnConfigsFitsItsAnnotations(t *testing.T) {
	const clusters, room = 20000, 200 << 10
	for _, tc := range []struct {
		name string
		past past
		at   func(version string) cluster
	}{
		{"all are proven", past{}, runs},
		{"all are rolled back", past{automatic: true}, fails},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var all []cluster
			for i := range clusters {
				c := tc.at("v2").after("v1")
				overlay := state.PinnedConfig{SpecHash: strconv.Itoa(i)}
				overlay.Name = "overlay"
				c.Own = true
				c.Admitted.Configs = append(c.Admitted.Configs, overlay)
				c.Desired.Configs = c.Admitted.Configs
				all = append(all, c)
			}
			history := tc.past.history()
			rollout.Decide(only(all...), history, gates.All(), now)
			owner := &metav1.ObjectMeta{}
			history.Store(owner)

			size := len(owner.Annotations[state.Rejected.Name]) + len(owner.Annotations[state.Proven.Name])
			if size == 0 || size > room {
				t.Errorf("the history has %d bytes, want between 1 and %d", size, room)
			}
			if last := all[clusters-1]; history.Rejects(last.Member) != tc.past.automatic {
				t.Errorf("the last cluster's revision is rejected: %t", !tc.past.automatic)
			}
		})
	}
}

func TestARolloutIsNotCompleteBeforeAnyClusterHasRunIt(t *testing.T) {
	lostOnV1 := runs("v1")
	lostOnV1.Cluster.Status.Conditions = nil
	for _, tc := range []struct {
		name   string
		scopes []*rollout.Scope
		want   rollout.Phase
	}{
		{"all clusters were lost before it", only(lostOnV1), rollout.Progressing},
		{"a lost cluster does not hold it up", only(lostOnV1, runs("v2")), rollout.Completed},
		{"losing them all afterwards does not undo it", only(lostOnV2()), rollout.Completed},
	} {
		t.Run(tc.name, func(t *testing.T) {
			rollout.Decide(tc.scopes, past{}.history(), gates.All(), now)
			if got := tc.scopes[0].Status.Phase; got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}
