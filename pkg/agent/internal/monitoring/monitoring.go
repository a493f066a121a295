// Package monitoring holds the figures that only a cluster's own agent knows.
package monitoring

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"k8s.io/client-go/util/cert"
)

// Metrics are those of one process. The times are absent until there is one, as on a replica that has never led.
type Metrics struct {
	*prometheus.Registry
	repairs           prometheus.Counter
	expiry, heartbeat *prometheus.GaugeVec
}

// New returns metrics that have counted nothing.
func New() *Metrics {
	gauge := func(name, help string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, nil)
	}
	m := &Metrics{
		Registry: prometheus.NewRegistry(),
		repairs: prometheus.NewCounter(
			prometheus.CounterOpts{
				Name: "espalier_agent_drift_repairs_total",
				Help: "Times that a delivered object was restored after something else changed or deleted it.",
			},
		),
		expiry:    gauge("espalier_agent_certificate_expiry_timestamp_seconds", "When the certificate that the agent uses for the hub expires."),
		heartbeat: gauge("espalier_agent_last_heartbeat_timestamp_seconds", "When the hub last took a heartbeat."),
	}
	m.MustRegister(m.repairs, m.expiry, m.heartbeat, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Repaired counts one repair of drift.
func (m *Metrics) Repaired() {
	m.repairs.Inc()
}

// Heard notes that the hub has taken a heartbeat.
func (m *Metrics) Heard() {
	m.heartbeat.WithLabelValues().Set(float64(time.Now().Unix()))
}

// Uses notes the certificate of a new session.
func (m *Metrics) Uses(certificatePEM []byte) {
	if chain, err := cert.ParseCertsPEM(certificatePEM); err == nil {
		m.expiry.WithLabelValues().Set(float64(chain[0].NotAfter.Unix()))
	}
}

// Resign drops the times, which another replica now keeps.
func (m *Metrics) Resign() {
	m.expiry.Reset()
	m.heartbeat.Reset()
}
