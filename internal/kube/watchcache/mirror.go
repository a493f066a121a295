// Package watchcache keeps watched copies of objects, through outages and restores.
package watchcache

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// Object is a typed or unstructured API object.
type Object interface {
	metav1.Object
	runtime.Object
}

// Source is the reading half of a generated or dynamic client.
type Source[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// Selection narrows a Mirror. The zero value selects everything.
type Selection struct {
	Name   string
	Labels string
}

func (s Selection) narrow(options metav1.ListOptions) metav1.ListOptions {
	options.LabelSelector = s.Labels
	if s.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", s.Name).String()
	}
	return options
}

// Mirror is a watched copy of some objects. Callers must not change what it returns.
type Mirror[T Object] struct {
	source   cache.ListerWatcherWithContext
	example  T
	trim     func(T)
	handlers []handler[T]
	synced   chan struct{}

	mu      sync.Mutex
	objects map[string]T
	// version is how far the watch has come, and asked when the last list was asked for.
	version string
	asked   time.Time
	written map[string]ownWrite[T]
}

type handler[T Object] struct {
	changed, deleted func(T)
}

type ownWrite[T Object] struct {
	object T
	at     time.Time
}

// ownWriteLifetime bounds the harm of a server whose versions went backwards.
const ownWriteLifetime = 30 * time.Second

// NewMirror prepares a mirror of the objects of source, which are like example.
func NewMirror[T Object, List runtime.Object](source Source[List], example T, selection Selection) *Mirror[T] {
	m := &Mirror[T]{example: example, synced: make(chan struct{}), written: map[string]ownWrite[T]{}}
	m.source = &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			m.noteAsking()
			return source.List(ctx, selection.narrow(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			m.noteAsking()
			return source.Watch(ctx, selection.narrow(options))
		},
	}
	return m.Trim(func(object T) { object.SetManagedFields(nil) })
}

func (m *Mirror[T]) noteAsking() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked = time.Now()
}

// Trim sets what is dropped from each object to save memory; by default, its
// managed fields. It must be called before Run.
func (m *Mirror[T]) Trim(trim func(T)) *Mirror[T] {
	m.trim = trim
	return m
}

// OnChange calls changed with the last known state of each object added, changed or deleted.
// It must be called before Run. The mirror stands still while changed runs.
func (m *Mirror[T]) OnChange(changed func(T)) {
	m.OnEvent(changed, changed)
}

// OnEvent is OnChange with deletions apart.
func (m *Mirror[T]) OnEvent(changed, deleted func(T)) {
	m.handlers = append(m.handlers, handler[T]{changed, deleted})
}

// Run keeps the mirror current until ctx ends.
func (m *Mirror[T]) Run(ctx context.Context) {
	follow(ctx, m.source, m.example, mirrorStore[T]{m})
}

// Synced reports whether a complete list has arrived. Until then, absence means nothing.
func (m *Mirror[T]) Synced() bool {
	select {
	case <-m.synced:
		return true
	default:
		return false
	}
}

// WaitSynced reports false if ctx ended before the mirror was synced.
func (m *Mirror[T]) WaitSynced(ctx context.Context) bool {
	select {
	case <-m.synced:
		return true
	case <-ctx.Done():
		return false
	}
}

// Wrote makes a server's answer to a write visible before the watch delivers it.
func (m *Mirror[T]) Wrote(object T) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.written[key(object)] = ownWrite[T]{object: object, at: time.Now()}
	m.unseenWrite(key(object))
}

// unseenWrite returns our write to key if the watch has yet to pass it, and otherwise forgets it. The caller holds mu.
func (m *Mirror[T]) unseenWrite(key string) (T, bool) {
	write, ok := m.written[key]
	if !ok {
		return write.object, false
	}
	order, err := resourceversion.CompareResourceVersion(write.object.GetResourceVersion(), m.version)
	if err != nil || order <= 0 || time.Since(write.at) > ownWriteLifetime {
		delete(m.written, key)
		return write.object, false
	}
	return write.object, true
}

// Get finds one object. The namespace is empty for cluster-scoped kinds.
func (m *Mirror[T]) Get(namespace, name string) (T, bool) {
	k := cache.NewObjectName(namespace, name).String()
	m.mu.Lock()
	defer m.mu.Unlock()
	if object, ok := m.unseenWrite(k); ok {
		return object, true
	}
	object, ok := m.objects[k]
	return object, ok
}

// List returns all objects as the watch last saw them, in no order.
func (m *Mirror[T]) List() []T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.AppendSeq(make([]T, 0, len(m.objects)), maps.Values(m.objects))
}

func key(object metav1.Object) string {
	return cache.MetaObjectToName(object).String()
}
