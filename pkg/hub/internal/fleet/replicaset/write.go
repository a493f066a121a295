package replicaset

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// copyOf says where a copy of the set's template goes. template is its hash.
type copyOf struct {
	cluster, placement, template string
}

// write gives a cluster the template, together with the data that the template drops and that must wait. cached is nil if it has no work yet.
func (r *reconciler) write(ctx context.Context, set *replicaSet, cached *workv1.ManifestWork, c copyOf) error {
	sum := sha256.Sum256([]byte(labelOf(set)))
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: c.cluster, Name: fmt.Sprintf("%s-%x", set.Name, sum[:3])}}
	save := func() error { return r.hub.Create(ctx, work) }
	var retention deletion.Retention
	if cached != nil {
		if cached.DeletionTimestamp != nil {
			return nil // Its removal wakes us.
		}
		var err error
		if retention, err = r.retain(ctx, set, cached); err != nil {
			return err
		}
		// The whole spec is replaced, so the cached copy's lack of manifests does no harm.
		work = cached
		save = func() error { return r.hub.Update(ctx, work) }
	}
	if retention.Blocked {
		return write.Change(ctx, r.hub, work, func() { state.Pruning.Write(&work.ObjectMeta, retention.Record) })
	}

	work.Spec = *set.Spec.ManifestWorkTemplate.DeepCopy()
	if err := carryOver(&work.Spec, retention); err != nil {
		return err
	}
	work.Labels = map[string]string{}
	maps.Copy(work.Labels, set.Labels)
	work.Labels[setLabel] = labelOf(set)
	work.Labels[placementLabel] = c.placement
	isNew := state.ReplicaTemplate.Of(work) != c.template || state.ReplicaSince.Check(work) != nil
	if isNew {
		state.ReplicaTemplate.Write(work, c.template)
		state.ReplicaSince.Write(work, r.hub.Clock.Now())
	}
	state.Pruning.Write(&work.ObjectMeta, retention.Record)
	if err := save(); err != nil {
		return fmt.Errorf("write the work for cluster %q: %w", c.cluster, err)
	}
	if isNew {
		decision.Log(decision.Admitted, work, "it is the cluster's turn for the template of "+describe(set))
	}
	return nil
}

// retain finds the data in a work that the set's template no longer lists.
func (r *reconciler) retain(ctx context.Context, set *replicaSet, cached *workv1.ManifestWork) (deletion.Retention, error) {
	var wanted []*unstructured.Unstructured
	for _, m := range set.Spec.ManifestWorkTemplate.Workload.Manifests {
		// The agent reports a manifest that cannot be read, and it stands for no object.
		if object, err := manifest.Decode(m.Raw); err == nil {
			wanted = append(wanted, object)
		}
	}
	if !state.Pruning.Recorded(cached) && !deletion.MayDrop([]*workv1.ManifestWork{cached}, wanted) {
		return deletion.Retention{}, nil
	}
	whole, err := control.Find[workv1.ManifestWork](ctx, r.hub.Live, cached.Namespace, cached.Name)
	if err != nil {
		return deletion.Retention{}, fmt.Errorf("read the work for cluster %q: %w", cached.Namespace, err)
	}
	if whole == nil || whole.ResourceVersion != cached.ResourceVersion {
		return deletion.Retention{}, control.ErrOvertaken
	}
	change := deletion.Update{
		Works: []*workv1.ManifestWork{whole}, Wanted: wanted, Answers: deletion.AnswersOn(whole, set),
		Cause: "the template of " + describe(set) + " changed",
	}
	// A damaged record answers nothing, and is written anew.
	if recorded, err := state.Pruning.Read(whole); err == nil {
		change.Recorded = recorded
	}
	return deletion.Retain(change, r.hub.Clock.Now()), nil
}

func carryOver(spec *workv1.ManifestWorkSpec, retention deletion.Retention) error {
	for _, object := range retention.Objects {
		raw, err := object.MarshalJSON()
		if err != nil {
			return fmt.Errorf("encode %s: %w", manifest.IDOf(object), err)
		}
		spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Raw: raw}})
		spec.DeleteOption = deletion.AlsoKeeping(spec.DeleteOption, object)
	}
	spec.ManifestConfigs = slices.Concat(retention.Configs, spec.ManifestConfigs)
	return nil
}
