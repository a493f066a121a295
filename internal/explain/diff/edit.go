package diff

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/retry"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// edit puts objects into the state after.
func (p *previewer) edit(ctx context.Context, objects []*unstructured.Unstructured) error {
	seen := map[manifest.ID]bool{}
	for _, object := range objects {
		id := manifest.IDOf(object)
		holdsData := id.GroupKind == objectref.SecretKind() || id.GroupKind == objectref.ConfigMapKind()
		if !holdsData && !slices.Contains([]string{addonv1beta1.GroupName, clusterv1.GroupName, fleet.GroupName}, id.Group) {
			p.report.Ignored = append(p.report.Ignored, id.String())
			continue
		}
		namespaced, err := p.IsObjectNamespaced(object)
		if err != nil {
			// The cause is not wrapped, or a misspelt kind would pass for a cluster that is no hub.
			return fmt.Errorf("%s: correct its kind or apiVersion: %s", id, err.Error())
		}
		object = object.DeepCopy()
		if !namespaced {
			object.SetNamespace("")
		} else if id.Namespace == "" {
			object.SetNamespace(p.Namespace)
		}
		id = manifest.IDOf(object)
		if seen[id] {
			return fmt.Errorf("%s is given twice: remove one", id)
		}
		seen[id] = true
		if holdsData {
			err = p.editData(ctx, object)
		} else {
			err = p.editSpec(ctx, object)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
	}
	return nil
}

// editData sends nothing to the server, whose refusal might quote a Secret.
func (p *previewer) editData(ctx context.Context, object *unstructured.Unstructured) error {
	id := manifest.IDOf(object)
	fields := map[string]map[string]string{}
	for _, field := range []string{"data", "stringData", "binaryData"} {
		texts, _, err := unstructured.NestedNullCoercingStringMap(object.Object, field)
		fields[field] = texts
		if err != nil {
			return fmt.Errorf("its %s must hold only texts: quote numbers and booleans", field)
		}
		for key, text := range texts {
			if _, err := base64.StdEncoding.DecodeString(text); err != nil && (field == "binaryData" || field == "data" && id.GroupKind == objectref.SecretKind()) {
				return fmt.Errorf("the key %q of its %s is not base64: encode it", key, field)
			}
		}
	}
	for key, text := range fields["stringData"] {
		fields["data"] = labels.Merge(fields["data"], labels.Set{key: base64.StdEncoding.EncodeToString([]byte(text))})
	}
	live, err := p.before.lookup(ctx, id.GroupKind, fleet.Reference{Namespace: id.Namespace, Name: id.Name})
	if err != nil {
		return err
	}
	for _, field := range []string{"data", "binaryData"} {
		_ = unstructured.SetNestedStringMap(object.Object, fields[field], field) // It has no parent that could be amiss.
		if live == nil {
			p.after.edited[id] = object
		} else if stored, _, _ := unstructured.NestedStringMap(live.Object, field); !maps.Equal(stored, fields[field]) {
			p.after.edited[id] = object
		}
	}
	return nil
}

func (p *previewer) editSpec(ctx context.Context, object *unstructured.Unstructured) error {
	live, next, err := p.dryRun(ctx, object)
	if err != nil {
		return err
	}
	id := manifest.IDOf(next)
	key := client.ObjectKeyFromObject(next)
	if live != nil && sameEffect(live, next) {
		return nil
	}
	for _, kind := range revision.Kinds() {
		if kind.GroupKind() == id.GroupKind {
			next.SetGroupVersionKind(kind) // A config's versions have the same fields.
			p.after.configs[id] = next
			p.after.edited[id] = next
			return nil
		}
	}
	canReselect := live != nil && p.before.placements != nil
	switch {
	case canReselect && id.Group == clusterv1.GroupName && id.Kind == "Placement":
		return p.editPlacement(next)
	case canReselect && id.Group == clusterv1.GroupName && id.Kind == "ManagedCluster":
		return p.editCluster(live, next)
	}
	switch id.GroupKind {
	case schema.GroupKind{Group: addonv1beta1.GroupName, Kind: "ClusterManagementAddOn"}:
		p.after.cmas[key.Name], err = asBeta(next, addonv1beta1.Convert_v1alpha1_ClusterManagementAddOn_To_v1beta1_ClusterManagementAddOn)
	case schema.GroupKind{Group: addonv1beta1.GroupName, Kind: "ManagedClusterAddOn"}:
		if p.fleet.byName[key.Namespace] == nil {
			return errors.New("its namespace is not that of a cluster: correct it")
		}
		p.after.addOns[key], err = asBeta(next, addonv1beta1.Convert_v1alpha1_ManagedClusterAddOn_To_v1beta1_ManagedClusterAddOn)
	case schema.GroupKind{Group: fleet.GroupName, Kind: "Bundle"}:
		err = p.editBundle(live, next)
	default:
		p.notPreviewed("%s is new or changed, and all else is shown as if it were not", id)
	}
	return err
}

// dryRun has the hub check an object and fill in its defaults. live is nil if the hub lacks it.
func (p *previewer) dryRun(ctx context.Context, object *unstructured.Unstructured) (live, next *unstructured.Unstructured, err error) {
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		live = revision.Served(object.GroupVersionKind())
		next = object.DeepCopy()
		if err := p.Get(ctx, client.ObjectKeyFromObject(object), live); !apierrors.IsNotFound(err) {
			if err != nil {
				return err
			}
			next.Object["metadata"] = live.DeepCopy().Object["metadata"]
			next.SetLabels(labels.Merge(live.GetLabels(), object.GetLabels()))
			next.SetAnnotations(labels.Merge(live.GetAnnotations(), object.GetAnnotations()))
			return p.Update(ctx, next, client.DryRunAll, strict)
		}
		live = nil
		if object.GroupVersionKind().Group == clusterv1.GroupName {
			return nil // That it is new is all that is said of it.
		}
		next.SetResourceVersion("")
		err := p.Create(ctx, next, client.DryRunAll, strict)
		if apierrors.IsNotFound(err) && object.GetNamespace() != "" {
			// Its namespace is yet to be made, perhaps by the same file. It is tried in another, where its name may be taken.
			next.SetNamespace(metav1.NamespaceDefault)
			next.SetName("preview-" + strings.ToLower(rand.Text()))
			err = p.Create(ctx, next, client.DryRunAll, strict)
			next.SetNamespace(object.GetNamespace())
			next.SetName(object.GetName())
		}
		return err
	})
	return live, next, err
}

// asBeta takes either version of an add-on's kind.
func asBeta[Alpha, Beta any](object *unstructured.Unstructured, convert func(*Alpha, *Beta, conversion.Scope) error) (*Beta, error) {
	if object.GroupVersionKind().Version == addonv1beta1.GroupVersion.Version {
		return manifest.Typed[Beta](object)
	}
	alpha, err := manifest.Typed[Alpha](object)
	if err != nil {
		return nil, err
	}
	beta := new(Beta)
	return beta, convert(alpha, beta, nil)
}

// sameEffect reports whether an edit leaves all that bears on what clusters get.
func sameEffect(live, next *unstructured.Unstructured) bool {
	for _, key := range []string{state.Refresh.Name, addonv1alpha1.AddonLifecycleAnnotationKey, clusterv1.ClusterImageRegistriesAnnotationKey} {
		if live.GetAnnotations()[key] != next.GetAnnotations()[key] {
			return false
		}
	}
	if manifest.IDOf(next).Group == clusterv1.GroupName && !maps.Equal(live.GetLabels(), next.GetLabels()) {
		return false
	}
	return equality.Semantic.DeepEqual(live.Object["spec"], next.Object["spec"])
}
