package work

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/workload"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// progressEvery is the least time between two reports of workloads that are still on their way. Each pod's
// step would otherwise cost the hub a write, and another for the add-on.
const progressEvery = 2 * time.Second

// reportBurst is how often a generation is reported on at once. After that, as while another agent contradicts this one, all reports are paced.
const reportBurst = 15

// pace is what was last reported of a work's generation.
type pace struct {
	at      time.Time
	rolling bool
}

// wait is how long a report may be put off. The start of trouble and the end of a rollout never are.
func (p pace) wait(rolling bool, generationSince, now time.Time) time.Duration {
	if p.at.IsZero() {
		p = pace{at: generationSince, rolling: true}
	}
	if !rolling || !p.rolling {
		return 0
	}
	return max(0, progressEvery-now.Sub(p.at))
}

func (p *pass) report(ctx context.Context, outcomes []*manifestResult) error {
	status := p.reporter.status(ctx, p.work, outcomes)
	now := time.Now()
	if p.pruningHeld != nil {
		condition.Set(&status.Conditions, p.work.Generation, *p.pruningHeld)
	} else {
		meta.RemoveStatusCondition(&status.Conditions, fleet.ConditionPruningHeld)
	}
	// Completion must be stored before its object is cleaned away.
	rolling := slices.ContainsFunc(outcomes, func(o *manifestResult) bool { return isRolling(o.live) }) &&
		!slices.ContainsFunc(outcomes, func(o *manifestResult) bool { return o.failure != nil || len(o.config.ConditionRules) > 0 })
	if equality.Semantic.DeepEqual(p.work.Status, status) {
		return nil
	}
	if wait := p.memory.pace.wait(rolling, p.memory.since, now); wait > 0 {
		p.recheck(wait)
		return nil
	}
	if !p.memory.reports.Allow() {
		p.recheck(progressEvery)
		return nil
	}
	err := p.works.setStatus(ctx, p.work, status)
	if err == nil {
		p.memory.pace = pace{at: now, rolling: rolling}
	}
	return err
}

// isRolling reports whether an object is a workload that has other pods than it wants.
func isRolling(object *unstructured.Unstructured) bool {
	pods, hasPods := workload.PodsOf(object)
	return hasPods && !pods.Done()
}
