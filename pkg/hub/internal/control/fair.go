package control

import (
	"context"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const (
	// workersPerNamespace is how many of a controller's eight workers one team can hold.
	workersPerNamespace = 2
	// seatPatience is longer than an ordinary pass, so that those simply take turns.
	seatPatience = 100 * time.Millisecond
)

// Fairly keeps the slow passes of one namespace from taking all of a controller's workers.
func Fairly(step reconcile.Func) reconcile.Func {
	var namespaces sync.Map
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		stored, _ := namespaces.LoadOrStore(request.Namespace, make(chan struct{}, workersPerNamespace))
		seats, _ := stored.(chan struct{})
		select {
		case seats <- struct{}{}:
			defer func() { <-seats }()
			return step(ctx, request)
		case <-time.After(seatPatience):
			return reconcile.Result{RequeueAfter: time.Second}, nil
		}
	}
}
