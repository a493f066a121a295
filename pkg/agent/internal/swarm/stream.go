package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// stream is the body of a watch. Its buffer is guarded by the cluster's lock.
type stream struct {
	selection
	cluster *cluster
	buffer  bytes.Buffer
	more    timing.Signal
}

// watch starts with every object, for no history is kept.
func (c *cluster) watch(ctx context.Context, s selection, kind schema.GroupVersionKind, markEndOfList bool) *stream {
	w := &stream{selection: s, cluster: c, more: timing.NewSignal()}
	for _, o := range c.list(s) {
		w.send(watch.Added, o)
	}
	if markEndOfList {
		bookmark := &unstructured.Unstructured{}
		bookmark.SetGroupVersionKind(kind)
		bookmark.SetResourceVersion(strconv.Itoa(c.version))
		bookmark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		w.send(watch.Bookmark, bookmark)
	}
	c.streams[w] = true
	context.AfterFunc(ctx, func() { _ = w.Close() })
	return w
}

func (w *stream) send(event watch.EventType, o object) {
	_ = json.NewEncoder(&w.buffer).Encode(struct { // What was decoded from JSON encodes.
		Type   watch.EventType `json:"type"`
		Object object          `json:"object"`
	}{event, o})
	w.more.Notify()
}

func (w *stream) Read(into []byte) (int, error) {
	for ; ; <-w.more {
		w.cluster.mu.Lock()
		n, _ := w.buffer.Read(into)
		if w.buffer.Len() == 0 {
			w.buffer = bytes.Buffer{} // It would keep the room of its longest burst.
		}
		open := w.cluster.streams[w]
		w.cluster.mu.Unlock()
		if n > 0 {
			return n, nil
		} else if !open {
			return 0, io.EOF
		}
	}
}

func (w *stream) Close() error {
	w.cluster.mu.Lock()
	defer w.cluster.mu.Unlock()
	delete(w.cluster.streams, w)
	w.more.Notify()
	return nil
}
