package work

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
)

// hubTimeout keeps a silent hub from holding up repairs for long.
const hubTimeout = 15 * time.Second

// errMirrorBehind ends a pass that is simply run again.
var errMirrorBehind = errors.New("the hub has another version of the work")

// works is the cluster's ManifestWorks on the hub.
type works struct {
	api       workclient.ManifestWorkInterface
	namespace string
	mirror    *watchcache.Mirror[*workv1.ManifestWork]
}

func newWorks(api workclient.ManifestWorkInterface, namespace string) *works {
	return &works{api: api, namespace: namespace, mirror: watchcache.NewMirror(api, &workv1.ManifestWork{}, watchcache.Selection{})}
}

func (w *works) get(name string) *workv1.ManifestWork {
	work, _ := w.mirror.Get(w.namespace, name)
	return work
}

// confirm asks the hub itself before anything is removed, and returns nil for
// a work that is not there. A watch outlives the right to it, so it may show
// deletions that are no longer meant for this agent.
func (w *works) confirm(ctx context.Context, name string) (*workv1.ManifestWork, error) {
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	// A list, because a 404 could also come from a proxy or from a hub that lost the CRD.
	list, err := w.api.List(ctx, metav1.SingleObject(metav1.ObjectMeta{Name: name}))
	if err != nil {
		return nil, fmt.Errorf("confirm with the hub: %w", err)
	}
	if len(list.Items) == 0 {
		return nil, nil
	}
	return &list.Items[0], nil
}

func (w *works) setFinalizer(ctx context.Context, work *workv1.ManifestWork, present bool) (*workv1.ManifestWork, error) {
	finalizers, changed := withFinalizer(work.Finalizers, workv1.ManifestWorkFinalizer, present)
	if !changed {
		return work, nil
	}
	return w.patch(ctx, work, mergePatch{Metadata: patchedMetadata{Finalizers: &finalizers}})
}

func (w *works) setStatus(ctx context.Context, work *workv1.ManifestWork, status workv1.ManifestWorkStatus) error {
	if equality.Semantic.DeepEqual(work.Status, status) {
		return nil
	}
	patched := patchedStatus{Conditions: status.Conditions}
	patched.ResourceStatus.Manifests = status.ResourceStatus.Manifests
	_, err := w.patch(ctx, work, mergePatch{Status: &patched}, "status")
	return err
}

// patch returns nil if the work is gone.
func (w *works) patch(ctx context.Context, work *workv1.ManifestWork, patch mergePatch, subresource ...string) (*workv1.ManifestWork, error) {
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	work, err := w.api.Patch(ctx, work.Name, types.MergePatchType, patch.at(work), metav1.PatchOptions{}, subresource...)
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("write to the hub: %w", err)
	}
	w.mirror.Wrote(work)
	return work, nil
}

// mergePatch changes only the fields that are set.
type mergePatch struct {
	Metadata patchedMetadata `json:"metadata"`
	Status   *patchedStatus  `json:"status,omitempty"`
}

// patchedStatus is a work's. The API's own type would omit a list of reports that has become empty, and so leave the old one.
type patchedStatus struct {
	Conditions     []metav1.Condition `json:"conditions"`
	ResourceStatus struct {
		Manifests []workv1.ManifestCondition `json:"manifests"`
	} `json:"resourceStatus"`
}

type patchedMetadata struct {
	ResourceVersion string                   `json:"resourceVersion"`
	Finalizers      *[]string                `json:"finalizers,omitempty"`
	OwnerReferences *[]metav1.OwnerReference `json:"ownerReferences,omitempty"`
	// A nil value removes the label.
	Labels map[string]*string `json:"labels,omitempty"`
}

// at encodes the patch so that it applies only to that version of object.
func (p mergePatch) at(object metav1.Object) []byte {
	p.Metadata.ResourceVersion = object.GetResourceVersion()
	encoded, _ := json.Marshal(p) // API types always encode.
	return encoded
}

func withFinalizer(finalizers []string, name string, present bool) (result []string, changed bool) {
	switch {
	case slices.Contains(finalizers, name) == present:
		return finalizers, false
	case present:
		return append(slices.Clone(finalizers), name), true
	}
	return slices.DeleteFunc(slices.Clone(finalizers), func(other string) bool { return other == name }), true
}
