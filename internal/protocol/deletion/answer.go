package deletion

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Answer is what a person has said to a wait.
type Answer int

// The answers.
const (
	NoAnswer Answer = iota
	// Delete lets the deletion go ahead.
	Delete
	// Keep hands the objects back to their cluster.
	Keep
)

// Annotation is the one that gives this answer.
func (a Answer) Annotation() string {
	if a == Keep {
		return state.DeletionKept.Name
	}
	return state.DeletionConfirmed.Name
}

// Stamp is the value of an answer's annotation that covers the waits that began at since or earlier.
func Stamp(since time.Time) string {
	return since.UTC().Format(time.RFC3339Nano)
}

// Answers is all that people have said about one cluster's deletions.
type Answers struct {
	// Never means that nobody is to be asked.
	Never           bool
	confirmed, kept time.Time
}

// AnswersOn reads a carrier's annotations and those of its owners. Admission refuses a value that is no time, and one that is stored anyway answers nothing.
func AnswersOn(carrier metav1.Object, owners ...metav1.Object) Answers {
	var a Answers
	for _, object := range append([]metav1.Object{carrier}, owners...) {
		a.Never = a.Never || state.ConfirmDeletions.Of(object) == state.ConfirmNever
		if stamp, err := state.DeletionConfirmed.ReadOrZero(object); err == nil {
			a.confirmed = later(a.confirmed, stamp)
		}
		if stamp, err := state.DeletionKept.ReadOrZero(object); err == nil {
			a.kept = later(a.kept, stamp)
		}
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// To answers one wait. If both answers cover it, the one that deletes nothing wins.
func (a Answers) To(wait *state.DeletionWait) Answer {
	switch {
	case !wait.Since.After(a.kept):
		return Keep
	case a.Never || !wait.Since.After(a.confirmed):
		return Delete
	}
	return NoAnswer
}

// Renew gives a wait its time. It keeps the time of the recorded one, which may be nil, only if it lists nothing new.
// A new time is later than every answer so far, so no answer can be given in advance, whatever the clocks say.
func (a Answers) Renew(wait state.DeletionWait, recorded *state.DeletionWait, now time.Time) *state.DeletionWait {
	floor := later(a.confirmed, a.kept)
	if recorded != nil {
		if len(Without(wait.Objects, recorded.Objects)) == 0 {
			wait.Since = recorded.Since
			return &wait
		}
		floor = later(floor, recorded.Since)
	}
	wait.Since = later(now, floor.Add(time.Millisecond)).UTC().Truncate(time.Millisecond)
	return &wait
}

// Without returns the objects that others does not name.
func Without(objects, others []state.DataObject) []state.DataObject {
	var rest []state.DataObject
	for _, object := range objects {
		if !object.In(others) {
			rest = append(rest, object)
		}
	}
	return rest
}

// CheckAnnotations refuses a changed answer or setting that would not do what its author expects.
func CheckAnnotations(before, after map[string]string, now time.Time) error {
	// A person's clock may be a little ahead of the hub's.
	const skew = 5 * time.Minute
	changed := func(key string) bool {
		value, set := after[key]
		old, wasSet := before[key]
		return set && (!wasSet || old != value)
	}
	submitted := &metav1.ObjectMeta{Annotations: after}
	for _, answer := range []state.Value[time.Time]{state.DeletionConfirmed, state.DeletionKept} {
		key := answer.Name
		stamp, err := answer.ReadOrZero(submitted)
		if changed(key) && (err != nil || stamp.After(now.Add(skew))) {
			return fmt.Errorf(
				`the annotation %s is %q, and must be a time in RFC 3339 that is not in the future: copy it from the condition %s, or run "espalier confirm"`,
				key,
				after[key],
				fleet.ConditionDeletionHeld,
			)
		}
	}
	if key := state.ConfirmDeletions.Name; changed(key) && after[key] != state.ConfirmNever {
		return fmt.Errorf("the annotation %s is %q, and its only value is %q: correct it, or remove it", key, after[key], state.ConfirmNever)
	}
	if key := state.Abandon.Name; changed(key) && after[key] != "true" && after[key] != "false" {
		return fmt.Errorf(`the annotation %s is %q, and must be "true" or "false": correct it`, key, after[key])
	}
	if key := state.PreDeleteTimeout.Name; changed(key) {
		if timeout, err := state.PreDeleteTimeout.ReadOrZero(submitted); err != nil || timeout < 0 {
			return fmt.Errorf(`the annotation %s is %q, and must be a duration in hours, minutes or seconds, such as "24h" or "90s": correct it`, key, after[key])
		}
	}
	return nil
}
