// Package fetchers lists the places that an add-on's bytes can come from.
package fetchers

import (
	"context"

	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/configmap"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/oci"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/repository"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

var all = []fetch.Fetcher{
	oci.Fetcher{},
	repository.Fetcher{},
	configmap.Fetcher{},
}

// For returns the fetcher of a source, or a *reason.Outcome if there is none.
func For(source *fleet.ChartSource) (fetch.Fetcher, error) {
	for _, fetcher := range all {
		if fetcher.Takes(source) {
			return fetcher, nil
		}
	}
	return nil, reason.Faultf(reason.ChartInvalid, "it names no chart that this release can fetch: give one of oci, repository and configMapRef")
}

// References are those of a source, which may be nil.
func References(source *fleet.ChartSource) objectref.List {
	var references objectref.List
	for _, fetcher := range all {
		if source != nil && fetcher.Takes(source) {
			references = append(references, fetcher.References(source)...)
		}
	}
	return references
}

// OnHub reports whether a source's bytes are in objects on the hub.
func OnHub(source *fleet.ChartSource) bool {
	fetcher, err := For(source)
	return err == nil && fetcher.OnHub()
}

// Fetch gets what a source names.
func Fetch(ctx context.Context, request fetch.Request) (fetch.Fetched, error) {
	fetcher, err := For(request.Source)
	if err != nil {
		return fetch.Fetched{}, err
	}
	return fetcher.Fetch(ctx, request)
}
