// Package reference watches the Secrets, ConfigMaps and providers that configs refer to, and no others.
package reference

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/kube"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	// syncPatience is how long a first read may take before it is worth a condition.
	syncPatience = 15 * time.Second
	// kindRecheck is how often a kind that is not served is looked for.
	kindRecheck = 5 * time.Second
)

type key struct {
	kind schema.GroupKind
	at   fleet.Reference
}

type watched struct {
	mirror *kube.Mirror[*unstructured.Unstructured]
	since  time.Time
	stop   context.CancelFunc
	users  map[ctrl.Request]bool
}

// Watcher serves one controller. It holds a watch on each object for as long as a pass last looked it up.
type Watcher struct {
	hub *control.Hub
	// unserved spares a round of discovery for each user of a missing kind.
	unserved *cache.Expiring

	mu      sync.Mutex
	queue   control.Queue
	lasting func() (context.Context, context.CancelFunc)
	objects map[key]*watched
	uses    map[ctrl.Request]map[key]bool
}

// NewWatcher returns a Watcher whose Source must be added to its controller.
func NewWatcher(hub *control.Hub) *Watcher {
	return &Watcher{hub: hub, unserved: cache.NewExpiring(), objects: map[key]*watched{}, uses: map[ctrl.Request]map[key]bool{}}
}

// Source wakes the controller for each user of an object that changes.
func (w *Watcher) Source() source.Source {
	return source.Func(func(ctx context.Context, queue control.Queue) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.queue, w.lasting = queue, func() (context.Context, context.CancelFunc) { return context.WithCancel(ctx) }
		return nil
	})
}

// Pass returns the lookup for one pass over user. done lets go of what earlier passes looked up and this one did not.
func (w *Watcher) Pass(user ctrl.Request) (lookup kube.Lookup, done func()) {
	used := map[key]bool{}
	return func(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (*unstructured.Unstructured, error) {
		used[key{kind, at}] = true
		return w.get(ctx, key{kind, at}, user)
	}, func() { w.keepOnly(used, user) }
}

func (w *Watcher) get(ctx context.Context, k key, user ctrl.Request) (*unstructured.Unstructured, error) {
	if _, unserved := w.unserved.Get(k.kind); unserved {
		w.queue.AddAfter(user, kindRecheck)
		return nil, nil
	}
	mapping, err := w.hub.RESTMapper().RESTMapping(k.kind)
	if meta.IsNoMatchError(err) {
		w.unserved.Set(k.kind, true, kindRecheck)
		w.queue.AddAfter(user, kindRecheck)
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	namespace := k.at.Namespace
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		namespace = ""
	}
	object := w.watch(k, user, mapping.Resource, namespace)
	// Only briefly, for a pass that waits holds up others.
	waiting, cancel := context.WithDeadline(ctx, object.since.Add(250*time.Millisecond))
	defer cancel()
	switch object.mirror.WaitSynced(waiting); {
	case object.mirror.Synced():
		found, _ := object.mirror.Get(namespace, k.at.Name)
		return found, nil
	case time.Since(object.since) < syncPatience:
		return nil, control.ErrOvertaken
	}
	return nil, kube.Waitf("waits for the hub's API server to answer about %s", kube.Describe(k.kind.Kind, namespace, k.at.Name))
}

func (w *Watcher) watch(k key, user ctrl.Request, resource schema.GroupVersionResource, namespace string) *watched {
	w.mu.Lock()
	defer w.mu.Unlock()
	object := w.objects[k]
	if object == nil {
		ctx, stop := w.lasting()
		mirror := kube.NewMirror(w.hub.Dynamic.Resource(resource).Namespace(namespace), &unstructured.Unstructured{}, kube.Selection{Name: k.at.Name})
		object = &watched{mirror: mirror, since: time.Now(), stop: stop, users: map[ctrl.Request]bool{}}
		w.objects[k] = object
		mirror.OnChange(func(*unstructured.Unstructured) { w.wake(object) })
		go mirror.Run(ctx)
		go func() {
			if mirror.WaitSynced(ctx) {
				w.wake(object)
			}
		}()
	}
	object.users[user] = true
	return object
}

func (w *Watcher) wake(object *watched) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for user := range object.users {
		w.queue.Add(user)
	}
}

func (w *Watcher) keepOnly(used map[key]bool, user ctrl.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for k := range w.uses[user] {
		if object := w.objects[k]; object != nil && !used[k] {
			if delete(object.users, user); len(object.users) == 0 {
				object.stop()
				delete(w.objects, k)
			}
		}
	}
	if w.uses[user] = used; len(used) == 0 {
		delete(w.uses, user)
	}
}
