package silence

import "time"

// MaxSkew is not tied to the lease: OCM's agent stops reporting while its clock
// is called wrong, and five minutes is what it is used to. It is also how far
// Kubernetes backdates a certificate.
const MaxSkew = 5 * time.Minute

type clockState string

const (
	InSync clockState = "in step with"
	ahead  clockState = "ahead of"
	behind clockState = "behind"
)

func ClockStateOf(skew time.Duration) clockState {
	switch {
	case skew > MaxSkew:
		return ahead
	case skew < -MaxSkew:
		return behind
	}
	return InSync
}
