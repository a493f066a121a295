// Package webhook serves the hub's webhooks over TLS, and keeps the API server's trust in them current.
//
// It runs on every replica, before election and apart from the controllers'
// caches: those caches cannot fill until add-on conversion works.
package webhook

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
)

// Server serves Routes under a certificate for Host.
type Server struct {
	Config *rest.Config
	Host   string
	Listen string
	Routes *http.ServeMux
	// Serving is told of each certificate that comes into use.
	Serving func(*x509.Certificate)
}

// lastCalls is how long a replica that is ending goes on answering. An API server keeps its connections
// open, also after the Service has dropped this replica, and fails a call on one that is closed under it.
const lastCalls = time.Second

// closingAfter tells callers to hang up once ctx has ended.
func (s Server) closingAfter(ctx context.Context) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		s.Routes.ServeHTTP(w, r)
	})
}

// Run serves until ctx ends.
func (s Server) Run(ctx context.Context) error {
	trust, err := newTrust(s.Config, s.Host, s.Serving)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.Listen)
	if err != nil {
		return fmt.Errorf("serve webhooks: %w: stop what holds the port, or choose another with --webhook-listen", err)
	}
	s.Routes.HandleFunc(layout.ReadyPath, func(w http.ResponseWriter, _ *http.Request) {
		if !trust.published.Load() {
			http.Error(w, "the API server has not been given the webhooks' CA yet", http.StatusServiceUnavailable)
		}
	})
	s.Routes.HandleFunc(layout.LivePath, func(http.ResponseWriter, *http.Request) {})
	server := &http.Server{
		Handler:           s.closingAfter(ctx),
		ReadHeaderTimeout: 10 * time.Second,
		ErrorLog:          klog.NewStandardLogger("INFO"),
		TLSConfig:         &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: trust.certificate},
	}

	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { trust.maintain(ctx) })
	running.Go(func() {
		<-ctx.Done()
		timing.Pause(context.WithoutCancel(ctx), lastCalls)
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		_ = server.Shutdown(draining) // The process is ending either way.
	})
	if err := server.ServeTLS(listener, "", ""); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serve webhooks: %w", err)
	}
	return nil
}
