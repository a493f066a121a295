// Package metrics is the endpoint that Prometheus scrapes, for hub and agent alike.
package metrics

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
)

// FlagUsage describes --metrics-listen.
const FlagUsage = "the HOST:PORT to serve Prometheus metrics on, over TLS and to callers who may get /metrics (default: none)"

// Serve listens at address, unless that is empty, and serves /metrics in the background until ctx ends.
// The cluster judges each caller.
func Serve(ctx context.Context, address string, cluster *rest.Config, from prometheus.Gatherer) error {
	if address == "" {
		return nil
	}
	guard, err := newGuard(cluster)
	if err != nil {
		return fmt.Errorf("serve metrics: %w", err)
	}
	certificate, err := selfSigned()
	if err != nil {
		return fmt.Errorf("serve metrics: %w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("serve metrics: %w: give --metrics-listen a free HOST:PORT", err)
	}
	// A scrape of the hub goes over the whole fleet.
	const atOnce, patience = 4, 30 * time.Second
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", guard.around(promhttp.HandlerFor(from, promhttp.HandlerOpts{MaxRequestsInFlight: atOnce})))
	server := &http.Server{Handler: routes, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: 5 * time.Minute, ErrorLog: klog.NewStandardLogger("INFO")}
	server.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{certificate}}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		if err := server.ServeTLS(listener, "", ""); ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Metrics are no longer served")
		}
	}()
	return nil
}

// selfSigned only keeps a scraper's token from being read on the wire.
func selfSigned() (tls.Certificate, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}, err
}
