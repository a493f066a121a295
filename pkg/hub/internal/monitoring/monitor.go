// Package monitoring tells Prometheus how the fleet stands, and records each change of state as an Event.
//
// It reads only what the controllers' caches hold, and no figure has a label for a cluster.
package monitoring

import (
	"context"
	"crypto/x509"
	"fmt"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	controllermetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/espalier-fleet/espalier/internal/process/metrics"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// Monitor lasts as long as the process, through any number of terms.
type Monitor struct {
	registry *prometheus.Registry
	events   *queue
	webhook  *prometheus.GaugeVec
	// leading is nil between terms.
	leading atomic.Pointer[control.Hub]
}

// New returns a Monitor that writes its events with live.
func New(live client.Client) *Monitor {
	m := &Monitor{
		registry: prometheus.NewRegistry(),
		events:   newQueue(live.Scheme(), func(ctx context.Context, event *eventsv1.Event) error { return live.Create(ctx, event) }),
		webhook: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "espalier_hub_webhook_certificate_expiry_timestamp_seconds", Help: "When the certificate that this replica serves its webhooks with expires.",
		}, nil),
	}
	m.registry.MustRegister(fleetCollector{&m.leading}, m.webhook, m.events.outcomes, m.events.length())
	return m
}

// Run sends events until ctx ends, and serves metrics at listen unless that is empty.
func (m *Monitor) Run(ctx context.Context, listen string, config *rest.Config) error {
	if err := metrics.Serve(ctx, listen, config, prometheus.Gatherers{m.registry, controllermetrics.Registry}); err != nil {
		return err
	}
	m.events.run(ctx)
	return nil
}

// SetUp follows the hub's caches for one term, which ends with ctx.
func (m *Monitor) SetUp(ctx context.Context, hub *control.Hub) error {
	if err := observe(ctx, hub, m.events); err != nil {
		return fmt.Errorf("watch for changes of state: %w", err)
	}
	m.leading.Store(hub)
	context.AfterFunc(ctx, func() { m.leading.CompareAndSwap(hub, nil) })
	return nil
}

// Warn records a controller's alarm as a Warning event, and never blocks.
func (m *Monitor) Warn(object client.Object, alarm metav1.Condition) {
	m.events.add(object, notice{severity: corev1.EventTypeWarning, action: alarm.Type, reason: alarm.Reason, message: alarm.Message})
}

// Serving notes the webhooks' certificate.
func (m *Monitor) Serving(certificate *x509.Certificate) {
	m.webhook.WithLabelValues().Set(float64(certificate.NotAfter.Unix()))
}
