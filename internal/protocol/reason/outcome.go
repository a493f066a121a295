// Package reason gives every wait and every fault a name.
//
// Programs read an Outcome's reason and fields. Its message is for people, and no code looks into it.
package reason

import (
	"errors"
	"fmt"
	"slices"
)

// Outcome is why something has not happened. It is a fault, which a person must mend, or a wait, which may end by itself.
// Neither is mended by a retry, so an Outcome goes into a condition and not into a queue.
type Outcome struct {
	Reason  Reason
	Message string
	// Object is the one to create or correct, if the outcome is about one.
	Object Object

	waits bool
}

// Object names an object on the hub.
type Object struct {
	Group, Resource, Namespace, Name string
}

// Faultf returns a fault.
func Faultf(r Reason, format string, args ...any) *Outcome {
	return &Outcome{Reason: r, Message: fmt.Sprintf(format, args...)}
}

// Waitf returns a wait, which raises no alarm.
func Waitf(r Reason, format string, args ...any) *Outcome {
	return &Outcome{Reason: r, Message: fmt.Sprintf(format, args...), waits: true}
}

func (o *Outcome) Error() string {
	return o.Message
}

// Waits reports whether there is an outcome, and it is a wait.
func (o *Outcome) Waits() bool {
	return o != nil && o.waits
}

// Fails reports whether there is an outcome, and it is a fault.
func (o *Outcome) Fails() bool {
	return o != nil && !o.waits
}

// Has reports whether there is an outcome, and it has one of those reasons.
func (o *Outcome) Has(reasons ...Reason) bool {
	return o != nil && slices.Contains(reasons, o.Reason)
}

// Equal takes nil for no outcome.
func (o *Outcome) Equal(other *Outcome) bool {
	if o == nil || other == nil {
		return o == other
	}
	return *o == *other
}

// About returns a copy that names its object.
func (o Outcome) About(object Object) *Outcome {
	o.Object = object
	return &o
}

// Of returns a copy whose message begins with what it is about, such as the member of a bundle.
func (o Outcome) Of(subject string) *Outcome {
	o.Message = subject + ": " + o.Message
	return &o
}

// Split separates an Outcome from any other error.
func Split(err error) (*Outcome, error) {
	if outcome, ok := errors.AsType[*Outcome](err); ok {
		return outcome, nil
	}
	return nil, err
}
