// Package planner plans which clusters get a change next. It is a pure function
// of their states, for add-ons and replica sets alike.
package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// State is how far a cluster is with the change.
type State int

// The states of a cluster.
const (
	ToApply State = iota
	Progressing
	Succeeded
	Failed
)

// Member is one cluster of a rollout.
type Member struct {
	Name       string
	GroupIndex int
	GroupName  string
	State      State
	// Since is when it entered its state.
	Since time.Time
	// Lost clusters use no slot and no failure budget, and are not waited for.
	Lost bool
}

// Plan is the next step of a rollout.
type Plan struct {
	// Admit are the clusters that get the change now.
	Admit []string
	// Failed are those that failed or ran out of time.
	Failed []string
	// OverBudget means that more have failed than may. Only the strategy All still admits then.
	OverBudget bool
	// Done means that all but the lost have succeeded, and for long enough.
	Done      bool
	RecheckIn time.Duration
}

// Scale turns a number or a percentage of total, rounded up, into a number.
func Scale(setting intstr.IntOrString, total int) (int, error) {
	if number, err := strconv.Atoi(setting.StrVal); setting.Type == intstr.String && err == nil {
		return max(number, 0), nil
	}
	scaled, err := intstr.GetScaledValueFromIntOrPercent(&setting, total, true)
	if err != nil || scaled < 0 {
		return 0, fmt.Errorf("%q is neither a number nor a percentage", setting.String())
	}
	return scaled, nil
}

// Staged is false for the strategy All.
func Staged(strategy clusterv1alpha1.RolloutStrategy) bool {
	return strategy.Type != "" && strategy.Type != clusterv1alpha1.All
}

// stage is some clusters that must be through before the next stage starts.
type stage struct {
	members []Member
	// slots is how many may be in progress at once.
	slots, budget int
}

type settings struct {
	clusterv1alpha1.RolloutConfig
	deadline time.Duration
}

// Decide plans the next step. groupSize is the concurrency of a Progressive rollout that sets none.
func Decide(strategy clusterv1alpha1.RolloutStrategy, members []Member, groupSize int, now time.Time) (Plan, error) {
	members = slices.SortedFunc(slices.Values(members), func(a, b Member) int { return cmp.Compare(a.Name, b.Name) })
	config, stages, err := stagesOf(strategy, members, groupSize)
	if err != nil {
		return Plan{}, fmt.Errorf("the rollout strategy is not valid: %w", err)
	}
	s := settings{RolloutConfig: config}
	if deadline := config.ProgressDeadline; deadline != "" && deadline != "None" {
		if s.deadline, err = time.ParseDuration(deadline); err != nil {
			return Plan{}, fmt.Errorf(`progressDeadline %q must be a duration such as 10m, or "None"`, deadline)
		}
	}

	p := Plan{Done: true}
	var next []string
	open := true
	for _, st := range stages {
		waiting, busy, failed := p.survey(st.members, s, now)
		p.OverBudget = p.OverBudget || failed > st.budget
		if open {
			next = append(next, waiting[:min(len(waiting), max(0, st.slots-busy))]...)
		}
		open = open && busy+len(waiting) == 0
	}
	switch {
	case !Staged(strategy):
		for _, m := range members {
			if m.State == ToApply {
				p.Admit = append(p.Admit, m.Name)
			}
		}
	case !p.OverBudget:
		p.Admit = next
	}
	return p, nil
}

func (p *Plan) survey(members []Member, s settings, now time.Time) (waiting []string, busy, failed int) {
	for _, m := range members {
		if m.Lost {
			continue
		}
		elapsed := now.Sub(m.Since)
		if m.State == Succeeded && elapsed >= s.MinSuccessTime.Duration {
			continue
		}
		p.Done = false
		timedOut := m.State != Succeeded && s.deadline > 0 && elapsed >= s.deadline
		switch {
		case m.State == ToApply:
			waiting = append(waiting, m.Name)
			continue
		case m.State == Succeeded:
			p.RecheckIn = timing.Sooner(p.RecheckIn, s.MinSuccessTime.Duration-elapsed)
		case s.deadline > 0 && !timedOut:
			p.RecheckIn = timing.Sooner(p.RecheckIn, s.deadline-elapsed)
		}
		if !timedOut {
			busy++
		}
		if timedOut || m.State == Failed {
			failed++
			p.Failed = append(p.Failed, m.Name)
		}
	}
	return waiting, busy, failed
}

func stagesOf(strategy clusterv1alpha1.RolloutStrategy, members []Member, groupSize int) (clusterv1alpha1.RolloutConfig, []stage, error) {
	var errs []error
	scaled := func(setting intstr.IntOrString, total int) int {
		number, err := Scale(setting, total)
		errs = append(errs, err)
		return number
	}
	switch strategy.Type {
	case "", clusterv1alpha1.All:
		config := cmp.Or(strategy.All, &clusterv1alpha1.RolloutAll{}).RolloutConfig
		stages := []stage{{members, len(members), scaled(config.MaxFailures, len(members))}}
		return config, stages, errors.Join(errs...)
	case clusterv1alpha1.Progressive:
		config := cmp.Or(strategy.Progressive, &clusterv1alpha1.RolloutProgressive{})
		stages, rest := mandatoryStages(config.MandatoryDecisionGroups, members)
		slots := max(1, cmp.Or(scaled(config.MaxConcurrency, len(members)), groupSize))
		stages = append(stages, stage{rest, slots, scaled(config.MaxFailures, len(members))})
		return config.RolloutConfig, stages, errors.Join(errs...)
	case clusterv1alpha1.ProgressivePerGroup:
		config := cmp.Or(strategy.ProgressivePerGroup, &clusterv1alpha1.RolloutProgressivePerGroup{})
		stages, rest := mandatoryStages(config.MandatoryDecisionGroups, members)
		for _, group := range byGroup(rest) {
			stages = append(stages, stage{group, len(group), scaled(config.MaxFailures, len(group))})
		}
		return config.RolloutConfig, stages, errors.Join(errs...)
	}
	return clusterv1alpha1.RolloutConfig{}, nil, fmt.Errorf("type %q must be All, Progressive or ProgressivePerGroup", strategy.Type)
}

// mandatoryStages gives each mandatory group a stage in which nothing may fail.
func mandatoryStages(mandatory clusterv1alpha1.MandatoryDecisionGroups, members []Member) (stages []stage, rest []Member) {
	rest = slices.Clone(members)
	for _, group := range mandatory.MandatoryDecisionGroups {
		var taken []Member
		rest = slices.DeleteFunc(rest, func(m Member) bool {
			in := group.GroupName != "" && m.GroupName == group.GroupName || group.GroupName == "" && m.GroupIndex == int(group.GroupIndex)
			if in {
				taken = append(taken, m)
			}
			return in
		})
		for _, piece := range byGroup(taken) {
			stages = append(stages, stage{members: piece, slots: len(piece)})
		}
	}
	return stages, rest
}

func byGroup(members []Member) (groups [][]Member) {
	for i, m := range slices.SortedStableFunc(slices.Values(members), func(a, b Member) int { return a.GroupIndex - b.GroupIndex }) {
		if i == 0 || groups[len(groups)-1][0].GroupIndex != m.GroupIndex {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], m)
	}
	return groups
}

// Latest returns the last of some times, for a member's Since. Clusters write
// some of them, so one in the future is ignored: it would hold a slot until then.
func Latest(now time.Time, times ...time.Time) (latest time.Time) {
	for _, t := range times {
		if t.After(latest) && !t.After(now) {
			latest = t
		}
	}
	return latest
}
