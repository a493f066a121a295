// Package repository fetches a chart through the index of a Helm repository.
package repository

import (
	"context"

	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Fetcher serves the field repository of a source.
type Fetcher struct{}

// Takes implements fetch.Fetcher.
func (Fetcher) Takes(source *fleet.ChartSource) bool {
	return source.Repository != nil
}

// References implements fetch.Fetcher.
func (Fetcher) References(source *fleet.ChartSource) objectref.List {
	return loginOf(source.Repository).References()
}

// OnHub implements fetch.Fetcher.
func (Fetcher) OnHub() bool {
	return false
}

// Fetch implements fetch.Fetcher.
func (Fetcher) Fetch(ctx context.Context, request fetch.Request) (fetch.Fetched, error) {
	chart := request.Source.Repository
	return transfer.Run(ctx, request, loginOf(chart), func(ctx context.Context, access transfer.Access) (fetch.Fetched, error) {
		return FromRepository(ctx, chart.URL, chart.Name, chart.Version, access)
	})
}

func loginOf(chart *fleet.RepositoryChart) transfer.Login {
	return transfer.Login{Secret: chart.SecretRef, CA: chart.CASecretRef, PlainHTTP: chart.PlainHTTP}
}
