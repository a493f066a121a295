package deliver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// piece is one rendered object.
type piece struct {
	object *unstructured.Unstructured
	raw    []byte
	// meaning is what raw says. Sealing the same data twice gives different bytes.
	meaning []byte
}

// split assigns pieces to numbered works of at most limit bytes, keeping their order within each.
//
// A piece stays in the work that it is in for as long as that fits, because a
// move makes two works race for the object. New pieces fill a work only to four
// fifths, which leaves the others room to grow.
func split(pieces []piece, current map[manifest.ID]int, limit int) (map[int][]piece, error) {
	sizes := map[int]int{}
	home := make([]int, len(pieces))
	var homeless []int
	order := make([]int, len(pieces))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(pieces[b].raw), len(pieces[a].raw)) })

	for _, i := range order {
		id := manifest.IDOf(pieces[i].object)
		size := len(pieces[i].raw)
		if size > limit {
			return nil, fmt.Errorf("%s has %d bytes, and a work holds at most %d: make it smaller, or raise the hub's --max-work-bytes", id, size, limit)
		}
		if work, placed := current[id]; placed && sizes[work]+size <= limit {
			home[i] = work
			sizes[work] += size
		} else {
			homeless = append(homeless, i)
		}
	}
	for _, i := range homeless {
		size := len(pieces[i].raw)
		work := 0
		for sizes[work] > 0 && sizes[work]+size > comfortable(limit) {
			work++
		}
		home[i] = work
		sizes[work] += size
	}

	works := map[int][]piece{}
	for i, p := range pieces {
		works[home[i]] = append(works[home[i]], p)
	}
	return works, nil
}

// writeOrder puts the works that gain a piece from another first, so that no object is unwanted in between.
func writeOrder(works map[int][]piece, current map[manifest.ID]int) []int {
	gains := func(work int) int {
		if slices.ContainsFunc(works[work], func(p piece) bool {
			from, placed := current[manifest.IDOf(p.object)]
			return placed && from != work
		}) {
			return 1
		}
		return 0
	}
	return slices.SortedFunc(maps.Keys(works), func(a, b int) int { return cmp.Or(gains(b)-gains(a), b-a) })
}

func comfortable(limit int) int {
	return limit / 5 * 4
}

func sizeOf(pieces []piece) (size int) {
	for _, p := range pieces {
		size += len(p.raw)
	}
	return size
}
