package e2e

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// standInFor gives the cluster the namespaces and third-party CRDs that a template expects to find.
func standInFor(t *testing.T, edge Cluster, template *unstructured.Unstructured) {
	t.Helper()
	manifests, _, _ := unstructured.NestedSlice(template.Object, "spec", "agentSpec", "workload", "manifests")
	for _, fields := range manifests {
		object := unstructured.Unstructured{}
		object.Object, _ = fields.(map[string]any)
		kind := object.GroupVersionKind()
		scope := "Cluster"
		if namespace := object.GetNamespace(); namespace != "" {
			scope = "Namespaced"
			edge.Apply(Namespace(namespace))
		}
		if _, err := edge.API.RESTMapper().RESTMapping(kind.GroupKind()); meta.IsNoMatchError(err) {
			resource, _ := meta.UnsafeGuessKindToResource(kind)
			crd := strings.NewReplacer(
				"widgets",
				resource.Resource,
				"Widget",
				kind.Kind,
				"Namespaced",
				scope,
				"name: v1",
				"name: "+kind.Version,
			).Replace(
				CRD(kind.Group),
			)
			edge.Apply(WithMetadata(crd, `annotations: {api-approved.kubernetes.io: unapproved}`))
		}
	}
}

// TestPublishedAddOns applies each sample as it is, with the roles, CAs, configs and Placements that it leaves out.
func TestPublishedAddOns(t *testing.T) {
	Sample(t, "addontemplates/SOURCES.md")
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{})
	ca, err := lab.NewCA("samples")
	Must(t, err)
	hub.Apply(
		ConfigMapReader("cm-admin"),
		ConfigMapReader(`"open-cluster-management:resource-usage-collect:agent"`),
		caSecret("default", "ca-secret", ca),
		Namespace("openshift-mtv"),
		caSecret("openshift-mtv", "mtv-operator-ca", ca),
		Namespace("cluster1"),
		DeploymentConfig("cluster1", "hello-template", `customizedVariables: [{name: LOG_LEVEL, value: "4"}]`),
		DeploymentConfig(
			"default",
			"fluid-config",
			`customizedVariables: [{name: CRITICAL_FUSE_POD, value: "true"}, {name: RUNTIME_MOUNT_PATH, value: /runtime-mnt}]`,
		),
		Placement("default", "placement-all", ""),
		Placement("kueue-system", "default", ""),
		Placement("open-cluster-management", "openshift-mtv", ""),
		Placement("open-cluster-management-addon", "global", ""),
	)

	const shared = "open-cluster-management-agent-addon"
	runs := []string{"Available=True", "Progressing=False|Completed"}
	credentialled := append([]string{"RegistrationApplied=True", "ClusterCertificateRotated=True"}, runs...)
	hello := []string{"secrets/" + shared + "/hello-template-hub-kubeconfig", "secrets/" + shared + "/hello-template-example.com-signer-name-client-cert"}
	for _, tc := range []struct {
		file                string
		conditions, objects []string
		// orphan, if set, must outlast the add-on.
		orphan string
	}{
		{"helloworld-template", append([]string{"VariablesResolved=True"}, credentialled...), hello[:1], ""},
		{"hello-template-full", append([]string{"VariablesResolved=False|LOG_LEVEL"}, credentialled...), hello, ""},
		{"hello-template-v1beta1", credentialled, hello, ""},
		{"hello-template-daemonset", credentialled, []string{"secrets/" + shared + "-ds/hello-template-hub-kubeconfig"}, "daemonsets/" + shared + "-ds/hello-template-agent-ds"},
		{"managed-serviceaccount", []string{"RegistrationApplied=False|SetPermissionFailed", "Available=True"}, nil, ""},
		{"resource-usage-collect", credentialled, []string{"secrets/" + shared + "/resource-usage-collect-hub-kubeconfig"}, ""},
		{"gitops-addon", append([]string{"VariablesResolved=False|ACTION|REDIS_IMAGE"}, runs...), nil, ""},
		{"kueue", runs, []string{"localqueues.kueue.x-k8s.io/default/user-queue"}, ""},
		{"mtv-operator", credentialled, []string{"secrets/" + shared + "/mtv-operator-open-cluster-management.io-kubevirt-hyperconverged-addon-client-cert"}, ""},
		{"fluid", runs, []string{"daemonsets/fluid-system/csi-nodeplugin-fluid"}, ""},
	} {
		t.Run(tc.file, func(t *testing.T) {
			hub := hub.In(t)
			edge := edge.In(t)
			objects, err := manifest.DecodeAll([]byte(Sample(t, "addontemplates/"+tc.file+".yaml")))
			Must(t, err)
			standInFor(t, edge, objects[0])
			for _, object := range nonempty.Slice(t, objects) {
				Must(t, hub.API.Create(t.Context(), object))
			}
			name := objects[1].GetName()
			definition := "clustermanagementaddons/" + name
			if hub.Field(definition, ".spec.installStrategy.type") != "Placements" {
				hub.Espalier("addon", "enable", name, "edge-1")
			}
			for _, condition := range tc.conditions {
				words := strings.Split(condition, "|")
				hub.Await(hub.Condition("managedclusteraddons/edge-1/"+name, words[0], words[1:]...))
			}
			for _, object := range tc.objects {
				edge.Await(edge.Exists(object))
			}

			hub.Patch(definition, `spec: {installStrategy: {type: Manual}}`)
			hub.Espalier("addon", "disable", name, "edge-1", "--wait")
			hub.Delete(definition)
			hub.Delete("addontemplates/" + objects[0].GetName())
			if tc.orphan != "" {
				edge.Expect(edge.Exists(tc.orphan))
			}
		})
	}
}
