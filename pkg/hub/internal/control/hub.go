// Package control is the frame that the hub's controllers share: how one is built, how it reads, and how it retries.
package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/restmapper"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/hubcache"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

// Hub is the hub cluster as a controller sees it. As a client it reads from
// caches, and a read waits until the cache holds the hub's own writes. It must
// be used only for what those caches hold.
type Hub struct {
	client.Client
	// Cache reads without waiting, for event handlers and fleet-wide lists.
	Cache client.Reader
	// Live goes to the server.
	Live client.Client
	// Dynamic watches what the caches do not hold.
	Dynamic dynamic.Interface
	Clock   clock.PassiveClock

	manager ctrl.Manager
	Pacer   wake.Pacer
	warn    func(client.Object, metav1.Condition)
}

// NewHub prepares caches for one term of leadership. warn takes the alarms that are raised.
func NewHub(restConfig *rest.Config, live client.Client, warn func(client.Object, metav1.Condition)) (*Hub, error) {
	restConfig = rest.CopyConfig(restConfig)
	restConfig.Wrap(salvage.ReportTo(func(d salvage.Damage) {
		salvage.Log(d)
		object := manifest.New(d.Object.APIVersion, d.Object.Kind, d.Object.Namespace, d.Object.Name, nil)
		object.SetUID(d.Object.UID)
		warn(object, condition.False("Read", "UnreadableValue", d.String()))
	}))
	mapper, err := restmapper.New(restConfig)
	if err != nil {
		return nil, err
	}
	manager, err := ctrl.NewManager(restConfig, ctrl.Options{
		MapperProvider: func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return mapper, nil },

		Scheme:  live.Scheme(),
		Cache:   hubcache.Options(),
		Client:  client.Options{FieldOwner: layout.Hub, Cache: &client.CacheOptions{Unstructured: true, EnableReadYourWritesConsistency: new(true)}},
		Metrics: metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{
			SkipNameValidation:      new(true), // Every term uses the same names.
			MaxConcurrentReconciles: 8,
			ReconciliationTimeout:   time.Minute,
		},
	})
	if err != nil {
		return nil, fmt.Errorf(`read the hub's API (has "espalier init" run?): %w`, err)
	}
	untyped, err := dynamic.NewForConfigAndClient(restConfig, manager.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	return &Hub{Dynamic: untyped, Client: manager.GetClient(), Cache: manager.GetCache(), Live: live, Clock: clock.RealClock{}, manager: manager, warn: warn}, nil
}

// Start runs the controllers until ctx ends.
func (h *Hub) Start(ctx context.Context) error {
	if err := errors.Join(h.countClusters(ctx), h.indexAddOns(ctx)); err != nil {
		return err
	}
	return h.manager.Start(ctx)
}

// Controller starts to build a controller. Its retries are at most 10 s apart,
// so that the hub is back at work soon after an outage.
func (h *Hub) Controller(name string) *builder.Builder {
	return ctrl.NewControllerManagedBy(h.manager).Named(name).WithOptions(controller.Options{
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 10*time.Second),
	})
}

// Source is for a watch that a running controller takes up later, when its kind has appeared.
func (h *Hub) Source(example client.Object, find handler.MapFunc) source.Source {
	return source.Kind(h.manager.GetCache(), example, handler.EnqueueRequestsFromMapFunc(find))
}

// Forget ends the cache of a kind that is no longer served, and with it every Source on that.
func (h *Hub) Forget(ctx context.Context, example client.Object) error {
	return h.manager.GetCache().RemoveInformer(ctx, example)
}

// Observe tells observer, which must not block, of each change that the cache of a kind sees.
func (h *Hub) Observe(ctx context.Context, example client.Object, observer toolscache.ResourceEventHandler) error {
	informer, err := h.manager.GetCache().GetInformer(ctx, example)
	if err == nil {
		_, err = informer.AddEventHandler(observer)
	}
	return err
}

// ErrOvertaken means that something changed during a pass, which is simply run again.
var ErrOvertaken = errors.New("overtaken by a change")

// Quietly retries a lost race without logging it as a fault.
func Quietly(step reconcile.Func) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		result, err := step(ctx, request)
		if apierrors.IsConflict(err) || errors.Is(err, ErrOvertaken) {
			return reconcile.Result{RequeueAfter: 100 * time.Millisecond}, nil
		}
		if errors.As(err, new(salvage.SkippedError)) {
			return reconcile.Result{RequeueAfter: time.Minute}, nil // The object was named when it was read.
		}
		return result, err
	}
}

// Paced is wake.Gathered for a controller whose pass looks at the whole fleet.
func (h *Hub) Paced(delay time.Duration, find handler.MapFunc) handler.EventHandler {
	return h.Pacer.Paced(delay, find)
}

// countClusters keeps the figure that Paced goes by.
func (h *Hub) countClusters(ctx context.Context) error {
	return h.Observe(ctx, &clusterv1.ManagedCluster{}, h.Pacer.ClusterCounter())
}

// Requests names every cached object that a list finds.
func (h *Hub) Requests(ctx context.Context, list client.ObjectList, options ...client.ListOption) []reconcile.Request {
	var requests []reconcile.Request
	err := h.Cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			if object, ok := item.(client.Object); ok {
				requests = append(requests, wake.Request(object.GetNamespace(), object.GetName())...)
			}
			return nil
		})
	}
	if err != nil && ctx.Err() == nil {
		klog.FromContext(ctx).Error(err, "Cannot list from the cache")
	}
	return requests
}
