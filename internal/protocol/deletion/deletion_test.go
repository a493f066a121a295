package deletion

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func claim(namespace, name string) *unstructured.Unstructured {
	return manifest.New("v1", "PersistentVolumeClaim", namespace, name, nil)
}

func configMap(namespace string) *unstructured.Unstructured {
	return manifest.New("v1", "ConfigMap", namespace, "settings", nil)
}

func workWith(t *testing.T, objects ...*unstructured.Unstructured) *workv1.ManifestWork {
	t.Helper()
	work := &workv1.ManifestWork{}
	for _, object := range objects {
		raw, err := object.MarshalJSON()
		if err != nil {
			t.Fatal(err)
		}
		work.Spec.Workload.Manifests = append(work.Spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}})
	}
	return work
}

func answered(answer Answer, stamp time.Time) Answers {
	return AnswersOn(&metav1.ObjectMeta{Annotations: map[string]string{answer.Annotation(): Stamp(stamp)}})
}

func TestIsData(t *testing.T) {
	const set = `apiVersion: apps/v1, kind: StatefulSet, metadata: {name: a}, `
	for _, tc := range []struct {
		name, object string
		want         bool
	}{
		{"a claim", `apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a}`, true},
		{"a volume", `apiVersion: v1, kind: PersistentVolume, metadata: {name: a}`, true},
		{"a Namespace", `apiVersion: v1, kind: Namespace, metadata: {name: a}`, true},
		{"a CRD", `apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}`, true},
		{"a ConfigMap", `apiVersion: v1, kind: ConfigMap, metadata: {name: a}`, false},
		{"a marked ConfigMap", `apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {fleet.espalier.dev/data: "true"}}`, true},
		{"a misspelt mark", `apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {fleet.espalier.dev/data: "ture"}}`, true},
		{"a claim that is marked as none", `apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, annotations: {fleet.espalier.dev/data: "false"}}`, false},
		{"a StatefulSet that leaves its claims", set + `spec: {volumeClaimTemplates: [{}]}`, false},
		{"a StatefulSet that deletes them", set + `spec: {volumeClaimTemplates: [{}], persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}`, true},
		{"a StatefulSet without any", set + `spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}`, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			objects, err := manifest.DecodeAll([]byte("{" + tc.object + "}"))
			if err != nil {
				t.Fatal(err)
			}
			if got := IsData(objects[0]); got != tc.want {
				t.Errorf("got %t, want %t", got, tc.want)
			}
		})
	}
}

func TestTooBroad(t *testing.T) {
	for _, tc := range []struct {
		going, total int
		want         bool
	}{
		{going: 1, total: 1}, {going: 2, total: 20}, {going: 10, total: 1000},
		{going: 2, total: 19, want: true}, {going: 11, total: 1000, want: true},
	} {
		t.Run(fmt.Sprintf("%d of %d clusters", tc.going, tc.total), func(t *testing.T) {
			if got := TooBroad(tc.going, tc.total); got != tc.want {
				t.Errorf("%d of %d: got %t, want %t", tc.going, tc.total, got, tc.want)
			}
		})
	}
}

func TestDataIn(t *testing.T) {
	for _, tc := range []struct {
		name   string
		change func(*workv1.ManifestWork)
		want   int
	}{
		{"a claim goes with its work", func(*workv1.ManifestWork) {}, 1},
		{"an orphan does not", func(w *workv1.ManifestWork) {
			w.Spec.DeleteOption = &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		}, 0},
		{"nor does what was adopted", func(w *workv1.ManifestWork) {
			w.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{{
				ResourceMeta: workv1.ManifestResourceMeta{Kind: "PersistentVolumeClaim", Namespace: "a", Name: "data"},
				Conditions:   []metav1.Condition{condition.True(fleet.ConditionAdopted, "", "")},
			}}
		}, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			work := workWith(t, claim("a", "data"), configMap("a"), manifest.New("v1", "Namespace", "", "kube-system", nil))
			tc.change(work)
			whole := DataIn(work)
			work.Spec = Outline(&work.Spec)
			if len(whole) != tc.want || !slices.Equal(whole, DataIn(work)) {
				t.Errorf("got %v, and %v from the outline; want %d from both", whole, DataIn(work), tc.want)
			}
		})
	}
}

func TestRetain(t *testing.T) {
	type objects = []*unstructured.Unstructured
	listed := &state.DeletionWait{Scope: state.Pruning, Since: noon, Reason: reason.DataWouldBeDeleted, Objects: []state.DataObject{ObjectOf(claim("a", "data"))}}
	for _, tc := range []struct {
		name        string
		update      Update
		delivered   objects
		wantCarried []string
		wantBlocked bool
		wantNewWait bool
	}{
		{name: "a dropped ConfigMap goes", delivered: objects{configMap("a")}},
		{name: "a dropped claim stays", delivered: objects{claim("a", "data")}, wantCarried: []string{"data"}, wantNewWait: true},
		{name: "its wait keeps its time", delivered: objects{claim("a", "data")}, update: Update{Recorded: listed}, wantCarried: []string{"data"}},
		{name: "a confirmed claim goes", delivered: objects{claim("a", "data")}, update: Update{Recorded: listed, Answers: answered(Delete, noon)}},
		{
			name: "a claim that was not listed waits anew", delivered: objects{claim("a", "data"), claim("a", "later")},
			update: Update{Recorded: listed, Answers: answered(Delete, noon)}, wantCarried: []string{"later"}, wantNewWait: true,
		},
		{
			name: "an answer that was given before confirms nothing", delivered: objects{claim("a", "data")},
			update: Update{Answers: answered(Delete, noon.Add(24*time.Hour))}, wantCarried: []string{"data"}, wantNewWait: true,
		},
		{
			name: "a kept claim stays until the agent has let go of it", delivered: objects{claim("a", "data")},
			update: Update{Recorded: listed, Answers: answered(Keep, noon)}, wantCarried: []string{"data"},
		},
		{name: "nothing waits if nobody is to be asked", delivered: objects{claim("a", "data")}, update: Update{Answers: Answers{Never: true}}},
		{
			name: "a move holds the whole version", delivered: objects{claim("a", "data")},
			update: Update{Wanted: objects{claim("b", "data")}}, wantCarried: []string{"data"}, wantBlocked: true, wantNewWait: true,
		},
		{name: "a move without data does not", delivered: objects{configMap("a")}, update: Update{Wanted: objects{configMap("b")}}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.update.Works = []*workv1.ManifestWork{workWith(t, tc.delivered...)}
			got := Retain(tc.update, noon.Add(time.Hour))
			var carried []string
			for _, object := range got.Objects {
				carried = append(carried, object.GetName())
			}
			newWait := got.Record != nil && got.Record.Since.After(noon) && tc.update.Answers.To(got.Record) == NoAnswer
			if !slices.Equal(carried, tc.wantCarried) || got.Blocked != tc.wantBlocked || newWait != tc.wantNewWait {
				t.Errorf("it carries %v, is blocked: %t, and records %+v", carried, got.Blocked, got.Record)
			}
		})
	}
}

// TestNoClaimGoesUnlessItWasListedAndConfirmed takes random versions and answers in turn, on a clock that jumps.
func TestNoClaimGoesUnlessItWasListedAndConfirmed(t *testing.T) {
	deleted := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		update := Update{Works: []*workv1.ManifestWork{workWith(t)}}
		var confirmed []state.DataObject
		for range 30 {
			if update.Recorded != nil && random.IntN(3) == 0 {
				update.Answers = answered(Delete, update.Recorded.Since)
				confirmed = update.Recorded.Objects
			}
			update.Wanted = nil
			for _, i := range random.Perm(4)[:random.IntN(5)] {
				update.Wanted = append(update.Wanted, claim("a", fmt.Sprint(i)))
			}
			retention := Retain(update, noon.Add(time.Duration(random.IntN(100))*time.Hour))
			next := workWith(t, slices.Concat(update.Wanted, retention.Objects)...)
			gone := Without(DataIn(update.Works...), DataIn(next))
			if unconfirmed := Without(gone, confirmed); len(unconfirmed) > 0 {
				t.Fatalf("seed %d: %v went unconfirmed", seed, unconfirmed)
			}
			deleted += len(gone)
			update.Works[0] = next
			update.Recorded = retention.Record
		}
	}
	if deleted == 0 {
		t.Error("no confirmation had any effect")
	}
}

func TestCheckAnnotations(t *testing.T) {
	for _, tc := range []struct{ key, value, wantError string }{
		{state.DeletionConfirmed.Name, Stamp(noon), ""},
		{state.DeletionConfirmed.Name, "true", "RFC 3339"},
		{state.DeletionKept.Name, Stamp(noon.Add(time.Hour)), "future"},
		{state.ConfirmDeletions.Name, "no", `"never"`},
		{state.Abandon.Name, "yes", `"true"`},
		{state.PreDeleteTimeout.Name, "1d", `"24h"`},
	} {
		t.Run(tc.key+"="+tc.value, func(t *testing.T) {
			annotations := map[string]string{tc.key: tc.value}
			err := CheckAnnotations(nil, annotations, noon)
			if (err == nil) != (tc.wantError == "") || err != nil && !strings.Contains(err.Error(), tc.wantError) {
				t.Errorf("%s=%s: got %v, want %q", tc.key, tc.value, err, tc.wantError)
			}
			if err := CheckAnnotations(annotations, annotations, noon); err != nil {
				t.Errorf("%s=%s is refused though it is unchanged: %v", tc.key, tc.value, err)
			}
		})
	}
}

// FuzzARecordAndAnAnswer checks that whatever the annotations hold, a new wait can be stored and is not answered in advance.
func FuzzARecordAndAnAnswer(f *testing.F) {
	f.Add(`{"since":"2026-01-01T12:00:00Z","objects":[{"kind":"Namespace","name":"a"}]}`, "2030-01-01T00:00:00.5+01:00")
	f.Add(`{"since":"9999-12-31T23:59:59.9999Z"}`, "9999-12-31T23:59:59Z")
	f.Fuzz(func(t *testing.T, record, answer string) {
		carrier := &metav1.ObjectMeta{Annotations: map[string]string{state.HeldRemoval.Name: record, state.DeletionConfirmed.Name: answer}}
		recorded, err := state.Removal.Read(carrier)
		if (err == nil) != (recorded != nil) {
			t.Fatalf("got %v and %v", recorded, err)
		}
		answers := AnswersOn(carrier)
		state.Removal.Write(carrier, answers.Renew(state.DeletionWait{Objects: []state.DataObject{{Name: record + "-new"}}}, recorded, noon))
		if wait, err := state.Removal.Read(carrier); err != nil || answers.To(wait) != NoAnswer {
			t.Errorf("the new wait is %+v: %v", wait, err)
		}
	})
}
