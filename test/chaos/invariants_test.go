package chaos

import (
	"errors"
	"fmt"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/kubernetes"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1beta1"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	fleetv1 "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// invariants follows every change that could break a promise, by watches that no fault but a restart touches.
type invariants struct {
	*operator

	mu     sync.Mutex
	damage []error
	losses map[loss]bool
	crowds []crowd
	// admissions, holds and waits show that there was something to check.
	admissions, holds, waits map[string]bool
	// unavailable is when the hub took each cluster to be so.
	unavailable map[string]*timeline
}

func watchInvariants(f *fleet, o *operator) *invariants {
	v := &invariants{
		operator:    o,
		losses:      map[loss]bool{},
		admissions:  map[string]bool{},
		holds:       map[string]bool{},
		waits:       map[string]bool{},
		unavailable: map[string]*timeline{},
	}
	for _, e := range f.edges {
		v.unavailable[e.Name] = &timeline{}
		core := kubernetes.NewForConfigOrDie(e.Config)
		guardWorkloads(v, e, "ConfigMap", watchcache.NewMirror(core.CoreV1().ConfigMaps("default"), &corev1.ConfigMap{}, watchcache.Selection{}), nil)
		guardWorkloads(v, e, "Secret", watchcache.NewMirror(core.CoreV1().Secrets("default"), &corev1.Secret{}, watchcache.Selection{}), nil)
		guardWorkloads(
			v,
			e,
			"Deployment",
			watchcache.NewMirror(core.AppsV1().Deployments("default"), &appsv1.Deployment{}, watchcache.Selection{}),
			func(d *appsv1.Deployment) (version int) {
				_, _ = fmt.Sscanf(d.Spec.Template.Spec.Containers[0].Image, "web:%d", &version)
				return version
			},
		)
	}
	v.watchClusters(watchcache.NewMirror(clusterclient.NewForConfigOrDie(f.hub.Config).ManagedClusters(), &clusterv1.ManagedCluster{}, watchcache.Selection{}))
	v.watchRollouts(
		watchcache.NewMirror(
			addonclient.NewForConfigOrDie(f.hub.Config).ManagedClusterAddOns(""),
			&addonv1beta1.ManagedClusterAddOn{},
			watchcache.Selection{Name: "web"},
		),
	)

	works := watchcache.NewMirror(workclient.NewForConfigOrDie(f.hub.Config).ManifestWorks(""), &workv1.ManifestWork{}, watchcache.Selection{})
	works.OnChange(func(work *workv1.ManifestWork) {
		if c := meta.FindStatusCondition(work.Status.Conditions, workv1.WorkApplied); c != nil && c.Reason == fleetv1.ReasonHubWentBack {
			v.note(func() { v.holds[fmt.Sprint(work.UID, f.restores.Load())] = true })
		}
	})
	start(f, works)
	guardStore(v)
	return v
}

func start[T watchcache.Object](f *fleet, mirror *watchcache.Mirror[T]) {
	go mirror.Run(f.t.Context())
	Eventually(f.t, func() error { return Equal("a watch is open", mirror.Synced(), true) })
}

func (v *invariants) note(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
}

// guardWorkloads checks that no wanted object is deleted, made anew or, if it has a version, downgraded.
func guardWorkloads[T watchcache.Object](v *invariants, e *edge, kind string, mirror *watchcache.Mirror[T], version func(T) int) {
	known := map[string]T{}
	blame := func(object T, what string) {
		if v.wants(e, object) {
			v.blame("the wanted %s %s on %s was %s", kind, object.GetName(), e.Name, what)
		}
	}
	mirror.OnEvent(func(object T) {
		switch before, seen := known[object.GetName()]; {
		case !seen:
		case before.GetUID() != object.GetUID() || object.GetDeletionTimestamp() != nil:
			blame(before, "deleted while the watch was broken, or is being deleted")
		case version != nil && version(object) < version(before):
			blame(before, "downgraded")
		}
		known[object.GetName()] = object
	}, func(object T) {
		blame(object, "deleted")
		delete(known, object.GetName())
	})
	start(v.fleet, mirror)
}

// violations judges all that the watches have seen.
func (v *invariants) violations() error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return errors.Join(errors.Join(v.damage...), v.wrongLosses(), v.wrongCrowds())
}

func (v *invariants) String() string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return fmt.Sprintf("%d admissions to a rollout, %d clusters marked lost, %d works held after a restore, %d deletions that waited",
		len(v.admissions), len(v.losses), len(v.holds), len(v.waits))
}
