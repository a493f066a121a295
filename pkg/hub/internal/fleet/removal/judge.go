// Package removal decides which removals go ahead, and which wait for a person.
//
// The controllers of add-ons, bundles and replica sets each hand it all removals of one owner at once,
// so that a change is counted whole before any cluster loses anything.
package removal

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Fate is what becomes of an add-on or a work that its owner no longer wants.
type Fate int

// The fates. The zero value removes nothing.
const (
	Stay Fate = iota
	Delete
	// HandBack leaves the objects to their cluster.
	HandBack
	// HandOver leaves the installation to another owner on the hub. Judge never gives this fate.
	HandOver
)

// Removal is one add-on or work that would leave one cluster as the consequence of a change.
type Removal struct {
	// Carrier is the ManagedClusterAddOn or the work. Its namespace is the cluster's.
	Carrier metav1.Object
	// Member names the add-on, if its owner is a bundle of several.
	Member string
	// Total is how many clusters have got it from this owner.
	Total        int
	Cause        string
	OwnerDeleted bool
	Data         []state.DataObject
	Answers      deletion.Answers

	// These are set by Judge: what to do now, and the wait to have on record, if any.
	Fate   Fate
	Record *state.DeletionWait
}

// Judge decides about all of one owner's removals.
func Judge(removals []*Removal, now time.Time) {
	var open []*Removal
	going := map[string]int{}
	for _, r := range removals {
		r.Fate = r.answered()
		if r.Fate == Stay {
			open = append(open, r)
			going[r.Member]++
		}
	}
	reasons := map[*Removal]reason.Reason{}
	heldClusters := map[string]bool{}
	for _, r := range open {
		if check := r.reason(going[r.Member]); check != "" {
			reasons[r] = check
			heldClusters[r.Carrier.GetNamespace()] = true
		}
	}
	for _, r := range open {
		check, held := reasons[r]
		// A bundle stays whole on a cluster, and a deleted owner everywhere, so that undoing the change restores all.
		if !held && (heldClusters[r.Carrier.GetNamespace()] || r.OwnerDeleted && len(heldClusters) > 0) {
			check = reason.PartOfAWaitingChange
		}
		if check == "" {
			r.Fate = Delete
			continue
		}
		wait := state.DeletionWait{Scope: state.Removal, Reason: check, Cause: r.Cause, Objects: r.Data, OwnerDeleted: r.OwnerDeleted}
		r.Record = r.Answers.Renew(wait, r.Record, now)
	}
}

// answered also sets Record to what is on record. A damaged record counts as an unanswered one.
func (r *Removal) answered() Fate {
	recorded, err := state.Removal.Read(r.Carrier)
	answer := deletion.NoAnswer
	if err == nil && recorded != nil {
		r.Record = recorded
		answer = r.Answers.To(recorded)
	}
	switch {
	case answer == deletion.Keep:
		return HandBack
	case r.Answers.Never, answer == deletion.Delete && len(deletion.Without(r.Data, recorded.Objects)) == 0:
		return Delete
	}
	return Stay
}

// check is empty for a removal that by itself needs no answer.
func (r *Removal) reason(going int) reason.Reason {
	switch {
	case len(r.Data) > 0:
		return reason.DataWouldBeDeleted
	case deletion.TooBroad(going, r.Total):
		return reason.TooManyClusters
	case r.Record != nil && r.Record.Reason == reason.TooManyClusters:
		// Answering for the other clusters does not make the change a small one.
		return reason.TooManyClusters
	case state.Removal.Recorded(r.Carrier):
		return reason.PartOfAWaitingChange
	}
	return ""
}

// Annotate puts the removal's wait on record. An answered wait stays as it is, for it is what the answer refers to.
func (r *Removal) Annotate(carrier *metav1.ObjectMeta) {
	if r.Record != nil {
		state.Removal.Write(carrier, r.Record)
	}
}

// Waits reports whether any of the judged removals waits for a person.
func Waits(removals []*Removal) bool {
	for _, r := range removals {
		if r.Fate == Stay {
			return true
		}
	}
	return false
}

// OwnerWasDeleted reports whether a carrier's record says so.
func OwnerWasDeleted(carrier metav1.Object) bool {
	wait, err := state.Removal.Read(carrier)
	return err == nil && wait != nil && wait.OwnerDeleted
}
