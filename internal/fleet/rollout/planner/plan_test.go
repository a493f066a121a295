package planner

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	"sigs.k8s.io/yaml"
)

var now = time.Now()

func strategy(t *testing.T, text string) (s clusterv1alpha1.RolloutStrategy) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

// A cluster is in one of these states, and has been for a minute.
var (
	toApply     = Member{State: ToApply}
	progressing = Member{State: Progressing}
	succeeded   = Member{State: Succeeded}
	failed      = Member{State: Failed}
	lost        = Member{State: Failed, Lost: true}
)

type group []Member

// fleet names the clusters a, b, c and so on, and the groups g0, g1 and so on.
func fleet(groups ...group) []Member {
	var members []Member
	for index, g := range groups {
		for _, m := range g {
			m.Name = fmt.Sprintf("%c", 'a'+len(members))
			m.GroupIndex = index
			m.GroupName = fmt.Sprint("g", index)
			m.Since = now.Add(-time.Minute)
			members = append(members, m)
		}
	}
	return members
}

func progressive(settings string) string {
	return "type: Progressive, progressive: {" + settings + "}"
}

func perGroup(settings string) string {
	return "type: ProgressivePerGroup, progressivePerGroup: {" + settings + "}"
}

func TestDecide(t *testing.T) {
	const groupSize = 3
	for _, tc := range []struct {
		name, strategy string
		clusters       []Member
		want           Plan
	}{
		{
			name:     "All admits everyone",
			strategy: "",
			clusters: fleet(group{toApply, toApply}, group{toApply}),
			want:     Plan{Admit: []string{"a", "b", "c"}},
		},
		{
			name:     "All admits even past the budget, which it reports",
			strategy: "type: All",
			clusters: fleet(group{failed, toApply}),
			want:     Plan{Admit: []string{"b"}, OverBudget: true},
		},
		{
			name:     "Progressive fills its slots in name order",
			strategy: progressive("maxConcurrency: 2"),
			clusters: fleet(group{succeeded, progressing, toApply, toApply}),
			want:     Plan{Admit: []string{"c"}},
		},
		{
			name:     "without a concurrency it takes the group size",
			strategy: progressive(""),
			clusters: fleet(group{toApply, toApply, toApply, toApply}),
			want:     Plan{Admit: []string{"a", "b", "c"}},
		},
		{
			name:     "a percentage rounds up",
			strategy: progressive("maxConcurrency: 30%"),
			clusters: fleet(group{toApply, toApply, toApply, toApply}),
			want:     Plan{Admit: []string{"a", "b"}},
		},
		{
			name:     "a failure past the budget halts",
			strategy: progressive("maxConcurrency: 2"),
			clusters: fleet(group{failed, toApply, toApply}),
			want:     Plan{OverBudget: true},
		},
		{
			name:     "a failure within the budget holds a slot",
			strategy: progressive("maxConcurrency: 2, maxFailures: 1"),
			clusters: fleet(group{failed, toApply, toApply}),
			want:     Plan{Admit: []string{"b"}},
		},
		{
			name:     "a timeout frees the slot and is a failure",
			strategy: progressive("maxConcurrency: 1, maxFailures: 1, progressDeadline: 30s"),
			clusters: fleet(group{progressing, toApply, toApply}),
			want:     Plan{Admit: []string{"b"}},
		},
		{
			name:     "two timeouts halt",
			strategy: progressive("maxConcurrency: 1, maxFailures: 1, progressDeadline: 30s"),
			clusters: fleet(group{progressing, progressing, toApply}),
			want:     Plan{OverBudget: true},
		},
		{
			name:     "a deadline sets a timer",
			strategy: progressive("maxConcurrency: 1, progressDeadline: 3m"),
			clusters: fleet(group{progressing, toApply}),
			want:     Plan{RecheckIn: 2 * time.Minute},
		},
		{
			name:     "success holds its slot for a while",
			strategy: progressive("maxConcurrency: 1, minSuccessTime: 5m"),
			clusters: fleet(group{succeeded, toApply}),
			want:     Plan{RecheckIn: 4 * time.Minute},
		},
		{
			name:     "a lost cluster uses no slot and no budget",
			strategy: progressive("maxConcurrency: 1"),
			clusters: fleet(group{lost, toApply}),
			want:     Plan{Admit: []string{"b"}},
		},
		{
			name:     "a lost cluster is not waited for",
			strategy: progressive(""),
			clusters: fleet(group{lost, succeeded}),
			want:     Plan{Done: true},
		},
		{
			name:     "mandatory groups go first, whole",
			strategy: progressive("maxConcurrency: 1, mandatoryDecisionGroups: [{groupName: g1}]"),
			clusters: fleet(group{toApply, toApply}, group{toApply, toApply}),
			want:     Plan{Admit: []string{"c", "d"}},
		},
		{
			name:     "mandatory groups tolerate no failure",
			strategy: progressive("maxFailures: 9, progressDeadline: 1s, mandatoryDecisionGroups: [{groupIndex: 1}]"),
			clusters: fleet(group{toApply, toApply}, group{succeeded, failed}),
			want:     Plan{OverBudget: true},
		},
		{
			name:     "a group waits for the one before",
			strategy: perGroup(""),
			clusters: fleet(group{succeeded, progressing}, group{toApply, toApply}),
			want:     Plan{},
		},
		{
			name:     "a group then goes whole",
			strategy: perGroup(""),
			clusters: fleet(group{succeeded, succeeded}, group{toApply, toApply}, group{toApply}),
			want:     Plan{Admit: []string{"c", "d"}},
		},
		{
			name:     "the budget is each group's",
			strategy: perGroup("maxFailures: 1, progressDeadline: 1s"),
			clusters: fleet(group{succeeded, failed}, group{failed, succeeded}, group{toApply}),
			want:     Plan{Admit: []string{"e"}},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := Decide(strategy(t, tc.strategy), tc.clusters, groupSize, now)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tc.want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Plan{}, "Failed")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAStrategyThatCannotBeUsedIsRefused(t *testing.T) {
	for _, bad := range []string{"type: Sideways", progressive("progressDeadline: soon"), progressive("maxFailures: few")} {
		t.Run(bad, func(t *testing.T) {
			if _, err := Decide(strategy(t, bad), fleet(group{toApply}), 1, now); err == nil {
				t.Error("it was accepted")
			}
		})
	}
}

// TestABadVersionNeverReachesTheWholeFleet lets clusters fail in a random order.
func TestABadVersionNeverReachesTheWholeFleet(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		slots := 1 + random.IntN(4)
		budget := random.IntN(4)
		s := strategy(t, fmt.Sprintf("type: Progressive, progressive: {maxConcurrency: %d, maxFailures: %d, progressDeadline: 30s}", slots, budget))
		members := fleet(slices.Repeat(group{toApply}, 20))
		touched := 0
		for range 200 {
			p, _ := Decide(s, members, 0, now)
			for i := range members {
				if m := &members[i]; slices.Contains(p.Admit, m.Name) {
					m.State = Progressing
					m.Since = now
					touched++
				} else if m.State == Progressing && random.IntN(3) == 0 {
					m.State = Failed
					m.Since = now.Add(-time.Duration(random.IntN(2)) * time.Minute)
				}
			}
		}
		if touched == 0 || touched > slots+budget {
			t.Fatalf("seed %d: %d clusters got it, with %d slots and a budget of %d", seed, touched, slots, budget)
		}
	}
}
