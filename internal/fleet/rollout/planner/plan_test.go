package planner

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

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

// fleet reads one letter for each cluster, a to z: to apply, progressing,
// succeeded, failed or lost, all since a minute ago. A space starts the next group.
func fleet(states string) (members []Member) {
	for group, letters := range strings.Fields(states) {
		for _, letter := range letters {
			members = append(members, Member{
				Name: fmt.Sprintf("%c", 'a'+len(members)), GroupIndex: group, GroupName: fmt.Sprint("g", group), Since: now.Add(-time.Minute),
				State: map[rune]State{'t': ToApply, 'p': Progressing, 's': Succeeded, 'f': Failed, 'l': Failed}[letter], Lost: letter == 'l',
			})
		}
	}
	return members
}

func TestDecide(t *testing.T) {
	progressive := func(settings string) string { return "type: Progressive, progressive: {" + settings + "}" }
	perGroup := func(settings string) string {
		return "type: ProgressivePerGroup, progressivePerGroup: {" + settings + "}"
	}
	for _, tc := range []struct{ name, strategy, states, want string }{
		{"All admits everyone", "", "tt t", "abc"},
		{"even past the budget, which it reports", "type: All", "ft", "b over"},
		{"Progressive fills its slots in name order", progressive("maxConcurrency: 2"), "sptt", "c"},
		{"without a concurrency it takes the group size", progressive(""), "tttt", "abc"},
		{"a percentage rounds up", progressive("maxConcurrency: 30%"), "tttt", "ab"},
		{"a failure past the budget halts", progressive("maxConcurrency: 2"), "ftt", "over"},
		{"one within it holds a slot", progressive("maxConcurrency: 2, maxFailures: 1"), "ftt", "b"},
		{"a timeout frees the slot and is a failure", progressive("maxConcurrency: 1, maxFailures: 1, progressDeadline: 30s"), "ptt", "b"},
		{"so two timeouts halt", progressive("maxConcurrency: 1, maxFailures: 1, progressDeadline: 30s"), "ppt", "over"},
		{"a deadline sets a timer", progressive("maxConcurrency: 1, progressDeadline: 3m"), "pt", "2m0s"},
		{"success holds its slot for a while", progressive("maxConcurrency: 1, minSuccessTime: 5m"), "st", "4m0s"},
		{"a lost cluster uses no slot and no budget", progressive("maxConcurrency: 1"), "lt", "b"},
		{"and is not waited for", progressive(""), "ls", "done"},
		{"mandatory groups go first, whole", progressive("maxConcurrency: 1, mandatoryDecisionGroups: [{groupName: g1}]"), "tt tt", "cd"},
		{"and tolerate no failure", progressive("maxFailures: 9, progressDeadline: 1s, mandatoryDecisionGroups: [{groupIndex: 1}]"), "tt sf", "over"},
		{"a group waits for the one before", perGroup(""), "sp tt", ""},
		{"and then goes whole", perGroup(""), "ss tt t", "cd"},
		{"the budget is each group's", perGroup("maxFailures: 1, progressDeadline: 1s"), "sf fs t", "e"},
	} {
		p, err := Decide(strategy(t, tc.strategy), fleet(tc.states), 3, now)
		got := strings.Join(p.Admit, "")
		for word, is := range map[string]bool{" over": p.OverBudget, " done": p.Done, " " + p.RecheckIn.String(): p.RecheckIn > 0} {
			if is {
				got += word
			}
		}
		got = strings.TrimSpace(got)
		if err != nil || got != tc.want {
			t.Errorf("%s: got %q (%v), want %q", tc.name, got, err, tc.want)
		}
	}
	for _, bad := range []string{"type: Sideways", progressive("progressDeadline: soon"), progressive("maxFailures: few")} {
		if _, err := Decide(strategy(t, bad), fleet("t"), 1, now); err == nil {
			t.Errorf("%s was accepted", bad)
		}
	}
}

// TestABadVersionNeverReachesTheWholeFleet lets clusters fail in a random order.
func TestABadVersionNeverReachesTheWholeFleet(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		slots := 1 + random.IntN(4)
		budget := random.IntN(4)
		s := strategy(t, fmt.Sprintf("type: Progressive, progressive: {maxConcurrency: %d, maxFailures: %d, progressDeadline: 30s}", slots, budget))
		members := fleet(strings.Repeat("t", 20))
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
