package state

import (
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// DataObject names a delivered object, whatever its API version.
type DataObject struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// Same reports whether both name one object. A manifest without a namespace lands in the namespace default.
func (o DataObject) Same(other DataObject) bool {
	for _, object := range []*DataObject{&o, &other} {
		if object.Namespace == metav1.NamespaceDefault {
			object.Namespace = ""
		}
	}
	return o == other
}

// In reports whether objects names o.
func (o DataObject) In(objects []DataObject) bool {
	return slices.ContainsFunc(objects, o.Same)
}

func (o DataObject) String() string {
	return wording.Describe(o.Kind, o.Namespace, o.Name)
}

// DeletionScope is how much of what a cluster got would go.
type DeletionScope int

// The scopes.
const (
	// Removal is the whole add-on, or a replica set's whole work.
	Removal DeletionScope = iota + 1
	// Pruning is the data that a new version no longer lists.
	Pruning
)

// DeletionWait is a deletion on one cluster that waits for a person.
type DeletionWait struct {
	Scope DeletionScope `json:"-"`
	// Since is when the hub listed it. It is renewed when the list grows, so an answer covers nothing that came later.
	Since  time.Time     `json:"since"`
	Reason reason.Reason `json:"reason"`
	// Cause names the change, as a clause that can follow "because".
	Cause string `json:"cause"`
	// Objects are the data that would go.
	Objects []DataObject `json:"objects,omitempty"`
	// OwnerDeleted means that the cause is the deletion of the whole add-on, bundle or replica set.
	OwnerDeleted bool `json:"ownerDeleted,omitempty"`
}

func waitRecord(suffix string) Value[DeletionWait] {
	decode := func(text string) (DeletionWait, error) {
		wait, err := decodeJSON[DeletionWait](text)
		if err == nil && (wait.Since.IsZero() || wait.Since.Year() > lastYear) {
			err = errors.New("it has no usable time")
		}
		return wait, err
	}
	return value(suffix, decode, encodeJSON[DeletionWait])
}

func (s DeletionScope) key() Value[DeletionWait] {
	if s == Pruning {
		return HeldPruning
	}
	return HeldRemoval
}

// Read returns the wait that is recorded on a ManagedClusterAddOn or a replica set's work, or nil.
func (s DeletionScope) Read(carrier metav1.Object) (*DeletionWait, error) {
	wait, err := s.key().Read(carrier)
	if err != nil {
		return nil, reason.Faultf(reason.StateUnreadable, "the annotation %s of %s/%s is damaged: the hub writes it anew while the deletion waits",
			s.key(), carrier.GetNamespace(), carrier.GetName())
	}
	if wait != nil {
		wait.Scope = s
	}
	return wait, nil
}

// Recorded reports whether there is a record, be it readable or not.
func (s DeletionScope) Recorded(carrier metav1.Object) bool {
	return s.key().On(carrier)
}

// Write records a wait, or with nil removes the record.
func (s DeletionScope) Write(carrier metav1.Object, wait *DeletionWait) {
	if wait == nil {
		s.key().Remove(carrier)
		return
	}
	s.key().Write(carrier, *wait)
}

// Effect says what would happen on the cluster.
func (w DeletionWait) Effect() string {
	var names []string
	for _, object := range w.Objects {
		names = append(names, object.String())
	}
	data := wording.FirstFew(names, ", ")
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

func (w DeletionWait) String() string {
	return w.Effect() + ", because " + w.Cause
}
