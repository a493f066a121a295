package why

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// maxSymptoms bounds the reads for a fleet in which much is wrong.
const maxSymptoms = 20

// symptom is the clusters on which the same is wrong, with one add-on or with the cluster itself.
type symptom struct {
	addOn    string
	clusters []string
}

var podName = regexp.MustCompile(`\bpod \S+`)

// symptomsOf puts the most widespread first. The add-ons of a silent cluster have none of their own.
func symptomsOf(f summary.Fleet) (symptoms []*symptom) {
	type key struct{ addOn, state, message string }
	known := map[key]*symptom{}
	for _, c := range f.Clusters {
		note := func(addOn, state, message string) {
			k := key{addOn, state, strings.ReplaceAll(podName.ReplaceAllString(message, ""), c.Name, "")}
			if known[k] == nil {
				known[k] = &symptom{addOn: addOn}
				symptoms = append(symptoms, known[k])
			}
			if !slices.Contains(known[k].clusters, c.Name) {
				known[k].clusters = append(known[k].clusters, c.Name)
			}
		}
		if c.Message != "" || c.State != summary.Available {
			note("", string(c.State), c.Message)
		}
		if c.State != summary.Available {
			continue
		}
		for _, a := range c.AddOns {
			if a.State != summary.Stale && a.State != summary.DeletionHeld && (a.Message != "" || a.State != summary.Available) {
				note(a.Name, string(a.State), a.Message)
			}
		}
		for _, b := range c.Bundles {
			blamed := false
			for _, m := range b.Members {
				blamed = blamed || b.Message == m.Name+": "+m.Message
				delivered := slices.ContainsFunc(c.AddOns, func(a summary.AddOn) bool { return a.Name == m.Name })
				if m.Phase == fleet.PhaseConflict || m.Phase == fleet.PhaseFailed && !delivered {
					note(m.Name, string(m.Phase), m.Message)
				}
			}
			if b.Message != "" && !blamed {
				note("", string(b.State), b.Message)
			}
		}
	}
	slices.SortStableFunc(symptoms, func(a, b *symptom) int { return len(b.clusters) - len(a.clusters) })
	return symptoms
}

// OfHub reports on the hub's own program alone.
func (s Source) OfHub(ctx context.Context) (Report, error) {
	f := Facts{Unread: map[Step]string{}}
	reads := &reading{from: s, unread: f.Unread}
	f.Leader, f.Now = reads.leader(ctx), s.Now()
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
