package reason

import (
	"errors"
	"fmt"
)

// Fault is a problem that retrying will not mend. It goes into conditions, not into a queue.
type Fault struct {
	Reason, Message string
}

func (f *Fault) Error() string {
	return f.Message
}

// Faultf returns a Fault with that reason.
func Faultf(reason, format string, args ...any) *Fault {
	return &Fault{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Waitf returns a Fault that ends without anyone's help, and so raises no alarm.
func Waitf(format string, args ...any) *Fault {
	return Faultf("", format, args...)
}

// Waits reports whether f is of Waitf's kind.
func (f *Fault) Waits() bool {
	return f != nil && f.Reason == ""
}

// AsFault separates a Fault from any other error.
func AsFault(err error) (*Fault, error) {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault, nil
	}
	return nil, err
}
