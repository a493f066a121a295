package renderqueue

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/process/memory"
)

type digest = [sha256.Size]byte

// results keeps the renders that depend on their request alone. Those of one chart share the manifests that they have in common,
// so a fleet with a thousand distinct inputs fits as well as one with two.
type results struct {
	byRequest memory.Cache[digest, sandbox.Result]
	manifests memory.Cache[digest, json.RawMessage]

	mu sync.Mutex
	// underWay has a channel for each request that is being rendered, which is closed at the end.
	underWay map[digest]chan struct{}
}

func newResults() *results {
	const budget = 2 * sandbox.MaxOutputBytes
	r := &results{underWay: map[digest]chan struct{}{}}
	r.byRequest.Budget = budget
	r.manifests.Budget = budget
	return r
}

func (r *results) put(request digest, result sandbox.Result) {
	const entryBytes = 64
	size := 0
	for _, list := range [][]json.RawMessage{result.CRDs, result.Manifests} {
		for i, raw := range list {
			size += entryBytes
			key := sha256.Sum256(raw)
			if known, found := r.manifests.Get(key); found {
				list[i] = known
				continue
			}
			r.manifests.Put(key, raw, len(raw))
			size += len(raw)
		}
	}
	r.byRequest.Put(request, result, size)
}

// begin waits for an equal request that is being rendered, whose result may then be known. The caller must call end.
func (r *results) begin(ctx context.Context, request digest) (end func()) {
	r.mu.Lock()
	done, busy := r.underWay[request]
	if !busy {
		done = make(chan struct{})
		r.underWay[request] = done
	}
	r.mu.Unlock()
	if busy {
		select {
		case <-done:
		case <-ctx.Done():
		}
		return func() {}
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.underWay, request)
		close(done)
	}
}
