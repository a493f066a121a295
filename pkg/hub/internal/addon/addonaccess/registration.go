// Package addonaccess gives add-ons their credentials and rights on the hub.
//
// Subjects and roles come from the template that the hub admitted the cluster
// to. Of an add-on's status, which the cluster can write, only its choice
// between a certificate and a token is heeded.
package addonaccess

import (
	"cmp"
	"context"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"open-cluster-management.io/addon-framework/pkg/agent"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

func defaultSubject(addOn *addonv1beta1.ManagedClusterAddOn) addonv1beta1.BaseSubject {
	return addonv1beta1.BaseSubject{
		User:   agent.DefaultUser(addOn.Namespace, addOn.Name, ocm.AddOnAgent(addOn.Name)),
		Groups: agent.DefaultGroups(addOn.Namespace, addOn.Name),
	}
}

// hubSubject is an add-on's identity on the hub. After a replacement it names the new agent, which the old certificates do not.
func hubSubject(addOn *addonv1beta1.ManagedClusterAddOn, cluster *clusterv1.ManagedCluster) addonv1beta1.BaseSubject {
	subject := defaultSubject(addOn)
	if successor := join.Successor(cluster); successor != "" {
		subject.User = agent.DefaultUser(addOn.Namespace, addOn.Name, successor)
	}
	return subject
}

func driverOf(addOn *addonv1beta1.ManagedClusterAddOn) string {
	for _, registration := range addOn.Status.Registrations {
		if registration.Type == addonv1beta1.KubeClient && registration.KubeClient != nil {
			return registration.KubeClient.Driver
		}
	}
	return ""
}

// Registrations returns the credentials that a template asks for, as the cluster's agent is told of them.
func Registrations(
	addOn *addonv1beta1.ManagedClusterAddOn,
	cluster *clusterv1.ManagedCluster,
	template *addonv1beta1.AddOnTemplateSpec,
) []addonv1beta1.RegistrationConfig {
	var result []addonv1beta1.RegistrationConfig
	kubeClient := false
	for _, spec := range template.Registration {
		switch subject := hubSubject(addOn, cluster); {
		case spec.Type == addonv1beta1.RegistrationTypeKubeClient && !kubeClient:
			kubeClient = true
			config := &addonv1beta1.KubeClientConfig{Subject: addonv1beta1.KubeClientSubject{BaseSubject: subject}, Driver: driverOf(addOn)}
			if config.Driver == ocm.TokenDriver {
				config.Subject.BaseSubject = addonv1beta1.BaseSubject{User: ocm.AddOnTokenUser(addOn.Namespace, addOn.Name)}
			}
			result = append(result, addonv1beta1.RegistrationConfig{Type: addonv1beta1.KubeClient, KubeClient: config})
		case spec.Type == addonv1beta1.RegistrationTypeCustomSigner && spec.CustomSigner != nil:
			config := &addonv1beta1.CustomSignerConfig{SignerName: spec.CustomSigner.SignerName, Subject: customSubject(addOn, spec.CustomSigner)}
			result = append(result, addonv1beta1.RegistrationConfig{Type: addonv1beta1.CustomSigner, CustomSigner: config})
		}
	}
	return result
}

func customSubject(addOn *addonv1beta1.ManagedClusterAddOn, signer *addonv1beta1.CustomSignerRegistrationConfig) addonv1beta1.Subject {
	subject := addonv1beta1.Subject{BaseSubject: defaultSubject(addOn)}
	if own := signer.Subject; own != nil {
		subject = addonv1beta1.Subject{
			BaseSubject:       addonv1beta1.BaseSubject{User: cmp.Or(own.User, subject.User), Groups: own.Groups},
			OrganizationUnits: own.OrganizationUnits,
		}
	}
	return subject
}

// Permission is one role that a template asks for.
type Permission struct {
	// Namespace is empty for the namespace of each cluster.
	Namespace string
	Role      rbacv1.RoleRef
}

// Permissions also returns a fault for an entry that lacks its settings.
func Permissions(template *addonv1beta1.AddOnTemplateSpec) (permissions []Permission, fault *reason.Outcome) {
	for _, spec := range template.Registration {
		if spec.Type != addonv1beta1.RegistrationTypeKubeClient || spec.KubeClient == nil {
			continue
		}
		for _, p := range spec.KubeClient.HubPermissions {
			switch {
			case p.Type == addonv1beta1.HubPermissionsBindingCurrentCluster && p.CurrentCluster != nil && p.CurrentCluster.ClusterRoleName != "":
				permissions = append(permissions, Permission{Role: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: p.CurrentCluster.ClusterRoleName}})
			case p.Type == addonv1beta1.HubPermissionsBindingSingleNamespace && p.SingleNamespace != nil && p.SingleNamespace.Namespace != "" && p.SingleNamespace.RoleRef.Name != "":
				role := p.SingleNamespace.RoleRef
				role.APIGroup = rbacv1.GroupName
				permissions = append(permissions, Permission{p.SingleNamespace.Namespace, role})
			default:
				fault = failed("a hub permission of type %s lacks its settings: correct the template", p.Type)
			}
		}
	}
	return permissions, fault
}

// Rules reads the role, and returns a *reason.Outcome if it does not exist.
func (p Permission) Rules(ctx context.Context, from client.Reader) ([]rbacv1.PolicyRule, error) {
	var role rbacv1.Role
	var clusterRole rbacv1.ClusterRole
	key := client.ObjectKey{Name: p.Role.Name}
	object := client.Object(&clusterRole)
	if p.Role.Kind == "Role" {
		key.Namespace = p.Namespace
		object = &role
	}
	err := from.Get(ctx, key, object)
	if apierrors.IsNotFound(err) {
		missing := reason.Object{Group: rbacv1.GroupName, Resource: strings.ToLower(p.Role.Kind) + "s", Namespace: key.Namespace, Name: key.Name}
		return nil, failed("%s does not exist on the hub: create it", wording.Describe(p.Role.Kind, key.Namespace, key.Name)).About(missing)
	}
	return slices.Concat(role.Rules, clusterRole.Rules), err
}

// CAOf names the Secret with a custom signer's CA.
func CAOf(signer *addonv1beta1.CustomSignerRegistrationConfig) client.ObjectKey {
	return client.ObjectKey{Namespace: cmp.Or(signer.SigningCA.Namespace, ocm.HubNamespace), Name: signer.SigningCA.Name}
}

func failed(format string, args ...any) *reason.Outcome {
	return reason.Faultf(reason.SetPermissionFailed, format, args...)
}
