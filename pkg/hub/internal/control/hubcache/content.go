package hubcache

import (
	"bytes"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// bulkMark stands in an outline for the manifests of a whole work that is worth sharing. It is no manifest, so every other reader skips it.
var bulkMark = []byte(`"bulk"`)

// outlineOf keeps the stubs of a work's data, and its index if it has one.
func outlineOf(spec *workv1.ManifestWorkSpec) workv1.ManifestWorkSpec {
	outline := deletion.Outline(spec)
	outline.DeleteOption = share(&deleteOptions, outline.DeleteOption)
	manifests := spec.Workload.Manifests
	size := 0
	for _, m := range manifests {
		size += len(m.Raw)
	}
	var last []byte
	switch {
	case content.HasIndex(spec):
		last = share(&indexes, manifests[len(manifests)-1].Raw)
	case slices.ContainsFunc(manifests, isBulkMark), content.WorthSharing(size) && !slices.ContainsFunc(spec.ManifestConfigs, completes):
		last = bulkMark
	default:
		return outline
	}
	outline.Workload.Manifests = append(outline.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: last}})
	return outline
}

// completes is true of a setting by which any edit of the work runs a finished Job again.
func completes(config workv1.ManifestConfigOption) bool {
	return len(config.ConditionRules) > 0
}

// IsBulky reports whether a cached work is whole, large, and could be moved to references with no effect on its cluster.
func IsBulky(cached *workv1.ManifestWork) bool {
	return slices.ContainsFunc(cached.Spec.Workload.Manifests, isBulkMark)
}

func isBulkMark(m workv1.Manifest) bool {
	return bytes.Equal(m.Raw, bulkMark)
}

// keepDigest puts the digest of some content in place of its data, so that damage shows without another read.
func keepDigest(item any) (any, error) {
	stored, ok := item.(*fleet.SharedContent)
	if !ok || bytes.HasPrefix(stored.Data, digestMark) {
		return item, nil
	}
	compactMeta(&stored.TypeMeta, &stored.ObjectMeta)
	plain, _ := content.Decompress(stored.Data) // What cannot be read gets the digest of nothing, which no work names.
	stored.Data = slices.Concat(digestMark, []byte(content.Digest(plain)))
	return stored, nil
}

// digestMark lets a cache transform an object twice, as it may.
var digestMark = []byte("sha256:")

// DigestOf returns that of the data which a cached SharedContent has on the server.
func DigestOf(cached *fleet.SharedContent) string {
	return string(bytes.TrimPrefix(cached.Data, digestMark))
}
