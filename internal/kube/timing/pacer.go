package timing

import (
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"
)

// Pacer gives each key a burst of turns, and then one turn in each period.
type Pacer[K comparable] struct {
	every    time.Duration
	burst    int
	limiters *lru.Cache
}

// NewPacer returns a Pacer. Of very many keys it forgets the least recent, whose burst then begins anew.
func NewPacer[K comparable](burst int, every time.Duration) *Pacer[K] {
	const remembered = 8192
	return &Pacer[K]{every: every, burst: burst, limiters: lru.New(remembered)}
}

// Take uses a turn and returns zero, or else returns how long it is until the next turn.
func (p *Pacer[K]) Take(key K, now time.Time) time.Duration {
	cached, _ := p.limiters.Get(key)
	limiter, known := cached.(*rate.Limiter)
	if !known {
		limiter = rate.NewLimiter(rate.Every(p.every), p.burst)
		p.limiters.Add(key, limiter)
	}
	if limiter.AllowN(now, 1) {
		return 0
	}
	return max(time.Millisecond, time.Duration((1-limiter.TokensAt(now))*float64(p.every)))
}
