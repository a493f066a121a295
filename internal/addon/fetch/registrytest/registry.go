// Package registrytest gives tests an OCI registry on loopback, and charts to
// put in it.
package registrytest

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

// Options configure a Registry.
type Options struct {
	// Username and Password, if set, are demanded as basic authentication.
	Username, Password string
}

// Registry serves over TLS until its test ends.
type Registry struct {
	// Host is the address and port.
	Host string
	// CA is the PEM certificate that clients must trust.
	CA []byte

	options  Options
	store    http.Handler
	requests atomic.Int64
	down     atomic.Bool
}

// Start starts an empty registry.
func Start(t testing.TB, o Options) *Registry {
	t.Helper()
	quiet := log.New(io.Discard, "", 0)
	serving, ca := newCertificate(t)
	r := &Registry{CA: ca, options: o, store: registry.New(registry.Logger(quiet))}
	server := httptest.NewUnstartedServer(http.HandlerFunc(r.serve))
	server.Config.ErrorLog = quiet
	server.TLS = &tls.Config{Certificates: []tls.Certificate{serving}, MinVersion: tls.VersionTLS12}
	server.StartTLS()
	t.Cleanup(server.Close)
	r.Host = server.Listener.Addr().String()
	return r
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	r.requests.Add(1)
	username, password, _ := request.BasicAuth()
	switch {
	case r.down.Load():
		http.Error(w, "down for a test", http.StatusServiceUnavailable)
	case r.options != Options{} && r.options != Options{Username: username, Password: password}:
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		http.Error(w, "who are you?", http.StatusUnauthorized)
	default:
		r.store.ServeHTTP(w, request)
	}
}

// Requests counts the requests so far, also refused ones, but not those of Push.
func (r *Registry) Requests() int { return int(r.requests.Load()) }

// SetDown makes the registry answer everything with 503, or serve again.
func (r *Registry) SetDown(down bool) { r.down.Store(down) }

// Push stores archive as Helm does, also while the registry is down, and
// returns the digest of its manifest.
func (r *Registry) Push(t testing.TB, repository, tag string, archive []byte) (digest string) {
	t.Helper()
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	upload := func(mediaType string, blob []byte) (descriptor string) {
		r.write(t, http.MethodPost, "/v2/"+repository+"/blobs/uploads/?digest="+digestOf(blob), "application/octet-stream", blob)
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, mediaType, digestOf(blob), len(blob))
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType,
		upload("application/vnd.cncf.helm.config.v1+json", []byte("{}")),
		upload("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive))
	r.write(t, http.MethodPut, "/v2/"+repository+"/manifests/"+strings.ReplaceAll(tag, "+", "_"), manifestType, manifest)
	return digestOf(manifest)
}

func (r *Registry) write(t testing.TB, method, path, contentType string, body []byte) {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, path, bytes.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	response := httptest.NewRecorder()
	r.store.ServeHTTP(response, request)
	if response.Code != http.StatusCreated {
		t.Fatalf("%s %s: %d %s", method, path, response.Code, response.Body)
	}
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
