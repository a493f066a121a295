package salvage

import (
	"bufio"
	"context"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	"k8s.io/utils/lru"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	inventoryv1alpha1 "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// These keys hold the objects of a list and of a watch event.
const listItems, eventObject = "items", "object"

// Scheme has the custom kinds that Espalier's programs decode. The API server checks its own kinds with their Go types.
func Scheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(
		addonv1alpha1.Install, addonv1beta1.Install,
		clusterv1.Install, clusterv1alpha1.Install, clusterv1beta1.Install, clusterv1beta2.Install,
		operatorv1.Install, workv1.Install, workv1alpha1.Install, fleet.Install,
		inventoryv1alpha1.AddToScheme,
	)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}

// answerPlans has for each resource a plan that fits an object, a list and a watch event alike.
var answerPlans = sync.OnceValue(func() map[schema.GroupVersionResource]*plan {
	all := map[schema.GroupVersionResource]*plan{}
	for kind, t := range Scheme().AllKnownTypes() {
		if !reflect.PointerTo(t).Implements(reflect.TypeFor[metav1.Object]()) || planFor(t) == nil {
			continue
		}
		object := planFor(t)
		fields := maps.Clone(object.fields)
		fields[listItems] = &plan{each: object}
		fields[eventObject] = object
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		all[resource] = &plan{fields: fields}
	}
	return all
})

// resourceOf reads a path such as /apis/GROUP/VERSION/namespaces/NAMESPACE/RESOURCE/NAME.
func resourceOf(request *http.Request) schema.GroupVersionResource {
	_, rest, _ := strings.Cut(request.URL.Path, "/apis/")
	parts := strings.Split(rest, "/")
	if len(parts) > 4 && parts[2] == "namespaces" {
		parts = slices.Delete(parts, 2, 4)
	}
	if len(parts) < 3 {
		return schema.GroupVersionResource{}
	}
	return schema.GroupVersionResource{Group: parts[0], Version: parts[1], Resource: parts[2]}
}

type transport struct {
	next http.RoundTripper
}

// Transport mends an API server's answers. It tells of the damage as the request's context says, and by default in the log.
func Transport(next http.RoundTripper) http.RoundTripper {
	return transport{next}
}

func (t transport) WrappedRoundTripper() http.RoundTripper {
	return t.next
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices || !strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeJSON) {
		return response, err
	}
	if p := answerPlans()[resourceOf(request)]; p != nil {
		response.Body = &body{Closer: response.Body, lines: bufio.NewReader(response.Body), plan: p, report: reporterOf(request.Context())}
		response.ContentLength = -1
	}
	return response, nil
}

// body mends line by line. The API server ends each object, list and watch event with its only line break.
type body struct {
	io.Closer
	lines  *bufio.Reader
	plan   *plan
	report func(Damage)

	unread []byte
	err    error
}

func (b *body) Read(into []byte) (int, error) {
	if len(b.unread) == 0 && b.err == nil {
		b.unread, b.err = b.lines.ReadBytes('\n')
		mended, damage := mend(b.unread, b.plan.flawsIn(b.unread), true)
		b.unread = mended
		for _, d := range damage {
			b.report(d)
		}
	}
	if len(b.unread) == 0 {
		return 0, b.err
	}
	n := copy(into, b.unread)
	b.unread = b.unread[n:]
	if len(b.unread) == 0 {
		b.unread = nil // A watch would hold its last event for hours.
	}
	return n, nil
}

type reporterKey struct{}

// WithReporter makes the requests under a context call report, once for each damaged object and from any goroutine.
func WithReporter(ctx context.Context, report func(Damage)) context.Context {
	return context.WithValue(ctx, reporterKey{}, once(report))
}

// ReportTo is WithReporter for all requests of a client, whose caches make theirs under contexts of their own. It must be wrapped around Transport.
func ReportTo(report func(Damage)) func(http.RoundTripper) http.RoundTripper {
	report = once(report)
	return func(next http.RoundTripper) http.RoundTripper { return reporting{transport{next}, report} }
}

type reporting struct {
	transport
	report func(Damage)
}

func (r reporting) RoundTrip(request *http.Request) (*http.Response, error) {
	return r.next.RoundTrip(request.WithContext(context.WithValue(request.Context(), reporterKey{}, r.report)))
}

func reporterOf(ctx context.Context) func(Damage) {
	if report, set := ctx.Value(reporterKey{}).(func(Damage)); set {
		return report
	}
	return logOnce
}

// Log writes damage to the program's log.
func Log(d Damage) {
	klog.Background().Info("Cannot read an object whole", "detail", d.String())
}

var logOnce = once(Log)

func once(report func(Damage)) func(Damage) {
	const remembered = 4096
	seen := lru.New(remembered)
	return func(d Damage) {
		key := Damage{Object: d.Object, InStatus: d.InStatus}
		if _, repeated := seen.Get(key); !repeated {
			seen.Add(key, nil)
			report(d)
		}
	}
}
