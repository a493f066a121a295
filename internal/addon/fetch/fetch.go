package fetch

import (
	"context"
	"time"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/process/egress"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// fetchTimeout leaves a pass the time to say that a server did not answer.
const fetchTimeout = 40 * time.Second

// Fetch gets the chart that a config names, and gives a *kube.Fault for whatever is wrong with the source.
func Fetch(ctx context.Context, lookup objectref.Lookup, source *fleet.ChartSource, guard egress.Guard) (fetched Fetched, err error) {
	if source.ConfigMapRef == nil && source.OCI == nil && source.Repository == nil {
		return fetched, reason.Faultf("ChartInvalid", "it names no chart: give one of oci, repository and configMapRef")
	}
	if source.ConfigMapRef != nil {
		fetched.Archive, err = lookup.Value(ctx, objectref.ConfigMapKind(), *source.ConfigMapRef, chartstore.FileKey)
		fetched.Digest = "sha256:" + chartstore.Sum(fetched.Archive)
		return fetched, err
	}
	fetching, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	var a Access
	if oci := source.OCI; oci != nil {
		if a, err = access(ctx, lookup, oci.PullSecretRef, oci.CASecretRef); err != nil {
			return fetched, err
		}
		a.PlainHTTP = oci.PlainHTTP
		a.Guard = guard
		fetched, err = FromOCI(fetching, oci.Ref, a)
	} else {
		repository := source.Repository
		if a, err = access(ctx, lookup, repository.SecretRef, repository.CASecretRef); err != nil {
			return fetched, err
		}
		a.PlainHTTP = repository.PlainHTTP
		a.Guard = guard
		fetched, err = FromRepository(fetching, repository.URL, repository.Name, repository.Version, a)
	}
	if err != nil && ctx.Err() == nil {
		err = reason.Faultf("ChartUnavailable", "%v", err)
	}
	return fetched, err
}

func access(ctx context.Context, lookup objectref.Lookup, credentials *fleet.Reference, ca *fleet.KeyReference) (a Access, err error) {
	if credentials != nil {
		a.Secret, err = lookup.Data(ctx, objectref.SecretKind(), *credentials)
	}
	if ca != nil && err == nil {
		a.CA, err = lookup.Value(ctx, objectref.SecretKind(), *ca, "ca.crt")
	}
	return a, err
}
