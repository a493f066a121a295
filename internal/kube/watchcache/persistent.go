package watchcache

import (
	"context"
	"errors"
	"math"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

const firstRetry, longestRetry = 100 * time.Millisecond, 4 * time.Second

func retries() wait.DelayFunc {
	return wait.Backoff{Duration: firstRetry, Factor: 2, Jitter: 0.25, Steps: math.MaxInt32, Cap: longestRetry}.DelayFunc()
}

// Persistent retries lists and watches through an outage at most 5 s apart.
// An informer's own back-off grows to a minute, and it would stay blind that
// long after the server's return.
func Persistent(source cache.ListerWatcherWithContext) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			return throughOutage(ctx, failing, func() (runtime.Object, error) { return source.ListWithContext(ctx, options) })
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			passes := failing
			if options.SendInitialEvents != nil {
				passes = outage // A server that cannot stream a list may say so with a 500.
			}
			return throughOutage(ctx, passes, func() (watch.Interface, error) { return source.WatchWithContext(ctx, options) })
		},
	}
}

func throughOutage[T any](ctx context.Context, passes func(error) bool, call func() (T, error)) (T, error) {
	delay := retries()
	for first := true; ; first = false {
		result, err := call()
		if err == nil || !passes(err) || ctx.Err() != nil {
			return result, err
		}
		if first && apierrors.IsInternalError(err) {
			klog.FromContext(ctx).Error(err, "Cannot watch, will retry")
		} else {
			klog.FromContext(ctx).V(2).Info("Cannot watch, will retry", "err", err)
		}
		if !timing.Pause(ctx, delay()) {
			return result, err
		}
	}
}

func failing(err error) bool {
	return outage(err) || apierrors.IsInternalError(err)
}

// outage tells faults that pass from answers that the informer must act on,
// such as an expired resource version.
func outage(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return true
	}
	switch status.Status().Code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable:
		return true
	}
	return false
}

// LogUnlessStopping keeps the end of a watch that was told to end out of the log.
func LogUnlessStopping(ctx context.Context, reflector *cache.Reflector, err error) {
	if ctx.Err() == nil {
		cache.DefaultWatchErrorHandler(ctx, reflector, err)
	}
}
