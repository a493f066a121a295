// Package renderqueue renders pinned charts for the add-on controller, so that equal requests
// cost one render, a bad chart holds up no other, and what a chart generates stays the same.
package renderqueue

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/lru"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/process/memory"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

const (
	failureLifetime = 10 * time.Minute
	// lostChartRecheck is how often a lost chart is looked for, since the hub fetches it again by itself.
	lostChartRecheck = 5 * time.Second
)

// ErrQueued means that the pass will be woken when it is its turn to render.
var ErrQueued = errors.New("it waits for its turn to be rendered")

// PassingError is an error that says nothing about the chart or its values.
type PassingError struct {
	error
}

func (e PassingError) Unwrap() error { return e.error }

// Service serves one controller for one term.
type Service struct {
	hub     *control.Hub
	sandbox *sandbox.Sandbox
	turns   *turns
	queue   atomic.Pointer[wake.Queue]
	results *results
	// archives are by their sums, and failures holds the *sandbox.Error of each request.
	archives memory.Cache[string, []byte]
	failures *lru.Cache
	// generatesNothing is true of the archives whose last render made up no value.
	generatesNothing memory.Cache[string, bool]
}

// NewService returns a Service whose Source must be added to its controller.
func NewService(hub *control.Hub, box *sandbox.Sandbox) *Service {
	s := &Service{hub: hub, sandbox: box, results: newResults(), failures: lru.New(4096)}
	s.generatesNothing.Budget = 64 << 10
	s.archives.Budget = 4 * sandbox.MaxArchiveBytes
	s.turns = newTurns(soundSlots(runtime.GOMAXPROCS(0)), s.wakeFirst)
	return s
}

// wakeFirst puts a pass ahead of those that only report, because it has waited once, and its slot stands empty meanwhile.
func (s *Service) wakeFirst(request ctrl.Request) {
	queue := *s.queue.Load()
	if prioritized, can := queue.(priorityqueue.PriorityQueue[ctrl.Request]); can {
		prioritized.AddWithOpts(priorityqueue.AddOpts{Priority: new(1)}, request)
		return
	}
	queue.Add(request)
}

// Source wakes the controller for each add-on whose turn has come.
func (s *Service) Source() source.Source {
	return source.Func(func(_ context.Context, queue wake.Queue) error {
		s.queue.Store(&queue)
		return nil
	})
}

// EndPass must follow every pass, which may have been woken for a turn that it no longer needs.
func (s *Service) EndPass(request ctrl.Request) {
	s.turns.yield(request)
}

// Queues reports whether some of an add-on's clusters wait for their turn, and will soon have it.
func (s *Service) Queues(addOn string) bool {
	return s.turns.queues(addOn)
}

// Chart is one pinned chart for one add-on on one cluster, during one pass.
type Chart struct {
	service *Service
	addOn   *addonv1beta1.ManagedClusterAddOn
	pinned  *fleet.PinnedChart
	// stored is the Secret with what the chart has generated, if that was read and exists.
	stored      *corev1.Secret
	credentials []credential.Value
}

// For returns the chart of an add-on.
func (s *Service) For(addOn *addonv1beta1.ManagedClusterAddOn, pinned *fleet.PinnedChart) *Chart {
	return &Chart{service: s, addOn: addOn, pinned: pinned}
}

// Render fails with a *helm.Error or a PassingError. The result is shared, and must not be changed.
func (c *Chart) Render(ctx context.Context, request sandbox.Request) (sandbox.Result, error) {
	s := c.service
	unstamped := request
	unstamped.Stamp = ""
	encoded, _ := json.Marshal(unstamped) // It holds only valid JSON.
	key := sha256.Sum256(append(encoded, c.pinned.Archive...))
	if result, known, err := c.recall(key); known {
		return result, err
	}
	if err := c.takeTurn(key); err != nil {
		return sandbox.Result{}, PassingError{err}
	}
	defer s.results.begin(ctx, key)()
	if result, known, err := c.recall(key); known {
		return result, err
	}

	result, err := c.render(ctx, request)
	if failure, ofChart := errors.AsType[*sandbox.Error](err); ofChart {
		s.failures.Add(key, failure)
		time.AfterFunc(failureLifetime, func() { s.failures.Remove(key) })
		s.turns.share(key)
		return result, c.failed(failure)
	} else if err != nil {
		return result, PassingError{err}
	}
	if result.Generated == nil {
		s.results.put(key, result)
		s.turns.share(key)
	}
	return result, nil
}

// recall returns the outcome of an equal request, if that is known.
func (c *Chart) recall(key digest) (result sandbox.Result, known bool, err error) {
	cached, _ := c.service.failures.Get(key)
	if failure, failed := cached.(*sandbox.Error); failed {
		return sandbox.Result{}, true, c.failed(failure)
	}
	result, known = c.service.results.byRequest.Get(key)
	return result, known, nil
}

// failed has a broken limit tried again later, for it may have been the machine's fault.
func (c *Chart) failed(failure *sandbox.Error) error {
	if failure.Limit {
		(*c.service.queue.Load()).AddAfter(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(c.addOn)}, failureLifetime+time.Second)
	}
	return failure
}

func (c *Chart) takeTurn(key digest) error {
	switch granted, suspect := c.service.turns.take(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(c.addOn)}, key); {
	case suspect:
		return reason.Waitf(reason.RenderQueued, "waits for its turn to be rendered, which is slow in coming because the chart broke a limit for another cluster")
	case !granted:
		return ErrQueued
	}
	return nil
}

func (c *Chart) render(ctx context.Context, request sandbox.Request) (result sandbox.Result, err error) {
	s := c.service
	pass := ctrl.Request{NamespacedName: client.ObjectKeyFromObject(c.addOn)}
	request.Archive, _ = s.archives.Get(c.pinned.Archive)
	if request.Archive == nil {
		if request.Archive, err = chartstore.Get(ctx, s.hub.Live, c.pinned); err != nil {
			(*s.queue.Load()).AddAfter(pass, lostChartRecheck)
			return result, err
		}
		s.archives.Put(c.pinned.Archive, request.Archive, len(request.Archive))
	}
	if request.Decoy {
		return s.sandbox.Render(ctx, request)
	}
	result, err = c.renderWithGenerated(ctx, request)
	if err == nil {
		c.credentials, err = s.sandbox.Trace(ctx, request, result)
	}
	failure, ofChart := errors.AsType[*sandbox.Error](err)
	s.turns.judge(pass.Name, ofChart && failure.Limit)
	return result, err
}

// renderWithGenerated reads what the chart has generated for the cluster. Most charts generate nothing, and are spared that read once this is known.
func (c *Chart) renderWithGenerated(ctx context.Context, request sandbox.Request) (result sandbox.Result, err error) {
	s := c.service
	if plain, _ := s.generatesNothing.Get(c.pinned.Archive); plain {
		result, err = s.sandbox.Render(ctx, request)
		if failure, _ := errors.AsType[*sandbox.Error](err); err == nil && result.Generated == nil || failure != nil && failure.Limit {
			return result, err
		}
	}
	if c.stored, request.Generated, err = chartstore.Generated(ctx, s.hub.Live, client.ObjectKeyFromObject(c.addOn)); err != nil {
		return sandbox.Result{}, err
	}
	result, err = s.sandbox.Render(ctx, request)
	s.generatesNothing.Put(c.pinned.Archive, err == nil && result.Generated == nil, len(c.pinned.Archive))
	return result, err
}

// Done gives the turn back. It lasts from the first render to the last, so that a decoy does not queue again.
func (c *Chart) Done() {
	c.service.turns.yield(ctrl.Request{NamespacedName: client.ObjectKeyFromObject(c.addOn)})
}

// Credentials says where the Secrets of the last render hold what the chart generated.
func (c *Chart) Credentials() []credential.Value {
	return c.credentials
}

// Remember stores what a render generated. It must come before that render is delivered.
func (c *Chart) Remember(ctx context.Context, generated sandbox.Generated, owner metav1.OwnerReference) error {
	return chartstore.PutGenerated(ctx, c.service.hub.Live, client.ObjectKeyFromObject(c.addOn), owner, c.stored, generated)
}
