package cli

import (
	"context"
	"fmt"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// eachWork reads whole works a page at a time, because a fleet's do not fit in one answer.
func (s *session) eachWork(ctx context.Context, visit func(*workv1.ManifestWork), options ...client.ListOption) error {
	const pageSize = 100
	var next string
	for {
		var page workv1.ManifestWorkList
		if err := s.List(ctx, &page, append([]client.ListOption{client.Limit(pageSize), client.Continue(next)}, options...)...); err != nil {
			return fmt.Errorf("list ManifestWorks: %w", err)
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		next = page.Continue
		if next == "" {
			return nil
		}
	}
}

func ofAddOn(name string) client.ListOption {
	return client.MatchingLabels{addonv1beta1.AddonLabelKey: name}
}

// withDataOf adds to objects the data that would go with a work.
func withDataOf(objects []state.DataObject, work *workv1.ManifestWork) []state.DataObject {
	objects = append(objects, deletion.Without(deletion.DataIn(work), objects)...)
	deletion.Sort(objects)
	return objects
}

// dataOfAddOn returns, for each cluster, the data that would go with an add-on.
func (s *session) dataOfAddOn(ctx context.Context, name string, options ...client.ListOption) (map[string][]state.DataObject, error) {
	data := map[string][]state.DataObject{}
	err := s.eachWork(ctx, func(work *workv1.ManifestWork) {
		data[work.Namespace] = withDataOf(data[work.Namespace], work)
	}, append(options, ofAddOn(name))...)
	return data, err
}

// abandoned reports whether deleting an add-on or a cluster hands its objects back.
func abandoned(object client.Object) bool {
	return state.Abandon.IsSet(object)
}
