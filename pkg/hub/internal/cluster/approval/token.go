package approval

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// expireToken removes a token when its time is over. That also gives effect to
// lifetimes below the ten minutes that Kubernetes insists on.
func (s Service) expireToken(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	account, err := control.Find[corev1.ServiceAccount](ctx, s.hub, request.Namespace, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	if account == nil {
		id, wasToken := strings.CutPrefix(request.Name, ocm.BootstrapAccount+"-")
		if !wasToken {
			return ctrl.Result{}, nil
		}
		return ctrl.Result{}, s.unbind(ctx, join.Token{ID: id})
	}
	token := join.TokenOf(account)
	now := s.hub.Clock.Now()
	if token.Expires.IsZero() || token.AccountName() != account.Name {
		return ctrl.Result{}, nil
	}
	if !token.Expired(now) {
		return ctrl.Result{RequeueAfter: token.Expires.Sub(now)}, nil
	}
	if err := s.unbind(ctx, token); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, write.Remove(ctx, s.hub, account, "the join token has expired")
}

func (s Service) unbind(ctx context.Context, token join.Token) error {
	binding, err := control.Find[rbacv1.ClusterRoleBinding](ctx, s.hub.Live, "", token.BindingName())
	if binding != nil && state.Token.Of(binding) == token.ID {
		err = s.hub.Live.Delete(ctx, binding)
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("revoke token %q: %w", token.ID, err)
	}
	return nil
}
