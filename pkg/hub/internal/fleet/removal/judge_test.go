package removal

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// leaving builds the removal of an add-on that 20 clusters have.
type leaving struct {
	cluster, member string
	data            []string
	ownerDeleted    bool
	// waited is the reason of a wait that began at noon, listed is its data, and answer is what was said to it.
	waited reason.Reason
	listed []string
	answer deletion.Answer
}

func claims(names []string) (objects []state.DataObject) {
	for _, name := range names {
		objects = append(objects, state.DataObject{Kind: "PersistentVolumeClaim", Name: name})
	}
	return objects
}

func (l leaving) removal() *Removal {
	carrier := &metav1.ObjectMeta{Namespace: l.cluster, UID: types.UID(l.cluster + l.member)}
	if l.waited != "" {
		state.Removal.Write(carrier, &state.DeletionWait{Since: noon, Reason: l.waited, Objects: claims(l.listed)})
	}
	if l.answer != deletion.NoAnswer {
		metav1.SetMetaDataAnnotation(carrier, l.answer.Annotation(), deletion.Stamp(noon))
	}
	return &Removal{Carrier: carrier, Member: l.member, Total: 20, Data: claims(l.data), OwnerDeleted: l.ownerDeleted, Answers: deletion.AnswersOn(carrier)}
}

func TestJudge(t *testing.T) {
	const (
		goes, handedBack = "goes", "is handed back"
		data             = string(reason.DataWouldBeDeleted)
		breadth          = string(reason.TooManyClusters)
		together         = string(reason.PartOfAWaitingChange)
	)
	one := []string{"one"}
	for _, tc := range []struct {
		name    string
		leaving []leaving
		want    []string
	}{
		{"a tenth of the clusters lose a stateless add-on", []leaving{{cluster: "a"}, {cluster: "b"}}, []string{goes, goes}},
		{"more of them wait", []leaving{{cluster: "a"}, {cluster: "b"}, {cluster: "c"}}, []string{breadth, breadth, breadth}},
		{"each member of a bundle is counted by itself", []leaving{{cluster: "a", member: "x"}, {cluster: "a", member: "y"}, {cluster: "a", member: "z"}}, []string{goes, goes, goes}},
		{"data waits on its cluster alone", []leaving{{cluster: "a", data: one}, {cluster: "b"}}, []string{data, goes}},
		{"a bundle stays whole on a cluster", []leaving{{cluster: "a", member: "x", data: one}, {cluster: "a", member: "y"}}, []string{data, together}},
		{"a deleted owner stays everywhere", []leaving{{cluster: "a", data: one, ownerDeleted: true}, {cluster: "b", ownerDeleted: true}}, []string{data, together}},
		{"confirmed data goes", []leaving{{cluster: "a", data: one, waited: reason.DataWouldBeDeleted, listed: one, answer: deletion.Delete}}, []string{goes}},
		{"kept data is handed back", []leaving{{cluster: "a", data: one, waited: reason.DataWouldBeDeleted, listed: one, answer: deletion.Keep}}, []string{handedBack}},
		{"data that came later waits anew", []leaving{{cluster: "a", data: []string{"one", "two"}, waited: reason.DataWouldBeDeleted, listed: one, answer: deletion.Delete}}, []string{data}},
		{"an answer without a wait covers nothing", []leaving{{cluster: "a", data: one, answer: deletion.Delete}}, []string{data}},
		{"the last cluster of a broad change still waits", []leaving{{cluster: "a", waited: reason.TooManyClusters}}, []string{breadth}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var removals []*Removal
			for _, l := range tc.leaving {
				removals = append(removals, l.removal())
			}
			Judge(removals, noon)
			var got []string
			for _, r := range removals {
				switch {
				case r.Fate == Delete:
					got = append(got, goes)
				case r.Fate == HandBack:
					got = append(got, handedBack)
				case r.Answers.To(r.Record) == deletion.NoAnswer:
					got = append(got, string(r.Record.Reason))
				}
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAChangeInSeveralWritesIsCountedWhole(t *testing.T) {
	var lulls Lulls
	var removals []*Removal
	now := noon
	for i := range 5 {
		removals = append(removals, leaving{cluster: fmt.Sprint(i)}.removal())
		if left := lulls.Judge("owner", removals, now); left != settleIn || removals[0].Fate != Stay {
			t.Fatalf("after write %d the lull has %s left, and the first fate is %d", i+1, left, removals[0].Fate)
		}
		now = now.Add(settleIn - time.Millisecond)
	}
	if left := lulls.Judge("owner", removals, now.Add(time.Millisecond)); left != 0 || removals[0].Record.Reason != reason.TooManyClusters {
		t.Errorf("the lull has %s left, and the first record is %+v", left, removals[0].Record)
	}
}
