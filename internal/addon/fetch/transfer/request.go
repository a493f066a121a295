package transfer

import (
	"context"
	"time"

	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// passTimeout leaves a controller's pass the time to say that a server did not answer.
const passTimeout = 40 * time.Second

// Login is how a source names its Secrets. Either may be nil.
type Login struct {
	Secret    *fleet.Reference
	CA        *fleet.KeyReference
	PlainHTTP bool
}

// References are those of a source with this login.
func (l Login) References() objectref.List {
	var all objectref.List
	all.Add(objectref.SecretKind(), l.Secret)
	all.AddKey(objectref.SecretKind(), l.CA)
	return all
}

// Run reads the login's Secrets, and turns a failure of download into a fault.
func Run(ctx context.Context, request fetch.Request, login Login, download func(context.Context, Access) (fetch.Fetched, error)) (fetch.Fetched, error) {
	access := Access{PlainHTTP: login.PlainHTTP, Guard: request.Guard}
	var err error
	if login.Secret != nil {
		if access.Secret, err = request.Lookup.Data(ctx, objectref.SecretKind(), *login.Secret); err != nil {
			return fetch.Fetched{}, err
		}
	}
	if login.CA != nil {
		if access.CA, err = request.Lookup.Value(ctx, objectref.SecretKind(), *login.CA, "ca.crt"); err != nil {
			return fetch.Fetched{}, err
		}
	}
	bounded, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	fetched, err := download(bounded, access)
	if err != nil && ctx.Err() == nil {
		err = reason.Faultf(reason.ChartUnavailable, "%v", err)
	}
	return fetched, err
}
