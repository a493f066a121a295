package deliver

import (
	"crypto/sha256"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/utils/lru"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

const (
	// stubBytes is about what a stored piece takes in its work, with its entry in the index.
	stubBytes = 400
	// maxParticularBytes is the size above which a particular piece is stored all the same, since each report rewrites the whole work.
	maxParticularBytes = 8 << 10
	// tinyBytes is the size below which a piece is not worth a request of its own.
	tinyBytes = 1 << 10
	// packBytes is about the most that an agent reads again when one piece of a pack changes.
	packBytes = 32 << 10
)

// place returns the pieces, marked as stored unless they belong in the work.
func place(pieces []piece, isParticular func(piece) bool, maxWorkBytes int) []piece {
	placed := slices.Clone(pieces)
	for i, p := range placed {
		switch {
		case len(p.raw) > maxWorkBytes:
			placed[i].stored = true
		case p.private:
		case len(p.raw) > maxParticularBytes || !isParticular(p):
			placed[i].stored = true
		}
	}
	return placed
}

func noneIsParticular(piece) bool {
	return false
}

// partsOf groups the ordinals of the stored pieces. A piece's company follows from its own name and kind, so that a change leaves the other parts as they are.
func partsOf(pieces []piece) [][]int {
	sizes := map[packClass]int{}
	for _, p := range pieces {
		sizes[classOf(p)] += len(p.raw)
	}
	type pack struct {
		class  packClass
		bucket uint32
	}
	var parts [][]int
	packs := map[pack]int{}
	for ordinal, p := range pieces {
		class := classOf(p)
		if !p.stored {
			continue
		}
		if class == unpacked {
			parts = append(parts, []int{ordinal})
			continue
		}
		home := pack{class, bucketOf(manifest.IDOf(p.object), sizes[class])}
		number, begun := packs[home]
		if !begun {
			number = len(parts)
			packs[home] = number
			parts = append(parts, nil)
		}
		parts[number] = append(parts[number], ordinal)
	}
	return parts
}

type packClass int

const (
	unpacked packClass = iota
	// accessRules are many, and hardly ever differ between clusters or versions.
	accessRules
	tiny
)

func classOf(p piece) packClass {
	switch {
	case !p.stored || p.private || len(p.raw) > maxParticularBytes:
		return unpacked
	case manifest.IDOf(p.object).Group == rbacv1.GroupName:
		return accessRules
	case len(p.raw) < tinyBytes:
		return tiny
	}
	return unpacked
}

// bucketOf spreads a class of that size over a number of packs that changes only when the size doubles.
func bucketOf(id manifest.ID, classBytes int) uint32 {
	buckets := uint32(1)
	for room := packBytes; room < classBytes; room *= 2 {
		buckets *= 2
	}
	hash := fnv.New32a()
	_, _ = fmt.Fprint(hash, id) // A hash takes any bytes.
	return hash.Sum32() % buckets
}

// variety learns which objects differ from cluster to cluster.
type variety struct {
	mu sync.Mutex
	// last holds the *lastRender of each addOnObject, and the first cluster under each add-on's name.
	last *lru.Cache
}

type addOnObject struct {
	addOn string
	manifest.ID
}

type lastRender struct {
	cluster string
	hash    [sha256.Size]byte
	// differed counts the clusters in a row whose object was unlike the one before.
	differed int
}

func newVariety() *variety {
	const remembered = 16384
	return &variety{last: lru.New(remembered)}
}

// enoughDifferences is more than one, because a new version also makes one.
const enoughDifferences = 2

// isParticular takes note of a render.
func (v *variety) isParticular(addOn, cluster string, p piece) bool {
	key := addOnObject{addOn, manifest.IDOf(p.object)}
	now := &lastRender{cluster: cluster, hash: sha256.Sum256(p.raw)}
	v.mu.Lock()
	defer v.mu.Unlock()
	remembered, _ := v.last.Get(key)
	switch before, known := remembered.(*lastRender); {
	case !known && v.firstCluster(addOn, cluster) != cluster:
		now.differed = enoughDifferences // Other clusters lack it, as when it is named after its cluster.
	case !known:
	case before.cluster == cluster:
		now.differed = before.differed
	case before.hash != now.hash:
		now.differed = before.differed + 1
	}
	v.last.Add(key, now)
	return now.differed >= enoughDifferences
}

// firstCluster is the one that the add-on was first rendered for, which may be this one. It needs the lock held.
func (v *variety) firstCluster(addOn, cluster string) string {
	remembered, _ := v.last.Get(addOn)
	if first, known := remembered.(string); known {
		return first
	}
	v.last.Add(addOn, cluster)
	return cluster
}
