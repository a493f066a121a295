package work

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// interest is an object that a record wants to hear of.
type interest struct {
	entry
	// byName is for an object that we may not label. All others share one watch for each resource.
	byName bool
}

type watchKey struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

func (i interest) key() watchKey {
	if i.byName {
		return watchKey{resourceOf(i.entry), i.Namespace, i.Name}
	}
	return watchKey{resource: resourceOf(i.entry)}
}

type watch struct {
	mirror  *watchcache.Mirror[*unstructured.Unstructured]
	started time.Time
	stop    context.CancelFunc
	// audience maps each object to the records that want it, and what each last saw deleted.
	audience map[ref]map[string]*unstructured.Unstructured
}

// watches mirrors the delivered objects and nothing else, so memory follows what was delivered.
type watches struct {
	lifetime context.Context //nolint:containedctx // A watch outlives the pass that starts it.
	spoke    dynamic.Interface
	notify   func(record string)

	mu        sync.Mutex
	running   map[watchKey]*watch
	interests map[string]map[interest]bool
}

func newWatches(lifetime context.Context, spoke dynamic.Interface, notify func(record string)) *watches {
	return &watches{lifetime: lifetime, spoke: spoke, notify: notify, running: map[watchKey]*watch{}, interests: map[string]map[interest]bool{}}
}

// set replaces a record's interests, starting and stopping watches to match.
func (w *watches) set(record string, interests []interest) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.interests[record]
	now := map[interest]bool{}
	for _, i := range interests {
		i.UID = ""
		now[i] = true
		if before[i] {
			continue
		}
		if w.running[i.key()] == nil {
			w.running[i.key()] = w.start(i.key())
		}
		audience := w.running[i.key()].audience
		if audience[i.ResourceIdentifier] == nil {
			audience[i.ResourceIdentifier] = map[string]*unstructured.Unstructured{}
		}
		audience[i.ResourceIdentifier][record] = nil
	}
	for i := range before {
		if now[i] {
			continue
		}
		running := w.running[i.key()]
		delete(running.audience[i.ResourceIdentifier], record)
		if len(running.audience[i.ResourceIdentifier]) == 0 {
			delete(running.audience, i.ResourceIdentifier)
		}
		if len(running.audience) == 0 {
			running.stop()
			delete(w.running, i.key())
		}
	}
	w.interests[record] = now
	if len(now) == 0 {
		delete(w.interests, record)
	}
}

func (w *watches) start(key watchKey) *watch {
	selection := watchcache.Selection{Name: key.name}
	if key.name == "" {
		selection.Labels = state.Delivered.Name
	}
	ctx, stop := context.WithCancel(w.lifetime)
	started := &watch{
		mirror:   watchcache.NewMirror(w.spoke.Resource(key.resource).Namespace(key.namespace), &unstructured.Unstructured{}, selection),
		started:  time.Now(),
		stop:     stop,
		audience: map[ref]map[string]*unstructured.Unstructured{},
	}
	tell := func(object, deleted *unstructured.Unstructured) {
		w.mu.Lock()
		defer w.mu.Unlock()
		records := started.audience[ref{Group: key.resource.Group, Resource: key.resource.Resource, Namespace: object.GetNamespace(), Name: object.GetName()}]
		for record := range records {
			records[record] = deleted
			w.notify(record)
		}
	}
	started.mirror.OnEvent(
		func(object *unstructured.Unstructured) { tell(object, nil) },
		func(object *unstructured.Unstructured) { tell(object, object) },
	)
	go started.mirror.Run(ctx)
	go func() {
		// An object that came and went before the first list causes no event.
		if started.mirror.WaitSynced(ctx) {
			w.mu.Lock()
			defer w.mu.Unlock()
			for _, records := range started.audience {
				for record := range records {
					w.notify(record)
				}
			}
		}
	}()
	return started
}

func (w *watches) watchOf(i interest) *watch {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.running[i.key()]
}

// read returns the object, or nil if it does not exist. The server is asked
// only if the mirror cannot tell, as when the object may have lost its label.
func (w *watches) read(ctx context.Context, i interest) (*unstructured.Unstructured, error) {
	if running := w.watchOf(i); running != nil {
		const patience = 500 * time.Millisecond
		waiting, cancel := context.WithDeadline(ctx, running.started.Add(patience))
		running.mirror.WaitSynced(waiting)
		cancel()
		if synced := running.mirror.Synced(); synced {
			if object, found := running.mirror.Get(i.Namespace, i.Name); found || i.byName {
				return object, nil
			}
		}
	}
	return readLive(ctx, w.spoke, i.entry)
}

// wrote keeps the next pass from mistaking the mirror's older copy for drift.
func (w *watches) wrote(i interest, object *unstructured.Unstructured) {
	if running := w.watchOf(i); running != nil && object != nil {
		running.mirror.Wrote(object)
	}
}

// deleted returns the last state of an object, if it was seen to go since the record's last call to forgetDeleted.
func (w *watches) deleted(record string, i interest) *unstructured.Unstructured {
	w.mu.Lock()
	defer w.mu.Unlock()
	if running := w.running[i.key()]; running != nil {
		return running.audience[i.ResourceIdentifier][record]
	}
	return nil
}

func (w *watches) forgetDeleted(record string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range w.interests[record] {
		w.running[i.key()].audience[i.ResourceIdentifier][record] = nil
	}
}

// readLive returns nil for an object that does not exist.
func readLive(ctx context.Context, spoke dynamic.Interface, e entry) (*unstructured.Unstructured, error) {
	object, err := spoke.Resource(resourceOf(e)).Namespace(e.Namespace).Get(ctx, e.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}
