package diff

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/fetchers"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/process/egress"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// pinCharts does in memory what the hub would do for each config whose chart is new.
func (p *previewer) pinCharts(ctx context.Context) error {
	for id, config := range p.after.configs {
		references, err := revision.ReferencesOf(config)
		if err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
		isEdited := func(r objectref.Reference) bool { return p.after.edited[idOf(r.Kind, *r.Reference)] != nil }
		referenceEdited := slices.ContainsFunc(references, isEdited)
		if referenceEdited && id.GroupKind == revision.Kinds()[revision.Gardenlets()].GroupKind() {
			p.notPreviewed("%s refers to an object that changes, and its kubeconfigs are not compared", id)
		}
		source, _, _ := revision.ChartOf(config) // It has just been decoded.
		if source == nil || p.after.edited[id] == nil && !referenceEdited {
			continue
		}
		followed := fetchers.OnHub(source) && slices.ContainsFunc(fetchers.References(source), isEdited)
		if _, _, unpinned := revision.Take(config); unpinned == nil && !followed {
			continue
		}
		p.Progress("fetching the chart of " + id.String())
		if p.after.configs[id], err = p.pin(ctx, config, source); err != nil {
			return fmt.Errorf("fetch the chart of %s: %w", id, err)
		}
	}
	return nil
}

func (p *previewer) pin(ctx context.Context, config *unstructured.Unstructured, source *fleet.ChartSource) (*unstructured.Unstructured, error) {
	fetched, err := fetchers.Fetch(ctx, fetch.Request{Source: source, Lookup: p.after.lookup, Guard: egress.Anywhere()})
	if err != nil {
		return nil, err
	}
	metadata, err := p.sandbox.Inspect(ctx, fetched.Archive)
	if err != nil {
		return nil, err
	}
	chart := &fleet.PinnedChart{Name: metadata.Name, Version: metadata.Version, Digest: fetched.Digest, Archive: chartstore.Sum(fetched.Archive)}
	p.archives[chart.Archive] = fetched.Archive
	pinned := config.DeepCopy()
	pinned.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&fleet.ConfigStatus{
		Chart: chart, SourceHash: revision.SourceHash(source), Refreshed: state.Refresh.Of(config),
	})
	return pinned, err
}
