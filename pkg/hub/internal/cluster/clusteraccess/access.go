package clusteraccess

import (
	"context"
	"errors"
	"fmt"

	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// ensureNamespace returns what keeps the cluster from having its namespace, if anything.
func (r reconciler) ensureNamespace(ctx context.Context, cluster string) (obstacle string, err error) {
	refusal := join.CheckName(cluster)
	if refusal == nil {
		namespace, err := r.namespace(ctx, cluster)
		if err != nil {
			return "", fmt.Errorf("make namespace %q: %w", cluster, err)
		}
		refusal = join.CheckNamespace(namespace)
	}
	if refusal != nil {
		obstacle = refusal.Error()
	}
	return obstacle, nil
}

func (r reconciler) namespace(ctx context.Context, cluster string) (*corev1.Namespace, error) {
	namespace, err := control.Find[corev1.Namespace](ctx, r.hub, "", cluster)
	if namespace != nil || err != nil {
		return namespace, err
	}
	namespace = &corev1.Namespace{ObjectMeta: labelled(cluster, "", cluster)}
	namespace.Annotations = map[string]string{state.CreatedByHub.Name: "true"}
	if err = r.hub.Create(ctx, namespace); apierrors.IsAlreadyExists(err) {
		namespace = &corev1.Namespace{}
		err = r.hub.Live.Get(ctx, client.ObjectKey{Name: cluster}, namespace)
	}
	return namespace, err
}

func (r reconciler) grant(ctx context.Context, cluster *clusterv1.ManagedCluster) error {
	name := cluster.Name
	subjects := join.Subjects(cluster)
	errs := []error{write.Ensure(ctx, r.hub, &coordinationv1.Lease{
		ObjectMeta: labelled(name, name, ocm.ClusterLease),
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: new(ocm.ClusterLease)},
	}, func(*coordinationv1.Lease) {})}
	for _, shared := range sharedRoles {
		errs = append(errs, write.Ensure(ctx, r.hub, &rbacv1.RoleBinding{
			ObjectMeta: labelled(name, name, bindingName(name, shared)),
			RoleRef:    clusterRoleRef(roleName(shared)),
			Subjects:   subjects,
		}, func(have *rbacv1.RoleBinding) { have.Subjects = subjects }))
	}
	// Last, because an agent starts as soon as it can read its cluster.
	return errors.Join(append(errs,
		r.ensureRole(ctx, name, acceptedRules(name)),
		write.Ensure(ctx, r.hub, &rbacv1.ClusterRoleBinding{
			ObjectMeta: labelled(name, "", roleName(name)),
			RoleRef:    clusterRoleRef(roleName(name)),
			Subjects:   subjects,
		}, func(have *rbacv1.ClusterRoleBinding) { have.Subjects = subjects }),
	)...)
}

func (r reconciler) ensureRole(ctx context.Context, cluster string, rules []rbacv1.PolicyRule) error {
	role := &rbacv1.ClusterRole{ObjectMeta: labelled(cluster, "", roleName(cluster)), Rules: rules}
	return write.Ensure(ctx, r.hub, role, func(have *rbacv1.ClusterRole) { have.Rules = rules })
}

// restrict leaves a cluster that had access only the right to read itself.
func (r reconciler) restrict(ctx context.Context, cluster string) (hadAccess bool, err error) {
	role, err := control.Find[rbacv1.ClusterRole](ctx, r.hub, "", roleName(cluster))
	if role != nil {
		err = r.ensureRole(ctx, cluster, deniedRules(cluster))
	}
	return role != nil, errors.Join(err, r.unbind(ctx, cluster))
}

func (r reconciler) unbind(ctx context.Context, cluster string) error {
	for _, shared := range sharedRoles {
		binding, err := control.Find[rbacv1.RoleBinding](ctx, r.hub, cluster, bindingName(cluster, shared))
		if binding != nil {
			// An adopted binding may have a finalizer, which would hold up its deletion.
			err = errors.Join(write.Change(ctx, r.hub, binding, func() { binding.Finalizers = nil }), write.Remove(ctx, r.hub, binding, causeNoAccess))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r reconciler) revoke(ctx context.Context, cluster string) error {
	return errors.Join(
		r.unbind(ctx, cluster),
		write.RemoveNamed[rbacv1.ClusterRoleBinding](ctx, r.hub, "", roleName(cluster), causeNoAccess),
		write.RemoveNamed[rbacv1.ClusterRole](ctx, r.hub, "", roleName(cluster), causeNoAccess),
	)
}

func (r reconciler) forget(ctx context.Context, cluster string) error {
	return errors.Join(r.revoke(ctx, cluster), write.RemoveNamed[coordinationv1.Lease](ctx, r.hub, cluster, ocm.ClusterLease, "the cluster is detached"))
}

// dropRequests keeps a detached cluster's requests from being taken for those of the next with its name.
func (r reconciler) dropRequests(ctx context.Context, cluster string) error {
	var requests certificatesv1.CertificateSigningRequestList
	if err := r.hub.List(ctx, &requests, client.MatchingLabels{clusterv1.ClusterNameLabelKey: cluster}); err != nil {
		return fmt.Errorf("list certificate requests: %w", err)
	}
	var errs []error
	for i := range requests.Items {
		errs = append(errs, write.Remove(ctx, r.hub, &requests.Items[i], "the cluster is detached"))
	}
	return errors.Join(errs...)
}

const causeNoAccess = "the cluster is not accepted, or is detached"
