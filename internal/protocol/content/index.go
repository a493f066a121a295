package content

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/process/memory"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// IndexKind is that of the last manifest of a work with references. No cluster serves it.
const IndexKind = "ContentIndex"

const maxSettingsBytes = 16 << 20

var indexType = metav1.TypeMeta{APIVersion: fleet.GroupVersion.String(), Kind: IndexKind}

// index is that manifest.
type index struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metadata `json:"metadata"`
	// Parts are what the stubs name by number.
	Parts []Part `json:"parts,omitempty"`
	// Settings are the work's true manifestConfigs, as JSON in gzip. Uncompressed they would outweigh the stubs.
	Settings []byte `json:"settings"`
}

// Most clusters have the same index, and the hub looks at it for each event of each work.
var (
	indexes  memory.Recent[[sha256.Size]byte, result[*index]]
	settings memory.Recent[[sha256.Size]byte, result[[]workv1.ManifestConfigOption]]
)

type result[T any] struct {
	value T
	err   error
}

// indexOf is nil for a whole work. Callers must not change what it returns.
func indexOf(spec *workv1.ManifestWorkSpec) (*index, error) {
	manifests := spec.Workload.Manifests
	if len(manifests) == 0 {
		return nil, nil
	}
	last := manifests[len(manifests)-1].Raw
	if !bytes.Contains(last, []byte(IndexKind)) {
		return nil, nil
	}
	read := indexes.Get(sha256.Sum256(last), func() result[*index] { return decodeIndex(last) })
	return read.value, read.err
}

func decodeIndex(raw []byte) result[*index] {
	var kind metav1.TypeMeta
	if json.Unmarshal(raw, &kind) != nil || kind != indexType {
		return result[*index]{}
	}
	decoded := &index{}
	err := json.Unmarshal(raw, decoded)
	incomplete := func(ref Ref) bool { return ref.Name == "" || ref.SHA256 == "" }
	if err == nil && slices.ContainsFunc(slices.Concat(decoded.Parts...), incomplete) {
		err = errors.New("a part lacks its name or its hash")
	}
	if err != nil {
		return result[*index]{err: damagedIndex(err)}
	}
	return result[*index]{value: decoded}
}

// configs must not be changed by the caller.
func (i *index) configs() ([]workv1.ManifestConfigOption, error) {
	read := settings.Get(sha256.Sum256(i.Settings), func() (read result[[]workv1.ManifestConfigOption]) {
		plain, err := decompress(i.Settings, maxSettingsBytes)
		if err == nil {
			err = json.Unmarshal(plain, &read.value)
		}
		if err != nil {
			read.err = damagedIndex(err)
		}
		return read
	})
	return read.value, read.err
}

func damagedIndex(cause error) error {
	return fmt.Errorf("the work's %s %w: %s", IndexKind, ErrDamaged, cause.Error())
}

// HasIndex reports whether a work has references, readable or not.
func HasIndex(spec *workv1.ManifestWorkSpec) bool {
	found, err := indexOf(spec)
	return found != nil || err != nil
}

// RefsOf lists the content that a work refers to. An unreadable index refers to none.
func RefsOf(spec *workv1.ManifestWorkSpec) []Ref {
	found, _ := indexOf(spec)
	if found == nil {
		return nil
	}
	return slices.Concat(found.Parts...)
}
