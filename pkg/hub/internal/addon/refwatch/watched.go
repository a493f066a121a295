package refwatch

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	// briefly is how long a pass waits for a first answer, and patience how long that may take before it is worth a condition.
	briefly, patience = 250 * time.Millisecond, 15 * time.Second
	// retryEvery is how often a kind that is not served, or a server that does not answer, is asked again.
	retryEvery = 5 * time.Second
)

// Server is an API server to look objects up on.
type Server struct {
	name    string
	remote  bool
	dynamic dynamic.Interface
	mapper  meta.RESTMapper
	// misses spares a round of discovery for each object of a missing kind.
	misses *cache.Expiring
}

// NewServer returns one other than the hub, which messages call name.
func NewServer(name string, client dynamic.Interface, mapper meta.RESTMapper) *Server {
	return &Server{name: name, remote: true, dynamic: client, mapper: mapper, misses: cache.NewExpiring()}
}

func (s *Server) resource(k key) (dynamic.ResourceInterface, string, error) {
	missed, _ := s.misses.Get(k.kind)
	if err, known := missed.(error); known {
		return nil, "", err
	}
	mapping, err := s.mapper.RESTMapping(k.kind)
	if err != nil {
		s.misses.Set(k.kind, err, retryEvery-time.Second)
		return nil, "", err
	}
	if mapping.Scope.Name() == meta.RESTScopeNameRoot {
		k.at.Namespace = ""
	}
	return s.dynamic.Resource(mapping.Resource).Namespace(k.at.Namespace), k.at.Namespace, nil
}

// watched is one object. stop and users are under the Watcher's lock.
type watched struct {
	key
	since time.Time
	stop  context.CancelFunc
	users map[ctrl.Request]bool

	// answered is closed when answer is first set.
	answered chan struct{}
	once     sync.Once
	answer   atomic.Pointer[func() (*unstructured.Unstructured, error)]
}

// run starts afresh whenever the object's kind is no longer served as it was.
func (w *watched) run(ctx context.Context, wake func()) {
	for again := true; again; again = timing.Pause(ctx, time.Second) {
		if resource, namespace := w.awaitResource(ctx, wake); resource != nil {
			w.follow(ctx, resource, namespace, wake)
		}
	}
}

func (w *watched) setAnswer(answer func() (*unstructured.Unstructured, error), wake func()) {
	w.answer.Store(&answer)
	w.once.Do(func() { close(w.answered) })
	wake()
}

// awaitResource returns nil if ctx ends first. A mirror retries in silence, so these reads come before it, to learn what is wrong.
func (w *watched) awaitResource(ctx context.Context, wake func()) (dynamic.ResourceInterface, string) {
	told := ""
	for again := true; again; again = timing.Pause(ctx, retryEvery) {
		resource, namespace, err := w.server.resource(w.key)
		if err == nil {
			asking, cancel := context.WithTimeout(ctx, patience)
			_, err = resource.List(asking, metav1.SingleObject(metav1.ObjectMeta{Name: w.at.Name}))
			cancel()
		}
		if err == nil {
			return resource, namespace
		}
		if told != err.Error() {
			told = err.Error()
			w.setAnswer(func() (*unstructured.Unstructured, error) { return nil, w.explain(err) }, wake)
		}
	}
	return nil, ""
}

// follow returns when the resource is no longer served.
func (w *watched) follow(ctx context.Context, resource dynamic.ResourceInterface, namespace string, wake func()) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	source := &monitored{ResourceInterface: resource, changed: wake, unserved: stop}
	mirror := watchcache.NewMirror(source, &unstructured.Unstructured{}, watchcache.Selection{Name: w.at.Name})
	mirror.OnChange(func(*unstructured.Unstructured) { wake() })
	go mirror.Run(ctx)
	if !mirror.WaitSynced(ctx) {
		return
	}
	w.setAnswer(func() (*unstructured.Unstructured, error) {
		// During the hub's own outage nothing could be written anyway.
		if err := source.outage.Load(); err != nil && w.server.remote {
			return nil, w.explain(*err)
		}
		object, _ := mirror.Get(namespace, w.at.Name)
		return object, nil
	}, wake)
	<-ctx.Done()
}

// monitored notices a watch that cannot be opened again, whose mirror would go on showing the past.
type monitored struct {
	dynamic.ResourceInterface
	changed, unserved func()
	// failingSince is the mirror's goroutine's alone.
	failingSince time.Time
	outage       atomic.Pointer[error]
}

func (m *monitored) List(ctx context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	list, err := m.ResourceInterface.List(ctx, options)
	if apierrors.IsNotFound(err) {
		m.unserved()
	}
	return list, err
}

func (m *monitored) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	opened, err := m.ResourceInterface.Watch(ctx, options)
	switch {
	case err == nil:
		m.failingSince = (time.Time{})
		if m.outage.Swap(nil) != nil {
			m.changed()
		}
	case apierrors.IsNotFound(err):
		m.unserved()
	case m.failingSince.IsZero():
		m.failingSince = time.Now()
	case time.Since(m.failingSince) > patience && m.outage.CompareAndSwap(nil, &err):
		m.changed()
	}
	return opened, err
}

func (w *watched) explain(err error) error {
	if meta.IsNoMatchError(err) {
		return &objectref.UnservedError{Outcome: reason.Waitf(reason.KindNotServed, "waits for %s to serve the kind %s", w.server.name, w.kind)}
	}
	outcome := reason.Waitf(
		reason.ReferenceUnreachable,
		"cannot read %s from %s, and keeps trying: %v",
		wording.Describe(w.kind.Kind, w.at.Namespace, w.at.Name),
		w.server.name,
		err,
	)
	if apierrors.IsForbidden(err) {
		return &objectref.ForbiddenError{Outcome: outcome}
	}
	return outcome
}

func (w *watched) get(ctx context.Context) (*unstructured.Unstructured, error) {
	waiting, cancel := context.WithDeadline(ctx, w.since.Add(briefly))
	defer cancel()
	select {
	case <-w.answered:
	case <-waiting.Done():
	}
	if answer := w.answer.Load(); answer != nil {
		return (*answer)()
	}
	if time.Since(w.since) < patience {
		return nil, control.ErrOvertaken
	}
	return nil, reason.Waitf(
		reason.ReferenceUnreachable,
		"waits for %s to answer about %s",
		w.server.name,
		wording.Describe(w.kind.Kind, w.at.Namespace, w.at.Name),
	)
}
