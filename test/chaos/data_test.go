package chaos

import (
	"fmt"
	"reflect"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// guardStore checks that nothing of the store is ever deleted or made anew, that no password changes, and that no pre-delete hook runs.
func guardStore(v *invariants) {
	for _, e := range v.store.clusters() {
		core := kubernetes.NewForConfigOrDie(e.Config)
		guardForEver(v, e, "claim", watchcache.NewMirror(core.CoreV1().PersistentVolumeClaims(""), &corev1.PersistentVolumeClaim{}, watchcache.Selection{}), nil)
		for _, name := range []string{"server", "front"} {
			guardForEver(v, e, "Deployment", watchcache.NewMirror(core.AppsV1().Deployments(""), &appsv1.Deployment{}, watchcache.Selection{Name: name}), nil)
		}
		logins := watchcache.NewMirror(core.CoreV1().Secrets("shop"), &corev1.Secret{}, watchcache.Selection{Name: "login"})
		guardForEver(v, e, "Secret", logins, func(a, b *corev1.Secret) bool { return reflect.DeepEqual(a.Data, b.Data) })

		backups := watchcache.NewMirror(core.BatchV1().Jobs("shop"), &batchv1.Job{}, watchcache.Selection{Name: "backup"})
		backups.OnChange(func(*batchv1.Job) { v.blame("the pre-delete hook ran on %s", e.Name) })
		start(v.fleet, backups)
	}

	addOns := watchcache.NewMirror(
		addonclient.NewForConfigOrDie(v.hub.Config).ManagedClusterAddOns(""),
		&addonv1beta1.ManagedClusterAddOn{},
		watchcache.Selection{},
	)
	addOns.OnChange(func(addOn *addonv1beta1.ManagedClusterAddOn) {
		for _, scope := range []state.DeletionScope{state.Removal, state.Pruning} {
			if wait, err := scope.Read(addOn); err == nil && wait != nil {
				v.note(func() { v.waits[fmt.Sprint(addOn.UID, scope, wait.Since)] = true })
			}
		}
	})
	start(v.fleet, addOns)
}

func (v *invariants) blame(format string, args ...any) {
	err := fmt.Errorf("%s: %s", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
	v.note(func() { v.damage = append(v.damage, err) })
}

// guardForEver checks that each object keeps its UID and, if same is set, its content.
func guardForEver[T watchcache.Object](v *invariants, e *edge, kind string, mirror *watchcache.Mirror[T], same func(a, b T) bool) {
	first := map[string]T{}
	name := func(object T) string {
		return fmt.Sprintf("%s on %s", wording.Describe(kind, object.GetNamespace(), object.GetName()), e.Name)
	}
	mirror.OnEvent(func(object T) {
		switch before, seen := first[name(object)]; {
		case !seen:
			first[name(object)] = object
		case before.GetUID() != object.GetUID() || object.GetDeletionTimestamp() != nil:
			v.blame("%s was deleted", name(object))
		case same != nil && !same(before, object):
			v.blame("%s has changed", name(object))
		}
	}, func(object T) { v.blame("%s was deleted", name(object)) })
	start(v.fleet, mirror)
}
