package deliver

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func TestNextRelease(t *testing.T) {
	at := func(stamp string, number int, awaits state.HookPhase) state.ReleaseProgress {
		return state.ReleaseProgress{Release: state.Release{Stamp: stamp, Number: number}, Awaits: awaits, Key: "key"}
	}
	for _, tc := range []struct {
		name      string
		delivered []state.ReleaseProgress
		want      state.ReleaseProgress
	}{
		{"the first is an installation", nil, at("new", 1, state.BeforeDelivery)},
		{"so is the first after a template", []state.ReleaseProgress{{}}, at("new", 1, state.BeforeDelivery)},
		{"the same stamp runs no hooks again", []state.ReleaseProgress{at("new", 4, "")}, at("new", 4, "")},
		{"another stamp is an upgrade", []state.ReleaseProgress{at("old", 1, "")}, at("new", 2, state.BeforeDelivery)},
		{"an unfinished installation starts over", []state.ReleaseProgress{at("old", 1, state.AfterDelivery)}, at("new", 1, state.BeforeDelivery)},
		{"a pass that was cut short had run its first hooks", []state.ReleaseProgress{at("old", 2, ""), at("new", 3, state.AfterDelivery)}, at("new", 3, state.AfterDelivery)},
		{"and one cut short later its last", []state.ReleaseProgress{at("new", 3, state.AfterDelivery), at("new", 3, "")}, at("new", 3, "")},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var works []work
			for _, r := range tc.delivered {
				works = append(works, work{receipt: state.Receipt{Release: r}})
			}
			if got := nextRelease(deliveredRelease(works), stamped{stamp: "new", key: "key"}); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestALostHashKeyStartsNoRelease(t *testing.T) {
	first := state.Release{Stamp: "first", Number: 3}
	upgrade := state.ReleaseProgress{Release: state.Release{Stamp: "second", Number: 4}, Awaits: state.BeforeDelivery, Key: "new"}
	aliased := state.ReleaseProgress{Release: first, Key: "new", Alias: "second"}
	for _, tc := range []struct {
		name      string
		delivered state.ReleaseProgress
		in        stamped
		want      state.ReleaseProgress
	}{
		{"the same configs under another key are the same release", state.ReleaseProgress{Release: first, Key: "old"}, stamped{stamp: "second", sameConfigs: true}, aliased},
		{"and stay so", aliased, stamped{stamp: "second", sameConfigs: true}, aliased},
		{"other configs are an upgrade", state.ReleaseProgress{Release: first, Key: "old"}, stamped{stamp: "second"}, upgrade},
		{"so are new values after the loss", state.ReleaseProgress{Release: first, Key: "new", Alias: "other"}, stamped{stamp: "second", sameConfigs: true}, upgrade},
		{"a receipt that names no key is of an earlier one if its work is older", state.ReleaseProgress{Release: first}, stamped{stamp: "second", sameConfigs: true, keyIsNewer: true}, aliased},
		{"and else of this one", state.ReleaseProgress{Release: first}, stamped{stamp: "second", sameConfigs: true}, upgrade},
		{"and is not rewritten for lacking it", state.ReleaseProgress{Release: first}, stamped{stamp: "first", sameConfigs: true}, state.ReleaseProgress{Release: first}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.in.key = "new"
			if got := nextRelease(tc.delivered, tc.in); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

// OCM's agent reports every pass of kapp-controller's.
func TestAReportedResyncLeavesASettledVerdict(t *testing.T) {
	one := workv1.FieldValue{Integer: new(int64(1))}
	pass := workv1.FieldValue{String: new("Reconciling")}
	fine := []metav1.Condition{condition.True(workv1.WorkApplied, "", ""), condition.True(workv1.WorkAvailable, "", "")}
	app := &workv1.ManifestWork{
		Status: workv1.ManifestWorkStatus{Conditions: fine, ResourceStatus: workv1.ManifestResourceStatus{Manifests: []workv1.ManifestCondition{
			{
				ResourceMeta: workv1.ManifestResourceMeta{Group: "kappctrl.k14s.io", Kind: "App"},
				Conditions:   fine,
				StatusFeedbacks: workv1.StatusFeedbackResult{
					Values: []workv1.FeedbackValue{
						{Name: "EspalierGeneration", Value: one},
						{Name: "EspalierObservedGeneration", Value: one},
						{Name: "EspalierState", Value: pass},
					},
				},
			},
		}}},
	}
	for earlier, speaks := range map[metav1.ConditionStatus]bool{metav1.ConditionFalse: false, metav1.ConditionTrue: true} {
		t.Run(fmt.Sprint(earlier), func(t *testing.T) {
			conditions, complete := findings{
				admitted:     true,
				clusterHeard: true,
				works:        workSet{deploy: []work{{ManifestWork: app}}},
				reported:     true,
				stored:       []metav1.Condition{{Type: progressing, Status: earlier}},
			}.conditions()
			if complete || (meta.FindStatusCondition(conditions, progressing) != nil) != speaks || (meta.FindStatusCondition(conditions, available) != nil) != speaks {
				t.Errorf("after Progressing=%s: got %v, complete: %v", earlier, conditions, complete)
			}
		})
	}
}

func TestAnOrphanKeepsItsNamespaceAndCRD(t *testing.T) {
	objects, err := manifest.DecodeAll(
		[]byte(`{kind: List, items: [{apiVersion: v1, kind: Namespace, metadata: {name: kept}}, {apiVersion: v1, kind: Namespace, metadata: {name: other}},
 {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: kept}, spec: {group: x, names: {kind: W}}}, {apiVersion: x/v1, kind: W, metadata: {namespace: kept, name: kept}}]}`),
	)
	if err != nil {
		t.Fatal(err)
	}
	manifest.Orphan(objects[3])
	orphanContainers(objects)
	if wrong := slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool { return manifest.IsOrphan(o) != (o.GetName() == "kept") }); wrong >= 0 {
		t.Errorf("%s has the wrong mark", manifest.IDOf(objects[wrong]))
	}
}
