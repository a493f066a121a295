package memory

import (
	"sync"
	"time"
)

// cacheLifetime spans the pauses within a rollout.
const cacheLifetime = 15 * time.Second

// Cache keeps large values that a burst of work needs again and again. It holds at most twice its budget,
// and forgets a value that nobody has asked for in half a minute, so an idle process keeps none.
type Cache[K comparable, V any] struct {
	// Budget is in bytes, and must be set before the first use.
	Budget int

	mu sync.Mutex
	// When current is full or old it becomes previous, and what is not asked for again goes with that.
	current, previous map[K]sized[V]
	used              int
	aging             *time.Timer
}

type sized[V any] struct {
	value V
	bytes int
}

// Get reports false if the key is not there.
func (c *Cache[K, V]) Get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry, known := c.current[key]; known {
		return entry.value, true
	}
	entry, known := c.previous[key]
	if known {
		c.put(key, entry)
	}
	return entry.value, known
}

// Put keeps a value that takes that many bytes, unless it alone is over the budget.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes <= c.Budget {
		c.put(key, sized[V]{value, bytes})
	}
}

func (c *Cache[K, V]) put(key K, entry sized[V]) {
	if c.used+entry.bytes > c.Budget {
		c.rotate()
	}
	if c.current == nil {
		c.current = map[K]sized[V]{}
	}
	c.current[key] = entry
	c.used += entry.bytes
	if c.aging == nil {
		c.aging = time.AfterFunc(cacheLifetime, c.age)
	}
}

func (c *Cache[K, V]) rotate() {
	c.previous = c.current
	c.current = nil
	c.used = 0
}

func (c *Cache[K, V]) age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rotate()
	c.aging = nil
	if c.previous != nil {
		c.aging = time.AfterFunc(cacheLifetime, c.age)
	}
}
