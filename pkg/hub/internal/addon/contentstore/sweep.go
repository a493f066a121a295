package contentstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

const (
	// unusedFor outlasts an agent's fetch of a version that was just replaced, and a write whose answer was lost.
	unusedFor = 30 * time.Second
	// sweepDelay lets the changes of a rollout share a sweep.
	sweepDelay = 2 * time.Second
)

// SetUpSweeper adds the controller that collects content. It sends lacking each work whose content is missing or damaged.
func (s *Store) SetUpSweeper(lacking chan<- event.GenericEvent) error {
	soon := wake.Gathered(sweepDelay, func(context.Context, client.Object) []ctrl.Request { return wake.Request("", "all") })
	ofWorks := wake.Gathered(sweepDelay, func(_ context.Context, object client.Object) []ctrl.Request {
		if work, _ := object.(*workv1.ManifestWork); work == nil || !content.HasIndex(&work.Spec) {
			return nil
		}
		return wake.Request("", "all")
	})
	return s.hub.Controller("content").
		Watches(&fleet.SharedContent{}, soon).
		Watches(&workv1.ManifestWork{}, ofWorks, wake.WhenChanged(func(before, after *workv1.ManifestWork) bool { return before.Generation != after.Generation })).
		Complete(control.Quietly(func(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) { return s.sweep(ctx, lacking) }))
}

func (s *Store) sweep(ctx context.Context, lacking chan<- event.GenericEvent) (ctrl.Result, error) {
	// Works come first, because content is stored before the work that refers to it.
	var works workv1.ManifestWorkList
	var stored fleet.SharedContentList
	if err := errors.Join(s.hub.List(ctx, &works, client.UnsafeDisableDeepCopy), s.hub.List(ctx, &stored, client.UnsafeDisableDeepCopy)); err != nil {
		return ctrl.Result{}, fmt.Errorf("find the content in use: %w", err)
	}
	unused, incomplete := survey(works.Items, stored.Items)
	for _, work := range incomplete {
		select {
		case lacking <- event.GenericEvent{Object: work}:
		case <-ctx.Done():
			return ctrl.Result{}, ctx.Err()
		}
	}
	s.noteUnused(unused)
	for _, object := range unused {
		if err := s.collect(ctx, object); err != nil {
			return ctrl.Result{}, err
		}
	}
	if len(unused) == 0 {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{RequeueAfter: unusedFor / 3}, nil
}

// survey returns the content that no work refers to, and the works that refer to what is not there.
func survey(works []workv1.ManifestWork, stored []fleet.SharedContent) (unused []*fleet.SharedContent, incomplete []*workv1.ManifestWork) {
	byName := map[string]*fleet.SharedContent{}
	for i := range stored {
		byName[stored[i].Name] = &stored[i]
	}
	used := sets.New[string]()
	for i := range works {
		refs := content.RefsOf(&works[i].Spec)
		for _, ref := range refs {
			used.Insert(ref.Name)
		}
		if slices.ContainsFunc(refs, func(ref content.Ref) bool { return !intact(byName[ref.Name], ref) }) {
			incomplete = append(incomplete, &works[i])
		}
	}
	for i := range stored {
		if !used.Has(stored[i].Name) {
			unused = append(unused, &stored[i])
		}
	}
	return unused, incomplete
}

// noteUnused starts the time of content that is newly unused, and ends that of all other.
func (s *Store) noteUnused(unused []*fleet.SharedContent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := sets.New[string]()
	for _, object := range unused {
		names.Insert(object.Name)
		if _, known := s.unusedSince[object.Name]; !known && s.holds[object.Name] == 0 {
			s.unusedSince[object.Name] = s.hub.Clock.Now()
		}
	}
	maps.DeleteFunc(s.unusedSince, func(name string, _ time.Time) bool { return !names.Has(name) })
}

// collect deletes content whose time is up. A hold that was taken since the works were listed has ended that time.
func (s *Store) collect(ctx context.Context, object *fleet.SharedContent) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.due(object.Name) {
		return nil
	}
	return write.Remove(ctx, s.hub, object.DeepCopy(), "no work refers to it")
}

// due needs the lock held.
func (s *Store) due(name string) bool {
	since, unused := s.unusedSince[name]
	return unused && s.hub.Clock.Since(since) >= unusedFor
}
