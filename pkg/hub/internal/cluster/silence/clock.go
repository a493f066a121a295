package silence

import "time"

// MaxSkew is not tied to the lease: OCM's agent stops reporting while its clock
// is called wrong, and five minutes is what it is used to. It is also how far
// Kubernetes backdates a certificate.
const MaxSkew = 5 * time.Minute

// ClockState is how a sender's clock stands to the hub's, in words for a message.
type ClockState string

const (
	// InSync is within MaxSkew.
	InSync ClockState = "in step with"
	ahead  ClockState = "ahead of"
	behind ClockState = "behind"
)

// ClockStateOf judges a clock that is ahead by skew.
func ClockStateOf(skew time.Duration) ClockState {
	switch {
	case skew > MaxSkew:
		return ahead
	case skew < -MaxSkew:
		return behind
	}
	return InSync
}
