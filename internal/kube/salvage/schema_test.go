package salvage

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/kube/salvage/salvagetest"
	"github.com/espalier-fleet/espalier/manifests"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// served is one version of a CRD that Espalier installs.
type served struct {
	schema.GroupVersionKind
	plural string
	schema *salvagetest.Schema
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func servedKinds() (kinds []served) {
	for _, file := range must(fs.Glob(manifests.Files, "crds/*/*.yaml")) {
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(must(manifests.Files.ReadFile(file)), &crd); err != nil {
			panic(err)
		}
		for _, version := range crd.Spec.Versions {
			kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
			// A kind that is read without a Go type can always be read.
			if Scheme().Recognizes(kind) {
				kinds = append(kinds, served{kind, crd.Spec.Names.Plural, version.Schema.OpenAPIV3Schema})
			}
		}
	}
	return kinds
}

// accepts asks the validator that API servers use.
func accepts(field *salvagetest.Schema, value any) bool {
	var converted spec.Schema
	if err := json.Unmarshal(must(json.Marshal(field)), &converted); err != nil {
		panic(err)
	}
	return validate.NewSchemaValidator(&converted, nil, "", strfmt.Default).Validate(value).IsValid()
}

func TestTheSchemasRefuseWhatCannotBeRead(t *testing.T) {
	types := Scheme().AllKnownTypes()
	unreadable := 0
	for _, kind := range nonempty.Slice(t, servedKinds()) {
		p := planFor(types[kind.GroupVersionKind])
		salvagetest.Walk(kind.schema, func(field *salvagetest.Schema, wrap func(any) any) {
			for _, value := range salvagetest.OddValues(field) {
				document := must(json.Marshal(wrap(value)))
				if len(p.flawsIn(document)) == 0 {
					if err := json.Unmarshal(document, reflect.New(types[kind.GroupVersionKind]).Interface()); err != nil {
						t.Errorf("%s: no flaw is found in %s, but: %v", kind.Kind, document, err)
					}
					continue
				}
				unreadable++
				if accepts(field, value) {
					t.Errorf("%s: the schema accepts %s", kind.Kind, document)
				}
			}
		})
	}
	if unreadable < 100 {
		t.Errorf("only %d of the odd values were unreadable, so they test too little", unreadable)
	}
}

// through returns what a client gets when a server answers with body, and what is reported.
func through(t *testing.T, kind served, body string) (mended []byte, damage []Damage) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		_, _ = io.WriteString(w, body)
	}))
	defer server.Close()
	ctx := WithReporter(t.Context(), func(d Damage) { damage = append(damage, d) })
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s/apis/%s/%s", server.URL, kind.GroupVersion(), kind.plural), nil))
	response, err := Transport(http.DefaultTransport).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	mended = must(io.ReadAll(response.Body))
	return mended, damage
}

func TestAListOfOddObjectsLosesNone(t *testing.T) {
	const objects = 100
	random := rand.New(rand.NewPCG(1, 0))
	skipped := 0
	for _, kind := range nonempty.Slice(t, servedKinds()) {
		var items []string
		for i := range objects {
			object, _ := salvagetest.Generate(random, kind.schema, 0.2).(map[string]any)
			object["apiVersion"] = kind.GroupVersion().String()
			object["kind"] = kind.Kind
			object["metadata"] = map[string]any{"name": fmt.Sprint(i)}
			items = append(items, string(must(json.Marshal(object))))
		}
		mended, damage := through(t, kind, `{"items":[`+strings.Join(items, ",")+"]}\n")
		list := must(Scheme().New(kind.GroupVersion().WithKind(kind.Kind + "List")))
		if err := json.Unmarshal(mended, list); err != nil || meta.LenList(list) != objects {
			t.Fatalf("%s: read %d of %d objects: %v", kind.Kind, meta.LenList(list), objects, err)
		}
		named := map[string]bool{}
		for _, d := range damage {
			named[d.Object.Name] = true
		}
		for i, item := range nonempty.Slice(t, must(meta.ExtractList(list))) {
			object, _ := item.(metav1.Object)
			var parts map[string]json.RawMessage
			if err := json.Unmarshal([]byte(items[i]), &parts); err != nil {
				t.Fatal(err)
			}
			delete(parts, "status")
			flawed := len(planFor(reflect.TypeOf(item).Elem()).flawsIn(must(json.Marshal(parts)))) > 0
			if isSkipped := Skipped(object) != nil; isSkipped != flawed || flawed && !named[object.GetName()] {
				t.Errorf("%s: skipped is %t and named is %t for %s", kind.Kind, isSkipped, named[object.GetName()], items[i])
			}
			if flawed {
				skipped++
			}
		}
	}
	if skipped == 0 {
		t.Error("no object was skipped, so the odd values test too little")
	}
}

func TestAWatchGoesOnPastAnUnreadableCondition(t *testing.T) {
	works := served{GroupVersionKind: schema.GroupVersionKind{Group: "work.open-cluster-management.io", Version: "v1"}, plural: "namespaces/c/manifestworks"}
	const odd, good = `{"lastTransitionTime":"2026-01-01t00:00:00z"},`, `{"lastTransitionTime":"2026-01-01T00:00:00Z"}`
	event := func(conditions string) string {
		return `{"object":{"kind":"ManifestWork","metadata":{"name":"w"},"status":{"conditions":[` + conditions + `]}},"type":"ADDED"}`
	}
	mended, damage := through(t, works, event(odd+good)+"\n"+event(good)+"\n")
	if want := event(good) + event(good) + "\n"; string(mended) != want {
		t.Errorf("got %s, want %s", mended, want)
	}
	if len(damage) != 1 || !damage[0].InStatus || damage[0].Field != "status.conditions[0].lastTransitionTime" {
		t.Errorf("reported %+v", damage)
	}
}

func FuzzMend(f *testing.F) {
	f.Add(`{"items":[{"spec":{"taints":[{"timeAdded":"x"}]},"status":{"capacity":{"cpu":"1e999999999"}}}]}`)
	f.Add(`{"object":{"status":{"conditions":[{"lastTransitionTime":1},{}]}}}`)
	p := answerPlans()[schema.GroupVersionResource{Group: "cluster.open-cluster-management.io", Version: "v1", Resource: "managedclusters"}]
	f.Fuzz(func(t *testing.T, document string) {
		mended, damage := mend([]byte(document), p.flawsIn([]byte(document)), true)
		if len(damage) == 0 && string(mended) != document {
			t.Errorf("it was changed without a report, to %s", mended)
		}
		if len(damage) > 0 && !json.Valid(mended) {
			t.Errorf("it is no longer JSON: %s", mended)
		}
	})
}
