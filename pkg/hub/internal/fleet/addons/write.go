package addons

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/staging"
)

// write makes, annotates and removes the members' add-ons, and then says why the others wait.
func (r *reconciler) write(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, scopes []*scope, now time.Time) error {
	kept := map[string]bool{}
	members := membersIn(scopes)
	for _, m := range members {
		// The admitted revision's too, which restores a lost snapshot while the config is unchanged.
		needed := m.Next
		if needed == nil && m.Admitted != m.Desired && m.Admitted.Same(m.Desired) {
			needed = m.Desired
		}
		if needed != nil && needed == m.Desired && needed.Stored && !kept[needed.ID()] {
			if err := r.store.Keep(ctx, definition.Name, needed); err != nil {
				return err
			}
			kept[needed.ID()] = true
		}
	}

	var writing errgroup.Group
	const atOnce = 8
	writing.SetLimit(atOnce)
	written := make([]*addonv1beta1.ManagedClusterAddOn, len(members))
	for i, m := range members {
		writing.Go(func() (err error) {
			written[i], err = r.writeMember(ctx, definition, m, now)
			return err
		})
	}
	err := writing.Wait()
	verdicts := make(map[string]staging.Verdict, len(members))
	for i, m := range members {
		if written[i] != nil {
			verdicts[m.Cluster.Name] = m.verdict(written[i])
		}
	}
	for _, s := range scopes {
		for _, m := range s.bundled {
			verdicts[m.Cluster.Name] = m.verdict(m.addOn)
		}
	}
	r.verdicts.Publish(client.ObjectKeyFromObject(definition), verdicts)
	return err
}

// writeMember returns the add-on as it then is, or nil if it is removed or the write failed.
func (r *reconciler) writeMember(ctx context.Context, definition *addonv1beta1.ClusterManagementAddOn, m *member, now time.Time) (*addonv1beta1.ManagedClusterAddOn, error) {
	if m.removal != nil && m.removal.Fate != removal.Stay {
		return nil, removal.Remove(ctx, r.hub, m.addOn, m.removal.Fate)
	}
	want := metav1.ObjectMeta{Namespace: m.Cluster.Name, Name: definition.Name, Annotations: map[string]string{fleet.AnnotationOwner: fleet.OwnerPlacement}}
	if m.addOn != nil {
		want.Annotations = maps.Clone(m.addOn.Annotations)
		want.OwnerReferences = m.addOn.OwnerReferences
		want.Finalizers = m.finalizers()
	}
	ocm.FollowDefinition(&want, definition)
	m.annotate(&want, now)
	m.annotateRemoval(&want, definition)

	if m.addOn == nil {
		addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: want}
		if err := r.hub.Create(ctx, addOn); apierrors.IsAlreadyExists(err) {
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
	err := write.Change(ctx, r.hub, addOn, func() {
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
	if m.Annotate(object, m.selected, now); m.Next == nil && m.selected && !m.Held && m.Admitted.Same(m.Desired) && m.Admitted.From != m.Desired.From {
		moved := *m.Admitted
		moved.From = m.Desired.From
		moved.Attach(object, fleet.AnnotationRevision)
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
