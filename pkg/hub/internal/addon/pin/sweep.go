package pin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// unusedFor outlasts the moments between storing a chart and pinning it, and between that and its snapshot.
const unusedFor = 20 * time.Second

// sweeper deletes the copies that no config and no snapshot pins.
type sweeper struct {
	hub         *control.Hub
	kinds       []schema.GroupVersionKind
	unusedSince map[types.UID]time.Time
}

func setUpSweeper(hub *control.Hub, kinds []schema.GroupVersionKind) error {
	s := &sweeper{hub: hub, kinds: kinds}
	soon := wake.Gathered(2*time.Second, func(context.Context, client.Object) []ctrl.Request { return wake.Request("", "all") })
	b := hub.Controller("chartsweep").Watches(&corev1.ConfigMap{}, soon).Watches(&appsv1.ControllerRevision{}, soon)
	for _, kind := range kinds {
		b = b.Watches(revision.Served(kind), soon)
	}
	return b.Complete(control.Quietly(s.sweep))
}

func (s *sweeper) sweep(ctx context.Context, _ ctrl.Request) (result ctrl.Result, err error) {
	var parts corev1.ConfigMapList
	if err := s.hub.List(ctx, &parts, client.HasLabels{state.StoredChart.Name}); err != nil || len(parts.Items) == 0 {
		return result, err
	}
	used, err := s.used(ctx)
	if err != nil {
		return result, fmt.Errorf("find the charts in use: %w", err)
	}
	now := s.hub.Clock.Now()
	before := s.unusedSince
	s.unusedSince = map[types.UID]time.Time{}
	for i := range parts.Items {
		part := &parts.Items[i]
		if used[state.StoredChart.Of(part)] {
			continue
		}
		since, known := before[part.UID]
		if !known {
			since = now
		}
		s.unusedSince[part.UID] = since
		if now.Sub(since) < unusedFor {
			result.RequeueAfter = unusedFor
		} else if err := write.Remove(ctx, s.hub, part, "no config and no snapshot pins the chart"); err != nil {
			return ctrl.Result{}, err
		}
	}
	return result, nil
}

func (s *sweeper) used(ctx context.Context) (map[string]bool, error) {
	used := map[string]bool{}
	var snapshots appsv1.ControllerRevisionList
	errs := []error{s.hub.List(ctx, &snapshots, client.UnsafeDisableDeepCopy)}
	for _, stored := range snapshots.Items {
		var snapshot struct{ Chart *fleet.PinnedChart }
		if err := json.Unmarshal(stored.Data.Raw, &snapshot); err != nil {
			// It may pin any chart, so none is deleted.
			errs = append(errs, fmt.Errorf("ControllerRevision %s is damaged: delete it: %w", stored.Name, err))
		} else if snapshot.Chart != nil {
			used[chartstore.Key(snapshot.Chart.Archive)] = true
		}
	}
	for _, kind := range s.kinds {
		var configs unstructured.UnstructuredList
		configs.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
		errs = append(errs, s.hub.List(ctx, &configs, client.UnsafeDisableDeepCopy))
		for _, config := range configs.Items {
			sum, _, _ := unstructured.NestedString(config.Object, "status", "chart", "archive")
			used[chartstore.Key(sum)] = true
		}
	}
	return used, errors.Join(errs...)
}
