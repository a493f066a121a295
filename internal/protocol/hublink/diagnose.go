package hublink

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Reasons why a link does not work.
const (
	ReasonUnreachable   = "HubUnreachable"
	ReasonUntrusted     = "HubCertificateUntrusted"
	ReasonNotKubernetes = "HubNotKubernetes"
	ReasonRejected      = "CredentialRejected"
	ReasonForbidden     = "AccessDenied"
	ReasonFailing       = "HubRequestFailed"
)

// Fault is a failed call to the hub, put in a person's terms.
type Fault struct {
	Reason  string
	Message string
}

func (f Fault) Error() string {
	return f.Message
}

// Diagnose explains an error from a call over the link.
func (l Link) Diagnose(err error) Fault {
	var (
		untrusted *tls.CertificateVerificationError
		notTLS    tls.RecordHeaderError
		network   *net.OpError
		transport *url.Error
	)
	credential := "the client certificate"
	remedy := "it has expired, or the hub's client CA has changed"
	if l.Token != "" {
		credential = "the join token"
		remedy = `it has expired, was revoked or is for another hub; make a new one with "espalier token create"`
	}
	hub := "the hub at " + l.Server
	if proxy, err := url.Parse(l.ProxyURL); err == nil && proxy.Host != "" {
		hub += " (through the proxy " + proxy.Host + ")"
	}
	switch {
	case errors.As(err, &untrusted):
		return Fault{
			ReasonUntrusted,
			fmt.Sprintf(
				"%s has an untrusted certificate (%v): run \"espalier join\" with its CA in --hub-ca-data or --ca-file, and a proxy's in --proxy-ca-file",
				hub,
				untrusted.Err,
			),
		}
	case errors.As(err, &notTLS), errors.Is(err, http.ErrSchemeMismatch):
		return l.NotKubernetes("it does not speak TLS")
	case apierrors.IsUnauthorized(err):
		return Fault{ReasonRejected, fmt.Sprintf("%s rejected %s: %s", hub, credential, remedy)}
	case apierrors.IsForbidden(err):
		return Fault{ReasonForbidden, fmt.Sprintf("%s refused: %v", hub, err)}
	case errors.Is(err, context.DeadlineExceeded):
		return unreachable(hub, "no answer in time")
	case errors.As(err, &network):
		return unreachable(hub, network.Err.Error())
	case errors.As(err, &transport):
		return unreachable(hub, transport.Err.Error())
	}
	return Fault{ReasonFailing, fmt.Sprintf("%s answered: %v", hub, err)}
}

// NotKubernetes is the fault of an address where something else answers.
func (l Link) NotKubernetes(evidence string) Fault {
	return Fault{ReasonNotKubernetes, fmt.Sprintf("%s answers but is not a Kubernetes API server (%s): check the address and port", l.Server, evidence)}
}

func unreachable(hub, cause string) Fault {
	return Fault{ReasonUnreachable, fmt.Sprintf("%s is unreachable (%s): check the address, and that a firewall or proxy lets this cluster out", hub, cause)}
}
