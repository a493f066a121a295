package watchcache

import (
	"maps"

	"k8s.io/client-go/tools/cache"
)

// mirrorStore is a Mirror as its reflector sees it. One goroutine calls it, with objects of the mirror's type.
type mirrorStore[T Object] struct {
	*Mirror[T]
}

func (s mirrorStore[T]) trimmed(item any) T {
	object, _ := item.(T)
	s.trim(object)
	return object
}

// Transformer trims objects while a list is still arriving.
func (s mirrorStore[T]) Transformer() cache.TransformFunc {
	return func(item any) (any, error) { return s.trimmed(item), nil }
}

func (s mirrorStore[T]) Add(item any) error {
	return s.Update(item)
}

func (s mirrorStore[T]) Update(item any) error {
	object := s.trimmed(item)
	s.advance(object, func(key string) { s.objects[key] = object })
	for _, h := range s.handlers {
		h.changed(object)
	}
	return nil
}

func (s mirrorStore[T]) Delete(item any) error {
	object := s.trimmed(item)
	s.advance(object, func(key string) { delete(s.objects, key) })
	for _, h := range s.handlers {
		h.deleted(object)
	}
	return nil
}

func (s mirrorStore[T]) advance(object T, change func(key string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(key(object))
	s.version = object.GetResourceVersion()
	s.unseenWrite(key(object))
}

func (s mirrorStore[T]) Bookmark(version string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.version = version
	return nil
}

func (s mirrorStore[T]) Replace(items []any, version string) error {
	now := make(map[string]T, len(items))
	for _, item := range items {
		object := s.trimmed(item)
		now[key(object)] = object
	}
	s.mu.Lock()
	before := s.objects
	s.objects = now
	s.version = version
	// The list has our earlier writes, unless the server has lost them.
	maps.DeleteFunc(s.written, func(_ string, write ownWrite[T]) bool { return write.at.Before(s.asked) })
	s.mu.Unlock()
	if before == nil {
		close(s.synced)
	}
	for _, h := range s.handlers {
		for key, old := range before {
			if _, stays := now[key]; !stays {
				h.deleted(old)
			}
		}
		for key, object := range now {
			if old, known := before[key]; !known || old.GetResourceVersion() != object.GetResourceVersion() || old.GetUID() != object.GetUID() {
				h.changed(object)
			}
		}
	}
	return nil
}

func (s mirrorStore[T]) Resync() error {
	return nil
}
