// Package metrics is the endpoint that Prometheus scrapes, for hub and agent alike.
package metrics

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"k8s.io/klog/v2"
)

// FlagUsage describes --metrics-listen.
const FlagUsage = "the HOST:PORT to serve Prometheus metrics on, without TLS or authentication (default: none)"

// Serve listens at address, unless that is empty, and serves /metrics in the background until ctx ends.
func Serve(ctx context.Context, address string, from prometheus.Gatherer) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("serve metrics: %w: give --metrics-listen a free HOST:PORT", err)
	}
	// A scrape of the hub goes over the whole fleet, and anyone who reaches the port may ask for one.
	const atOnce, patience = 4, 30 * time.Second
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(from, promhttp.HandlerOpts{MaxRequestsInFlight: atOnce}))
	server := &http.Server{Handler: routes, ReadTimeout: patience, WriteTimeout: patience, IdleTimeout: 5 * time.Minute, ErrorLog: klog.NewStandardLogger("INFO")}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		if err := server.Serve(listener); ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Metrics are no longer served")
		}
	}()
	return nil
}
