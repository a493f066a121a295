package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/silence"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/garden"
)

const (
	// gardenletPeriod is the time between two of a gardenlet's heartbeats.
	gardenletPeriod = 2 * time.Second
	// remarkEvery is how often a silent gardenlet's Shoots are looked over for new ones.
	remarkEvery = 10 * time.Second
	// pulseLease is the hub's own in the garden. No Seed can have a dot in its name.
	pulseLease = "hub." + fleet.GroupName
)

type objects = watchcache.Mirror[*unstructured.Unstructured]

// monitor judges the gardenlets of one garden as clusters are judged: on the hub's clock, and only while it can hear.
type monitor struct {
	assignment
	clock                  clock.PassiveClock
	Listener               *silence.Listener
	leases, seeds, hosting *objects
	// due is when each sender's Shoots are next marked.
	due map[string]time.Time
}

func newMonitor(a assignment, clock clock.PassiveClock) *monitor {
	mirror := func(resource schema.GroupVersionResource, labels string) *objects {
		return watchcache.NewMirror(a.garden.Dynamic.Resource(resource), &unstructured.Unstructured{}, watchcache.Selection{Labels: labels})
	}
	return &monitor{
		assignment: a, clock: clock, Listener: silence.NewListener(), due: map[string]time.Time{},
		leases:  mirror(coordinationv1.SchemeGroupVersion.WithResource("leases"), "!"+clusterv1.ClusterNameLabelKey),
		seeds:   mirror(garden.Seeds(), "").Trim(func(seed *unstructured.Unstructured) { seed.SetManagedFields(nil); delete(seed.Object, "spec") }),
		hosting: mirror(garden.Shoots(), "shoot.gardener.cloud/self-hosted=true"),
	}
}

// senderOf names the Lease of a Seed or of a self-hosted Shoot.
func senderOf(object metav1.Object) string {
	if object.GetNamespace() == "" {
		return gardencore.GardenerSeedLeaseNamespace + "/" + object.GetName()
	}
	return object.GetNamespace() + "/self-hosted-shoot-" + object.GetName()
}

// run waits for Gardener's API, if need be, and works until ctx ends.
func (m *monitor) run(ctx context.Context) {
	ctx = klog.NewContext(ctx, klog.Background().WithValues("garden", m.garden.Endpoint.Server))
	renewals := map[string]string{} // A mirror calls its handler from one goroutine.
	m.leases.OnEvent(func(lease *unstructured.Unstructured) {
		name := lease.GetNamespace() + "/" + lease.GetName()
		renewed, _, _ := unstructured.NestedString(lease.Object, "spec", "renewTime")
		before, known := renewals[name]
		renewals[name] = renewed
		if !known || renewed == before {
			return
		}
		if lease.GetName() == pulseLease {
			m.Listener.NotePulse(m.clock.Now())
		} else {
			m.Listener.NoteAlive(name, m.clock.Now())
		}
	}, func(lease *unstructured.Unstructured) { delete(renewals, lease.GetNamespace()+"/"+lease.GetName()) })
	for _, senders := range []*objects{m.seeds, m.hosting} {
		senders.OnEvent(func(*unstructured.Unstructured) {}, func(gone *unstructured.Unstructured) { m.Listener.Forget(senderOf(gone)) })
		go senders.Run(ctx)
	}
	go m.leases.Run(ctx)
	told := ""
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := m.pulse(ctx); fmt.Sprint(err) != told && ctx.Err() == nil {
			told = fmt.Sprint(err)
			if err != nil {
				klog.FromContext(ctx).Error(err, "Cannot monitor a garden just now, so none of its gardenlets is judged")
			}
		}
	}, silence.PulseEvery)
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		for _, sender := range append(m.seeds.List(), m.hosting.List()...) {
			if err := m.check(ctx, sender); err != nil && !apierrors.IsConflict(err) && ctx.Err() == nil {
				klog.FromContext(ctx).Error(err, "Cannot mark a silent gardenlet, will retry", "lease", senderOf(sender))
			}
		}
	}, time.Second)
}

// pulse renews the hub's Lease, if Gardener's API is up too: without it no gardenlet can send heartbeats.
func (m *monitor) pulse(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, silence.StaleAfter)
	defer cancel()
	if _, err := m.garden.Dynamic.Resource(garden.Seeds()).List(ctx, metav1.SingleObject(metav1.ObjectMeta{Name: pulseLease})); err != nil {
		return err
	}
	lease := manifest.New("coordination.k8s.io/v1", "Lease", gardencore.GardenerSeedLeaseNamespace, pulseLease,
		map[string]any{"spec": map[string]any{"holderIdentity": layout.Hub, "renewTime": m.clock.Now().UTC().Format(metav1.RFC3339Micro)}})
	return m.garden.Apply(ctx, client.ApplyConfigurationFromUnstructured(lease), client.ForceOwnership)
}

func (m *monitor) check(ctx context.Context, sender *unstructured.Unstructured) error {
	name := senderOf(sender)
	now := m.clock.Now()
	if conditions, _, _ := unstructured.NestedSlice(sender.Object, "status", "conditions"); len(conditions) == 0 {
		m.Listener.NoteAlive(name, now) // Its gardenlet has never spoken, so there is nothing to doubt.
		return nil
	}
	heard, _ := m.Listener.Hearing(name, now)
	if !silence.Judge(heard, gardenletPeriod, m.first, now).Silent {
		delete(m.due, name)
		return nil
	}
	if err := m.markGardenlet(ctx, sender); err != nil || now.Before(m.due[name]) {
		return err
	}
	errs := []error{m.nudgeManagedSeed(ctx, sender, now)}
	if silence.Judge(heard, gardenletPeriod, m.first+m.second, now).Silent {
		errs = append(errs, m.markShoots(ctx, sender))
	}
	err := errors.Join(errs...)
	if err == nil {
		m.due[name] = now.Add(min(remarkEvery, cmp.Or(max(0, heard.Last.Add(m.first+m.second).Sub(now)), remarkEvery)))
	}
	return err
}
