// Package refwatch watches the objects that configs refer to, on the hub or in a garden, and no others.
package refwatch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

type key struct {
	server *Server
	kind   schema.GroupKind
	at     fleet.Reference
}

// Watcher serves one controller. It holds a watch on each object for as long as a pass last looked it up.
type Watcher struct {
	hub *Server

	mu      sync.Mutex
	queue   wake.Queue
	lasting func() (context.Context, context.CancelFunc)
	objects map[key]*watched
	uses    map[ctrl.Request]map[key]bool
}

// NewWatcher returns a Watcher whose Source must be added to its controller.
func NewWatcher(hub *control.Hub) *Watcher {
	own := NewServer("the hub", hub.Dynamic, hub.RESTMapper())
	own.remote = false
	return &Watcher{hub: own, objects: map[key]*watched{}, uses: map[ctrl.Request]map[key]bool{}}
}

// Source wakes the controller for each user of an object that changes.
func (w *Watcher) Source() source.Source {
	return source.Func(func(ctx context.Context, queue wake.Queue) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.queue = queue
		w.lasting = func() (context.Context, context.CancelFunc) { return context.WithCancel(ctx) }
		return nil
	})
}

// Pass is one pass over one user.
type Pass struct {
	watcher *Watcher
	user    ctrl.Request
	used    map[key]bool
}

// Pass starts one, whose Done must follow.
func (w *Watcher) Pass(user ctrl.Request) *Pass {
	return &Pass{watcher: w, user: user, used: map[key]bool{}}
}

// Hub looks objects up on the hub.
func (p *Pass) Hub() objectref.Lookup {
	return p.On(p.watcher.hub)
}

// On looks objects up on a server. Each lookup waits only briefly, for a pass that waits holds up others.
func (p *Pass) On(server *Server) objectref.Lookup {
	return func(ctx context.Context, kind schema.GroupKind, at fleet.Reference) (*unstructured.Unstructured, error) {
		k := key{server, kind, at}
		p.used[k] = true
		return p.watcher.watch(k, p.user).get(ctx)
	}
}

// Done lets go of what earlier passes looked up and this one did not.
func (p *Pass) Done() {
	w := p.watcher
	w.mu.Lock()
	defer w.mu.Unlock()
	for k := range w.uses[p.user] {
		if object := w.objects[k]; object != nil && !p.used[k] {
			delete(object.users, p.user)
			if len(object.users) == 0 {
				object.stop()
				delete(w.objects, k)
			}
		}
	}
	w.uses[p.user] = p.used
	if len(p.used) == 0 {
		delete(w.uses, p.user)
	}
}

func (w *Watcher) watch(k key, user ctrl.Request) *watched {
	w.mu.Lock()
	defer w.mu.Unlock()
	object := w.objects[k]
	if object == nil {
		ctx, stop := w.lasting()
		object = &watched{key: k, since: time.Now(), stop: stop, users: map[ctrl.Request]bool{}, answered: make(chan struct{})}
		w.objects[k] = object
		go object.run(ctx, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			for user := range object.users {
				w.queue.Add(user)
			}
		})
	}
	object.users[user] = true
	return object
}
