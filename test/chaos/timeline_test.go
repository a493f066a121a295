package chaos

import (
	"slices"
	"sync"
	"time"
)

// span has a zero end while it lasts.
type span struct {
	start, end time.Time
}

func (s span) touches(from, to time.Time) bool {
	return !s.start.After(to) && (s.end.IsZero() || !s.end.Before(from))
}

// timeline is spans in the order of their starts. They may overlap.
type timeline struct {
	mu    sync.Mutex
	spans []span
}

// open starts a span now.
func (l *timeline) open() (end func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spans = append(l.spans, span{start: time.Now()})
	at := len(l.spans) - 1
	return sync.OnceFunc(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.spans[at].end = time.Now()
	})
}

func (l *timeline) all() []span {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.spans)
}
