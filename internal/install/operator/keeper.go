package operator

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	// resync notices nodes, which change too often to be watched for a count.
	resync      = 3 * time.Minute
	passTimeout = 2 * time.Minute
	// settle gathers the events of one rollout step into one pass.
	settle                = 250 * time.Millisecond
	firstRetry, lastRetry = time.Second, 30 * time.Second
)

// side is what differs between hub and agent.
type side struct {
	program, namespace string
	// resource is that of the owner.
	resource string
	// report, if not empty, names a ConfigMap that the conditions depend on.
	report     string
	objects    func(owner *unstructured.Unstructured, around Surroundings) ([]*unstructured.Unstructured, error)
	conditions func(pass) []metav1.Condition
}

func (s side) ownerAt() operatorv1.RelatedResourceMeta {
	return operatorv1.RelatedResourceMeta{Group: operatorv1.GroupName, Version: operatorv1.GroupVersion.Version, Resource: s.resource, Name: layout.Installation}
}

func (s side) reportAt() operatorv1.RelatedResourceMeta {
	return operatorv1.RelatedResourceMeta{Version: "v1", Resource: "configmaps", Namespace: s.namespace, Name: s.report}
}

// keeper reconciles one installation. Watches only wake it, and hold nothing
// but names: it reads from the server, so it never undoes an upgrade by a stale spec.
type keeper struct {
	Applier
	side
	changed  timing.Signal
	watching sync.WaitGroup
	watched  map[schema.GroupVersionResource]bool
}

func keep(ctx context.Context, config *rest.Config, s side) error {
	applier, err := NewApplier(config)
	if err != nil {
		return fmt.Errorf("connect for the operator: %w", err)
	}
	k := &keeper{Applier: applier, side: s, changed: timing.NewSignal(), watched: map[schema.GroupVersionResource]bool{}}
	defer k.watching.Wait()
	for _, at := range []operatorv1.RelatedResourceMeta{s.ownerAt(), pullSecret(), s.reportAt()} {
		if at.Name != "" {
			k.watch(ctx, at, watchcache.Selection{Name: at.Name})
		}
	}
	for wait, retry := resync, firstRetry; k.changed.Wait(ctx, wait) && timing.Pause(ctx, settle); {
		select {
		case <-k.changed:
		default:
		}
		if err := k.reconcile(ctx); err == nil {
			wait = resync
			retry = firstRetry
		} else {
			if !apierrors.IsConflict(err) && ctx.Err() == nil {
				klog.FromContext(ctx).Error(err, "Cannot keep the installation, will retry")
			}
			wait = retry
			retry = min(2*retry, lastRetry)
		}
	}
	return nil
}

func (k *keeper) watch(ctx context.Context, at operatorv1.RelatedResourceMeta, selection watchcache.Selection) {
	mirror := watchcache.NewMirror(k.at(at), &unstructured.Unstructured{}, selection).Trim(func(object *unstructured.Unstructured) {
		object.Object = map[string]any{"apiVersion": object.GetAPIVersion(), "kind": object.GetKind(), "metadata": map[string]any{
			"namespace": object.GetNamespace(), "name": object.GetName(), "resourceVersion": object.GetResourceVersion(),
		}}
	})
	mirror.OnChange(func(*unstructured.Unstructured) { k.changed.Notify() })
	k.watching.Go(func() { mirror.Run(ctx) })
}

// watchKinds starts one watch for each kind of installed object.
func (k *keeper) watchKinds(ctx context.Context, objects []*unstructured.Unstructured) {
	for _, object := range objects {
		if at := relatedResource(object); !k.watched[resourceOf(at)] {
			k.watched[resourceOf(at)] = true
			at.Namespace = ""
			k.watch(ctx, at, watchcache.Selection{Labels: state.Installed.Name + "=" + k.program})
		}
	}
}
