// Package hubcache says what the hub's caches hold, and keeps that small.
package hubcache

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Options say which objects the hub caches, and what it drops of each.
func Options() cache.Options {
	ofClusters := cache.ByObject{Label: hasLabel(clusterv1.ClusterNameLabelKey)}
	return cache.Options{
		DefaultTransform:         cache.TransformStripManagedFields(),
		DefaultWatchErrorHandler: watchcache.LogUnlessStopping,
		ByObject: map[client.Object]cache.ByObject{
			&certificatesv1.CertificateSigningRequest{}: {Label: ofClusters.Label, Transform: dropFinishedRequest},
			&addonv1beta1.ManagedClusterAddOn{}:         {Transform: compactAddOn},
			&coordinationv1.Lease{}:                     ofClusters,
			&corev1.Namespace{}:                         ofClusters,
			&rbacv1.ClusterRole{}:                       ofClusters,
			&rbacv1.ClusterRoleBinding{}:                ofClusters,
			&rbacv1.RoleBinding{}:                       {Label: ofClusters.Label, Transform: compactBinding},
			&corev1.ServiceAccount{}:                    {Namespaces: map[string]cache.Config{ocm.TokenNamespace: {}}},
			&appsv1.ControllerRevision{}:                {Namespaces: map[string]cache.Config{ocm.HubNamespace: {}}},
			&corev1.ConfigMap{}: {
				Namespaces: map[string]cache.Config{ocm.HubNamespace: {}},
				Label:      hasLabel(state.StoredChart.Name),
				Transform:  dropArchive,
			},
			&workv1.ManifestWork{}: {Transform: dropManifests},
			&fleet.SharedContent{}: {Transform: keepDigest},
		},
		NewInformer: func(source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
			return toolscache.NewSharedIndexInformer(watchcache.Persistent(toolscache.ToListerWatcherWithContext(source)), example, resync, indexers)
		},
	}
}

func hasLabel(key string) labels.Selector {
	requirement, err := labels.NewRequirement(key, selection.Exists, nil)
	utilruntime.Must(err)
	return labels.NewSelector().Add(*requirement)
}
