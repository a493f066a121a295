// Package monitor notices the gardenlets that have gone silent in a garden.
package monitor

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/garden"
)

// assignment is a garden to monitor, and its two grace periods.
type assignment struct {
	garden        *garden.Garden
	first, second time.Duration
}

// gardens runs one monitor for each garden that a GardenletConfig asks for.
type gardens struct {
	hub        *control.Hub
	pool       *garden.Pool
	references *refwatch.Watcher
	lasting    func() (context.Context, context.CancelFunc)
	running    map[assignment]context.CancelFunc
}

// SetUp adds the lifecycle controller for gardenlets.
func SetUp(hub *control.Hub, pool *garden.Pool) error {
	g := &gardens{hub: hub, pool: pool, references: refwatch.NewWatcher(hub), running: map[assignment]context.CancelFunc{}}
	return hub.Controller("gardens").
		Watches(
			revision.Served(revision.Kinds()[revision.Gardenlets()]),
			wake.Gathered(100*time.Millisecond, func(_ context.Context, config client.Object) []ctrl.Request {
				if lifecycleOf(config) == nil {
					return nil
				}
				return wake.Request("", "all")
			}),
		).
		WatchesRawSource(g.references.Source()).
		WatchesRawSource(source.Func(func(term context.Context, _ wake.Queue) error {
			g.lasting = func() (context.Context, context.CancelFunc) { return context.WithCancel(term) }
			return nil
		})).
		Complete(control.Quietly(g.reconcile))
}

// lifecycleOf returns a config's garden if it asks to have that monitored.
func lifecycleOf(object client.Object) *fleet.Garden {
	var config fleet.GardenletConfig
	served, _ := object.(*unstructured.Unstructured)
	if _, asked, _ := unstructured.NestedFieldNoCopy(
		served.Object,
		"spec",
		"garden",
		"lifecycle",
	); !asked ||
		runtime.DefaultUnstructuredConverter.FromUnstructured(served.Object, &config) != nil {
		return nil
	}
	revision.QualifyGardenlet(&config.Spec, config.Namespace)
	return config.Spec.Garden
}

func (g *gardens) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := g.references.Pass(request)
	defer pass.Done()
	var configs unstructured.UnstructuredList
	configs.SetGroupVersionKind(fleet.GroupVersion.WithKind("GardenletConfigList"))
	if err := g.hub.Cache.List(ctx, &configs, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	slices.SortFunc(configs.Items, func(a, b unstructured.Unstructured) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	wanted := map[string]assignment{}
	for i := range configs.Items {
		config := &configs.Items[i]
		spec := lifecycleOf(config)
		if spec == nil {
			continue
		}
		connection, err := g.pool.Get(ctx, pass.Hub(), spec)
		if fault, err := reason.Split(err); err != nil {
			return ctrl.Result{}, err
		} else if fault != nil {
			g.hub.Raise(config, []metav1.Condition{condition.False("Lifecycle", "GardenNotMonitored", fault.Message)})
			continue
		}
		// Of several configs for one garden the first counts, so that there is one writer.
		if _, taken := wanted[connection.Endpoint.Server]; !taken {
			first := cmp.Or(spec.Lifecycle.MonitorPeriod, &metav1.Duration{Duration: 40 * time.Second}).Duration
			wanted[connection.Endpoint.Server] = assignment{connection, first, cmp.Or(spec.Lifecycle.ShootMonitorPeriod, &metav1.Duration{Duration: 5 * first}).Duration}
		}
	}
	for a, stop := range g.running {
		if wanted[a.garden.Endpoint.Server] != a {
			stop()
			delete(g.running, a)
		}
	}
	for _, a := range wanted {
		if g.running[a] == nil {
			lifetime, stop := g.lasting()
			g.running[a] = stop
			go newMonitor(a, g.hub.Clock).run(lifetime)
		}
	}
	return ctrl.Result{}, nil
}
