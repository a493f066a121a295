package content

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// memoryStore is content by its name.
type memoryStore map[string][]byte

func (s memoryStore) source(ref Ref) ([]byte, error) {
	if data, found := s[ref.Name]; found {
		return data, nil
	}
	return nil, ErrMissing
}

func (s memoryStore) put(chunkBytes int, manifests ...[]byte) (part Part) {
	for chunk := range slices.Chunk(Join(manifests), chunkBytes) {
		ref := Ref{Name: fmt.Sprint("name-", len(s)), SHA256: Digest(chunk)}
		s[ref.Name] = Compress(chunk)
		part = append(part, ref)
	}
	return part
}

func configMap(name, value string) workv1.Manifest {
	raw, _ := manifest.New("v1", "ConfigMap", "n", name, map[string]any{"data": map[string]any{"key": value}}).MarshalJSON()
	return workv1.Manifest{RawExtension: runtime.RawExtension{Raw: bytes.TrimSpace(raw)}}
}

func stubOf(ordinal, part int, name string) Stored {
	return Stored{Ordinal: ordinal, Part: part, Stub: manifest.New("v1", "ConfigMap", "n", name, nil)}
}

func readWhole(spec *workv1.ManifestWorkSpec, store memoryStore) (workv1.ManifestWorkSpec, error) {
	outline, err := OutlineOf(spec)
	if err != nil {
		return workv1.ManifestWorkSpec{}, err
	}
	return outline.Reader(store.source).Whole()
}

func TestAnyLayoutReadsAsTheWholeWork(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	// A user's text must not pass for a part of the format.
	texts := []string{"plain", "two\nlines", IndexKind, `"generateName":"part-0"`, "é\u2028<&>"}
	for range 300 {
		whole := workv1.ManifestWorkSpec{ManifestConfigs: []workv1.ManifestConfigOption{manifest.CreateOnly(manifest.New("v1", "ConfigMap", "n", "c0", nil))}}
		groups := make([][]int, 1+random.IntN(3))
		for ordinal := range 1 + random.IntN(8) {
			whole.Workload.Manifests = append(whole.Workload.Manifests, configMap(fmt.Sprint("c", ordinal), texts[random.IntN(len(texts))]))
			if group := random.IntN(len(groups) + 1); group < len(groups) {
				groups[group] = append(groups[group], ordinal)
			}
		}
		store := memoryStore{}
		var stored []Stored
		var parts []Part
		for number, group := range groups {
			var manifests [][]byte
			for _, ordinal := range group {
				manifests = append(manifests, whole.Workload.Manifests[ordinal].Raw)
				stored = append(stored, stubOf(ordinal, number, fmt.Sprint("c", ordinal)))
			}
			parts = append(parts, store.put(1+random.IntN(300), manifests...))
		}
		referring := Refer(whole, stored, parts)
		for _, spec := range []*workv1.ManifestWorkSpec{&whole, &referring} {
			got, err := readWhole(spec, store)
			if diff := cmp.Diff(whole, got); diff != "" || err != nil {
				t.Fatalf("error %v, and the spec differs (-want +got):\n%s", err, diff)
			}
		}
		if HasIndex(&whole) || len(RefsOf(&referring)) != len(store) {
			t.Fatalf("the whole work has an index: %v; the other refers to %d of %d chunks", HasIndex(&whole), len(RefsOf(&referring)), len(store))
		}
	}
}

func TestWhatIsWrongWithContentIsNamed(t *testing.T) {
	whole := workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: []workv1.Manifest{configMap("c", "v")}}}
	raw := whole.Workload.Manifests[0].Raw
	bomb := bytes.Repeat([]byte(" "), ChunkBytes+1)
	other := configMap("other", "v").Raw
	for _, tc := range []struct {
		name string
		// hashed is what the work expects, and data what is stored.
		hashed, data []byte
		part         int
		want         error
	}{
		{name: "nothing is stored", hashed: raw, want: ErrMissing},
		{name: "other bytes are stored", hashed: raw, data: Compress(other), want: ErrDamaged},
		{name: "it is cut short", hashed: raw, data: Compress(raw)[:20], want: ErrDamaged},
		{name: "it is not compressed", hashed: raw, data: raw, want: ErrDamaged},
		{name: "it expands beyond the limit", hashed: bomb, data: Compress(bomb), want: ErrDamaged},
		{name: "it holds another object than the stub names", hashed: other, data: Compress(other), want: ErrDamaged},
		{name: "the stub names no part of the index", hashed: raw, data: Compress(raw), part: 1, want: ErrDamaged},
	} {
		t.Run(tc.name, func(t *testing.T) {
			store := memoryStore{}
			if tc.data != nil {
				store["unguessable"] = tc.data
			}
			spec := Refer(whole, []Stored{stubOf(0, tc.part, "c")}, []Part{{{Name: "unguessable", SHA256: Digest(tc.hashed)}}})
			_, err := readWhole(&spec, store)
			if !errors.Is(err, tc.want) || !strings.Contains(err.Error(), "ConfigMap n/c") || strings.Contains(err.Error(), "unguessable") {
				t.Errorf("the error is %v, want one that says %q and names the object but not the content", err, tc.want)
			}
		})
	}
}

func TestWhatAnotherAgentIsToldOfEachManifest(t *testing.T) {
	whole := workv1.ManifestWorkSpec{Workload: workv1.ManifestsTemplate{Manifests: []workv1.Manifest{configMap("whole", "v"), {}, {}, {}}}}
	stored := []Stored{
		stubOf(1, 0, "stored"),
		{Ordinal: 2, Stub: manifest.New("example.com/v1", "Gateway", "n", "stored", nil)},
		{Ordinal: 3, Stub: manifest.New("example.com/v1", "Elasticsearch", "", "stored", nil)},
	}
	configs := Refer(whole, stored, nil).ManifestConfigs
	for id, want := range map[workv1.ResourceIdentifier]workv1.UpdateStrategyType{
		{Resource: "configmaps", Namespace: "n", Name: "whole"}:                      workv1.UpdateStrategyTypeCreateOnly,
		{Resource: "configmaps", Namespace: "n", Name: "stored"}:                     workv1.UpdateStrategyTypeReadOnly,
		{Group: "example.com", Resource: "gateways", Namespace: "n", Name: "stored"}: workv1.UpdateStrategyTypeReadOnly,
		{Group: "example.com", Resource: "elasticsearches", Name: "stored"}:          workv1.UpdateStrategyTypeReadOnly,
	} {
		if got := manifest.ConfigFor(id, configs).UpdateStrategy; got == nil || got.Type != want {
			t.Errorf("%v has the strategy %v, want %s", id, got, want)
		}
	}
}

// These are the bytes that hubs have stored. Every later release must read them.
const (
	storedSpec = `{"workload":{"manifests":[{"apiVersion":"v1","kind":"ConfigMap","metadata":{"generateName":"part-0","name":"c","namespace":"n"}},` +
		`{"apiVersion":"fleet.espalier.dev/v1alpha1","kind":"ContentIndex","metadata":{"name":"content"},` +
		`"parts":[[{"name":"0123","sha256":"BMBMJ4FG8HveXoUz9--JLTXS6CfEWSlFcv1mm1Mxhy4"}]],` +
		`"settings":"H4sIAAAAAAACAz2MsQqAMBBD/yWzX+Dq5OTgKA5Fz1LQ63FthyL9d2sRl5C8hCw3lIJPutG4E0d3OFL0N6z6JOiB7h/UtHk+nL2M` +
		`hMrZXI19NohpG0bpkGQ3keaoVW1+D2OWtx2UKpr4zChlfQDdvcGgfwAAAA=="}]},` +
		`"manifestConfigs":[{"resourceIdentifier":{"resource":"configmaps","name":"*","namespace":"*"},"updateStrategy":{"type":"ReadOnly"}}]}`
	storedData = `"H4sIAAAAAAACAzWKMQ6AIBAE/7I1jS2tta39BU5zMRxEiIkh/N2jsJudnQ4qsvNdJSs8ngUOkRrBd1z8ToXhcIlG4zXrIedGxarEjf5SKbHdwfTEWijMrRjjA864EbhhAAAA"`
)

func TestTheStoredFormatIsRead(t *testing.T) {
	var spec workv1.ManifestWorkSpec
	var data []byte
	if err := errors.Join(json.Unmarshal([]byte(storedSpec), &spec), json.Unmarshal([]byte(storedData), &data)); err != nil {
		t.Fatal(err)
	}
	want := workv1.ManifestWorkSpec{
		Workload:        workv1.ManifestsTemplate{Manifests: []workv1.Manifest{configMap("c", "v")}},
		ManifestConfigs: []workv1.ManifestConfigOption{manifest.CreateOnly(manifest.New("v1", "ConfigMap", "n", "c", nil))},
	}
	got, err := readWhole(&spec, memoryStore{"0123": data})
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v, and the spec differs (-want +got):\n%s", err, diff)
	}
}

// Whatever a work and its content hold, a stub gives an error or a manifest of the very object that it names.
func FuzzReader(f *testing.F) {
	f.Add([]byte(storedSpec), configMap("c", "v").Raw)
	f.Add([]byte(storedSpec), []byte("{\"metadata\":null}\n[]"))
	f.Fuzz(func(t *testing.T, encoded, plain []byte) {
		var spec workv1.ManifestWorkSpec
		if json.Unmarshal(encoded, &spec) != nil {
			return
		}
		outline, _ := OutlineOf(&spec)
		outline.parts = []Part{{{Name: "fuzzed", SHA256: Digest(plain)}}}
		reader := outline.Reader(memoryStore{"fuzzed": Compress(plain)}.source)
		for ordinal, wanted := range outline.stubs {
			raw, err := reader.Manifest(ordinal)
			if err != nil {
				continue
			}
			if got, err := identify(raw); err != nil || got != wanted.identity {
				t.Errorf("the stub of %v gives %q", wanted.identity, raw)
			}
		}
	})
}
