package state

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

func annotated(key Key, text string) *metav1.ObjectMeta {
	return &metav1.ObjectMeta{Name: "web", Annotations: map[string]string{key.Name: text}}
}

var decodedKeys = []Key{
	AdmittedRevision.Key, LastGoodRevision.Key, Membership.Key, RolloutProgress.Key, GardenletState.Key, AlphaFields.Key,
	HeldRemoval.Key, HeldPruning.Key, Rendered.Key, LastSeen.Key,
	Expires.Key, Obtained.Key, Confirmed.Key, DeletionConfirmed.Key, DeletionKept.Key, ReplicaSince.Key, PreDeleteTimeout.Key, Replicas.Key,
}

func TestAValueThatCannotBeDecodedIsAnError(t *testing.T) {
	for _, key := range decodedKeys {
		for name, text := range map[string]string{"empty": "", "null": "null", "a list": "[]", "cut short": `{"configs":`, "a word": "soon"} {
			t.Run(key.Name+" is "+name, func(t *testing.T) {
				if outcome, _ := reason.Split(key.Check(annotated(key, text))); !outcome.Has(reason.StateUnreadable) {
					t.Errorf("got %v", outcome)
				}
			})
		}
	}
}

func TestAKeyThatIsAbsentIsNoError(t *testing.T) {
	if member, err := Membership.Read(&metav1.ObjectMeta{}); member != nil || err != nil {
		t.Errorf("got %+v, %v", member, err)
	}
}

func TestAWriteReachesAnUnstructuredObject(t *testing.T) {
	object := &unstructured.Unstructured{}
	Membership.Write(object, Member{Orphan: true})
	Delivered.Write(object, "true")
	if member, err := Membership.ReadOrZero(object); err != nil || !member.Orphan || object.GetLabels()[Delivered.Name] != "true" {
		t.Errorf("got %+v, %v", object, err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"configs":[{"inline":"{}"}],"since":"2026-01-01T00:00:00Z"}`)
	f.Add("9999-12-31T23:59:59Z")
	f.Fuzz(func(t *testing.T, text string) {
		for _, key := range decodedKeys {
			if _, other := reason.Split(key.Check(annotated(key, text))); other != nil {
				t.Errorf("%s gives an error without a reason: %v", key, other)
			}
		}
	})
}

func FuzzCertificateExpiry(f *testing.F) {
	f.Add(uint32(1900000000), "Until20301345T000000Z")
	f.Fuzz(func(t *testing.T, seconds uint32, odd string) {
		want := time.Unix(int64(seconds), 0)
		report := CertificateExpiry(want)
		if got, err := CertificateExpiryIn([]metav1.Condition{report}); err != nil || !got.Equal(want) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
		report.Reason = odd
		if got, err := CertificateExpiryIn([]metav1.Condition{report}); (got == nil) == (err == nil) {
			t.Errorf("%q gives %v and %v", odd, got, err)
		}
	})
}
