package hubcache

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/test/nonempty"
)

// Objects are drawn from few values, so that many are alike in all but one.
func TestSharingChangesNoObject(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string { return fmt.Sprint("text-", random.IntN(2)) }
	meta := func() metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Name: text(), Namespace: text(), GenerateName: text(), Finalizers: []string{text()},
			Labels: map[string]string{text(): text()}, Annotations: map[string]string{text(): text(), "own": fmt.Sprint(random.IntN(1000))},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: text(), Kind: text(), Name: text()}},
		}
	}
	conditions := func() (list []metav1.Condition) {
		for range random.IntN(3) {
			list = append(list, metav1.Condition{
				Type: text(), Status: metav1.ConditionStatus(text()), Reason: text(), Message: text(),
				ObservedGeneration: random.Int64N(2), LastTransitionTime: metav1.Unix(random.Int64N(2), 0),
			})
		}
		return list
	}
	var cached, originals []client.Object
	add := func(transform toolscache.TransformFunc, object client.Object) {
		original, _ := object.DeepCopyObject().(client.Object)
		object.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: text()}})
		if _, err := transform(object); err != nil {
			t.Fatal(err)
		}
		cached = append(cached, object)
		originals = append(originals, original)
	}
	for range 500 {
		add(compactAddOn, &addonv1beta1.ManagedClusterAddOn{ObjectMeta: meta(), Status: addonv1beta1.ManagedClusterAddOnStatus{Conditions: conditions()}})
		add(dropManifests, &workv1.ManifestWork{ObjectMeta: meta(), Status: workv1.ManifestWorkStatus{Conditions: conditions()}})
		add(compactBinding, &rbacv1.RoleBinding{ObjectMeta: meta(), RoleRef: rbacv1.RoleRef{Name: text()}, Subjects: []rbacv1.Subject{{Kind: text(), Name: text()}}})
		add(dropFinishedRequest, &certificatesv1.CertificateSigningRequest{ObjectMeta: meta()})
	}
	for i := range nonempty.Slice(t, cached) {
		if diff := cmp.Diff(originals[i], cached[i]); diff != "" {
			t.Fatalf("object %d changed (-before +after):\n%s", i, diff)
		}
	}
}

func TestWorksInTheSameStateShareTheirConditions(t *testing.T) {
	now := time.Now().Unix()
	cache := func() *workv1.ManifestWork {
		work := &workv1.ManifestWork{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: "the manifests again"}},
			Status:     workv1.ManifestWorkStatus{Conditions: []metav1.Condition{{Type: workv1.WorkApplied, LastTransitionTime: metav1.Unix(now, 0)}}},
		}
		if _, err := dropManifests(work); err != nil {
			t.Fatal(err)
		}
		return work
	}
	first := cache()
	second := cache()
	if &first.Status.Conditions[0] != &second.Status.Conditions[0] {
		t.Error("each work has conditions of its own")
	}
	if len(first.Annotations) > 0 {
		t.Errorf("kubectl's copy of the work is cached: %v", first.Annotations)
	}
}
