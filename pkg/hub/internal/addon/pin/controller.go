// Package pin fetches each config's chart once, keeps a copy on the hub and pins it in the config's status.
//
// Renders use only the copy, so a registry that is down or a tag that has moved changes nothing.
package pin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/fetchers"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/process/egress"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

type reconciler struct {
	hub        *control.Hub
	sandbox    *sandbox.Sandbox
	kind       schema.GroupVersionKind
	resource   addonv1beta1.ConfigGroupResource
	references *refwatch.Watcher
	guard      egress.Guard
}

// SetUp adds a controller for each kind that can name a chart, and one that deletes unused copies.
func SetUp(ctx context.Context, hub *control.Hub, sandbox *sandbox.Sandbox, guard egress.Guard) error {
	if err := indexUsers(ctx, hub); err != nil {
		return err
	}
	var kinds []schema.GroupVersionKind
	for resource, kind := range revision.Kinds() {
		if kind.Group != fleet.GroupName {
			continue
		}
		kinds = append(kinds, kind)
		r := reconciler{hub: hub, sandbox: sandbox, kind: kind, resource: resource, references: refwatch.NewWatcher(hub), guard: guard}
		if err := r.watchUsers(hub.Controller(resource.Resource)).
			For(revision.Served(kind), wake.WhenChanged(func(before, after *unstructured.Unstructured) bool {
				return before.GetGeneration() != after.GetGeneration() || state.Refresh.Differs(before, after)
			})).
			WatchesRawSource(r.references.Source()).
			Complete(control.Fairly(control.Quietly(r.reconcile))); err != nil {
			return err
		}
	}
	return setUpSweeper(hub, kinds)
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (result ctrl.Result, err error) {
	pass := r.references.Pass(request)
	defer pass.Done()
	config := revision.Served(r.kind)
	if err := r.hub.Get(ctx, request.NamespacedName, config); err != nil {
		return result, client.IgnoreNotFound(err)
	}
	source, status, err := revision.ChartOf(config)
	if err != nil {
		return result, err
	}

	ready := condition.True(fleet.ConditionReady, "NoChart", "it has no chart to fetch")
	if source == nil {
		status = fleet.ConfigStatus{Conditions: status.Conditions}
	} else if fault, err := reason.Split(r.pin(ctx, pass.Hub(), config, source, &status)); err != nil {
		return result, err
	} else {
		ready = pinned(fault, status)
	}
	alarms := control.NewAlarms(status.Conditions, []metav1.Condition{ready}, func(c metav1.Condition) bool { return c.Status == metav1.ConditionFalse })
	status.ObservedGeneration = config.GetGeneration()
	condition.Set(&status.Conditions, config.GetGeneration(), ready)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&status)
	if err == nil {
		err = write.Status(ctx, r.hub, config, func() { config.Object["status"] = fields })
	}
	if err != nil {
		return result, err
	}
	r.hub.Raise(config, alarms)
	if ready.Status == metav1.ConditionFalse && !fetchers.OnHub(source) {
		failingFor := r.hub.Clock.Since(meta.FindStatusCondition(status.Conditions, fleet.ConditionReady).LastTransitionTime.Time)
		result.RequeueAfter = min(max(failingFor/2, 2*time.Second), 2*time.Minute)
	}
	return result, nil
}

// pin leaves the status as it is unless the chart is stored.
func (r reconciler) pin(ctx context.Context, lookup objectref.Lookup, config client.Object, source *fleet.ChartSource, status *fleet.ConfigStatus) error {
	refresh := state.Refresh.Of(config)
	var pinned *fleet.PinnedChart
	if status.Chart != nil && status.SourceHash == revision.SourceHash(source) && status.Refreshed == cmp.Or(refresh, status.Refreshed) {
		if stored, err := control.Find[corev1.ConfigMap](ctx, r.hub, ocm.HubNamespace, chartstore.PartKey(status.Chart.Archive, 0).Name); err != nil {
			return err
		} else if stored != nil {
			pinned = status.Chart
		}
	}
	// What is on the hub is watched, and so followed.
	if pinned != nil && !fetchers.OnHub(source) {
		return nil
	}
	if !fetchers.OnHub(source) {
		if err := r.awaitUser(ctx, client.ObjectKeyFromObject(config)); err != nil {
			return err
		}
	}
	fetched, err := fetchers.Fetch(ctx, fetch.Request{Source: source, Lookup: lookup, Guard: r.guard})
	sum := chartstore.Sum(fetched.Archive)
	if err != nil || pinned != nil && pinned.Archive == sum {
		return err
	}
	metadata, err := r.sandbox.Inspect(ctx, fetched.Archive)
	if errors.As(err, new(*sandbox.Error)) {
		return reason.Faultf(reason.ChartInvalid, "%v", err)
	} else if err != nil {
		return fmt.Errorf("check the chart: %w", err)
	}
	if err := chartstore.Put(ctx, r.hub, fetched.Archive); err != nil {
		return err
	}
	const longest = 128
	status.Chart = &fleet.PinnedChart{
		Name:    wording.Shorten(metadata.Name, longest),
		Version: wording.Shorten(metadata.Version, longest),
		Digest:  fetched.Digest,
		Archive: sum,
	}
	status.SourceHash = revision.SourceHash(source)
	status.Refreshed = refresh
	return nil
}

func pinned(fault *reason.Outcome, status fleet.ConfigStatus) metav1.Condition {
	switch {
	case fault.Waits():
		return condition.Unknown(fleet.ConditionReady, fault.Reason, fault.Message)
	case fault != nil:
		return condition.False(fleet.ConditionReady, fault.Reason, fault.Message)
	}
	return condition.True(fleet.ConditionReady, "ChartPinned", "the chart is pinned at "+status.Chart.Digest)
}
