package deliver

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

func TestNextRelease(t *testing.T) {
	at := func(stamp string, number int, awaits phase) release {
		return release{Release: render.Release{Stamp: stamp, Number: number}, Awaits: awaits, Key: "key"}
	}
	for _, tc := range []struct {
		name      string
		delivered []release
		want      release
	}{
		{"the first is an installation", nil, at("new", 1, before)},
		{"so is the first after a template", []release{{}}, at("new", 1, before)},
		{"the same stamp runs no hooks again", []release{at("new", 4, "")}, at("new", 4, "")},
		{"another stamp is an upgrade", []release{at("old", 1, "")}, at("new", 2, before)},
		{"an unfinished installation starts over", []release{at("old", 1, after)}, at("new", 1, before)},
		{"a pass that was cut short had run its first hooks", []release{at("old", 2, ""), at("new", 3, after)}, at("new", 3, after)},
		{"and one cut short later its last", []release{at("new", 3, after), at("new", 3, "")}, at("new", 3, "")},
	} {
		var works []*workv1.ManifestWork
		for i, r := range tc.delivered {
			works = append(works, &workv1.ManifestWork{})
			receipt{Release: r}.attach(works[i])
		}
		if got := deliveredRelease(works).next(stamped{stamp: "new", key: "key"}); got != tc.want {
			t.Errorf("%s: got %+v, want %+v", tc.name, got, tc.want)
		}
	}
}

func TestALostHashKeyStartsNoRelease(t *testing.T) {
	first := render.Release{Stamp: "first", Number: 3}
	upgrade := release{Release: render.Release{Stamp: "second", Number: 4}, Awaits: before, Key: "new"}
	aliased := release{Release: first, Key: "new", Alias: "second"}
	for _, tc := range []struct {
		name      string
		delivered release
		in        stamped
		want      release
	}{
		{"the same configs under another key are the same release", release{Release: first, Key: "old"}, stamped{stamp: "second", sameConfigs: true}, aliased},
		{"and stay so", aliased, stamped{stamp: "second", sameConfigs: true}, aliased},
		{"other configs are an upgrade", release{Release: first, Key: "old"}, stamped{stamp: "second"}, upgrade},
		{"so are new values after the loss", release{Release: first, Key: "new", Alias: "other"}, stamped{stamp: "second", sameConfigs: true}, upgrade},
		{"a receipt that names no key is of an earlier one if its work is older", release{Release: first}, stamped{stamp: "second", sameConfigs: true, keyIsNewer: true}, aliased},
		{"and else of this one", release{Release: first}, stamped{stamp: "second", sameConfigs: true}, upgrade},
		{"and is not rewritten for lacking it", release{Release: first}, stamped{stamp: "first", sameConfigs: true}, release{Release: first}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.in.key = "new"
			if got := tc.delivered.next(tc.in); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

// OCM's agent reports every pass of kapp-controller's.
func TestAReportedResyncLeavesASettledVerdict(t *testing.T) {
	one, state := workv1.FieldValue{Integer: new(int64(1))}, workv1.FieldValue{String: new("Reconciling")}
	fine := []metav1.Condition{condition.True(workv1.WorkApplied, "", ""), condition.True(workv1.WorkAvailable, "", "")}
	work := &workv1.ManifestWork{Status: workv1.ManifestWorkStatus{Conditions: fine, ResourceStatus: workv1.ManifestResourceStatus{Manifests: []workv1.ManifestCondition{{
		ResourceMeta: workv1.ManifestResourceMeta{Group: "kappctrl.k14s.io", Kind: "App"}, Conditions: fine,
		StatusFeedbacks: workv1.StatusFeedbackResult{Values: []workv1.FeedbackValue{{Name: valueGeneration, Value: one}, {Name: valueObserved, Value: one}, {Name: "EspalierState", Value: state}}},
	}}}}}
	for earlier, speaks := range map[metav1.ConditionStatus]bool{metav1.ConditionFalse: false, metav1.ConditionTrue: true} {
		conditions, complete := result{admitted: true, clusterHeard: true, works: []*workv1.ManifestWork{work}, earlier: []metav1.Condition{{Type: progressing, Status: earlier}}}.conditions()
		if complete || (meta.FindStatusCondition(conditions, progressing) != nil) != speaks || (meta.FindStatusCondition(conditions, available) != nil) != speaks {
			t.Errorf("after Progressing=%s: got %v, complete: %v", earlier, conditions, complete)
		}
	}
}

func TestAnOrphanKeepsItsNamespaceAndCRD(t *testing.T) {
	objects, err := manifest.DecodeAll([]byte(`{kind: List, items: [{apiVersion: v1, kind: Namespace, metadata: {name: kept}}, {apiVersion: v1, kind: Namespace, metadata: {name: other}},
 {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: kept}, spec: {group: x, names: {kind: W}}}, {apiVersion: x/v1, kind: W, metadata: {namespace: kept, name: kept}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	manifest.Orphan(objects[3])
	orphanContainers(objects)
	if wrong := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return manifest.IsOrphan(o) != (o.GetName() == "kept") }); wrong >= 0 {
		t.Errorf("%s has the wrong mark", manifest.IDOf(objects[wrong]))
	}
}
