package addons

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// memberWriter is a member as the driver sees it.
type memberWriter struct {
	hub    *control.Hub
	cma    *addonv1beta1.ClusterManagementAddOn
	member *member
}

func (w memberWriter) Rollout() *rollout.Member {
	return &w.member.Member
}

func (w memberWriter) Verdict(addOn client.Object) driver.Verdict {
	m := w.member
	verdict := driver.VerdictOn(&m.Member, addOn)
	if bundle, bundled := membership.Owner(addOn); m.selected && bundled {
		verdict.Conflict = fmt.Sprintf(
			"a Placement selects this cluster, but Bundle %s owns its add-on and alone configures it: take the cluster out of one of them",
			bundle,
		)
	} else if m.selected && state.Owner.Of(addOn) == "" {
		verdict.Conflict = "a Placement selects this cluster and configures its add-on, but will never remove it, for a person made it: delete this ManagedClusterAddOn to hand it to the Placement in place"
	}
	return verdict
}

// Write makes, annotates or removes the member's add-on.
func (w memberWriter) Write(ctx context.Context, now time.Time) (client.Object, error) {
	m := w.member
	cma := w.cma
	if m.bystander {
		return m.addOn, nil
	}
	if m.removal != nil && m.removal.Fate != removal.Stay {
		return nil, removal.Remove(ctx, w.hub, m.addOn, m.removal.Fate, m.removal.Cause)
	}
	want := metav1.ObjectMeta{Namespace: m.Cluster.Name, Name: cma.Name, Annotations: map[string]string{state.Owner.Name: state.OwnerPlacement}}
	if m.addOn != nil {
		want.Annotations = maps.Clone(m.addOn.Annotations)
		want.OwnerReferences = m.addOn.OwnerReferences
		want.Finalizers = m.finalizers()
	}
	ocm.OwnByCMA(&want, cma)
	m.annotate(&want, now)
	m.annotateRemoval(&want, cma)

	if m.addOn == nil {
		addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: want}
		if err := w.hub.Create(ctx, addOn); apierrors.IsAlreadyExists(err) {
			return nil, control.ErrOvertaken
		} else if err != nil {
			return nil, fmt.Errorf("put the add-on on cluster %q: %w", m.Cluster.Name, err)
		}
		return addOn, nil
	}
	sameOwners := slices.EqualFunc(want.OwnerReferences, m.addOn.OwnerReferences, func(a, b metav1.OwnerReference) bool { return a.UID == b.UID })
	if sameOwners && maps.Equal(want.Annotations, m.addOn.Annotations) && slices.Equal(want.Finalizers, m.addOn.Finalizers) {
		return m.addOn, nil
	}
	addOn := m.addOn.DeepCopy()
	err := write.Change(ctx, w.hub, addOn, func() {
		addOn.Annotations = want.Annotations
		addOn.OwnerReferences = want.OwnerReferences
		addOn.Finalizers = want.Finalizers
	})
	if err != nil {
		return nil, err
	}
	return addOn, nil
}

// finalizers adds those that the add-on could no longer take once it is deleted.
func (m *member) finalizers() []string {
	holder := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Finalizers: slices.Clone(m.addOn.Finalizers)}}
	if m.mayHandOver {
		controllerutil.AddFinalizer(holder, fleet.FinalizerHandOver)
	} else {
		controllerutil.RemoveFinalizer(holder, fleet.FinalizerHandOver)
	}
	return holder.Finalizers
}

func (m *member) annotate(object *metav1.ObjectMeta, now time.Time) {
	m.Annotate(object, m.selected, now)
	if m.Next == nil && m.selected && m.Held == nil && m.Admitted.Same(m.Desired) && m.Admitted.From != m.Desired.From {
		moved := *m.Admitted
		moved.From = m.Desired.From
		state.AdmittedRevision.Write(object, moved)
	}
	if !m.selected {
		return
	}
	// A cluster's add-on annotations are passed on. The install namespace is a field of v1alpha1 in disguise.
	passedOn := func(key string) bool { return strings.HasPrefix(key, addonv1beta1.GroupName) }
	maps.DeleteFunc(object.Annotations, func(key, _ string) bool { return passedOn(key) && key != addonv1beta1.InstallNamespaceAnnotation })
	for key, value := range m.Cluster.Annotations {
		if passedOn(key) {
			metav1.SetMetaDataAnnotation(object, key, value)
		}
	}
}
