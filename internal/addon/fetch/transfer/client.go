package transfer

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/client-go/transport"

	"github.com/espalier-fleet/espalier/internal/version"
)

const (
	// stepTimeout lets a server that says nothing fail long before Timeout.
	stepTimeout  = 20 * time.Second
	maxRedirects = 10
)

// NewClient returns a client for one fetch. Close its idle connections after.
func NewClient(access Access) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(access.CA) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(access.CA) {
			return nil, Failf(ErrInvalid, "the CA holds no PEM certificate: correct the Secret in caSecretRef")
		}
		config.RootCAs = roots
	}
	return &http.Client{
		CheckRedirect: checkRedirect,
		Transport: transport.NewUserAgentRoundTripper(version.UserAgent(), &http.Transport{
			// Every request passes here, also a redirect's and a token service's.
			Proxy: func(request *http.Request) (*url.URL, error) {
				if request.URL.Scheme == "http" && !access.PlainHTTP {
					return nil, Failf(ErrUntrusted, "it would take the chart or send a login without TLS: use https throughout, or set plainHTTP")
				}
				return access.Guard.Proxy(request)
			},
			DialContext:            access.Guard.Dial,
			TLSClientConfig:        config,
			TLSHandshakeTimeout:    stepTimeout,
			ResponseHeaderTimeout:  stepTimeout,
			MaxResponseHeaderBytes: 64 << 10,
		}),
	}, nil
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) >= maxRedirects:
		return Failf(ErrUnreachable, "the server redirected %d times: check its configuration", maxRedirects)
	case !IsWeb(next.URL):
		return Failf(ErrUnreachable, "the server redirected to an address that is not http or https: check its configuration")
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme == "http":
		return Failf(ErrUntrusted, "the server redirected from https to http: have it keep to https")
	}
	// net/http would send credentials on to a subdomain or another port.
	if !SameOrigin(next.URL, via[0].URL) {
		next.Header.Del("Authorization")
	}
	next.Header.Del("Referer")
	return nil
}

// IsWeb reports whether u is an HTTP or HTTPS address with a host.
func IsWeb(u *url.URL) bool { return (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" }

// SameOrigin reports whether a and b have the same scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && portOf(a) == portOf(b)
}

func portOf(u *url.URL) string {
	if u.Scheme == "http" {
		return cmp.Or(u.Port(), "80")
	}
	return cmp.Or(u.Port(), "443")
}

// ReadAtMost reads body, unless it is declared or found to be over limit.
func ReadAtMost(body io.Reader, declared, limit int64, what string) ([]byte, error) {
	if declared > limit {
		return nil, TooLarge(what, limit)
	}
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge(what, limit)
	}
	return data, err
}

// TooLarge is the error for a download of more than limit bytes.
func TooLarge(what string, limit int64) error {
	return Failf(ErrTooLarge, "the %s is larger than the limit of %d MiB: publish a smaller one", what, limit>>20)
}
