package deliver

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/addon/fit"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// piece is one rendered object.
type piece struct {
	object *unstructured.Unstructured
	raw    []byte
	// meaning is what raw says. Sealing the same data twice gives different bytes.
	meaning []byte
	// private pieces leave their work only if they could not fit it, and then get a part of their own.
	private bool
	// stored pieces are in shared content, and their work has a stub.
	stored bool
}

// size is what the piece takes in its work.
func (p piece) size() int {
	if p.stored {
		return stubBytes
	}
	return len(p.raw)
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
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(pieces[b].size(), pieces[a].size()) })

	for _, i := range order {
		id := manifest.IDOf(pieces[i].object)
		size := pieces[i].size()
		if err := (fit.Works{Bytes: limit}).Object(size); err != nil {
			return nil, fmt.Errorf("%s %w", id, err)
		}
		if work, placed := current[id]; placed && sizes[work]+size <= limit {
			home[i] = work
			sizes[work] += size
		} else {
			homeless = append(homeless, i)
		}
	}
	for _, i := range homeless {
		size := pieces[i].size()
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
		size += p.size()
	}
	return size
}
