package deliver

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// TestSplitFitsAndIsStable edits an add-on at random, and checks each split against the one before.
func TestSplitFitsAndIsStable(t *testing.T) {
	const limit = 1000
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		sizes := make([]int, 30)
		current := map[manifest.ID]int{}
		for range 20 {
			for range 5 {
				sizes[random.IntN(len(sizes))] = random.IntN(4) * random.IntN(limit/3)
			}
			var pieces []piece
			ifUnmoved := map[int]int{}
			for i, size := range sizes {
				if size > 0 {
					object := &unstructured.Unstructured{}
					object.SetName(fmt.Sprint(i))
					pieces = append(pieces, piece{object: object, raw: make([]byte, size)})
					if work, placed := current[manifest.IDOf(object)]; placed {
						ifUnmoved[work] += size
					}
				}
			}
			works, err := split(pieces, current, limit)
			next := map[manifest.ID]int{}
			for number, work := range works {
				total := 0
				for _, p := range work {
					id := manifest.IDOf(p.object)
					total += len(p.raw)
					next[id] = number
					if from, placed := current[id]; placed && from != number && ifUnmoved[from] <= limit {
						t.Fatalf("seed %d: %s left work %d, which had room", seed, id, from)
					}
				}
				if total > limit {
					t.Fatalf("seed %d: work %d has %d bytes", seed, number, total)
				}
			}
			if err != nil || len(next) != len(pieces) {
				t.Fatalf("seed %d: placed %d of %d pieces (%v)", seed, len(next), len(pieces), err)
			}
			current = next
		}
	}
}
