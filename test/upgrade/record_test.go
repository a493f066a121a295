//go:build upgrade

package upgrade

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	identitySecret = "secrets/open-cluster-management-agent/espalier-agent-identity"
	sealingSecret  = "secrets/open-cluster-management-agent/espalier-agent-sealing"
)

// TestRecordFormat1 makes the files of test/format1. Only programs of format 1 run in it.
func TestRecordFormat1(t *testing.T) {
	if os.Getenv("RECORD") == "" {
		t.Skip("skipping, because RECORD is not set")
	}
	f := newFleet(t)
	hub := f.hub
	edge := f.edge1

	joinArgs, err := hub.JoinArgs(t.Context(), "--cluster", edge.Name)
	Must(t, err)
	Must(t, edge.AskToJoin(t.Context(), joinArgs))
	hub.Await(func() error { return Equal("the number of requests", len(hub.List("certificatesigningrequests")), 1) })
	save(t, "joining", append(hub.List("certificatesigningrequests"), get(t, edge, identitySecret)...))
	hub.Espalier("accept", edge.Name, "--wait")
	Must(t, f.edge2.Join(t.Context(), hub.Cluster))

	f.populate(t)
	save(t, "before-rekey", get(t, hub, "manifestworks/edge-1/addon-shop-deploy-0"))
	key := strings.TrimSuffix(strings.Fields(hub.Espalier("rekey", edge.Name))[8], ".")
	for _, addOn := range []string{"database", "manual", "shop"} {
		hub.Await(hub.Condition("managedclusteraddons/edge-1/"+addOn, "SecretsSealed=True", key), f.completed(addOn))
	}
	f.addWorkInDoubt()
	f.addOldAPIFields()
	f.stopInARenewal(t)
	edge.Await(ReportsNoted(edge))
	hub.Espalier("init", "--external", "--webhook-url", f.webhookURL(), "--agent-image", "registry.example/espalier-agent:1")

	onHub := get(t, hub, "managedclusters/edge-1", "configmaps/open-cluster-management/espalier-hub", "secrets/open-cluster-management-hub/espalier-hub-hash-key",
		"secrets/edge-1/addon-shop-generated", "customresourcedefinitions/clusterbundles.fleet.espalier.dev")
	for _, list := range []string{
		"clustermanagementaddons", "addontemplates", "addonpackages", "gardenletconfigs", "bundles", "manifestworkreplicasets", "placements",
		"clusterbundles/edge-1", "managedclusteraddons/edge-1", "manifestworks/edge-1", "controllerrevisions/open-cluster-management-hub",
	} {
		onHub = append(onHub, hub.List(list)...)
	}
	for _, configMap := range hub.List("configmaps/open-cluster-management-hub") {
		if strings.HasPrefix(configMap.GetName(), "chart-") {
			onHub = append(onHub, configMap)
		}
	}
	save(t, "hub", onHub)
	delivered := get(t, edge, identitySecret, sealingSecret, "secrets/shop/login", "configmaps/database/settings")
	save(t, "edge-1", append(delivered, edge.List("appliedmanifestworks")...))
}

// addWorkInDoubt replaces a work behind its agent's back, as a restore of the hub would.
func (f fleet) addWorkInDoubt() {
	const work = "manifestworks/edge-1/doubted"
	f.hub.Apply(Work("edge-1", "doubted", "", ConfigMap("default", "doubted", "new")))
	f.hub.Await(f.hub.Condition(work, "Available=True"), ReportsNoted(f.edge1))
	f.edge1.Kill(lab.Espalier)
	f.hub.Patch(work, `metadata: {finalizers: []}`)
	f.hub.Delete(work)
	f.hub.Apply(Work("edge-1", "doubted", "", ConfigMap("default", "doubted", "old")))
	f.edge1.Revive(lab.Espalier)
	f.hub.Await(f.hub.Condition(work, "Applied=Unknown", "HubWentBack"))
}

// addOldAPIFields adds "legacy", with what only v1alpha1 can say.
func (f fleet) addOldAPIFields() {
	const old = "apiVersion: addon.open-cluster-management.io/v1alpha1"
	f.hub.Apply(
		`{` + old + `, kind: ClusterManagementAddOn, metadata: {name: legacy}, spec: {addOnConfiguration: {crdName: settings.legacy.example, crName: main}}}`,
	)
}

// stopInARenewal leaves a gardenlet that has yet to use the credential of its second renewal.
func (f fleet) stopInARenewal(t *testing.T) {
	gardenlet := f.addGardenlet(t)
	f.hub.Await(f.hub.Says("seeds.core.gardener.cloud/edge-1", ".status.clientCertificateExpirationTimestamp", "T"))
	gardenlet.ExpireCertificate()
	f.hub.Await(func() error { return Equal("the number of bootstraps", gardenlet.Bootstraps(), 2) }, f.gardenletSettled())
	gardenlet.Pause()
	f.hub.Patch(gardenletAddOn, `metadata: {annotations: {gardener.cloud/operation: renew-kubeconfig}}`)
	f.hub.Await(f.hub.Says(gardenletAddOn, ".metadata.annotations", `renewals\":2`), f.hub.Exists("manifestworks/edge-1/addon-gardenlet-bootstrap"))
}

func get(t *testing.T, cluster Cluster, names ...string) []unstructured.Unstructured {
	var objects []unstructured.Unstructured
	for _, name := range names {
		object, err := cluster.Get(name)
		Must(t, err)
		objects = append(objects, *object)
	}
	return objects
}

// save writes objects as the API server gave them, but for its own bookkeeping of field managers.
func save(t *testing.T, name string, objects []unstructured.Unstructured) {
	var documents []string
	for _, object := range objects {
		object.SetManagedFields(nil)
		document, err := yaml.Marshal(object.Object)
		Must(t, err)
		documents = append(documents, string(document))
	}
	text := "# Recorded from the programs of commit 9b28a6e by test/upgrade. Do not edit. The keys are a discarded lab's.\n" + strings.Join(documents, "---\n")
	Must(t, os.WriteFile(filepath.Join(Root, "test", "format1", "testdata", name+".yaml"), []byte(text), 0o600))
}
