package approval

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/join"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// expireToken removes a token when its time is over. That also gives effect to
// lifetimes below the ten minutes that Kubernetes insists on.
func (s Service) expireToken(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	account, err := control.Find[corev1.ServiceAccount](ctx, s.hub, request.Namespace, request.Name)
	if account == nil {
		return ctrl.Result{}, err
	}
	token, now := join.TokenOf(account), s.hub.Clock.Now()
	if token.Expires.IsZero() || token.AccountName() != account.Name {
		return ctrl.Result{}, nil
	}
	if !token.Expired(now) {
		return ctrl.Result{RequeueAfter: token.Expires.Sub(now)}, nil
	}
	binding := &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: token.BindingName()}}
	if err := s.hub.Live.Delete(ctx, binding); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, fmt.Errorf("revoke token %q: %w", token.ID, err)
	}
	return ctrl.Result{}, control.Remove(ctx, s.hub, account)
}
