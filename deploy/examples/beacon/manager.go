package main

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"open-cluster-management.io/addon-framework/pkg/addonmanager"
	"open-cluster-management.io/addon-framework/pkg/agent"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

const (
	agentName           = "beacon-agent"
	installNamespace    = "open-cluster-management-agent-addon"
	hubKubeconfigFolder = "/var/run/hub"
)

func runManager(ctx context.Context, kubeconfig, image string) error {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	manager, err := addonmanager.New(config)
	if err != nil {
		return err
	}
	b := beacon{image: image, hub: kubernetes.NewForConfigOrDie(config), configs: utils.NewAddOnDeploymentConfigGetter(addonclient.NewForConfigOrDie(config))}
	if err := manager.AddAgent(b); err != nil {
		return err
	}
	if err := manager.Start(ctx); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

type beacon struct {
	image   string
	hub     kubernetes.Interface
	configs utils.AddOnDeploymentConfigGetter
}

func (b beacon) GetAgentAddonOptions() agent.AgentAddonOptions {
	return agent.AgentAddonOptions{
		AddonName:           addOnName,
		SupportedConfigGVRs: []schema.GroupVersionResource{utils.AddOnDeploymentConfigGVR},
		ConfigCheckEnabled:  true,
		HealthProber:        &agent.HealthProber{Type: agent.HealthProberTypeLease},
		Registration: &agent.RegistrationOption{
			Configurations:   agent.KubeClientSignerConfigurations(addOnName, agentName),
			CSRApproveCheck:  utils.UnionCSRApprover(utils.DefaultCSRApprover(agentName), fromItsOwnCluster),
			PermissionConfig: b.grant,
		},
	}
}

func fromItsOwnCluster(
	_ context.Context,
	cluster *clusterv1.ManagedCluster,
	_ *addonv1beta1.ManagedClusterAddOn,
	csr *certificatesv1.CertificateSigningRequest,
) bool {
	return slices.Contains(csr.Spec.Groups, "system:open-cluster-management:"+cluster.Name)
}

// grant lets the agent write one ConfigMap in its own cluster's namespace.
func (b beacon) grant(ctx context.Context, cluster *clusterv1.ManagedCluster, addOn *addonv1beta1.ManagedClusterAddOn) error {
	named := metav1.ObjectMeta{Namespace: cluster.Name, Name: agentName, OwnerReferences: []metav1.OwnerReference{
		{APIVersion: addonv1beta1.GroupVersion.String(), Kind: "ManagedClusterAddOn", Name: addOn.Name, UID: addOn.UID},
	}}
	rules := []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{addOnName}, Verbs: []string{"create", "patch"}},
	}
	if _, _, err := utils.ApplyRole(ctx, b.hub.RbacV1(), &rbacv1.Role{ObjectMeta: named, Rules: rules}); err != nil {
		return err
	}
	_, _, err := utils.ApplyRoleBinding(ctx, b.hub.RbacV1(), &rbacv1.RoleBinding{
		ObjectMeta: named,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: agentName},
		Subjects: []rbacv1.Subject{
			{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: agent.DefaultGroups(cluster.Name, addOnName)[0]},
			{Kind: rbacv1.ServiceAccountKind, Namespace: cluster.Name, Name: agentName}, // For a cluster that uses tokens.
		},
	})
	return err
}

func (b beacon) Manifests(_ context.Context, cluster *clusterv1.ManagedCluster, addOn *addonv1beta1.ManagedClusterAddOn) ([]runtime.Object, error) {
	config, err := utils.GetDesiredAddOnDeploymentConfig(addOn, b.configs)
	if err != nil {
		return nil, err
	}
	var env []corev1.EnvVar
	if config != nil {
		for _, variable := range config.Spec.CustomizedVariables {
			env = append(env, corev1.EnvVar{Name: variable.Name, Value: variable.Value})
		}
	}
	named := metav1.ObjectMeta{Namespace: installNamespace, Name: agentName}
	labels := map[string]string{"app": agentName}
	rbac := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	return []runtime.Object{
		&corev1.ServiceAccount{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: named},
		&rbacv1.Role{TypeMeta: rbac("Role"), ObjectMeta: named, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{"coordination.k8s.io"}, Resources: []string{"leases"}, Verbs: []string{"get", "create", "update"}},
		}},
		&rbacv1.RoleBinding{
			TypeMeta: rbac("RoleBinding"), ObjectMeta: named,
			RoleRef:  rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: agentName},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: installNamespace, Name: agentName}},
		},
		&appsv1.Deployment{TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: named, Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
				ServiceAccountName: agentName,
				Containers: []corev1.Container{{
					Name: "agent", Image: b.image, Env: env,
					Args:         []string{"-cluster", cluster.Name, "-namespace", installNamespace, "agent"},
					VolumeMounts: []corev1.VolumeMount{{Name: "hub", MountPath: hubKubeconfigFolder}},
				}},
				Volumes: []corev1.Volume{{Name: "hub", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: addOnName + "-hub-kubeconfig"}}}},
			}},
		}},
	}, nil
}
