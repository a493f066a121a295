package watchcache

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// emptySource has no objects, and ends each watch after lasts, or else when it was asked to.
type emptySource struct {
	lasts time.Duration
	// listed says of each watch whether it began with a list.
	listed []bool
}

func (s *emptySource) List(context.Context, metav1.ListOptions) (*corev1.ConfigMapList, error) {
	return &corev1.ConfigMapList{}, nil
}

func (s *emptySource) Watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	s.listed = append(s.listed, options.SendInitialEvents != nil)
	events := watch.NewRaceFreeFake()
	events.Action(
		watch.Bookmark,
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ResourceVersion: "1", Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}},
	)
	go func() {
		timing.Pause(ctx, timing.Sooner(s.lasts, time.Duration(*options.TimeoutSeconds)*time.Second))
		events.Stop()
	}()
	return events, nil
}

func watchesWithin(t *testing.T, span, lasts time.Duration) (listed []bool) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), span)
		defer cancel()
		source := &emptySource{lasts: lasts}
		NewMirror(source, &corev1.ConfigMap{}, Selection{}).Run(ctx)
		listed = source.listed
	})
	return listed
}

func TestAWatchThatRanItsTimeIsResumed(t *testing.T) {
	if listed := watchesWithin(t, time.Hour, 0); len(listed) < 6 || slices.Contains(listed[1:], true) {
		t.Errorf("the watches began with a list: %v; want several, and only the first", listed)
	}
}

func TestAWatchThatBrokeOffIsFollowedByAListHoweverOften(t *testing.T) {
	if listed := watchesWithin(t, 2*time.Minute, 2*time.Second); len(listed) < 17 || slices.Contains(listed, false) {
		t.Errorf("the watches began with a list: %v; want all, at most 5 s after each other", listed)
	}
}
