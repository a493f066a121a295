// Package addon keeps the credentials that add-ons on the managed cluster use
// for the hub, and reports the health of those that renew a lease.
package addon

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/statuspatch"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const reportBurst, reportEvery = 10, 5 * time.Second

// Config is what a Keeper needs.
type Config struct {
	Hub     hublink.Link
	Spoke   kubernetes.Interface
	Cluster string
	// Driver is ocm.CSRDriver or ocm.TokenDriver.
	Driver string
	// TokenLifetime is by default that of all add-ons' credentials.
	TokenLifetime time.Duration
	// Spared reports whether an add-on keeps running though the hub may have forgotten it.
	Spared func(ctx context.Context, addOn string) (bool, error)
}

// Keeper serves one cluster's add-ons, one at a time. Its queue holds their names.
type Keeper struct {
	Config
	hub     kubernetes.Interface
	api     addonclient.ManagedClusterAddOnInterface
	addOns  *watchcache.Mirror[*addonv1beta1.ManagedClusterAddOn]
	secrets *watchcache.Mirror[*corev1.Secret]
	queue   workqueue.TypedRateLimitingInterface[string]
	leases  map[string]*leaseWatch
	// reports bounds the writes to a status that another writer keeps changing back.
	reports *timing.Pacer[types.UID]
	// pending holds each add-on's open requests by the name of their Secret.
	pending map[string]map[string]*pendingRequest
}

// NewKeeper prepares a Keeper.
func NewKeeper(config Config) (*Keeper, error) {
	hub, hubErr := kubernetes.NewForConfig(config.Hub.Config())
	addOns, addOnsErr := addonclient.NewForConfig(config.Hub.Config())
	if err := errors.Join(hubErr, addOnsErr); err != nil {
		return nil, err
	}
	k := &Keeper{
		Config: config, hub: hub, api: addOns.ManagedClusterAddOns(config.Cluster),
		secrets: watchcache.NewMirror(config.Spoke.CoreV1().Secrets(""), &corev1.Secret{}, watchcache.Selection{Labels: state.CredentialOf.Name}),
		queue:   workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](100*time.Millisecond, 10*time.Second)),
		reports: timing.NewPacer[types.UID](reportBurst, reportEvery),
		leases:  map[string]*leaseWatch{}, pending: map[string]map[string]*pendingRequest{},
	}
	k.addOns = watchcache.NewMirror(k.api, &addonv1beta1.ManagedClusterAddOn{}, watchcache.Selection{})
	k.addOns.OnChange(func(addOn *addonv1beta1.ManagedClusterAddOn) { k.queue.Add(addOn.Name) })
	k.secrets.OnChange(func(secret *corev1.Secret) { k.queue.Add(state.CredentialOf.Of(secret)) })
	return k, nil
}

// Run works until ctx ends. It does nothing before it has complete lists from both clusters.
func (k *Keeper) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	context.AfterFunc(ctx, k.queue.ShutDown)
	running.Go(func() { k.addOns.Run(ctx) })
	running.Go(func() { k.secrets.Run(ctx) })
	if !k.addOns.WaitSynced(ctx) || !k.secrets.WaitSynced(ctx) {
		return
	}
	for name, ended := k.queue.Get(); !ended && ctx.Err() == nil; name, ended = k.queue.Get() {
		recheckIn, err := k.sync(ctx, name)
		if err == nil {
			k.queue.Forget(name)
		} else {
			k.queue.AddRateLimited(name)
		}
		if err != nil && !apierrors.IsConflict(err) && ctx.Err() == nil {
			klog.FromContext(ctx).Error(err, "Cannot serve an add-on, will retry", "addon", name)
		}
		if recheckIn > 0 {
			k.queue.AddAfter(name, recheckIn)
		}
		k.queue.Done(name)
	}
}

func namespaceOf(addOn *addonv1beta1.ManagedClusterAddOn) string {
	return cmp.Or(addOn.Status.Namespace, addOn.Annotations[addonv1beta1.InstallNamespaceAnnotation], ocm.AddOnNamespace)
}

func (k *Keeper) sync(lifetime context.Context, name string) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(lifetime, 30*time.Second)
	defer cancel()
	addOn, exists := k.addOns.Get(k.Cluster, name)
	if !exists {
		k.stopWatchingLease(name)
		delete(k.pending, name)
		return 0, k.pruneUnknown(ctx, name)
	}
	next := addOn.DeepCopy()
	recheckIn, err := k.keepCredentials(lifetime, ctx, next)
	recheckIn = timing.Sooner(recheckIn, k.checkLease(lifetime, next))
	if equality.Semantic.DeepEqual(addOn.Status, next.Status) || k.onlyNamesDriver(addOn, next) {
		return recheckIn, err
	}
	if turnIn := k.reports.Take(addOn.UID, time.Now()); turnIn > 0 {
		return timing.Sooner(recheckIn, turnIn), err
	}
	return recheckIn, errors.Join(err, k.writeStatus(ctx, addOn, next))
}

// onlyNamesDriver reports whether the change can go with the news of a certificate that is on its way. A manager
// that has given no subject may be waiting to hear the driver.
func (k *Keeper) onlyNamesDriver(addOn, next *addonv1beta1.ManagedClusterAddOn) bool {
	asked := k.pending[addOn.Name][ocm.HubKubeconfigSecret(addOn.Name)]
	return k.Driver == ocm.CSRDriver && asked != nil && asked.key != nil && time.Since(asked.since) < patience &&
		equality.Semantic.DeepEqual(addOn.Status.Conditions, next.Status.Conditions) &&
		slices.ContainsFunc(addOn.Status.Registrations, func(r addonv1beta1.RegistrationConfig) bool {
			return r.KubeClient != nil && r.KubeClient.Driver == "" && r.KubeClient.Subject.User != ""
		})
}

func (k *Keeper) writeStatus(ctx context.Context, addOn, next *addonv1beta1.ManagedClusterAddOn) (err error) {
	var written *addonv1beta1.ManagedClusterAddOn
	patch := statuspatch.New(addOn, addOn.Status, next.Status)
	if patch != nil {
		written, err = k.api.Patch(ctx, addOn.Name, types.JSONPatchType, patch, metav1.PatchOptions{}, "status")
	}
	if patch == nil || apierrors.IsInvalid(err) {
		written, err = k.api.UpdateStatus(ctx, next, metav1.UpdateOptions{})
	}
	if err == nil {
		k.addOns.Wrote(written)
	}
	return err
}
