// Package deletion says which delivered objects are data, and holds the record of a deletion that waits for a person.
//
// The hub, the agent and the command line all ask this package, so they cannot disagree.
package deletion

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/kapp"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

var (
	claimKind       = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	volumeKind      = schema.GroupKind{Kind: "PersistentVolume"}
	namespaceKind   = schema.GroupKind{Kind: "Namespace"}
	crdKind         = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	statefulSetKind = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
)

// ObjectOf names the object that a manifest stands for.
func ObjectOf(object *unstructured.Unstructured) state.DataObject {
	id := manifest.IDOf(object)
	return tidy(state.DataObject{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name})
}

// tidy drops a namespace that the cluster would ignore.
func tidy(o state.DataObject) state.DataObject {
	if kind := kindOf(o); kind == volumeKind || kind == namespaceKind || kind == crdKind {
		o.Namespace = ""
	}
	return o
}

func kindOf(o state.DataObject) schema.GroupKind {
	return schema.GroupKind{Group: o.Group, Kind: o.Kind}
}

// Names describes each object for a message.
func Names(objects []state.DataObject) []string {
	names := make([]string, len(objects))
	for i, object := range objects {
		names[i] = object.String()
	}
	return names
}

// IsData reports whether deleting an object may lose something that its manifest cannot bring back.
func IsData(object *unstructured.Unstructured) bool {
	// Any value but "false" counts, so that a misspelt mark errs on the safe side.
	if mark, marked := object.GetAnnotations()[state.Data.Name]; marked {
		return mark != "false"
	}
	kind := object.GroupVersionKind().GroupKind()
	switch {
	case kind == statefulSetKind:
		whenDeleted, _, _ := unstructured.NestedString(object.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
		return whenDeleted == "Delete" && hasClaimTemplates(object)
	case kind == kapp.App().GroupKind() || kind == kapp.PackageInstall().GroupKind():
		// kapp-controller deletes all that it made, and the hub cannot see whether that has claims.
		leavesObjects, _, _ := unstructured.NestedBool(object.Object, "spec", "noopDelete")
		return !leavesObjects
	}
	return isDataKind(kind)
}

func isDataKind(kind schema.GroupKind) bool {
	return kind == claimKind || kind == volumeKind || kind == namespaceKind || kind == crdKind
}

func hasClaimTemplates(object *unstructured.Unstructured) bool {
	templates, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "volumeClaimTemplates")
	list, _ := templates.([]any)
	return object.GroupVersionKind().GroupKind() == statefulSetKind && len(list) > 0
}

// Protected objects are never owned or deleted, because the agent or every workload would go with them.
func Protected(r workv1.ResourceIdentifier) bool {
	shared := []string{ocm.AgentNamespace, ocm.AddOnNamespace, "default", "kube-system", "kube-public", "kube-node-lease"}
	if r.Group == "" && r.Resource == "namespaces" {
		return slices.Contains(shared, r.Name)
	}
	return r.Group == crdKind.Group && r.Resource == "customresourcedefinitions" && r.Name == "appliedmanifestworks."+workv1.GroupName
}

// Orphans reports whether a work's option leaves an object on its cluster.
func Orphans(option *workv1.DeleteOption, r workv1.ResourceIdentifier) bool {
	switch {
	case option == nil:
		return false
	case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan:
		return option.SelectivelyOrphan != nil && slices.Contains(option.SelectivelyOrphan.OrphaningRules, workv1.OrphaningRule(r))
	}
	return option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan
}

// Stays reports whether an object outlasts a work with that option, which may be nil.
func Stays(object *unstructured.Unstructured, option *workv1.DeleteOption) bool {
	resource := resourceOf(object)
	return manifest.IsOrphan(object) || Protected(resource) || Orphans(option, resource)
}

// KeepingBoth returns an option that leaves on the cluster whatever either option does. It has no time to live.
func KeepingBoth(a, b *workv1.DeleteOption) *workv1.DeleteOption {
	var rules []workv1.OrphaningRule
	for _, option := range []*workv1.DeleteOption{a, b} {
		switch {
		case option == nil:
		case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeOrphan:
			return &workv1.DeleteOption{PropagationPolicy: workv1.DeletePropagationPolicyTypeOrphan}
		case option.PropagationPolicy == workv1.DeletePropagationPolicyTypeSelectivelyOrphan && option.SelectivelyOrphan != nil:
			for _, rule := range option.SelectivelyOrphan.OrphaningRules {
				if !slices.Contains(rules, rule) {
					rules = append(rules, rule)
				}
			}
		}
	}
	if len(rules) == 0 {
		return nil
	}
	return &workv1.DeleteOption{
		PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
		SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: rules},
	}
}

// AlsoKeeping adds an object that is marked as an orphan to an option, because OCM's agent does not read that mark.
func AlsoKeeping(option *workv1.DeleteOption, object *unstructured.Unstructured) *workv1.DeleteOption {
	if !manifest.IsOrphan(object) {
		return option
	}
	return KeepingBoth(option, &workv1.DeleteOption{
		PropagationPolicy: workv1.DeletePropagationPolicyTypeSelectivelyOrphan,
		SelectivelyOrphan: &workv1.SelectivelyOrphan{OrphaningRules: []workv1.OrphaningRule{workv1.OrphaningRule(resourceOf(object))}},
	})
}

// CheckMarks refuses a manifest whose mark as data is neither true nor false. A template's mark may be a variable.
func CheckMarks(manifests []workv1.Manifest) error {
	for _, m := range manifests {
		object, err := manifest.Decode(m.Raw)
		if err != nil {
			continue // That is another rule's to say.
		}
		mark, marked := object.GetAnnotations()[state.Data.Name]
		if marked && mark != "true" && mark != "false" && !strings.Contains(mark, "{{") {
			return fmt.Errorf(`the annotation %s of %s is %q, and must be "true" or "false": correct it`, state.Data.Name, ObjectOf(object), mark)
		}
	}
	return nil
}
