package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestTheDashboardSampleBecomesAvailableUnchanged(t *testing.T) {
	sample := Sample(t, "addontemplates/kubernetes-dashboard.yaml")
	hub, edge := Shared(t)
	hub.Apply(sample)
	hub.Espalier("addon", "enable", "kubernetes-dashboard", "edge-1", "--wait")
	edge.Expect(edge.Has("deployments/kubernetes-dashboard/dashboard-metrics-scraper", ".status.readyReplicas", "1"))
	hub.Espalier("addon", "disable", "kubernetes-dashboard", "edge-1", "--wait")
	hub.Espalier("addon", "disable", "kubernetes-dashboard", "edge-1")
	edge.Expect(edge.Gone("namespaces/kubernetes-dashboard"), edge.Gone("clusterroles/kubernetes-dashboard"))
}

func TestAnAddOnInV1alpha1KeepsItsFields(t *testing.T) {
	hub, edge := Shared(t)
	const old = "apiVersion: addon.open-cluster-management.io/v1alpha1"
	hub.Apply(strings.Replace(Template("alpha", "", ConfigMap("default", "alpha", "{{CLUSTER_NAME}}")), "v1beta1", "v1alpha1", 1),
		`{`+old+`, kind: ClusterManagementAddOn, metadata: {name: alpha}, spec: {addOnConfiguration: {crName: legacy},
 supportedConfigs: [{group: addon.open-cluster-management.io, resource: addontemplates, defaultConfig: {name: alpha}}, {group: addon.open-cluster-management.io, resource: addondeploymentconfigs}]}}`,
		`{`+old+`, kind: ManagedClusterAddOn, metadata: {namespace: edge-1, name: alpha}, spec: {installNamespace: chosen}}`)
	hub.Await(hub.Condition("managedclusteraddons/edge-1/alpha", "Progressing=False", "Completed"), edge.Has("configmaps/default/alpha", ".data.key", "edge-1"))

	var addOn addonv1alpha1.ManagedClusterAddOn
	var definition addonv1alpha1.ClusterManagementAddOn
	Must(t, hub.API.Get(t.Context(), client.ObjectKey{Namespace: "edge-1", Name: "alpha"}, &addOn))
	Must(t, hub.API.Get(t.Context(), client.ObjectKey{Name: "alpha"}, &definition))
	reference := addOn.Status.ConfigReferences[0]
	got := fmt.Sprint(addOn.Spec.InstallNamespace, " ", reference.Name, " ", len(reference.LastAppliedConfig.SpecHash), " ", addOn.OwnerReferences[0].Kind,
		" ", definition.Spec.AddOnConfiguration.CRName, " ", definition.Spec.SupportedConfigs[1].DefaultConfig == nil)
	Must(t, Equal("the add-on in v1alpha1", got, "chosen alpha 64 ClusterManagementAddOn legacy true"))
	hub.Expect(hub.Has("customresourcedefinitions/managedclusteraddons.addon.open-cluster-management.io", ".status.storedVersions[*]", "v1beta1"))
}

func TestVariables(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, object = "managedclusteraddons/edge-1/variables", "configmaps/default/variables"
	hub.Apply(Template("variables", "", ConfigMap("default", "variables", "https://{{ENDPOINT}}/ {{ $labels.pod }}")), CMA("variables", ""))
	hub.Espalier("addon", "enable", "variables", "edge-1", "--wait")
	hub.Expect(edge.Has(object, ".data.key", "https:/// {{ $labels.pod }}"), hub.Condition(addOn, "VariablesResolved=False", "ENDPOINT"))

	hub.Apply(DeploymentConfig("edge-1", "variables", `customizedVariables: [{name: ENDPOINT, value: "a\"b\n{{CLUSTER_NAME}}"}]`))
	hub.Espalier("addon", "enable", "variables", "edge-1", "--config", "edge-1/variables", "--wait")
	hub.Expect(edge.Has(object, ".data.key", "https://a\"b\n{{CLUSTER_NAME}}/ {{ $labels.pod }}"), hub.Condition(addOn, "VariablesResolved=True"))

	// A hand edit of the work does not last.
	hub.Apply(Work("edge-1", "addon-variables-deploy-0", "", ConfigMap("default", "variables", "edited")))
	hub.Await(hub.Says("manifestworks/edge-1/addon-variables-deploy-0", ".spec.workload.manifests[0].data.key", "$labels"))
}

func TestAWorkloadScaledToZeroIsNoFault(t *testing.T) {
	hub, _ := Shared(t)
	hub.Apply(Template("parked", "", Deployment("default", "running", "web:1", 1), Deployment("default", "parked", "web:1", 0)), CMA("parked", ""))
	hub.Espalier("addon", "enable", "parked", "edge-1", "--wait")
	hub.Expect(hub.Condition("managedclusteraddons/edge-1/parked", "Available=True"))
}

func TestOldPodsDoNotCompleteAChange(t *testing.T) {
	hub, edge := Shared(t)
	const addOn = "managedclusteraddons/edge-1/upgrade"
	enableWeb(hub, edge, "upgrade")
	applied := hub.Unchanged(addOn, ".status.configReferences[0].lastAppliedConfig")
	hub.Apply(Template("upgrade", "", Deployment("default", "upgrade", "web:broken", 1)))
	hub.Await(hub.Condition(addOn, "Progressing=True", "Deployment default/upgrade has 0 of 1 new pods ready, and 1 old"))
	Throughout(t, time.Second, All(applied, hub.Condition(addOn, "Progressing=True"), hub.Condition(addOn, "Available=True")))
	hub.EspalierFails([]string{"addon", "enable", "upgrade", "edge-1", "--wait", "--timeout", "2s"}, "Deployment default/upgrade")

	hub.Apply(Template("upgrade", "", strings.Replace(Deployment("default", "upgrade", "web:broken", 1), "spec: {", "spec: {progressDeadlineSeconds: 1, ", 1)))
	hub.Await(hub.Condition(addOn, "Degraded=True", "default/upgrade", "progress deadline"))
	hub.Expect(applied)
	hub.Apply(Template("upgrade", "", Deployment("default", "upgrade", "web:2", 1)))
	hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"), hub.Condition(addOn, "Degraded=False"))
}

func TestAnAddOnNamesItsFaultAndWarnsOnce(t *testing.T) {
	web := func(name string) string { return Deployment("default", name, "web:1", 1) }
	for name, tc := range map[string]struct {
		template string
		flags    []string
		want     []string
	}{
		"misspelt-field":   {Template("misspelt-field", "", strings.Replace(web("typo"), "name: app", "name: app, comand: [x]", 1)), nil, []string{"Deployment default/typo", "comand"}},
		"invalid-value":    {Template("invalid-value", "", Deployment("default", "negative", "web:1", -1)), nil, []string{"Deployment default/negative", "spec.replicas"}},
		"unknown-kind":     {Template("unknown-kind", "", Widget("absent.example", "default", "w")), nil, []string{"Widget default/w", "serves no kind"}},
		"missing-template": {"", nil, []string{"AddOnTemplate missing-template does not exist"}},
		"missing-config":   {Template("missing-config", "", web("unconfigured")), []string{"--config", "edge-1/absent"}, []string{"AddOnDeploymentConfig edge-1/absent does not exist"}},
		"missing-role": {Template("missing-role", `registration: [{type: KubeClient, kubeClient: {hubPermissions: [{type: CurrentCluster, currentCluster: {clusterRoleName: absent}}]}}]`, web("roleless")),
			nil, []string{"ClusterRole absent does not exist"}},
	} {
		t.Run(name, func(t *testing.T) {
			hub, _ := Shared(t)
			addOn := "managedclusteraddons/edge-1/" + name
			hub.Apply(tc.template, CMA(name, ""))
			hub.Espalier(append([]string{"addon", "enable", name, "edge-1"}, tc.flags...)...)
			once := func() error {
				warnings := hub.Warnings(addOn)
				return errors.Join(Equal("the number of warnings", len(warnings), 1), Mentions(strings.Join(warnings, "\n"), tc.want...))
			}
			hub.Await(hub.Condition(addOn, "Degraded=True", tc.want...), once)
			Throughout(t, 2*time.Second, once)
		})
	}
}

func TestAMissingTemplateKeepsWhatWasDelivered(t *testing.T) {
	hub, edge := Shared(t)
	const addOn = "managedclusteraddons/edge-1/kept"
	same := edge.Unchanged(enableWeb(hub, edge, "kept"), UID)
	hub.Delete("addontemplates/kept")
	hub.Await(hub.Condition(addOn, "Degraded=True", "AddOnTemplate kept"))
	hub.Apply(Template("kept", ""))
	hub.Await(hub.Condition(addOn, "Degraded=True", "no manifests"))
	hub.Apply(Template("kept", "", Deployment("default", "kept", "web:2", 1)))
	hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"))
	edge.Expect(same)
	hub.EspalierFails([]string{"addon", "enable", "kpet", "edge-1"}, `no add-on "kpet"`)
	hub.EspalierFails([]string{"addon", "enable", "kept", "nowhere"}, `no cluster "nowhere"`)
}
