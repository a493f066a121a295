package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// object is a rendered object, with all that the rest of a render asks of it.
type object struct {
	id  manifest.ID
	raw json.RawMessage
	// apis are those that a CRD adds to a cluster.
	apis []string
}

func encoded(objects []object) []json.RawMessage {
	var all []json.RawMessage
	for _, o := range objects {
		all = append(all, o.raw)
	}
	return all
}

// output turns a chart's files into objects, within MaxOutputBytes.
type output struct {
	textBytes, jsonBytes int
	// progress is told of each file before that is parsed.
	progress func(file string)
}

// crds returns the objects in the crds/ folders. As in Helm, the first of a
// name wins: two aliases of a subchart bring the same ones.
func (o *output) crds(root *chart.Chart) ([]object, *Error) {
	var crds []object
	seen := sets.New[manifest.ID]()
	for _, file := range root.CRDObjects() {
		objects, fault := o.read(filepath.ToSlash(file.Filename), string(file.File.Data))
		if fault != nil {
			return nil, fault
		}
		for _, crd := range objects {
			if !seen.Has(crd.id) {
				seen.Insert(crd.id)
				crds = append(crds, crd)
			}
		}
	}
	return crds, nil
}

// manifests returns the objects in rendered templates, in install order.
func (o *output) manifests(texts map[string]string) ([]object, *Error) {
	var manifests []object
	for _, file := range slices.Sorted(maps.Keys(texts)) {
		if strings.HasSuffix(file, "NOTES.txt") || strings.TrimSpace(texts[file]) == "" {
			continue
		}
		objects, fault := o.read(file, texts[file])
		if fault != nil {
			return nil, fault
		}
		manifests = append(manifests, objects...)
	}
	slices.SortStableFunc(manifests, func(a, b object) int {
		return cmp.Or(cmp.Compare(installRank(a.id.Kind), installRank(b.id.Kind)), cmp.Compare(a.id.Kind, b.id.Kind))
	})
	return manifests, nil
}

func installRank(kind string) int {
	if rank := slices.Index(releaseutil.InstallOrder, kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}

// read returns the objects in one file. The caller must not change them.
func (o *output) read(file, text string) ([]object, *Error) {
	o.textBytes += len(text)
	if o.textBytes > MaxOutputBytes {
		return nil, outputTooLarge(file)
	}
	key := renderedFile{name: file, text: sha256.Sum256([]byte(text))}
	objects, known := parsed.Get(key)
	if !known {
		o.progress(file)
		var fault *Error
		if objects, fault = parseFile(file, text, MaxOutputBytes-o.jsonBytes); fault != nil {
			return nil, fault
		}
		parsed.Put(key, objects, len(file)+sizeOf(objects))
	}
	o.jsonBytes += sizeOf(objects)
	if o.jsonBytes > MaxOutputBytes {
		return nil, outputTooLarge(file)
	}
	return objects, nil
}

// parseFile splits documents Helm's way, which forgives a separator that a template has glued to the next line.
// It gives up as soon as the objects are larger than room.
func parseFile(file, text string, room int) ([]object, *Error) {
	documents := releaseutil.SplitManifests(text)
	order := slices.Collect(maps.Keys(documents))
	sort.Sort(releaseutil.BySplitManifestsOrder(order))
	var objects []object
	names := hookNames{file: file, counts: map[string]int{}}
	for i, key := range order {
		found, err := parseDocument(documents[key], names)
		if isAliasBomb(err) {
			return nil, tooManyAliases(file)
		} else if err != nil {
			return nil, &Error{Where: file, Detail: shorten(fmt.Sprintf("document %d of the output: %v", i+1, err))}
		}
		room -= sizeOf(found)
		if room < 0 {
			return nil, outputTooLarge(file)
		}
		objects = append(objects, found...)
	}
	return objects, nil
}

func sizeOf(objects []object) (size int) {
	for _, o := range objects {
		size += len(o.raw)
	}
	return size
}
