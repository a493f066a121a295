package work

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"
)

func TestRemoval(t *testing.T) {
	for name, tc := range map[string]struct {
		leaving
		want removal
	}{
		"ours alone is deleted":             {leaving{ours: true}, deleteNow},
		"a deletion under way is awaited":   {leaving{ours: true, terminating: true}, awaitDeletion},
		"one that is not ours stays":        {leaving{}, release},
		"one that was replaced stays":       {leaving{ours: true, replaced: true}, release},
		"one that another work owns stays":  {leaving{ours: true, otherOwner: true}, release},
		"an orphan stays":                   {leaving{ours: true, keep: true}, release},
		"one that another work wants stays": {leaving{ours: true, claim: claimSettled}, release},
		"and is held until that has run":    {leaving{ours: true, claim: claimPending}, awaitAdoption},
	} {
		t.Run(name, func(t *testing.T) {
			if got := tc.removal(); got != tc.want {
				t.Errorf("got %d, want %d", got, tc.want)
			}
		})
	}
}

func TestRepairsSlowDownInAFightAndRecoverAfterIt(t *testing.T) {
	var h history
	start := time.Now()
	now := start
	repairs := 0
	for ; now.Sub(start) < time.Hour; now = now.Add(h.heldFor(now)) {
		h.noteRepair(now)
		repairs++
	}
	// Ten at once, five while the wait doubles, then one in five minutes.
	if repairs != 25 {
		t.Errorf("%d repairs in an hour's fight, want 25", repairs)
	}
	for range 100 {
		now = now.Add(2 * contestWindow)
		h.noteRepair(now)
		if h.heldFor(now) > 0 || h.contested(now) {
			t.Fatal("an edit now and then is taken for a fight")
		}
	}
}

func TestFeedback(t *testing.T) {
	object := parse(t, `apiVersion: v1, kind: Pod, spec: {f: 0.5, b: true, list: [a, b]}, status: {phase: Running}`)
	for _, tc := range []struct {
		path, version string
		raw           bool
		want          string
	}{
		{".spec.b", "v1", false, "Boolean"},
		{".spec.list[*]", "", false, "String"},
		{".spec.list[*]", "", true, "JsonRaw"},
		{".spec.f", "", true, "JsonRaw"},
		{".spec.f", "", false, "failed"},
		{".spec.b", "v2", false, "failed"},
		{".spec[", "", false, "failed"},
		{".spec.missing.deeper", "", false, ""},
	} {
		t.Run(tc.path, func(t *testing.T) {
			values, synced := feedback([]workv1.FeedbackRule{
				{Type: workv1.WellKnownStatusType},
				{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: "v", Path: tc.path, Version: tc.version}}},
			}, object, tc.raw)
			got := ""
			if synced.Status != metav1.ConditionTrue {
				got = "failed"
			} else if len(values) > 1 {
				got = string(values[1].Value.Type)
			}
			if got != tc.want || values[0].Name != "PodPhase" {
				t.Errorf("%+v: got %q with %+v", tc, got, values)
			}
		})
	}
}

func TestConditionRules(t *testing.T) {
	cel := func(expressions ...string) workv1.ConditionRule {
		return workv1.ConditionRule{Condition: "Ready", Type: workv1.CelConditionExpressionsType, CelExpressions: expressions}
	}
	costly := "true"
	for range 8 {
		costly = "[1,2,3,4,5,6,7,8,9].all(x, " + costly + ")"
	}
	pod := parse(t, `apiVersion: v1, kind: Pod, status: {phase: Failed, conditions: [{type: A}]}`)
	r := newRules()
	for name, tc := range map[string]struct {
		rule workv1.ConditionRule
		want string
	}{
		"every expression must hold": {cel("hasConditions(object.status)", "false"), "False ConditionRuleEvaluated"},
		"libraries are there":        {cel(`quantity("1k").isInteger() && semver("1.2.3").major() == 1`), "True ConditionRuleEvaluated"},
		"a failed Pod is complete":   {workv1.ConditionRule{Condition: "Complete", Type: workv1.WellKnownConditionsType}, "True ConditionRuleEvaluated"},
		"only Complete is known":     {workv1.ConditionRule{Condition: "Ready", Type: workv1.WellKnownConditionsType}, ""},
		"a missing field":            {cel("object.spec.x"), "False ConditionRuleExpressionError"},
		"no boolean":                 {cel("object.kind"), "False ConditionRuleExpressionError"},
		"too costly":                 {cel(costly), "False ConditionRuleExpressionError"},
		"no expression":              {cel(), "Unknown ConditionRuleInvalid"},
	} {
		t.Run(name, func(t *testing.T) {
			got := ""
			for _, c := range r.evaluate(t.Context(), []workv1.ConditionRule{tc.rule}, pod) {
				got = fmt.Sprint(c.Status, " ", c.Reason)
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
	compiler, _ := r.compiler()
	first, _ := compiler.Compile("false")
	if again, _ := compiler.Compile("false"); first != again {
		t.Error("an expression was compiled twice")
	}
}

func TestRuleConditionsAggregate(t *testing.T) {
	for given, want := range map[string]metav1.ConditionStatus{
		"Complete True True": "True", "Complete True Unknown": "Unknown", "Complete Unknown False": "False",
		"Progressing False True": "True", "Progressing False Unknown": "Unknown", "Progressing False False": "False",
	} {
		t.Run(given, func(t *testing.T) {
			words := strings.Fields(given)
			manifests := []workv1.ManifestCondition{{}}
			for _, status := range words[1:] {
				manifests = append(
					manifests,
					workv1.ManifestCondition{Conditions: []metav1.Condition{{Type: words[0], Status: metav1.ConditionStatus(status), Reason: workv1.ConditionRuleEvaluated}}},
				)
			}
			if got := aggregateRules(manifests); len(got) != 1 || got[0].Status != want {
				t.Errorf("got %+v, want %s", got, want)
			}
		})
	}
}

func TestTheSameObjectGivesTheSameStatus(t *testing.T) {
	o := &manifestResult{target: &target{}, live: parse(t, `apiVersion: v1, kind: ConfigMap, data: {a: p, b: q, c: r, d: s}`)}
	o.config.FeedbackRules = []workv1.FeedbackRule{{Type: workv1.JSONPathsType, JsonPaths: []workv1.JsonPath{{Name: "any", Path: ".data.*"}}}}
	o.config.ConditionRules = []workv1.ConditionRule{{Condition: "Available", Type: workv1.CelConditionExpressionsType, CelExpressions: []string{"false"}}}
	r := reporter{rules: newRules()}
	work := &workv1.ManifestWork{}
	work.Status = r.status(t.Context(), work, []*manifestResult{o})
	for range 20 {
		if again := r.status(t.Context(), work, []*manifestResult{o}); !reflect.DeepEqual(again, work.Status) {
			t.Fatalf("first %+v, then %+v", work.Status, again)
		}
	}
}
