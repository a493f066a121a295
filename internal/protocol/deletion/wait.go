package deletion

import (
	"encoding/json"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Scope is how much of what a cluster got would go. Its value is the annotation that records the wait.
type Scope string

// The scopes.
const (
	// Removal is the whole add-on, or a replica set's whole work.
	Removal Scope = fleet.AnnotationHeldRemoval
	// Pruning is the data that a new version no longer lists.
	Pruning Scope = fleet.AnnotationHeldPruning
)

// Wait is a deletion on one cluster that waits for a person. This is a stored format.
type Wait struct {
	Scope Scope `json:"-"`
	// Since is when the hub listed it. It is renewed when the list grows, so an answer covers nothing that came later.
	Since  time.Time     `json:"since"`
	Reason reason.Reason `json:"reason"`
	// Cause names the change, as a clause that can follow "because".
	Cause string `json:"cause"`
	// Objects are the data that would go.
	Objects []Object `json:"objects,omitempty"`
	// OwnerDeleted means that the cause is the deletion of the whole add-on, bundle or replica set.
	OwnerDeleted bool `json:"ownerDeleted,omitempty"`
}

// Read returns the wait that is recorded on a ManagedClusterAddOn or a replica set's work, or nil.
func (s Scope) Read(carrier metav1.Object) (*Wait, error) {
	text, recorded := carrier.GetAnnotations()[string(s)]
	if !recorded {
		return nil, nil
	}
	wait := &Wait{Scope: s}
	if err := json.Unmarshal([]byte(text), wait); err != nil || wait.Since.IsZero() || wait.Since.Year() > lastYear {
		return nil, fmt.Errorf("the annotation %s of %s/%s is damaged: the hub writes it anew while the deletion waits", s, carrier.GetNamespace(), carrier.GetName())
	}
	return wait, nil
}

// Recorded reports whether there is a record, be it readable or not.
func (s Scope) Recorded(carrier metav1.Object) bool {
	_, recorded := carrier.GetAnnotations()[string(s)]
	return recorded
}

// Write records a wait, or with nil removes the record.
func (s Scope) Write(carrier *metav1.ObjectMeta, wait *Wait) {
	if wait == nil {
		delete(carrier.Annotations, string(s))
		return
	}
	encoded, _ := json.Marshal(wait) // Its time is from the clock, or from an answer whose year was checked.
	metav1.SetMetaDataAnnotation(carrier, string(s), string(encoded))
}

// Unanswered returns the waits on a carrier that neither it nor its owners have an answer to.
func Unanswered(carrier metav1.Object, owners ...metav1.Object) ([]Wait, error) {
	if carrier.GetDeletionTimestamp() != nil {
		return nil, nil
	}
	var waits []Wait
	for _, scope := range []Scope{Removal, Pruning} {
		wait, err := scope.Read(carrier)
		if err != nil {
			return nil, err
		}
		if wait != nil && AnswersOn(carrier, owners...).To(wait) == NoAnswer {
			waits = append(waits, *wait)
		}
	}
	return waits, nil
}

// Effect says what would happen on the cluster.
func (w Wait) Effect() string {
	data := wording.FirstFew(Names(w.Objects), ", ")
	switch {
	case w.Reason == reason.DataWouldStayBehind:
		return "it would start anew in another namespace, and delete or leave behind " + data
	case w.Scope == Pruning:
		return data + " would be deleted"
	case len(w.Objects) > 0:
		return "it would be removed, with " + data
	case w.Reason == reason.TooManyClusters:
		return "it would be removed from too many clusters at once"
	}
	return "it would be removed"
}

func (w Wait) String() string {
	return w.Effect() + ", because " + w.Cause
}
