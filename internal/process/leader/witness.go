package leader

import (
	"context"
	"time"

	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// witness notices a lease that has lost a renewal, which means that its cluster
// was restored from a snapshot. Informers would go on showing what is lost.
type witness struct {
	resourcelock.Interface
	wentBack func()
	renewed  time.Time
}

// Get is what the elector turns to when a renewal is refused.
func (w *witness) Get(ctx context.Context) (*resourcelock.LeaderElectionRecord, []byte, error) {
	record, raw, err := w.Interface.Get(ctx)
	if err == nil && record.HolderIdentity == w.Identity() && record.RenewTime.Time.Before(w.renewed) {
		w.renewed = time.Time{}
		w.wentBack()
	}
	return record, raw, err
}

func (w *witness) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	err := w.Interface.Update(ctx, record)
	if err == nil {
		w.renewed = record.RenewTime.Truncate(time.Microsecond) // As a Lease stores it.
	}
	return err
}
