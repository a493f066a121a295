// Package fetch is what all ways to get an add-on's bytes have in common. Each way has a folder below this one, and stands in the list in fetchers.
package fetch

import (
	"context"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/process/egress"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Fetcher gets archives from one kind of place. It does not look into them.
type Fetcher interface {
	// Takes reports whether a source is of its kind. The other methods get only such sources.
	Takes(source *fleet.ChartSource) bool
	// References point into the source at each object on the hub that Fetch reads. Admission asks whether the author may read those.
	References(source *fleet.ChartSource) objectref.List
	// OnHub reports whether the bytes are in those objects. The hub then follows their changes, and otherwise fetches once.
	OnHub() bool
	// Fetch gives a *reason.Outcome for whatever is wrong with the source.
	Fetch(ctx context.Context, request Request) (Fetched, error)
}

// Request is all that a Fetcher may use.
type Request struct {
	Source *fleet.ChartSource
	Lookup objectref.Lookup
	// Guard must dial every connection.
	Guard egress.Guard
}

// Fetched is a chart.
type Fetched struct {
	// Archive is the .tgz.
	Archive []byte
	// Digest is "sha256:..." of the OCI manifest, or for a repository of Archive.
	Digest string
}
