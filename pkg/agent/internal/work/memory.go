package work

import (
	"errors"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// A person edits an object now and then; a controller answers every repair.
const (
	contestWindow = time.Minute
	// yieldAfter repairs in the window, a writer that only adds fields may keep them.
	yieldAfter = 3
	// holdAfter repairs in the window, further ones wait.
	holdAfter   = 10
	firstHold   = 10 * time.Second
	longestHold = 5 * time.Minute
)

// memory is what the engine keeps about one generation of a work between passes. Losing it costs only a few writes.
type memory struct {
	since   time.Time
	objects map[ref]*history
	pace    pace
	reports *rate.Limiter
	// assembly lets drift be repaired without the hub.
	assembly *assembly
}

// nextLook is when to look again for what no watch reports, such as a new kind
// or a new right: soon after the work changed, and later every 10 s.
func (m *memory) nextLook(now time.Time) time.Duration {
	return min(max(now.Sub(m.since), 250*time.Millisecond), 10*time.Second)
}

func (m *memory) of(r ref) *history {
	if m.objects[r] == nil {
		m.objects[r] = &history{}
	}
	return m.objects[r]
}

// retryNow ends the pauses between attempts that failed.
func (m *memory) retryNow() {
	for _, h := range m.objects {
		h.failedOn = ""
	}
}

// history is the recent writes to one object.
type history struct {
	// applied is whether this generation's manifest has been in place, which makes a further write a repair.
	applied bool

	repairs []time.Time
	hold    time.Duration

	failure   error
	failedOn  string
	failDelay time.Duration
	retryAt   time.Time

	shortage shortage
}

// noteRepair records that an unchanged manifest had to be written again.
func (h *history) noteRepair(now time.Time) {
	if n := len(h.repairs); n > 0 && now.Sub(h.repairs[n-1]) > h.hold+contestWindow {
		h.hold = 0 // The other writer has stopped.
	}
	h.repairs = append(slices.DeleteFunc(h.repairs, func(at time.Time) bool { return now.Sub(at) > contestWindow }), now)
	switch {
	case h.hold > 0:
		h.hold = min(2*h.hold, longestHold)
	case len(h.repairs) >= holdAfter:
		h.hold = firstHold
	}
}

// heldFor is how long the next repair must wait.
func (h *history) heldFor(now time.Time) time.Duration {
	if h.hold == 0 {
		return 0
	}
	return max(0, h.repairs[len(h.repairs)-1].Add(h.hold).Sub(now))
}

func (h *history) contested(now time.Time) bool {
	n := len(h.repairs)
	return h.heldFor(now) > 0 || n >= yieldAfter && now.Sub(h.repairs[n-yieldAfter]) <= contestWindow
}

// noteFailure spaces out attempts that would meet the same state again.
func (h *history) noteFailure(state string, err error, now time.Time) {
	longest := 10 * time.Second
	var ignore ignoreError
	if apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || apierrors.IsConflict(err) || errors.As(err, &ignore) {
		longest = longestHold // Only an edit will mend it, and an edit ends the wait.
	}
	if state != h.failedOn {
		h.failDelay = 0
	}
	h.failDelay = min(max(2*h.failDelay, 250*time.Millisecond), longest)
	h.failure = err
	h.failedOn = state
	h.retryAt = now.Add(h.failDelay)
}

func (h *history) noteSuccess() {
	h.applied = true
	h.failure = nil
	h.failedOn = ""
}

// objectLocks keeps two works from deciding about one object at once.
type objectLocks struct {
	stripes [64]sync.Mutex
}

var lockSeed = maphash.MakeSeed()

func (l *objectLocks) lock(r ref) (unlock func()) {
	stripe := &l.stripes[maphash.Comparable(lockSeed, r)%uint64(len(l.stripes))]
	stripe.Lock()
	return stripe.Unlock
}
