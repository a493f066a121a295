package e2e

import (
	"strings"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestInstallTakesAChartFromTheCommandLineToTheFleet(t *testing.T) {
	hub, edge := Shared(t)
	const web = "deployments/elsewhere/web"
	chart := File(t, "web.tgz", string(webChart(t, "1.0.0")))
	values := File(t, "values.yaml", "\ufeffreplicas: 2\r\nnote: file\r\n---\r\n")
	install := []string{"addon", "install", "direct", "--chart", chart, "-f", values, "--set", "note={{CLUSTER_NAME}}", "--clusters", "edge-1"}

	objects := hub.Espalier(append(install, "-n", "elsewhere", "--dry-run", "-o", "yaml")...)
	hub.Expect(hub.Gone("clustermanagementaddons/direct"))
	hub.Apply(objects)
	edge.Await(edge.Has(web, ".spec.replicas", "2"), edge.Has(web, ".metadata.annotations.note", "edge-1"))

	// It has arrived when the command returns, and a forgotten namespace moves nothing.
	hub.Espalier(append(install, "--set", "tag=2", "--wait")...)
	edge.Expect(edge.Has(web, FirstImage, "public/team/web:2"), edge.Has(web, ".status.updatedReplicas", "2"))
	Must(t, Mentions(hub.Espalier("addon", "render", "direct", "--cluster", "edge-1", "-o", "json"), `"kind": "List"`, "public/team/web:2"))

	hub.Espalier("addon", "install", "greeter", "--chart", Root+"/deploy/examples/greeter", "--clusters", "edge-1", "--wait")
	edge.Expect(edge.Exists("secrets/greeter/greeter"))

	manifests := File(
		t,
		"list.json",
		`{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": "default", "name": "pasted"}, "stringData": {"key": "value"}}]}`,
	)
	hub.Espalier("addon", "install", "pasted", "-f", manifests)
	Must(t, Mentions(hub.Espalier("addon", "render", "pasted", "--cluster", "edge-1"), "key: '[hidden]'"))
	hub.Espalier("addon", "install", "pasted", "-f", manifests, "--clusters", "edge-1", "--wait")
	edge.Expect(edge.Holds("secrets/default/pasted", "key", "value"))

	for arguments, want := range map[string]string{
		"refused":                                           "--chart",
		"refused --chart oci://127.0.0.1:1/web":             "--version",
		"refused --chart nowhere":                           "--repo",
		"refused --chart " + values:                         "values.yaml",
		"refused --chart " + chart + " --set replicas":      "KEY=VALUE",
		"refused --chart " + chart + " --clusters nowhere":  `no cluster "nowhere"`,
		"refused --chart " + chart + " --placement nowhere": "no Placement fleet/nowhere",
		"refused -f " + values:                              "document 1",
		"Refused -f " + manifests:                           "lower-case",
		"direct -f " + manifests:                            "does not come from AddOnTemplate direct",
		"unvalued --chart " + chart + " --values-secret typo --clusters edge-1 --wait": "Secret fleet/typo does not exist",
		"unreached --chart oci://127.0.0.1:1/web:1 --wait":                             "127.0.0.1:1",
	} {
		hub.EspalierFails(append([]string{"addon", "install"}, strings.Fields(arguments)...), want)
	}
	hub.Expect(hub.Gone("clustermanagementaddons/refused"), hub.Gone("addonpackages/fleet/refused"))
	hub.Delete("addonpackages/fleet/unreached")
}
