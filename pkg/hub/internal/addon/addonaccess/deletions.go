package addonaccess

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

// Deletions wakes an add-on whose account or role for tokens was deleted.
// They stay out of the hub's cache, where every service account is taken for a join token.
func (s *Service) Deletions() source.Source {
	return source.Func(func(ctx context.Context, queue wake.Queue) error {
		for _, resource := range []schema.GroupVersionResource{
			corev1.SchemeGroupVersion.WithResource("serviceaccounts"),
			rbacv1.SchemeGroupVersion.WithResource("roles"),
		} {
			mirror := watchcache.NewMirror(s.hub.Dynamic.Resource(resource), &unstructured.Unstructured{}, watchcache.Selection{Labels: ocm.TokenInfrastructureLabel})
			mirror.OnEvent(func(*unstructured.Unstructured) {}, func(deleted *unstructured.Unstructured) {
				queue.Add(ctrl.Request{NamespacedName: AddOnOf(deleted)})
			})
			go mirror.Run(ctx)
		}
		return nil
	})
}
