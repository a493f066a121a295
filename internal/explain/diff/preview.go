// Package diff works out what applying some objects to the hub would change on
// each cluster, and writes nothing. Its types are the JSON of "espalier addon diff".
package diff

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// Report is all that would change.
type Report struct {
	Groups []Group `json:"groups"`
	// NotPreviewed are the changes whose effect on clusters is not in Groups, each with the cause.
	NotPreviewed []string `json:"notPreviewed,omitempty"`
	// Ignored are the objects of kinds that no add-on is rendered from.
	Ignored []string `json:"ignored,omitempty"`
}

// Group is the clusters on which an add-on would change in the same way.
type Group struct {
	AddOn    string   `json:"addOn"`
	Clusters []string `json:"clusters"`
	Change
}

// Change is what would happen to one add-on on one cluster.
type Change struct {
	Action  Action   `json:"action"`
	Objects []Object `json:"objects,omitempty"`
	Notes   []string `json:"notes,omitempty"`
	// Waits is the check that would hold the deletion until it is confirmed, if any.
	Waits reason.Reason `json:"waits,omitempty"`
	// Error is why the hub could not render it.
	Error string `json:"error,omitempty"`
}

// Object is one that would change.
type Object struct {
	Name   string `json:"name"`
	Action Action `json:"action"`
	// Data is set on a Removed object that holds data.
	Data bool `json:"data,omitempty"`
	// Diff is unified, without a header. Its context is that of the group's first cluster.
	Diff string `json:"diff,omitempty"`
}

// Action is what happens to an add-on or an object.
type Action string

// The actions. Only an object can be Orphaned: it stays on the cluster, and is no longer delivered.
const (
	Added    Action = "Added"
	Changed  Action = "Changed"
	Removed  Action = "Removed"
	Orphaned Action = "Orphaned"
)

// Hub is what a preview is made against.
type Hub struct {
	client.Client
	Lookup objectref.Lookup
	// Namespace is for objects that need one and name none.
	Namespace string
	// Progress is told how far the preview is, from any goroutine.
	Progress func(string)
}

// previewer is one run.
type previewer struct {
	Hub
	sandbox *sandbox.Sandbox
	fleet   clusters
	// before is the hub as it is, and after as it would be.
	before, after *hubState
	stored
	report Report
}

// Of previews objects. Each one's spec or data takes the place of the hub's.
func Of(ctx context.Context, hub Hub, objects []*unstructured.Unstructured) (Report, error) {
	p := &previewer{Hub: hub, sandbox: sandbox.New(), stored: newStored()}
	defer p.sandbox.Close()
	if err := p.readHub(ctx); err != nil {
		return Report{}, err
	}
	if err := p.edit(ctx, objects); err != nil {
		return Report{}, err
	}
	if err := p.pinCharts(ctx); err != nil {
		return Report{}, err
	}

	p.Progress("finding the clusters that would change")
	p.reselect()
	before, after := p.targets()
	all := maps.Clone(before)
	maps.Copy(all, after)
	keys := slices.SortedFunc(maps.Keys(all), func(a, b client.ObjectKey) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Namespace, b.Namespace))
	})
	// Clusters with the same input share a comparison.
	shared := map[string]*comparison{}
	affected := map[client.ObjectKey]*comparison{}
	for _, key := range keys {
		c, err := p.prepare(ctx, key, before[key], after[key])
		if err != nil {
			return Report{}, fmt.Errorf("read what %s gets from %s: %w", key.Namespace, key.Name, err)
		}
		if c != nil {
			id := c.id()
			shared[id] = cmp.Or(shared[id], c)
			affected[key] = shared[id]
		}
	}
	if err := p.compareAll(ctx, slices.Collect(maps.Values(shared))); err != nil {
		return Report{}, err
	}
	var single []Group
	for _, key := range keys {
		if c := affected[key]; c != nil && (c.Action != Changed || len(c.Objects)+len(c.Notes) > 0 || c.Error != "") {
			single = append(single, Group{AddOn: key.Name, Clusters: []string{key.Namespace}, Change: c.Change})
		}
	}
	p.markWaits(single)
	p.report.Groups = group(single)
	return p.report, nil
}

func (p *previewer) compareAll(ctx context.Context, comparisons []*comparison) error {
	const mostWorkers = 4 // Each may take as much memory as a chart is allowed.
	running, ctx := errgroup.WithContext(ctx)
	running.SetLimit(min(runtime.NumCPU(), mostWorkers))
	var done atomic.Int64
	for _, c := range comparisons {
		running.Go(func() error {
			c.run()
			p.Progress(fmt.Sprintf("%d of %d renders are compared", done.Add(1), len(comparisons)))
			return ctx.Err()
		})
	}
	return running.Wait()
}

func (p *previewer) notPreviewed(format string, args ...any) {
	if sentence := fmt.Sprintf(format, args...); !slices.Contains(p.report.NotPreviewed, sentence) {
		p.report.NotPreviewed = append(p.report.NotPreviewed, sentence)
	}
}
