package objectref

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Reference points into a config at the name of another object.
type Reference struct {
	Kind schema.GroupKind
	*fleet.Reference
}

// List gathers a config's references.
type List []Reference

// Add takes nil for a reference that is not set.
func (l *List) Add(kind schema.GroupKind, to *fleet.Reference) {
	if to != nil {
		*l = append(*l, Reference{kind, to})
	}
}

// AddKey is Add for a reference to one key.
func (l *List) AddKey(kind schema.GroupKind, to *fleet.KeyReference) {
	if to != nil {
		l.Add(kind, &to.Reference)
	}
}

// Qualify gives the references in the config that namespace, where they have none.
func (l List) Qualify(namespace string) List {
	for _, reference := range l {
		reference.Namespace = cmp.Or(reference.Namespace, namespace)
	}
	return l
}
