package monitoring

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/wait"
	recordutil "k8s.io/client-go/tools/record/util"
	"k8s.io/client-go/tools/reference"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
)

const (
	// eventsPerSecond is a fortieth of the heartbeats of 2,000 clusters.
	eventsPerSecond, eventBurst = 5, 25
	// Warnings have room for the loss of a whole fleet, and are then sent within a quarter of an hour.
	roomForWarnings, roomForRoutine = 4096, 256
	// warningsPerObject is how many one object gets before it is held to one a minute.
	warningsPerObject = 20
	// repeatAfter is half of the time that Kubernetes keeps an event.
	repeatAfter = 30 * time.Minute
)

type eventResult string

const (
	sent       eventResult = "sent"
	failed     eventResult = "failed"
	dropped    eventResult = "dropped"
	summarised eventResult = "summarised"
)

// notice is what an event says. The zero value says nothing.
type notice struct {
	severity, action, reason, message string
}

// occurrence tells a new event from one that two observers report, or one pass after another.
type occurrence struct {
	uid                      types.UID
	version, reason, message string
}

// queue sends events one at a time, warnings first. A lane that is full loses its oldest.
type queue struct {
	scheme   *runtime.Scheme
	create   func(context.Context, *eventsv1.Event) error
	instance string
	outcomes *prometheus.CounterVec
	added    timing.Signal
	// pace keeps one object that flaps from pushing the warnings about the others out.
	pace *timing.Pacer[types.UID]

	mu                sync.Mutex
	warnings, routine []*eventsv1.Event
	recent            *cache.LRUExpireCache
}

func newQueue(scheme *runtime.Scheme, create func(context.Context, *eventsv1.Event) error) *queue {
	const longestInstance = 128
	host, _ := os.Hostname() // The program's name will do without it.
	q := &queue{
		scheme:   scheme,
		create:   create,
		instance: wording.Shorten(layout.Hub+"-"+host, longestInstance),
		added:    timing.NewSignal(),
		recent:   cache.NewLRUExpireCache(roomForWarnings),
		pace:     timing.NewPacer[types.UID](warningsPerObject, time.Minute),
		outcomes: prometheus.NewCounterVec(
			prometheus.CounterOpts{Name: "espalier_hub_events_total", Help: "Events, by type and by what became of them."},
			[]string{"type", "outcome"},
		),
	}
	// A counter that appears only with its first count shows no increase.
	for _, o := range []eventResult{sent, failed, dropped} {
		q.counter(corev1.EventTypeWarning, o)
		q.counter(corev1.EventTypeNormal, o)
	}
	q.counter(corev1.EventTypeNormal, summarised)
	return q
}

func (q *queue) counter(severity string, o eventResult) prometheus.Counter {
	return q.outcomes.WithLabelValues(severity, string(o))
}

func (q *queue) length() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "espalier_hub_events_queued", Help: "Events that wait to be sent."}, func() float64 {
		q.mu.Lock()
		defer q.mu.Unlock()
		return float64(len(q.warnings) + len(q.routine))
	})
}

func (q *queue) add(object client.Object, n notice) {
	if n == (notice{}) {
		return
	}
	regarding, err := reference.GetReference(q.scheme, object)
	if err != nil {
		q.counter(n.severity, failed).Inc()
		return
	}
	const longestReason, longestNote = 128, 1024
	now := time.Now()
	event := &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: cmp.Or(regarding.Namespace, metav1.NamespaceDefault),
			Name:      recordutil.GenerateEventName(regarding.Name, now.UnixNano()),
		},
		EventTime:           metav1.NewMicroTime(now),
		ReportingController: layout.Hub,
		ReportingInstance:   q.instance,
		Regarding:           *regarding,
		Type:                n.severity,
		Action:              n.action,
		Reason:              wording.Shorten(n.reason, longestReason),
		Note:                wording.Shorten(program.Printable(n.message), longestNote),
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	lane := &q.routine
	room := roomForRoutine
	if n.severity == corev1.EventTypeWarning {
		key := occurrence{regarding.UID, regarding.ResourceVersion, event.Reason, event.Note}
		if _, repeated := q.recent.Get(key); repeated {
			return
		}
		if q.pace.Take(regarding.UID, now) > 0 {
			q.counter(n.severity, dropped).Inc()
			return
		}
		q.recent.Add(key, nil, repeatAfter)
		lane = &q.warnings
		room = roomForWarnings
	}
	*lane = append(*lane, event)
	if len(*lane) > room {
		pop(lane)
		q.counter(n.severity, dropped).Inc()
	}
	q.added.Notify()
}

func pop(lane *[]*eventsv1.Event) (first *eventsv1.Event) {
	if len(*lane) > 0 {
		first, (*lane)[0], *lane = (*lane)[0], nil, (*lane)[1:]
	}
	return first
}

func (q *queue) next() *eventsv1.Event {
	q.mu.Lock()
	defer q.mu.Unlock()
	if warning := pop(&q.warnings); warning != nil {
		return warning
	}
	return pop(&q.routine)
}

func (q *queue) run(ctx context.Context) {
	// The turn comes before the choice, so that a warning that arrives meanwhile gets it.
	for turns := rate.NewLimiter(eventsPerSecond, eventBurst); turns.Wait(ctx) == nil; {
		event := q.next()
		for ; event == nil; event = q.next() {
			if !q.added.Wait(ctx, 0) {
				return
			}
		}
		if err := q.send(ctx, event); err != nil {
			q.counter(event.Type, failed).Inc()
			klog.FromContext(ctx).V(2).Info("Cannot record an event", "reason", event.Reason, "object", event.Regarding.Name, "cause", err)
		} else {
			q.counter(event.Type, sent).Inc()
		}
	}
}

// send outlasts a restart of the API server.
func (q *queue) send(ctx context.Context, event *eventsv1.Event) error {
	const patience = 10 * time.Second
	var last error
	err := wait.ExponentialBackoffWithContext(ctx, wait.Backoff{Duration: 5 * time.Second, Steps: 12}, func(ctx context.Context) (bool, error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		last = client.IgnoreAlreadyExists(q.create(ctx, event))
		answer, answered := errors.AsType[*apierrors.StatusError](last)
		refused := answered && answer.Status().Code < http.StatusInternalServerError && !apierrors.IsTooManyRequests(last)
		return last == nil || refused, nil
	})
	return cmp.Or(last, err)
}
