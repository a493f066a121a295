package control

import "errors"

// Fault is a problem that retrying will not mend. It goes into conditions, not into the queue.
type Fault struct {
	Reason, Message string
}

func (f *Fault) Error() string {
	return f.Message
}

// AsFault separates a Fault from any other error.
func AsFault(err error) (*Fault, error) {
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault, nil
	}
	return nil, err
}

// ErrOvertaken means that something changed during a pass, which is simply run again.
var ErrOvertaken = errors.New("overtaken by a change")
