package addon

import (
	"context"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
)

// checkAccess says why a template cannot have the access to the hub that it asks for, if it asks for any.
func (r reconciler) checkAccess(ctx context.Context, template *addonv1beta1.AddOnTemplateSpec) (*fault, error) {
	failed := func(format string, args ...any) *fault {
		return &fault{addonv1beta1.RegistrationAppliedSetPermissionFailed, fmt.Sprintf(format, args...)}
	}
	for _, registration := range template.Registration {
		if registration.KubeClient == nil {
			continue
		}
		for _, permission := range registration.KubeClient.HubPermissions {
			var role client.Object = &rbacv1.ClusterRole{}
			kind, key := "ClusterRole", client.ObjectKey{}
			switch single := permission.SingleNamespace; {
			case permission.CurrentCluster != nil:
				key.Name = permission.CurrentCluster.ClusterRoleName
			case single == nil:
				return failed("a hub permission of type %s lacks its settings: correct the template", permission.Type), nil
			case single.RoleRef.Kind == "Role":
				role, kind, key = &rbacv1.Role{}, "Role", client.ObjectKey{Namespace: single.Namespace, Name: single.RoleRef.Name}
			default:
				key.Name = single.RoleRef.Name
			}
			if err := r.hub.Live.Get(ctx, key, role); apierrors.IsNotFound(err) {
				return failed("%s does not exist on the hub: create it", kube.Describe(kind, key.Namespace, key.Name)), nil
			} else if err != nil {
				return nil, err
			}
		}
	}
	if len(template.Registration) > 0 {
		return failed("this version issues no credentials to add-ons: remove spec.registration from the template"), nil
	}
	return nil, nil
}
