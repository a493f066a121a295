// Package restmapper maps kinds to resources, and follows every change of discovery.
//
// controller-runtime's mapper learns new groups and forgets nothing. It keeps a group that was empty while its
// server was down, and a kind whose version or scope has changed. So it is replaced whenever it may be wrong.
package restmapper

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// shortestLife bounds the rounds of discovery that a kind costs which stays missing.
const shortestLife = 5 * time.Second

// Mapper is a meta.RESTMapper.
type Mapper struct {
	config    *rest.Config
	discovery *http.Client
	doubted   atomic.Bool

	mu     sync.Mutex
	mapper meta.RESTMapper
	made   time.Time
}

// New does not contact the server. It changes config, so that the clients made from that tell the mapper of paths that are no longer served.
func New(config *rest.Config) (*Mapper, error) {
	m := &Mapper{config: rest.CopyConfig(config)}
	var err error
	if m.discovery, err = rest.HTTPClientFor(m.config); err != nil {
		return nil, err
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return observer{next: next, mapper: m} })
	return m, nil
}

type observer struct {
	next   http.RoundTripper
	mapper *Mapper
}

func (o observer) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := o.next.RoundTrip(request)
	// An API server answers with a Status for a missing object, and in plain text for a path that it does not serve.
	if err == nil && response.StatusCode == http.StatusNotFound && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		o.mapper.doubted.Store(true)
	}
	return response, err
}

// WrappedRoundTripper lets client-go find the transport, to close its connections.
func (o observer) WrappedRoundTripper() http.RoundTripper {
	return o.next
}

func (m *Mapper) current() (meta.RESTMapper, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.mapper != nil && (!m.doubted.Load() || time.Since(m.made) < shortestLife) {
		return m.mapper, nil
	}
	fresh, err := apiutil.NewDynamicRESTMapper(m.config, m.discovery)
	if err != nil {
		return nil, err
	}
	m.doubted.Store(false)
	m.mapper = fresh
	m.made = time.Now()
	return fresh, nil
}

func ask[T any](m *Mapper, question func(meta.RESTMapper) (T, error)) (answer T, err error) {
	mapper, err := m.current()
	if err == nil {
		answer, err = question(mapper)
	}
	if err != nil {
		m.doubted.Store(true)
	}
	return answer, err
}

// RESTMapping implements meta.RESTMapper.
func (m *Mapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	return ask(m, func(mapper meta.RESTMapper) (*meta.RESTMapping, error) { return mapper.RESTMapping(kind, versions...) })
}

// RESTMappings implements meta.RESTMapper.
func (m *Mapper) RESTMappings(kind schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	return ask(m, func(mapper meta.RESTMapper) ([]*meta.RESTMapping, error) {
		return mapper.RESTMappings(kind, versions...)
	})
}

// KindFor implements meta.RESTMapper.
func (m *Mapper) KindFor(resource schema.GroupVersionResource) (schema.GroupVersionKind, error) {
	return ask(m, func(mapper meta.RESTMapper) (schema.GroupVersionKind, error) { return mapper.KindFor(resource) })
}

// KindsFor implements meta.RESTMapper.
func (m *Mapper) KindsFor(resource schema.GroupVersionResource) ([]schema.GroupVersionKind, error) {
	return ask(m, func(mapper meta.RESTMapper) ([]schema.GroupVersionKind, error) { return mapper.KindsFor(resource) })
}

// ResourceFor implements meta.RESTMapper.
func (m *Mapper) ResourceFor(resource schema.GroupVersionResource) (schema.GroupVersionResource, error) {
	return ask(m, func(mapper meta.RESTMapper) (schema.GroupVersionResource, error) { return mapper.ResourceFor(resource) })
}

// ResourcesFor implements meta.RESTMapper.
func (m *Mapper) ResourcesFor(resource schema.GroupVersionResource) ([]schema.GroupVersionResource, error) {
	return ask(m, func(mapper meta.RESTMapper) ([]schema.GroupVersionResource, error) {
		return mapper.ResourcesFor(resource)
	})
}

// ResourceSingularizer implements meta.RESTMapper.
func (m *Mapper) ResourceSingularizer(resource string) (string, error) {
	return ask(m, func(mapper meta.RESTMapper) (string, error) { return mapper.ResourceSingularizer(resource) })
}
