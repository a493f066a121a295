package transfer

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"

	"github.com/espalier-fleet/espalier/internal/process/egress"
)

// Every error of a fetch is one of these, or that of its context.
var (
	ErrInvalid     = errors.New("invalid source")
	ErrUnreachable = errors.New("unreachable")
	ErrUntrusted   = errors.New("untrusted certificate")
	ErrRefused     = errors.New("access refused")
	ErrNotFound    = errors.New("not found")
	ErrNotChart    = errors.New("not a chart")
	ErrTooLarge    = errors.New("too large")
	ErrCorrupt     = errors.New("wrong digest")
)

// failure is an error in this package's own words, and so is safe to show.
type failure struct {
	kind   error
	detail string
}

func (f *failure) Error() string { return f.kind.Error() + ": " + f.detail }
func (f *failure) Unwrap() error { return f.kind }

// Failf makes an error of a kind such as ErrNotFound.
func Failf(kind error, format string, args ...any) error {
	return &failure{kind, fmt.Sprintf(format, args...)}
}

// StatusFailure explains an HTTP status. secretField is where the user names
// credentials.
func StatusFailure(status int, secretField string) error {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return Failf(ErrRefused, "the server answered %d: check the chart's name, and name a Secret with credentials that may read it in %s", status, secretField)
	case http.StatusNotFound, http.StatusGone:
		return Failf(ErrNotFound, "check the address, the chart's name and its version")
	}
	return Failf(ErrUnreachable, "the server answered %d %s: check that it is healthy", status, http.StatusText(status))
}

// Explain puts an error of the network into words. It passes on no text: that
// of net/http quotes URLs, which may be signed, and what a server sent.
func Explain(ctx context.Context, err error) error {
	if own, ok := errors.AsType[*failure](err); ok {
		return own
	}
	if errors.Is(err, egress.ErrRefused) {
		return Failf(ErrInvalid, "%v", egress.ErrRefused)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		if is[x509.HostnameError](untrusted) {
			return Failf(ErrUntrusted, "the server's certificate is for another name: use that name, or replace the certificate")
		}
		if invalid, ok := errors.AsType[x509.CertificateInvalidError](untrusted); ok && invalid.Reason == x509.Expired {
			return Failf(ErrUntrusted, "the server's certificate has expired or is not valid yet: renew it")
		}
		return Failf(ErrUntrusted, "no known authority signed the server's certificate: name a Secret with its CA in caSecretRef")
	}
	cause := "the connection broke, or the answer made no sense"
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, http.ErrSchemeMismatch), is[tls.RecordHeaderError](err):
		return Failf(ErrUnreachable, "the server does not speak TLS: give it a certificate, or ask for plain HTTP")
	case is[*net.DNSError](err):
		cause = "the server's name does not resolve"
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = "the connection was refused"
	case isNetwork && network.Timeout():
		cause = "the server did not answer in time"
	}
	return Failf(ErrUnreachable, "%s: check the address, and that the server can be reached", cause)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
