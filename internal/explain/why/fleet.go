package why

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// maxSymptoms bounds the reads for a fleet in which much is wrong.
const maxSymptoms = 20

// symptom is the clusters on which the same is wrong, with one add-on or with the cluster itself.
type symptom struct {
	addOn    string
	clusters []string
}

// symptomsOf puts the most widespread first. The add-ons of a silent cluster have none of their own.
func symptomsOf(f summary.Fleet) []*symptom {
	var symptoms []*symptom
	known := map[sign]*symptom{}
	for _, c := range f.Clusters {
		for _, s := range signsOf(c) {
			if known[s] == nil {
				known[s] = &symptom{addOn: s.addOn}
				symptoms = append(symptoms, known[s])
			}
			if !slices.Contains(known[s].clusters, c.Name) {
				known[s].clusters = append(known[s].clusters, c.Name)
			}
		}
	}
	slices.SortStableFunc(symptoms, func(a, b *symptom) int { return len(b.clusters) - len(a.clusters) })
	return symptoms
}

// sign is what clusters with the same symptom have in common.
type sign struct {
	addOn, bundle string
	state         summary.State
	reason        reason.Reason
}

func signsOf(c summary.Cluster) []sign {
	var signs []sign
	if c.Message != "" || c.State != summary.Available {
		signs = append(signs, sign{state: c.State, reason: c.Reason})
	}
	if c.State != summary.Available || c.Outdated {
		return signs
	}
	for _, a := range c.AddOns {
		// A waiting deletion has a part of its own.
		if a.Verdict != Held && (a.Verdict != OK || a.Message != "") {
			signs = append(signs, sign{addOn: a.Name, state: a.State, reason: a.Reason})
		}
	}
	for _, b := range c.Bundles {
		for _, m := range b.Members {
			delivered := slices.ContainsFunc(c.AddOns, func(a summary.AddOn) bool { return a.Name == m.Name })
			if m.Phase == fleet.PhaseConflict || m.Phase == fleet.PhaseFailed && !delivered {
				signs = append(signs, sign{addOn: m.Name, state: summary.State(m.Phase)})
			}
		}
		if b.Verdict != OK {
			signs = append(signs, sign{bundle: b.Name, reason: b.Reason})
		}
	}
	return signs
}

// warnOfStopped names the rollouts and bundles that need a person. Some, such as one with a mistyped Placement, show on no cluster.
func (r *Report) warnOfStopped(f summary.Fleet) {
	for _, open := range f.Rollouts {
		if open.Stopped() {
			r.warn(fmt.Sprintf("the rollout of %s is %s: %s", open.AddOn, open.State, open.Message),
				onHub("see its Placements and configs", "kubectl", "describe", "clustermanagementaddon", open.AddOn))
		}
	}
	for _, bundle := range f.Bundles {
		if bundle.Stalled {
			r.warn(fmt.Sprintf("the bundle %s/%s is %s: %s", bundle.Namespace, bundle.Name, bundle.State, bundle.Message),
				onHub("see its clusters and releases", "kubectl", "describe", bundles, bundle.Name, "-n", bundle.Namespace))
		}
	}
}

// OfHub reports on the hub's own program alone.
func (s Source) OfHub(ctx context.Context) (Report, error) {
	f := Facts{Unread: map[Step]string{}}
	reads := &reading{from: s, unread: f.Unread}
	f.Leader = reads.leader(ctx)
	f.Now = s.Now()
	r := Report{Chain: []Link{}}
	r.add(f.hubLink())
	r.warnOfUnread(f.Unread)
	r.aim(OnHub, s.Flags)
	return r.conclude(), reads.err
}

// OfFleet reports on the hub, and as parts on one cluster for each waiting deletion and each thing that is not well.
func (s Source) OfFleet(ctx context.Context, f summary.Fleet) (Report, error) {
	r, err := s.OfHub(ctx)
	if err != nil || r.State != OK {
		return r, err
	}
	var stopped Report
	stopped.warnOfStopped(f)
	stopped.aim(OnHub, s.Flags)
	r.Warnings = append(r.Warnings, stopped.Warnings...)
	if err := s.addDeletions(ctx, &r, f.Deletions); err != nil {
		return r, err
	}
	symptoms := symptomsOf(f)
	if more := len(symptoms) - maxSymptoms; more > 0 {
		symptoms = symptoms[:maxSymptoms]
		r.warn(fmt.Sprintf(`%d rarer symptoms are left out: "espalier status" lists them all`, more))
	}
	for _, found := range symptoms {
		part, err := s.Diagnose(ctx, found.clusters[0], found.addOn)
		// A NameError is of something that was there a moment ago.
		if err != nil && !errors.As(err, new(NameError)) {
			return r, err
		}
		part.Parts = nil
		part.Likewise = found.clusters[1:]
		part.leaveOutDeletions()
		if part.Cause != nil || len(part.Warnings) > 0 {
			r.Parts = append(r.Parts, part)
		}
	}
	return r, nil
}

// addDeletions gives a hub's report a part for each change that waits.
func (s Source) addDeletions(ctx context.Context, r *Report, deletions []summary.Deletion) error {
	r.Deletions = deletions
	changes := byChange(deletions)
	if more := len(changes) - maxSymptoms; more > 0 {
		changes = changes[:maxSymptoms]
		r.warn(fmt.Sprintf(`%d more deletions wait for an answer: "espalier status" lists them all`, more))
	}
	for _, change := range changes {
		f, err := s.gather(ctx, change[0].Clusters[0], change[0].AddOn)
		if err != nil {
			return err
		}
		part := f.ofChange(change)
		part.aim(OnHub, s.Flags)
		r.Parts = append(r.Parts, part)
	}
	return nil
}

// leaveOutDeletions keeps a symptom from repeating what has a part of its own, and from hiding behind that.
func (r *Report) leaveOutDeletions() {
	isDeletion := func(l Link) bool { return l.Step == StepDeletion }
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w Warning) bool {
		return slices.ContainsFunc(r.Chain, func(l Link) bool { return isDeletion(l) && l.Message == w.Message })
	})
	r.Chain = slices.DeleteFunc(r.Chain, isDeletion)
	r.Deletions = nil
	*r = r.conclude()
}
