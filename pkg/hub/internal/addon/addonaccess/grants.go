package addonaccess

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

const (
	nameLabel = addonv1beta1.GroupName + "/name"
	byCluster = "cluster"

	// RecheckEvery is how often a missing role or CA is looked for. They can be anywhere, so they are not watched.
	RecheckEvery = 10 * time.Second
)

// Service grants add-ons their rights, and answers their certificate requests.
type Service struct {
	hub   *control.Hub
	store *snapshot.Store
	// findings remembers whether roles and CAs were found, and looking joins the reads for one, so that a fleet costs one read.
	findings *cache.Expiring
	looking  singleflight.Group
	// requests keeps one cluster's flood of certificate requests from delaying the others'.
	requests *timing.Pacer[string]
}

// AddOnOf returns the add-on that one of our bindings is for, and an empty name for any other.
func AddOnOf(binding client.Object) client.ObjectKey {
	labels := binding.GetLabels()
	key := client.ObjectKey{Namespace: labels[clusterv1.ClusterNameLabelKey]}
	if _, ofTemplate := labels[ocm.TemplateLabel]; ofTemplate {
		key.Name = labels[addonv1beta1.AddonLabelKey]
	} else if labels[ocm.TokenInfrastructureLabel] != "" {
		key.Name = labels[nameLabel]
	}
	return key
}

// bindings give the roles to this cluster's add-on alone, never to the group that its siblings share.
func bindings(addOn *addonv1beta1.ManagedClusterAddOn, cluster *clusterv1.ManagedCluster, permissions []Permission) []*rbacv1.RoleBinding {
	subject := hubSubject(addOn, cluster)
	subjects := []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: subject.User}}
	// The certificates that a replaced agent got have the group too.
	if join.Successor(cluster) == "" {
		subjects = append(subjects, rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: subject.Groups[0]})
	}
	var result []*rbacv1.RoleBinding
	for _, p := range permissions {
		sum := sha256.Sum256([]byte(addOn.Namespace + "/" + p.Role.Name))
		result = append(result, &rbacv1.RoleBinding{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: cmp.Or(p.Namespace, addOn.Namespace),
				Name:      fmt.Sprintf("open-cluster-management:%s:%s:agent:%x", addOn.Name, strings.ToLower(p.Role.Kind), sum[:8]),
				Labels:    map[string]string{clusterv1.ClusterNameLabelKey: addOn.Namespace, addonv1beta1.AddonLabelKey: addOn.Name, ocm.TemplateLabel: ""},
			},
			RoleRef:  p.Role,
			Subjects: slices.Clone(subjects),
		})
	}
	return result
}

// Status is how an add-on's access stands.
type Status struct {
	// Fault is why a template does not have all that it asks for.
	Fault *reason.Outcome
	// Tokens is nil unless the cluster's agent uses the token driver.
	Tokens *metav1.Condition
}

// Settle gives an add-on what it may have, and takes the rest away. template is nil for an external manager's.
func (s *Service) Settle(
	ctx context.Context,
	addOn *addonv1beta1.ManagedClusterAddOn,
	cluster *clusterv1.ManagedCluster,
	template *addonv1beta1.AddOnTemplateSpec,
) (o Status, err error) {
	key := client.ObjectKeyFromObject(addOn)
	if !cluster.Spec.HubAcceptsClient || !join.Claimed(cluster) {
		return o, s.Revoke(ctx, key)
	}
	var want []*rbacv1.RoleBinding
	if template != nil {
		permissions, incomplete := Permissions(template)
		if o.Fault, err = reason.Split(s.check(ctx, template, permissions)); err != nil {
			return o, err
		}
		o.Fault = cmp.Or(incomplete, o.Fault)
		want = bindings(addOn, cluster, permissions)
	}
	if driverOf(addOn) == ocm.TokenDriver {
		condition, binding, err := s.tokenInfrastructure(ctx, addOn, cluster)
		o.Tokens = &condition
		if err != nil {
			return o, err
		}
		if binding != nil {
			for _, b := range want {
				b.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: addOn.Namespace, Name: ocm.AddOnAgent(addOn.Name)}}
			}
			want = append(want, binding)
		}
	}
	for _, b := range want {
		subjects := b.Subjects
		err := write.Ensure(ctx, s.hub, b, func(have *rbacv1.RoleBinding) { have.Subjects = subjects })
		if apierrors.IsNotFound(err) || apierrors.IsInvalid(err) || apierrors.IsForbidden(err) {
			o.Fault = cmp.Or(o.Fault, failed("%v: check the template's hub permissions", err))
		} else if err != nil {
			return o, err
		}
	}
	return o, s.prune(ctx, key, want)
}

// Revoke takes all of an add-on's rights on the hub away.
func (s *Service) Revoke(ctx context.Context, addOn client.ObjectKey) error {
	return s.prune(ctx, addOn, nil)
}

func (s *Service) prune(ctx context.Context, addOn client.ObjectKey, keep []*rbacv1.RoleBinding) error {
	var list rbacv1.RoleBindingList
	if err := s.hub.List(ctx, &list, client.MatchingFields{byCluster: addOn.Namespace}, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("list the add-on's bindings: %w", err)
	}
	var errs []error
	for i := range list.Items {
		have := &list.Items[i]
		if AddOnOf(have) != addOn || slices.ContainsFunc(keep, func(b *rbacv1.RoleBinding) bool { return b.Namespace == have.Namespace && b.Name == have.Name }) {
			continue
		}
		if have.Labels[ocm.TokenInfrastructureLabel] != "" {
			// Deleting the account ends the tokens that were made for it.
			if err := errors.Join(
				client.IgnoreNotFound(
					s.hub.Live.Delete(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: addOn.Namespace, Name: ocm.AddOnAgent(addOn.Name)}}),
				),
				client.IgnoreNotFound(s.hub.Live.Delete(ctx, &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: have.Namespace, Name: have.Name}})),
			); err != nil {
				return fmt.Errorf("remove the add-on's service account: %w", err)
			}
		}
		errs = append(errs, write.Remove(ctx, s.hub, have.DeepCopy(), "the add-on no longer has this access to the hub"))
	}
	return errors.Join(errs...)
}

// check looks for the roles and CAs that a template names.
func (s *Service) check(ctx context.Context, template *addonv1beta1.AddOnTemplateSpec, permissions []Permission) error {
	for _, p := range permissions {
		err := s.lookOnce(fmt.Sprint("role ", p), func() error {
			_, err := p.Rules(ctx, s.hub.Live)
			return err
		})
		if err != nil {
			return err
		}
	}
	for _, spec := range template.Registration {
		if spec.Type != addonv1beta1.RegistrationTypeCustomSigner {
			continue
		}
		if spec.CustomSigner == nil {
			return failed("a registration of type CustomSigner lacks its settings: correct the template")
		}
		key := CAOf(spec.CustomSigner)
		err := s.lookOnce("CA "+key.String(), func() error {
			_, err := s.loadCA(ctx, key)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// lookOnce shares the result of look between all add-ons that need what, be it found or missing.
func (s *Service) lookOnce(what string, look func() error) error {
	_, err, _ := s.looking.Do(what, func() (any, error) {
		if finding, known := s.findings.Get(what); known {
			fault, _ := finding.(error)
			return nil, fault
		}
		err := look()
		if err == nil {
			s.findings.Set(what, nil, time.Minute)
		} else if errors.As(err, new(*reason.Outcome)) {
			s.findings.Set(what, err, RecheckEvery/2)
		}
		return nil, err
	})
	return err
}

// tokenInfrastructure makes the account that an add-on's tokens are for. It returns the binding that lets the cluster's agent ask for them.
func (s *Service) tokenInfrastructure(
	ctx context.Context,
	addOn *addonv1beta1.ManagedClusterAddOn,
	cluster *clusterv1.ManagedCluster,
) (metav1.Condition, *rbacv1.RoleBinding, error) {
	named := func(name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: addOn.Namespace,
			Name:      name,
			Labels:    map[string]string{ocm.TokenInfrastructureLabel: "true", nameLabel: addOn.Name, clusterv1.ClusterNameLabelKey: cluster.Name},
		}
	}
	account := &corev1.ServiceAccount{ObjectMeta: named(ocm.AddOnAgent(addOn.Name))}
	if successor := join.Successor(cluster); successor != "" {
		account.Annotations = map[string]string{state.Agent.Name: successor}
	}
	role := &rbacv1.Role{
		ObjectMeta: named(addOn.Name + "-token-role"),
		Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{""}, Resources: []string{"serviceaccounts/token"}, ResourceNames: []string{account.Name}, Verbs: []string{"create"}},
		},
	}
	for _, object := range []client.Object{account, role} {
		stored, _ := object.DeepCopyObject().(client.Object)
		stored.SetLabels(nil)
		stored.SetAnnotations(nil)
		err := s.hub.Live.Get(ctx, client.ObjectKeyFromObject(object), stored)
		switch {
		case apierrors.IsNotFound(err):
			err = s.hub.Live.Create(ctx, object)
		case err == nil && stored.GetLabels()[ocm.TokenInfrastructureLabel] == "":
			// It may hold rights that were never meant for the cluster.
			return condition.False(ocm.ConditionTokenInfrastructure, "TokenInfrastructureApplyFailed",
				fmt.Sprintf("%s/%s exists and was not made for this add-on: rename or delete it", object.GetNamespace(), object.GetName())), nil, nil
		case err == nil && state.Agent.Differs(stored, object):
			// A new account ends the tokens that the replaced agent got.
			err = errors.Join(s.hub.Live.Delete(ctx, stored), s.hub.Live.Create(ctx, object))
		default:
			object.SetUID(stored.GetUID())
		}
		if err != nil {
			return metav1.Condition{}, nil, fmt.Errorf("make %q: %w", object.GetName(), err)
		}
	}
	binding := &rbacv1.RoleBinding{
		ObjectMeta: named(role.Name),
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: role.Name},
		Subjects:   join.Subjects(cluster),
	}
	// Agents read the UID out of this message.
	return condition.True(ocm.ConditionTokenInfrastructure, ocm.ConditionTokenInfrastructure,
		fmt.Sprintf("ServiceAccount %s/%s (UID: %s) is ready", account.Namespace, account.Name, account.UID)), binding, nil
}
