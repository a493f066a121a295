// Package oci fetches a chart from an OCI registry.
package oci

import (
	"context"

	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Fetcher serves the field oci of a source.
type Fetcher struct{}

// Takes implements fetch.Fetcher.
func (Fetcher) Takes(source *fleet.ChartSource) bool {
	return source.OCI != nil
}

// References implements fetch.Fetcher.
func (Fetcher) References(source *fleet.ChartSource) objectref.List {
	return loginOf(source.OCI).References()
}

// OnHub implements fetch.Fetcher.
func (Fetcher) OnHub() bool {
	return false
}

// Fetch implements fetch.Fetcher.
func (Fetcher) Fetch(ctx context.Context, request fetch.Request) (fetch.Fetched, error) {
	chart := request.Source.OCI
	return transfer.Run(ctx, request, loginOf(chart), func(ctx context.Context, access transfer.Access) (fetch.Fetched, error) {
		return FromOCI(ctx, chart.Ref, access)
	})
}

func loginOf(chart *fleet.OCIChart) transfer.Login {
	return transfer.Login{Secret: chart.PullSecretRef, CA: chart.CASecretRef, PlainHTTP: chart.PlainHTTP}
}
