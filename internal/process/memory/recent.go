package memory

import "sync"

// Recent remembers what was last worked out for each of a bounded number of keys. Unlike an LRU of
// interface values, a hit allocates nothing. The zero value is ready.
type Recent[K comparable, V any] struct {
	mu sync.Mutex
	// When current is full it becomes previous, and what is not asked for again goes with that.
	current, previous map[K]V
}

const recentKeys = 256

// Get returns the value for key, from compute if it is not remembered.
func (r *Recent[K, V]) Get(key K, compute func() V) V {
	r.mu.Lock()
	defer r.mu.Unlock()
	value, known := r.current[key]
	if known {
		return value
	}
	value, known = r.previous[key]
	if !known {
		value = compute()
	}
	if r.current == nil || len(r.current) >= recentKeys {
		r.current, r.previous = map[K]V{}, r.current
	}
	r.current[key] = value
	return value
}
