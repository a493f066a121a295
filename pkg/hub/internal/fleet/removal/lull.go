package removal

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// settleIn lets a change that is made in several writes, such as relabelling, end before it is judged.
const settleIn = 2 * time.Second

// Lulls tells when an owner's removals have stopped growing. The zero value is ready.
type Lulls struct {
	mu      sync.Mutex
	byOwner map[string]growth
}

type growth struct {
	known map[types.UID]bool
	last  time.Time
}

// Judge decides about all of one owner's removals once they have stopped growing. Until then it leaves
// each with the fate Stay and no Record, and returns how long that may last.
func (l *Lulls) Judge(owner string, removals []*Removal, now time.Time) (recheckIn time.Duration) {
	carriers := make([]types.UID, len(removals))
	for i, r := range removals {
		carriers[i] = r.Carrier.GetUID()
	}
	recheckIn = l.Left(owner, carriers, now)
	if recheckIn == 0 {
		Judge(removals, now)
	}
	return recheckIn
}

// Left returns how long it is until an owner's list has not grown for a lull.
func (l *Lulls) Left(owner string, list []types.UID, now time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(list) == 0 {
		delete(l.byOwner, owner)
		return 0
	}
	before := l.byOwner[owner]
	next := growth{known: make(map[types.UID]bool, len(list)), last: before.last}
	for _, key := range list {
		next.known[key] = true
		if !before.known[key] {
			next.last = now
		}
	}
	if l.byOwner == nil {
		l.byOwner = map[string]growth{}
	}
	l.byOwner[owner] = next
	return max(0, settleIn-now.Sub(next.last))
}
