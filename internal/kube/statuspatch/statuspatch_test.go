package statuspatch

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestStatusPatch(t *testing.T) {
	type status struct {
		Namespace  string   `json:"namespace,omitempty"`
		Conditions []string `json:"conditions,omitempty"`
	}
	of := func(namespace string, conditions ...string) status { return status{namespace, conditions} }
	const locks, refused = "locks", "refused"
	for _, tc := range []struct {
		name                  string
		before, after, stored status
		want                  string
	}{
		{"a condition that the other added stays", of("", "a"), of("", "A"), of("", "a", "b"), "{ [A b]}"},
		{"both may add", of("", "a"), of("", "a", "c"), of("", "a", "b"), "{ [a b c]}"},
		{"a field that the other set stays", of("", "a"), of("", "A"), of("n", "a"), "{n [A]}"},
		{"a field is set", of("", "a"), of("n", "a"), of("", "A"), "{n [A]}"},
		{"a field is removed", of("n", "a"), of("", "a"), of("n", "a"), "{ [a]}"},
		{"the other's change to the same condition wins", of("", "a"), of("", "A"), of("", "x"), refused},
		{"as does one to the same field", of("", "a"), of("n", "a"), of("m", "a"), refused},
		{"a condition that has moved is not hit by mistake", of("", "a", "b"), of("", "A", "b"), of("", "b"), refused},
		{"a removal needs the lock", of("", "a", "b"), of("", "b"), of(""), locks},
		{"so does the first status", of(""), of("", "a"), of(""), locks},
	} {
		t.Run(tc.name, func(t *testing.T) {
			object := struct {
				metav1.ObjectMeta `json:"metadata"`
				Status            status `json:"status"`
			}{metav1.ObjectMeta{UID: "u", Generation: 1}, tc.stored}
			got := locks
			if encoded := New(&object, tc.before, tc.after); encoded != nil {
				patch, err := jsonpatch.DecodePatch(encoded)
				if err != nil {
					t.Fatal(err)
				}
				stored, _ := json.Marshal(object)
				object.Status = status{}
				got = refused
				if result, err := patch.Apply(stored); err == nil && json.Unmarshal(result, &object) == nil {
					got = fmt.Sprint(object.Status)
				}
			}
			if got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}
