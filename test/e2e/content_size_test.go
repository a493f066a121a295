package e2e

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// filler is a template's expression for that many KiB of text.
func filler(kib int) string {
	return fmt.Sprintf(`{{ repeat %d "%s" }}`, kib, Noise(2, 1<<10))
}

func crdOfSize(group string, kib int) string {
	return strings.Replace(CRD(group), "type: object", `type: object, description: "`+filler(kib)+`"`, 1)
}

func preInstallHook(namespace string) string {
	return WithMetadata(Job(namespace, "prepare", "prepare:1"), "annotations: {helm.sh/hook: pre-install}")
}

func TestAnObjectMayBeAsLargeAsItsClusterTakes(t *testing.T) {
	hub, edge := Shared(t)
	chart := registrytest.Archive(t, "huge", "1.0.0", map[string]string{
		"crds/founding.yaml":    strings.Replace(CRD("founding.example"), "type: object", "type: object, description: "+strings.Repeat("d", 680<<10), 1),
		"templates/crd.yaml":    crdOfSize("huge.example", 1400),
		"templates/map.yaml":    `{apiVersion: v1, kind: ConfigMap, metadata: {name: full}, data: {key: "` + filler(1024) + `"}}`,
		"templates/secret.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: full}, stringData: {key: "` + filler(1000) + `"}}`,
		"templates/hook.yaml":   preInstallHook("huge"),
	})
	hub.Apply(ChartHolder("huge", chart), Package("default", "huge", HeldChart("huge")), PackageDefinition("huge", ""))
	hub.Espalier("addon", "enable", "huge", "edge-1", "--wait")
	const description = ".spec.versions[0].schema.openAPIV3Schema.description"
	Must(t, Equal("the size of the CRD from crds/", len(edge.Field("customresourcedefinitions/widgets.founding.example", description)), 680<<10))
	Must(t, Equal("the size of the other CRD", len(edge.Field("customresourcedefinitions/widgets.huge.example", description)), 1400<<10))
	Must(t, Equal("the size of the ConfigMap", len(edge.Field("configmaps/huge/full", ".data.key")), 1024<<10))
	Must(t, Equal("the size of the Secret", len(decoded(t, edge.Field("secrets/huge/full", ".data.key"))), 1000<<10))
	// The Secret had to leave the work, and has done so in its envelope.
	stored := storedFor(t, hub, "huge")
	Must(t, Equal("the chunks that begin an envelope", len(holding(stored, "fleet.espalier.dev/sealed")), 1))
	Must(t, Equal("the chunks with a plain Secret", len(holding(stored, "stringData")), 0))
	hub.Espalier("addon", "disable", "huge", "edge-1", "--wait")
	edge.Delete("customresourcedefinitions/widgets.huge.example")
	edge.Delete("customresourcedefinitions/widgets.founding.example")
}

func TestWhatCannotFitIsRefusedBeforeAnyHook(t *testing.T) {
	hub, edge := Shared(t)
	for _, tc := range []struct {
		name, template string
		says           []string
	}{
		{"unfit-crd", crdOfSize("unfit.example", 1600), []string{"widgets.unfit.example", "etcd"}},
		{"unfit-map", `{apiVersion: v1, kind: ConfigMap, metadata: {name: over}, data: {key: "` + filler(1025) + `"}}`, []string{"unfit-map/over", "bytes of data"}},
		{
			"unfit-hook",
			WithMetadata(strings.Replace(Job("unfit-hook", "last", "IMAGE"), "IMAGE", filler(600), 1), "annotations: {helm.sh/hook: post-install}"),
			[]string{"unfit-hook/last", "--max-work-bytes"},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			hub := hub.In(t)
			chart := registrytest.Archive(t, tc.name, "1.0.0", map[string]string{"templates/unfit.yaml": tc.template, "templates/hook.yaml": preInstallHook(tc.name)})
			documents := []string{
				ChartHolder(tc.name, chart),
				Package("default", tc.name, HeldChart(tc.name)),
				PackageDefinition(tc.name, ""),
				enabled("edge-1", tc.name, ""),
			}
			Must(t, Mentions(lines(t, hub, 2, documents...), tc.says...))
			hub.Apply(documents...)
			hub.Await(hub.Condition("managedclusteraddons/edge-1/"+tc.name, "Degraded=True", tc.says...))
			Must(t, Equal("its works", len(hub.List("manifestworks/edge-1", client.MatchingLabels{"open-cluster-management.io/addon-name": tc.name})), 0))
			hub.Expect(edge.Gone("namespaces/" + tc.name))
		})
	}
}

func TestDataInSharedContentWaitsLikeAnyOther(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, claim, crd = "managedclusteraddons/edge-1/stored", "persistentvolumeclaims/default/stored", "customresourcedefinitions/widgets.stored.example"
	bulk := Bulk("default", "stored", "v")
	hub.Apply(Template("stored", "", bulk, UnboundClaim("default", "stored"), largeCRD("stored.example", 20<<10)), CMA("stored", ""))
	hub.Espalier("addon", "enable", "stored", "edge-1", "--wait")
	hub.Expect(hub.HasReferences("manifestworks/edge-1/addon-stored-deploy-0", true))
	kept := All(edge.Kept(claim, crd), edge.Unchanged(claim, ".spec"), edge.Unchanged(crd, ".spec"))

	hub.Apply(Template("stored", "", bulk, ConfigMap("default", "stored-next", "v")))
	hub.Await(hub.Condition(addOn, "DeletionHeld=True", "default/stored", "widgets.stored.example"), edge.Exists("configmaps/default/stored-next"))
	hub.Expect(kept)
	hub.Espalier("confirm", "stored", "--keep", "--yes")
	hub.Await(hub.NothingWaits(addOn), edge.Has(crd, ".metadata.ownerReferences", ""), edge.Has(claim, ".metadata.ownerReferences", ""))
	hub.Espalier("addon", "disable", "stored", "edge-1", "--wait")
	hub.Expect(kept, edge.Gone("configmaps/default/stored"))
}
