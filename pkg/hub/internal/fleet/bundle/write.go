package bundle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/driver"
)

// reserveSnapshots keeps those of the members of a revision that clusters are about to get.
func (r *fleetReconciler) reserveSnapshots(ctx context.Context, revision *state.Revision, admitting bool) error {
	if !admitting {
		return nil
	}
	p := planOf(revision)
	for _, member := range p.Members {
		if needed := p.revisionOf(member.Name); needed != nil && needed.Stored {
			if err := r.store.Reserve(ctx, member.Name, needed); err != nil {
				return err
			}
		}
	}
	return nil
}

// clusterWriter is a cluster as the driver sees it.
type clusterWriter struct {
	reconciler *fleetReconciler
	bundle     client.ObjectKey
	cluster    *cluster
}

func (w clusterWriter) Rollout() *rollout.Member {
	return &w.cluster.Member
}

// Write makes or annotates the ClusterBundle, and marks the add-ons that are to leave.
func (w clusterWriter) Write(ctx context.Context, now time.Time) (client.Object, error) {
	markErr := w.reconciler.markAddOns(ctx, w.bundle, w.cluster)
	writeErr := w.reconciler.writeCluster(ctx, w.bundle, w.cluster, now)
	return w.cluster.object, errors.Join(markErr, writeErr)
}

func (w clusterWriter) Verdict(object client.Object) driver.Verdict {
	verdict := driver.VerdictOn(&w.cluster.Member, object)
	verdict.Fates = w.cluster.fates()
	return verdict
}

func (r *fleetReconciler) writeCluster(ctx context.Context, key client.ObjectKey, c *cluster, now time.Time) error {
	want := metav1.ObjectMeta{Annotations: maps.Clone(c.object.Annotations)}
	membership.Own(&want, key)
	c.Annotate(&want, c.selected, now)
	state.Leaving.Remove(&want)
	if c.leaving {
		state.Leaving.Set(&want)
	}
	if maps.Equal(want.Annotations, c.object.Annotations) {
		return nil
	}
	c.object = c.object.DeepCopy()
	if c.object.UID != "" {
		return write.Change(ctx, r.hub, c.object, func() { c.object.Annotations = want.Annotations })
	}
	c.object.Annotations = want.Annotations
	if err := r.hub.Create(ctx, c.object); apierrors.IsAlreadyExists(err) {
		return control.ErrOvertaken
	} else if err != nil {
		return fmt.Errorf("bring the bundle to cluster %q: %w", c.Cluster.Name, err)
	}
	return nil
}
