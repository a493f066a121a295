package e2e

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestALargeAddOnIsSplitAndStaysSplitTheSameWay(t *testing.T) {
	hub, edge := Shared(t)
	crd := strings.Replace(CRD("large.example"), "type: object", "type: object, description: "+strings.Repeat("d", 300_000), 1)
	manifests := []string{Namespace("large"), crd, Widget("large.example", "large", "w")}
	// Secrets are never shared, and so fill the works.
	for i := range 9 {
		manifests = append(manifests, Secret("large", fmt.Sprint("part-", i), "key", strings.Repeat("x", 60_000)))
	}
	hub.Apply(Template("large", "", manifests...), CMA("large", ""))
	hub.Espalier("addon", "enable", "large", "edge-1", "--wait")
	var same []func() error
	for i := range 3 {
		const secrets = `.spec.workload.manifests[?(@.kind=="Secret")].metadata.name`
		work := fmt.Sprint("manifestworks/edge-1/addon-large-deploy-", i)
		same = append(same, hub.Says(work, secrets, hub.Field(work, secrets)))
	}
	hub.Apply(Template("large", "", append(manifests, Secret("large", "added", "key", strings.Repeat("y", 80_000)))...))
	hub.Await(edge.Exists("secrets/large/added"), All(same...), hub.Condition("managedclusteraddons/edge-1/large", "Progressing=False", "Completed"))
}

func TestOneClusterHasItsOwnReplicasAndMirror(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "isolated")
	other := hub.Peer("edge-1")
	const web, initImage = "deployments/default/sized", ".spec.template.spec.initContainers[0].image"
	template := strings.NewReplacer(
		"replicas: 1",
		`replicas: "{{int:REPLICAS=1}}"`,
		"containers:",
		`initContainers: [{name: init, image: "public/team/init@sha256:ab"}], containers:`,
	)
	hub.Apply(Template("sized", "", template.Replace(Deployment("default", "sized", "public/team/web:1", 1))), CMA("sized", ""),
		DeploymentConfig("isolated", "sized", `customizedVariables: [{name: REPLICAS, value: "3"}]`))
	hub.Espalier("addon", "enable", "sized", "edge-1", "--wait")
	hub.Espalier("addon", "enable", "sized", "isolated", "--config", "isolated/sized", "--wait")
	hub.Patch(
		"managedclusters/isolated",
		`metadata: {annotations: {open-cluster-management.io/image-registries: '{"registries":[{"source":"public/team","mirror":"mirror/team"}]}'}}`,
	)
	edge.Await(edge.Has(web, FirstImage, "mirror/team/web:1"), edge.Has(web, initImage, "mirror/team/init@sha256:ab"), edge.Has(web, ".spec.replicas", "3"))
	hub.Expect(other.Has(web, FirstImage, "public/team/web:1"), other.Has(web, ".spec.replicas", "1"))

	hub.Apply(DeploymentConfig("isolated", "sized", `customizedVariables: [{name: REPLICAS, value: three}]`))
	hub.Await(hub.Condition("managedclusteraddons/isolated/sized", "Degraded=True", "Deployment default/sized", "REPLICAS must be a whole number"))
	edge.Expect(edge.Has(web, ".spec.replicas", "3"))
}

func TestPreDeleteHooksRunFirstAndHaveADeadline(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, job, kept = "managedclusteraddons/edge-1/hooked", "jobs/default/cleanup", "configmaps/default/hooked"
	enable := func(image string) {
		hook := WithMetadata(Job("default", "cleanup", image), `annotations: {addon.open-cluster-management.io/addon-pre-delete: ""}`)
		hub.Apply(Template("hooked", "", ConfigMap("default", "hooked", "v"), hook), CMA("hooked", ""))
		hub.Espalier("addon", "enable", "hooked", "edge-1", "--wait")
		edge.Expect(edge.Gone(job))
	}
	enable("cleanup:1")
	audit := edge.Audit(AgentUser)
	hub.Espalier("addon", "disable", "hooked", "edge-1", "--wait")
	var order []string
	for _, r := range audit() {
		if r.Writes() && (r.ObjectRef.Name == "cleanup" && r.Verb == "create" || r.ObjectRef.Name == "hooked") {
			order = append(order, r.Verb+" "+r.ObjectRef.Resource)
		}
	}
	Must(t, Equal("the order", strings.Join(order, ", "), "create jobs, delete configmaps"))

	enable("cleanup:broken")
	hub.Espalier("addon", "disable", "hooked", "edge-1")
	hub.Await(hub.Condition(addOn, "HookManifestCompleted=False", "Job default/cleanup has not succeeded"))
	Must(t, Refused(hub.TryPatch("clustermanagementaddons/hooked", `metadata: {annotations: {fleet.espalier.dev/pre-delete-timeout: 1d}}`), `"24h"`))
	edge.Expect(edge.Exists(kept))
	hub.Patch("clustermanagementaddons/hooked", `metadata: {annotations: {fleet.espalier.dev/pre-delete-timeout: 1s}}`)
	hub.Await(hub.Gone(addOn), edge.Gone(kept), edge.Gone(job))
}
