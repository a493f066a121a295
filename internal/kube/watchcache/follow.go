package watchcache

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// follow lists and watches until ctx ends, and lists again after any watch that broke off.
//
// An informer would resume where it was. But the server may have been restored
// from a snapshot meanwhile: it then gives out the same versions a second time,
// and a resumed watch says nothing of what was lost.
func follow(ctx context.Context, source cache.ListerWatcherWithContext, example runtime.Object, store cache.ReflectorStore) {
	delay := retries()
	for {
		started := time.Now()
		reflector := cache.NewReflectorWithOptions(unbroken(source), example, store,
			cache.ReflectorOptions{Backoff: &wait.Backoff{Duration: time.Second, Jitter: 1}})
		if err := reflector.ListAndWatchWithContext(ctx); err != nil {
			LogUnlessStopping(ctx, reflector, err)
		}
		if time.Since(started) > longestRetry {
			delay = retries()
		}
		if !timing.Pause(ctx, delay()) {
			return
		}
	}
}

// unbroken lets a watch continue a list, or a watch that ran its full time, and nothing else.
func unbroken(source cache.ListerWatcherWithContext) *cache.ListWatch {
	persistent := Persistent(source)
	var due time.Time
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.ResourceVersion = "" // Any other may be answered from the past.
			list, err := persistent.ListWithContext(ctx, options)
			due = time.Now()
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (opened watch.Interface, err error) {
			switch {
			case options.SendInitialEvents != nil:
				opened, err = persistent.WatchWithContext(ctx, options)
			case onTime(due, time.Now()):
				opened, err = source.WatchWithContext(ctx, options)
			default:
				return relist(), nil
			}
			due = (time.Time{})
			if err == nil && options.TimeoutSeconds != nil {
				due = time.Now().Add(time.Duration(*options.TimeoutSeconds) * time.Second)
			}
			return opened, err
		},
	}
}

// onTime allows for a slow answer at either end of a watch, but not for a restore.
func onTime(due, now time.Time) bool {
	const slack = 5 * time.Second
	return now.Sub(due).Abs() <= slack
}

// relist is a watch that ends a reflector's round without a word in the log.
func relist() watch.Interface {
	expired := watch.NewFakeWithChanSize(1, false)
	expired.Error(&apierrors.NewResourceExpired("the watch broke off").ErrStatus)
	return expired
}
