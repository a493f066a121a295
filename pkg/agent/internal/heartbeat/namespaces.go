package heartbeat

import (
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
)

// namespaces makes the namespaces that the cluster's sets ask for. One that is
// no longer asked for is only relabelled, never deleted.
type namespaces struct {
	api    corev1client.NamespaceInterface
	label  string
	mirror *watchcache.Mirror[*corev1.Namespace]
}

func newNamespaces(api corev1client.NamespaceInterface, hubHash string, changed timing.Signal) *namespaces {
	label := "clusterset.open-cluster-management.io/" + hubHash[:validation.LabelValueMaxLength]
	n := &namespaces{api: api, label: label, mirror: watchcache.NewMirror(api, &corev1.Namespace{}, watchcache.Selection{Labels: label + "=true"})}
	n.mirror.OnChange(func(*corev1.Namespace) { changed.Notify() })
	return n
}

// settle acts on the cluster's managedNamespaces and sets their conditions. The next heartbeat retries a failure.
func (n *namespaces) settle(ctx context.Context, cluster *clusterv1.ManagedCluster) {
	if !n.mirror.Synced() {
		return
	}
	const available = "NamespaceAvailable"
	wanted := map[string]bool{}
	for i := range cluster.Status.ManagedNamespaces {
		entry := &cluster.Status.ManagedNamespaces[i]
		wanted[entry.Name] = true
		observed := condition.True(available, "NamespaceApplied", "the namespace exists")
		if namespace, exists := n.mirror.Get("", entry.Name); !exists {
			if err := n.mark(ctx, entry.Name, true); err != nil {
				observed = condition.False(available, "NamespaceApplyFailed", err.Error())
			}
		} else if namespace.DeletionTimestamp != nil {
			observed = condition.False(available, "NamespaceApplyFailed", "the namespace is being deleted, and is made again once it is gone")
		}
		condition.Set(&entry.Conditions, cluster.Generation, observed)
	}
	for _, namespace := range n.mirror.List() {
		if !wanted[namespace.Name] && namespace.DeletionTimestamp == nil {
			if err := n.mark(ctx, namespace.Name, false); err != nil {
				klog.FromContext(ctx).Error(err, "Cannot release a managed namespace", "namespace", namespace.Name)
			}
		}
	}
}

func (n *namespaces) mark(ctx context.Context, name string, managed bool) error {
	namespace := corev1apply.Namespace(name).WithLabels(map[string]string{n.label: strconv.FormatBool(managed)})
	_, err := n.api.Apply(ctx, namespace, metav1.ApplyOptions{FieldManager: layout.Agent, Force: true})
	return err
}
