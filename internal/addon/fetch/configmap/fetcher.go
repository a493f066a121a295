// Package configmap fetches a chart from a ConfigMap on the hub.
package configmap

import (
	"context"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Fetcher serves the field configMapRef of a source.
type Fetcher struct{}

// Takes implements fetch.Fetcher.
func (Fetcher) Takes(source *fleet.ChartSource) bool {
	return source.ConfigMapRef != nil
}

// References implements fetch.Fetcher.
func (Fetcher) References(source *fleet.ChartSource) objectref.List {
	var all objectref.List
	all.AddKey(objectref.ConfigMapKind(), source.ConfigMapRef)
	return all
}

// OnHub implements fetch.Fetcher.
func (Fetcher) OnHub() bool {
	return true
}

// Fetch implements fetch.Fetcher.
func (Fetcher) Fetch(ctx context.Context, request fetch.Request) (fetch.Fetched, error) {
	archive, err := request.Lookup.Value(ctx, objectref.ConfigMapKind(), *request.Source.ConfigMapRef, chartstore.FileKey)
	if err != nil {
		return fetch.Fetched{}, err
	}
	return fetch.Fetched{Archive: archive, Digest: transfer.DigestOf(archive)}, nil
}
