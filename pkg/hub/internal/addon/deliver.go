package addon

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/layout"
	"github.com/espalier-fleet/espalier/internal/manifest"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/internal/render"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// hashKey keeps the hashes on a work from confirming a guess at what went into it.
type hashKey []byte

func loadHashKey(ctx context.Context, live client.Client) (hashKey, error) {
	const field = "key"
	secret, err := control.Find[corev1.Secret](ctx, live, ocm.HubNamespace, layout.HashKeySecret)
	if secret == nil && err == nil {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: ocm.HubNamespace, Name: layout.HashKeySecret}, Data: map[string][]byte{field: []byte(rand.Text())}}
		err = live.Create(ctx, secret)
	}
	if err != nil {
		return nil, fmt.Errorf("load Secret %s: %w", layout.HashKeySecret, err)
	}
	return secret.Data[field], nil
}

func (k hashKey) sum(parts ...any) string {
	mac := hmac.New(sha256.New, k)
	_ = json.NewEncoder(mac).Encode(parts) // API types always encode.
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
}

// delivery is one render on its way into works.
type delivery struct {
	addOn *addonv1beta1.ManagedClusterAddOn
	// existing are the add-on's deploy works as cached, without their manifests.
	existing     []*workv1.ManifestWork
	input        string
	configHashes string
	output       render.Output
}

// deliver writes the works that differ and returns all of them. A fault in what was rendered changes nothing.
func (r reconciler) deliver(ctx context.Context, d delivery) ([]*workv1.ManifestWork, error) {
	orphanContainers(d.output.Objects)
	pieces, err := encode(d.output.Objects)
	if err != nil {
		return nil, renderFault(err)
	}
	if len(pieces) == 0 {
		return nil, renderFault(errors.New(`it has no manifests, and what was delivered stays: add one, or remove the add-on with "espalier addon disable"`))
	}
	current, err := r.currentHomes(ctx, d, pieces)
	if err != nil {
		return nil, err
	}
	parts, err := split(pieces, current, r.MaxWorkBytes)
	if err != nil {
		return nil, renderFault(err)
	}

	surplus := map[string]*workv1.ManifestWork{}
	for _, work := range d.existing {
		surplus[work.Name] = work
	}
	var works []*workv1.ManifestWork
	for _, number := range writeOrder(parts, current) {
		name := deployWorkName(d.addOn.Name, number)
		want := newWork(d.addOn, name, workSpec(parts[number], d.output.Configs))
		metav1.SetMetaDataAnnotation(&want.ObjectMeta, workv1.ManifestConfigSpecHashAnnotationKey, d.configHashes)
		proof := receipt{Input: d.input, Spec: r.key.sum(want.Spec), Works: len(parts), Namespace: d.output.Namespace, Undefined: d.output.Undefined, Hooks: len(d.output.Hooks) > 0}
		written, err := r.write(ctx, want, surplus[name], proof)
		if err != nil {
			return nil, fmt.Errorf("write work %q: %w", name, err)
		}
		works = append(works, written)
		delete(surplus, name)
	}
	for _, name := range slices.Sorted(maps.Keys(surplus)) {
		if err := control.Remove(ctx, r.hub, surplus[name]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(works, byName)
	return works, nil
}

func byName(a, b *workv1.ManifestWork) int {
	return strings.Compare(a.Name, b.Name)
}

func newWork(addOn *addonv1beta1.ManagedClusterAddOn, name string, spec workv1.ManifestWorkSpec) *workv1.ManifestWork {
	return &workv1.ManifestWork{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: addOn.Namespace, Name: name,
			Labels:          map[string]string{addonv1beta1.AddonLabelKey: addOn.Name},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(addOn, ocm.AddOnKind("ManagedClusterAddOn"))},
		},
		Spec: spec,
	}
}

// currentHomes says which work each object is in. Only a large add-on needs its works read for that.
func (r reconciler) currentHomes(ctx context.Context, d delivery, pieces []piece) (map[manifest.ID]int, error) {
	size := 0
	for _, p := range pieces {
		size += len(p.raw)
	}
	homes := map[manifest.ID]int{}
	if len(d.existing) == 1 && d.existing[0].Name == deployWorkName(d.addOn.Name, 0) && size <= comfortable(r.MaxWorkBytes) {
		return homes, nil
	}
	for _, cached := range d.existing {
		var work workv1.ManifestWork
		if err := r.hub.Live.Get(ctx, client.ObjectKeyFromObject(cached), &work); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("read work %q: %w", cached.Name, err)
		}
		number, _ := deployWorkNumber(d.addOn.Name, cached.Name)
		for _, m := range work.Spec.Workload.Manifests {
			if object, err := manifest.Decode(m.Raw); err == nil {
				homes[manifest.IDOf(object)] = number
			}
		}
	}
	return homes, nil
}

// write creates want, or makes have like it.
func (r reconciler) write(ctx context.Context, want, have *workv1.ManifestWork, proof receipt) (*workv1.ManifestWork, error) {
	if have == nil {
		proof.Generation = 1
		proof.attach(want)
		err := r.hub.Create(ctx, want)
		if !apierrors.IsAlreadyExists(err) {
			return want, err
		}
		// Someone took its label off.
		if have, err = control.Find[workv1.ManifestWork](ctx, r.hub, want.Namespace, want.Name); have == nil {
			return nil, cmp.Or(err, errors.New("it was deleted meanwhile"))
		}
	}
	if have.DeletionTimestamp != nil {
		return have, nil // Its removal wakes us.
	}

	// The generation that the write will give is foreseen, so that one write is enough.
	old := receiptOf(have)
	proof.Generation = have.Generation
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value"`
	}
	// The generation guards the write, for the agent's status changes the version all the time.
	operations := []operation{{"test", "/metadata/generation", have.Generation}}
	if old.Spec != proof.Spec || old.Generation != have.Generation {
		proof.Generation++
		operations = append(operations, operation{"replace", "/spec", want.Spec})
	}
	next := have.DeepCopy()
	for key, value := range want.Annotations {
		metav1.SetMetaDataAnnotation(&next.ObjectMeta, key, value)
	}
	metav1.SetMetaDataLabel(&next.ObjectMeta, addonv1beta1.AddonLabelKey, want.Labels[addonv1beta1.AddonLabelKey])
	proof.attach(next)
	if len(operations) == 1 && maps.Equal(next.Annotations, have.Annotations) && maps.Equal(next.Labels, have.Labels) && equality.Semantic.DeepEqual(have.OwnerReferences, want.OwnerReferences) {
		return have, nil
	}
	patch, err := json.Marshal(append(operations,
		operation{"add", "/metadata/annotations", next.Annotations},
		operation{"add", "/metadata/labels", next.Labels},
		operation{"add", "/metadata/ownerReferences", want.OwnerReferences}))
	if err != nil {
		return nil, err
	}
	if err := r.hub.Patch(ctx, next, client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return nil, err
	}
	// The spec may have been right after all, as when a work is taken over.
	proof.Generation = next.Generation
	return next, control.Change(ctx, r.hub, next, func() { proof.attach(next) })
}
