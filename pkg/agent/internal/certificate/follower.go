package certificate

import (
	"context"
	"sync/atomic"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	certificatesclient "k8s.io/client-go/kubernetes/typed/certificates/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
)

// followFor is how long a watch is trusted before the hub is asked again.
const followFor = time.Minute

// Follower submits a request for a key that was just made, and watches it, so that no read is needed. The zero value is ready.
type Follower struct {
	asked  string
	until  time.Time
	latest *atomic.Pointer[certificatesv1.CertificateSigningRequest]
}

// Submit is Request.Submit. It calls changed when the request does, at most until lifetime ends.
func (f *Follower) Submit(
	lifetime, ctx context.Context,
	api certificatesclient.CertificateSigningRequestInterface,
	r Request,
	changed func(),
) (*certificatesv1.CertificateSigningRequest, error) {
	submit := r.Submit
	if f.asked != r.name() {
		submit = r.create
		f.asked = r.name()
		f.until = time.Time{}
	} else if time.Now().Before(f.until) {
		if csr := f.latest.Load(); csr != nil {
			return csr, nil
		}
	}
	csr, err := submit(ctx, api)
	if err != nil {
		return nil, err
	}
	latest := new(atomic.Pointer[certificatesv1.CertificateSigningRequest])
	latest.Store(csr)
	f.latest = latest
	f.until = time.Now().Add(followFor)
	go func() {
		watching, cancel := context.WithTimeout(lifetime, followFor)
		defer cancel()
		follow(watching, api, latest, changed)
	}()
	return csr, nil
}

// follow keeps latest current until it is answered, and clears it if the watch ends first.
func follow(
	ctx context.Context,
	api certificatesclient.CertificateSigningRequestInterface,
	latest *atomic.Pointer[certificatesv1.CertificateSigningRequest],
	changed func(),
) {
	answered := func() bool {
		state, _ := join.StateOf(latest.Load())
		return state == join.Issued || state == join.Refused
	}
	if answered() {
		return
	}
	if events, err := api.Watch(ctx, metav1.SingleObject(latest.Load().ObjectMeta)); err == nil {
		defer events.Stop()
		for event := range events.ResultChan() {
			csr, ok := event.Object.(*certificatesv1.CertificateSigningRequest)
			if !ok || event.Type == watch.Deleted {
				break
			}
			latest.Store(csr)
			changed()
			if answered() {
				return
			}
		}
	}
	latest.Store(nil)
}
