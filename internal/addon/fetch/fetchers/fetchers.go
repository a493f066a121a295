package fetchers

import (
	"context"
	"time"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/oci"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/repository"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/process/egress"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// fetchTimeout leaves a pass the time to say that a server did not answer.
const fetchTimeout = 40 * time.Second

// Fetch gets the chart that a config names, and gives a *reason.Outcome for whatever is wrong with the source.
func Fetch(ctx context.Context, lookup objectref.Lookup, source *fleet.ChartSource, guard egress.Guard) (fetched transfer.Fetched, err error) {
	if source.ConfigMapRef == nil && source.OCI == nil && source.Repository == nil {
		return fetched, reason.Faultf(reason.ChartInvalid, "it names no chart: give one of oci, repository and configMapRef")
	}
	if source.ConfigMapRef != nil {
		fetched.Archive, err = lookup.Value(ctx, objectref.ConfigMapKind(), *source.ConfigMapRef, chartstore.FileKey)
		fetched.Digest = "sha256:" + chartstore.Sum(fetched.Archive)
		return fetched, err
	}
	fetching, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var a transfer.Access
	if chart := source.OCI; chart != nil {
		if a, err = access(ctx, lookup, chart.PullSecretRef, chart.CASecretRef); err != nil {
			return fetched, err
		}
		a.PlainHTTP = chart.PlainHTTP
		a.Guard = guard
		fetched, err = oci.FromOCI(fetching, chart.Ref, a)
	} else {
		from := source.Repository
		if a, err = access(ctx, lookup, from.SecretRef, from.CASecretRef); err != nil {
			return fetched, err
		}
		a.PlainHTTP = from.PlainHTTP
		a.Guard = guard
		fetched, err = repository.FromRepository(fetching, from.URL, from.Name, from.Version, a)
	}
	if err != nil && ctx.Err() == nil {
		err = reason.Faultf(reason.ChartUnavailable, "%v", err)
	}
	return fetched, err
}

func access(ctx context.Context, lookup objectref.Lookup, credentials *fleet.Reference, ca *fleet.KeyReference) (a transfer.Access, err error) {
	if credentials != nil {
		a.Secret, err = lookup.Data(ctx, objectref.SecretKind(), *credentials)
	}
	if ca != nil && err == nil {
		a.CA, err = lookup.Value(ctx, objectref.SecretKind(), *ca, "ca.crt")
	}
	return a, err
}
