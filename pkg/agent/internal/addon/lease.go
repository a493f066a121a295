package addon

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	leaseFreshFor = 5 * time.Minute
	// modePatience is how long a manager has to choose another health check before the lease, the default, counts.
	modePatience = 30 * time.Second
	// backlogPatience replaces it until a hub that has placed an add-on gets round to its status, which in a large rollout takes minutes.
	backlogPatience = 15 * time.Minute
)

type leaseWatch struct {
	namespace string
	mirror    *watchcache.Mirror[*coordinationv1.Lease]
	stop      context.CancelFunc
}

func (k *Keeper) stopWatchingLease(addOn string) {
	if watch := k.leases[addOn]; watch != nil {
		watch.stop()
		delete(k.leases, addOn)
	}
}

// checkLease sets Available from the add-on's Lease, if that is how it is judged, and returns when to look again.
func (k *Keeper) checkLease(lifetime context.Context, addOn *addonv1beta1.ManagedClusterAddOn) time.Duration {
	name := addOn.Name
	namespace := namespaceOf(addOn)
	mode := addOn.Status.HealthCheck.Mode
	watch := k.leases[name]
	if mode == addonv1beta1.HealthCheckModeCustomized || watch != nil && watch.namespace != namespace {
		k.stopWatchingLease(name)
		watch = nil
	}
	if left := awaitMode(addOn, time.Now()); left > 0 {
		return left
	}
	if mode == addonv1beta1.HealthCheckModeCustomized {
		return 0
	}
	if watch == nil {
		ctx, stop := context.WithCancel(lifetime)
		watch = &leaseWatch{
			namespace,
			watchcache.NewMirror(k.Spoke.CoordinationV1().Leases(namespace), &coordinationv1.Lease{}, watchcache.Selection{Name: name}),
			stop,
		}
		watch.mirror.OnChange(func(*coordinationv1.Lease) { k.queue.Add(name) })
		k.leases[name] = watch
		go watch.mirror.Run(ctx)
	}
	if !watch.mirror.Synced() {
		return time.Second
	}
	lease, _ := watch.mirror.Get(namespace, name)
	observed, freshFor := leaseHealth(lease, namespace+"/"+name, time.Now())
	condition.Set(&addOn.Status.Conditions, addOn.Generation, observed)
	return freshFor
}

// awaitMode returns how much longer the hub may take to choose a health check.
func awaitMode(addOn *addonv1beta1.ManagedClusterAddOn, now time.Time) time.Duration {
	if addOn.Status.HealthCheck.Mode != "" {
		return 0
	}
	patience := modePatience
	if state.AdmittedRevision.On(addOn) && len(addOn.Status.Conditions) == 0 {
		patience = backlogPatience
	}
	// The hub's clock may be ahead of ours.
	return max(0, min(patience, patience-now.Sub(addOn.CreationTimestamp.Time)))
}

func leaseHealth(lease *coordinationv1.Lease, name string, now time.Time) (observed metav1.Condition, freshFor time.Duration) {
	const available = addonv1beta1.ManagedClusterAddOnConditionAvailable
	if lease == nil || lease.Spec.RenewTime == nil {
		return condition.Unknown(
			available,
			addonv1beta1.AddonAvailableReasonLeaseLeaseNotFound,
			fmt.Sprintf("it has not renewed Lease %s on its cluster: check that its pod runs", name),
		), 0
	}
	freshFor = lease.Spec.RenewTime.Add(leaseFreshFor).Sub(now)
	if freshFor > 0 {
		return condition.True(available, addonv1beta1.AddonAvailableReasonLeaseLeaseUpdated, "it renews its lease"), freshFor
	}
	return condition.False(
		available,
		addonv1beta1.AddonAvailableReasonLeaseUpdateStopped,
		fmt.Sprintf("it has stopped renewing Lease %s on its cluster: check that its pod runs", name),
	), 0
}
