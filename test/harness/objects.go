package harness

import (
	"fmt"
	"strings"
)

// The builders below return YAML on one line, so that they nest.

// Namespace is one.
func Namespace(name string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, name)
}

// ConfigMap has one key, "key".
func ConfigMap(namespace, name, value string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: %s}, data: {key: %q}}`, namespace, name, value)
}

// UnboundClaim is a PersistentVolumeClaim, to which the lab binds no volume.
func UnboundClaim(namespace, name string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: %s, name: %s},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, namespace, name)
}

// Deployment has one container, "app".
func Deployment(namespace, name, image string, replicas int) string {
	return fmt.Sprintf(
		`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: %s, name: %[2]s}, spec: {replicas: %[4]d, selector: {matchLabels: {app: %[2]s}},
 template: {metadata: {labels: {app: %[2]s}}, spec: {containers: [{name: app, image: %[3]q}]}}}}`,
		namespace,
		name,
		image,
		replicas,
	)
}

// Job has one container, "app".
func Job(namespace, name, image string) string {
	return fmt.Sprintf(
		`{apiVersion: batch/v1, kind: Job, metadata: {namespace: %s, name: %s}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: %q}]}}}}`,
		namespace,
		name,
		image,
	)
}

// CRD defines the namespaced kind Widget in a group.
func CRD(group string) string {
	return fmt.Sprintf(
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%[1]s}, spec: {group: %[1]s, scope: Namespaced,
 names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
		group,
	)
}

// Widget is of the kind that CRD defines.
func Widget(group, namespace, name string) string {
	return fmt.Sprintf(`{apiVersion: %s/v1, kind: Widget, metadata: {namespace: %s, name: %s}, spec: {size: 1}}`, group, namespace, name)
}

// WithMetadata adds fields to an object's own metadata.
func WithMetadata(object, fields string) string {
	return strings.Replace(object, "metadata: {", "metadata: {"+fields+", ", 1)
}

// Work is a ManifestWork with further fields of its spec, which may be none.
func Work(cluster, name, spec string, manifests ...string) string {
	return fmt.Sprintf(
		`{apiVersion: work.open-cluster-management.io/v1, kind: ManifestWork, metadata: {namespace: %s, name: %s}, spec: {workload: {manifests: [%s]}, %s}}`,
		cluster,
		name,
		strings.Join(manifests, ", "),
		spec,
	)
}

// Template is an AddOnTemplate with further fields of its spec, which may be none.
func Template(name, spec string, manifests ...string) string {
	return fmt.Sprintf(
		`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: AddOnTemplate, metadata: {name: %[1]s}, spec: {addonName: %[1]s, agentSpec: {workload: {manifests: [%s]}}, %s}}`,
		name,
		strings.Join(manifests, ", "),
		spec,
	)
}

// CMA is a ClusterManagementAddOn for the template of its name, with further fields of its spec.
func CMA(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ClusterManagementAddOn, metadata: {name: %[1]s},
 spec: {defaultConfigs: [{group: addon.open-cluster-management.io, resource: addontemplates, name: %[1]s}], %s}}`, name, spec)
}

// DeploymentConfig is an AddOnDeploymentConfig that leaves the namespaces as they are, with further fields of its spec.
func DeploymentConfig(namespace, name, spec string) string {
	return fmt.Sprintf(
		`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: AddOnDeploymentConfig, metadata: {namespace: %s, name: %s}, spec: {agentInstallNamespace: "", %s}}`,
		namespace,
		name,
		spec,
	)
}

// Grant gives a user or "system:serviceaccount:NAMESPACE:NAME" rules everywhere.
func Grant(name, user string, rules ...string) string {
	return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[1]s}, rules: [%[3]s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s},
 subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: %[2]q}]}`, name, user, strings.Join(rules, ", "))
}

// Names of things that many tests look at.
const (
	AgentStatus  = "configmaps/open-cluster-management-agent/espalier-agent-status"
	Credential   = "secrets/open-cluster-management-agent/hub-kubeconfig-secret"
	HubPods      = "deployments/open-cluster-management-hub/espalier-hub"
	AgentPods    = "deployments/open-cluster-management-agent/espalier-agent"
	Available    = "ManagedClusterConditionAvailable"
	FirstImage   = ".spec.template.spec.containers[0].image"
	Version      = ".metadata.resourceVersion"
	UID          = ".metadata.uid"
	AgentUser    = "espalier-agent"
	HubUser      = "espalier-hub"
	AnyAgentUser = "system:open-cluster-management:"
)

// FillWithWorks delivers that many objects of several kinds in that many works, and waits for them.
func FillWithWorks(hub, edge Cluster, works, objects int) {
	for w := range works {
		var manifests []string
		for i := w; i < objects; i += works {
			name := fmt.Sprint("filler-", i)
			manifests = append(manifests, []string{
				ConfigMap("default", name, "v"),
				Deployment("default", name, "web:1", 0),
				fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {namespace: default, name: %s}, spec: {ports: [{port: 80}]}}`, name),
				fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: %s}, stringData: {key: v}}`, name),
			}[i%4])
		}
		hub.Apply(Work(edge.Name, fmt.Sprint("filler-", w), "", manifests...))
	}
	for w := range works {
		hub.Await(hub.Condition(fmt.Sprint("manifestworks/", edge.Name, "/filler-", w), "Available=True"))
	}
}

// ReportsNoted is a check for the agent's last write on its cluster, which follows each work's first status.
func ReportsNoted(edge Cluster) func() error {
	return func() error {
		for _, record := range edge.List("appliedmanifestworks") {
			if err := Mentions(record.GetAnnotations()["fleet.espalier.dev/last-seen"], `"reported"`); err != nil {
				return err
			}
		}
		return nil
	}
}

// Placement comes with its namespace and a binding of the set "global".
func Placement(namespace, name, spec string) string {
	return fmt.Sprintf(`%s
---
{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: %[2]s, name: global}, spec: {clusterSet: global}}
---
{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {namespace: %[2]s, name: %s}, spec: {%s}}`, Namespace(namespace), namespace, name, spec)
}

// ConfigMapReader is a ClusterRole that may read ConfigMaps.
func ConfigMapReader(name string) string {
	return fmt.Sprintf(
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]}`,
		name,
	)
}

// KubeClient is a template's registration for a ClusterRole in each cluster's namespace.
func KubeClient(role string) string {
	return fmt.Sprintf(`{type: KubeClient, kubeClient: {hubPermissions: [{type: CurrentCluster, currentCluster: {clusterRoleName: %s}}]}}`, role)
}

// Database is the manifests of an application with data: a Namespace with the claim "data" and the Deployment "server".
func Database(namespace, image string) []string {
	return []string{Namespace(namespace), UnboundClaim(namespace, "data"), Deployment(namespace, "server", image, 1)}
}

// Intact waits for the objects of a Database. It returns a check that none of them is deleted or made anew from then on.
func (c Cluster) Intact(namespace string) func() error {
	c.t.Helper()
	return c.Kept("namespaces/"+namespace, "persistentvolumeclaims/"+namespace+"/data", "deployments/"+namespace+"/server")
}

// Kept waits for objects. It returns a check that none of them is deleted or made anew from then on.
func (c Cluster) Kept(names ...string) func() error {
	c.t.Helper()
	var checks []func() error
	for _, name := range names {
		c.Await(c.Exists(name))
		checks = append(checks, c.Unchanged(name, UID), c.Has(name, ".metadata.deletionTimestamp", ""))
	}
	return All(checks...)
}

// NothingWaits is a check that an object has no condition about a deletion that waits.
func (c Cluster) NothingWaits(name string) func() error {
	return c.Has(name, `.status.conditions[?(@.type=="DeletionHeld")].message`, "")
}
