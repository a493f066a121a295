package kube

import (
	"context"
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
	informer cache.SharedIndexInformer

	mu      sync.Mutex
	written map[string]ownWrite[T]
}

type ownWrite[T Object] struct {
	object T
	at     time.Time
}

// ownWriteLifetime bounds the harm of a server whose versions went backwards.
const ownWriteLifetime = 30 * time.Second

// NewMirror prepares a mirror of the objects of source, which are like example.
func NewMirror[T Object, List runtime.Object](source Source[List], example T, selection Selection) *Mirror[T] {
	listWatch := Persistent(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return source.List(ctx, selection.narrow(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return source.Watch(ctx, selection.narrow(options))
		},
	})
	m := &Mirror[T]{
		informer: cache.NewSharedIndexInformer(listWatch, example, 0, cache.Indexers{}),
		written:  map[string]ownWrite[T]{},
	}
	_ = m.informer.SetWatchErrorHandlerWithContext(LogUnlessStopping) // Fails only after Run.
	m.OnChange(func(object T) { m.unseenWrite(key(object)) })
	return m.Trim(func(object T) { object.SetManagedFields(nil) })
}

// Trim sets what is dropped from each object to save memory; by default, its
// managed fields. It must be called before Run.
func (m *Mirror[T]) Trim(trim func(T)) *Mirror[T] {
	_ = m.informer.SetTransform(func(item any) (any, error) { // Fails only after Run.
		if object, ok := item.(T); ok {
			trim(object)
		}
		return item, nil
	})
	return m
}

// OnChange calls changed with the last known state of each object added, changed or deleted.
func (m *Mirror[T]) OnChange(changed func(T)) {
	m.OnEvent(changed, changed)
}

// OnEvent is OnChange with deletions apart.
func (m *Mirror[T]) OnEvent(changed, deleted func(T)) {
	deliver := func(to func(T), item any) {
		if tombstone, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = tombstone.Obj
		}
		if object, ok := item.(T); ok {
			to(object)
		}
	}
	_, _ = m.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{ // Fails only once stopped.
		AddFunc:    func(item any) { deliver(changed, item) },
		UpdateFunc: func(_, item any) { deliver(changed, item) },
		DeleteFunc: func(item any) { deliver(deleted, item) },
	})
}

// Run keeps the mirror current until ctx ends.
func (m *Mirror[T]) Run(ctx context.Context) {
	m.informer.RunWithContext(ctx)
}

// Synced reports whether a complete list has arrived. Until then, absence means nothing.
func (m *Mirror[T]) Synced() bool {
	return m.informer.HasSynced()
}

// WaitSynced reports false if ctx ended before the mirror was synced.
func (m *Mirror[T]) WaitSynced(ctx context.Context) bool {
	select {
	case <-m.informer.HasSyncedChecker().Done():
		return true
	case <-ctx.Done():
		return false
	}
}

// Wrote makes a server's answer to a write visible before the watch delivers it.
func (m *Mirror[T]) Wrote(object T) {
	m.mu.Lock()
	m.written[key(object)] = ownWrite[T]{object: object, at: time.Now()}
	m.mu.Unlock()
	m.unseenWrite(key(object))
}

// unseenWrite returns our write to key if the watch has yet to pass it, and otherwise forgets it.
func (m *Mirror[T]) unseenWrite(key string) (T, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	write, ok := m.written[key]
	if !ok {
		return write.object, false
	}
	order, err := resourceversion.CompareResourceVersion(write.object.GetResourceVersion(), m.informer.GetStore().LastStoreSyncResourceVersion())
	if err != nil || order <= 0 || time.Since(write.at) > ownWriteLifetime {
		delete(m.written, key)
		return write.object, false
	}
	return write.object, true
}

// Get finds one object. The namespace is empty for cluster-scoped kinds.
func (m *Mirror[T]) Get(namespace, name string) (T, bool) {
	k := cache.NewObjectName(namespace, name).String()
	if object, ok := m.unseenWrite(k); ok {
		return object, true
	}
	item, _, _ := m.informer.GetStore().GetByKey(k)
	object, ok := item.(T)
	return object, ok
}

// List returns all objects as the watch last saw them, in no order.
func (m *Mirror[T]) List() []T {
	items := m.informer.GetStore().List()
	objects := make([]T, 0, len(items))
	for _, item := range items {
		if object, ok := item.(T); ok {
			objects = append(objects, object)
		}
	}
	return objects
}

func key(object metav1.Object) string {
	return cache.MetaObjectToName(object).String()
}
