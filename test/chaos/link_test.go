package chaos

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/cert"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// link stands between one program and an API server. It ends TLS in order to
// answer in the server's place, and passes a client certificate's user on by impersonation.
type link struct {
	url  string
	wire *wire
	// delay and skew are durations.
	delay, skew atomic.Int64
	refusal     atomic.Pointer[refusal]
	// expired hears of each request under a certificate that has run out.
	expired func()
	// certificates holds the serial number of each that was used.
	certificates sync.Map

	roots              *x509.CertPool
	asItComes, asAdmin *httputil.ReverseProxy
}

type refusal struct {
	code        int
	afterCommit bool
}

func newLink(t *testing.T, to Cluster, expired func()) *link {
	t.Helper()
	l := &link{expired: expired}
	serving, servingErr := to.ServingCertificate()
	target, targetErr := url.Parse(to.Config.Host)
	roots, rootsErr := cert.NewPoolFromBytes(to.Config.CAData)
	admin, adminErr := rest.TransportFor(to.Config)
	// A server ends a connection after an anonymous request. A dialer keeps client-go from sharing that connection with other links.
	unshared := rest.AnonymousClientConfig(to.Config)
	unshared.Dial = new(net.Dialer).DialContext
	anonymous, anonymousErr := rest.TransportFor(unshared)
	Must(t, errors.Join(servingErr, targetErr, rootsErr, adminErr, anonymousErr))
	l.roots, l.asAdmin, l.asItComes = roots, l.proxy(target, admin), l.proxy(target, anonymous)

	server := httptest.NewUnstartedServer(l)
	l.wire = &wire{Listener: server.Listener}
	server.Listener = l.wire
	server.EnableHTTP2 = true
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{serving}, ClientAuth: tls.RequestClientCert, MinVersion: tls.VersionTLS12}
	server.StartTLS()
	t.Cleanup(func() {
		l.wire.cut()
		server.Close()
	})
	l.url = server.URL
	return l
}

func (l *link) proxy(target *url.URL, via http.RoundTripper) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: via, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		ModifyResponse: func(response *http.Response) error {
			response.Body = delayed{response.Body, &l.delay}
			return nil
		},
		ErrorHandler: func(_ http.ResponseWriter, r *http.Request, _ error) {
			// A server that is down leaves no connection standing.
			if r.Context().Err() == nil {
				l.wire.drop()
			}
		},
	}
}

func (l *link) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !timing.Pause(r.Context(), time.Duration(l.delay.Load())) {
		return
	}
	forward := l.asItComes
	if presented := r.TLS.PeerCertificates; len(presented) > 0 {
		leaf := presented[0]
		if _, err := leaf.Verify(x509.VerifyOptions{Roots: l.roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}); err != nil {
			l.expired()
			refuse(w, http.StatusUnauthorized)
			return
		}
		l.certificates.Store(leaf.SerialNumber.String(), true)
		forward = l.asAdmin
		r.Header.Set(transport.ImpersonateUserHeader, leaf.Subject.CommonName)
		r.Header[transport.ImpersonateGroupHeader] = leaf.Subject.Organization
	}
	if ahead := time.Duration(l.skew.Load()); ahead != 0 {
		skewRequest(r, ahead)
	}
	switch refused := l.refusal.Load(); {
	case refused == nil || refused.afterCommit && r.Method == http.MethodGet:
		forward.ServeHTTP(w, r)
	case refused.afterCommit:
		forward.ServeHTTP(httptest.NewRecorder(), r)
		fallthrough
	default:
		refuse(w, refused.code)
	}
}

func refuse(w http.ResponseWriter, code int) {
	status := apierrors.NewGenericServerResponse(code, "", schema.GroupResource{}, "", "refused by the test", 0, false).ErrStatus
	status.APIVersion = "v1"
	status.Kind = "Status"
	if code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(status)
}

// delayed holds up each piece of an answer, and so a watch's events.
type delayed struct {
	io.ReadCloser
	delay *atomic.Int64
}

func (d delayed) Read(p []byte) (int, error) {
	n, err := d.ReadCloser.Read(p)
	if n > 0 {
		time.Sleep(time.Duration(d.delay.Load()))
	}
	return n, err
}
