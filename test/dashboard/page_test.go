//go:build dashboard

// Package dashboard tests the page of "espalier dashboard" in headless Chromium.
package dashboard

import (
	"fmt"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func TestMain(m *testing.M) {
	Main(m)
}

func cell(cluster, addOn string) string {
	return fmt.Sprintf(`[data-cluster="%s"][data-addon="%s"]`, cluster, addOn)
}

func (b *browser) cellIs(cluster, addOn, state string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`document.querySelector(%q)?.ariaLabel`, cell(cluster, addOn)), addOn+" on "+cluster+": "+state)
}

func web(name, tag string) string {
	return Template(name, "", Deployment("default", name, "registry.example/"+name+":"+tag, 1))
}

// troubledFleet has a bundle that waits on one cluster, a rollout that is held up on another, and a cluster that is not accepted.
func troubledFleet(t *testing.T) (hub Cluster, edges []Cluster) {
	clusters := NewLab(t, lab.Options{}).Add(lab.HubName, "berlin", "lisbon", "osaka", "toronto")
	hub = clusters[0]
	edges = clusters[1:]
	Must(t, hub.InstallHub(t.Context()))
	for _, edge := range edges[:3] {
		Must(t, edge.Join(t.Context(), hub.Cluster))
	}
	args, err := hub.JoinArgs(t.Context(), "--cluster", "toronto")
	Must(t, err)
	Must(t, edges[3].AskToJoin(t.Context(), args))

	hub.Apply(
		Placement("fleet", "edge", `predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: tier, operator: Exists}]}}}]`),
		web("network", "1"),
		CMA("network", ""),
		web("storage", "1"),
		CMA("storage", ""),
		web("ingress", "1"),
		CMA("ingress", ""),
		web("dns", "1"),
		CMA("dns", ""),
		web(
			"metrics",
			"1",
		),
		CMA(
			"metrics",
			`installStrategy: {type: Placements, placements: [{namespace: fleet, name: edge, rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1}}}]}`,
		),
		`{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: fleet, name: platform}, spec: {placementRef: {name: edge}, releases: [{name: autumn,
 addons: [{name: network}, {name: dns, dependsOn: [network]}, {name: storage, dependsOn: [network]}, {name: ingress, dependsOn: [dns, storage]}]}]}}`,
	)
	edges[2].Apply(
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: storage}, spec: {validations: [{expression: "object.metadata.name != 'storage'", message: storage is managed on site}],
 matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE]}]}}}`,
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: storage}, spec: {policyName: storage, validationActions: [Deny]}}`,
	)
	hub.Await(func() error {
		_ = edges[2].API.Delete(t.Context(), edges[2].Ref("deployments/default/storage"))
		return Refused(edges[2].TryApply(Deployment("default", "storage", "probe:1", 0)), "managed on site")
	})
	for _, edge := range edges[:3] {
		hub.Patch("managedclusters/"+edge.Name, "metadata: {labels: {tier: edge}}")
	}
	hub.Await(hub.Says("clustermanagementaddons/metrics", ".status.installProgressions[0].conditions[0]", "Completed", "3/3"))
	hub.Apply(web("metrics", "broken"))
	return hub, edges
}

// lowestContrast is the least ratio, as WCAG has it, of any visible text to its background.
const lowestContrast = `(() => {
  const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const light = (colours) => {
    for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  return Math.min(...[...document.querySelectorAll('body *')].filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.data?.trim()))
    .map((e) => light([getComputedStyle(e).color]) / light(behind(e))).map((ratio) => Math.max(ratio, 1 / ratio)));
})()`

func TestThePage(t *testing.T) {
	hub, edges := troubledFleet(t)
	address, stop := hub.Dashboard()
	b := newBrowser(t)
	b.open(address)
	step := func(name string, run func(hub Cluster)) {
		t.Run(name, func(t *testing.T) { b.t = t; run(hub.In(t)) })
		b.t = t
	}

	step("the grid, the rollout and the bundle's order", func(Cluster) {
		b.cellIs("lisbon", "ingress", "Available")
		b.cellIs("osaka", "storage", "Degraded")
		b.cellIs("osaka", "ingress", "Waiting")
		b.cellIs("toronto", "dns", "Not installed")
		b.shows(cell("toronto", ""), "Pending", "never")
		b.shows(cell("berlin", ""), "Available", " s ago", "v1.")
		b.shows(".rollout", "metrics", "1 stuck", "2 waiting")
		b.shows(".order", "platform", "release autumn on 3 clusters")
		// The stalled bundle comes first, and its members have no cards beside it.
		b.holds(`[...document.querySelectorAll('.card')].map((card) => card.dataset.key)`, "order fleet/platform/autumn,rollout metrics")
		b.holds(
			`[...document.querySelectorAll('.node')].sort((a, b) => a.offsetLeft - b.offsetLeft).map((n) => n.innerText.replace('\n', ' '))`,
			"network 3/3,dns 3/3,storage 2/3,ingress 2/3",
		)
		b.holds(`document.querySelectorAll('.edges path').length`, "4")
	})
	step("no two states have one shape", func(Cluster) {
		b.holds(
			`import('./states.js').then(({ cells }) => new Set(Object.values(cells).map((look) => document.getElementById(look.icon).innerHTML)).size - Object.keys(cells).length)`,
			"0",
		)
	})
	step("a click says why, readably in light and dark", func(Cluster) {
		b.click(cell("berlin", "metrics"))
		b.shows("#why", "berlin / metrics", "Stuck at the step workload", "ImagePullBackOff", "espalier addon rollback metrics")
		for scheme, dark := range map[string]string{"light": "false", "dark": "true"} {
			b.prefer(scheme)
			b.holds(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`, dark)
			b.holds(lowestContrast+" >= 4.5", "true")
			b.screenshot(scheme)
		}
		b.click(cell("berlin", "dns"))
		b.shows(".order", "fleet/platform", "release autumn on berlin", "Clusters stalled", "2 of 3 clusters ready, 1 stalled", "storage is managed on site")
		b.click(`.node[aria-label^="ingress"]`)
		b.shows("#why", "berlin / ingress", "Ready")
		b.click("#close")
		b.click(`.node[aria-label^="ingress"]`)
		b.shows("#why", "osaka / ingress", "waits for storage", "storage is managed on site")
		b.screenshot("bundle")
	})
	step("the keyboard does it all, and the address remembers", func(Cluster) {
		b.press("Escape")
		b.filter("pending")
		b.shows("#shown", "1 of 4 clusters")
		b.press("Home", "Enter")
		b.shows("#why", "toronto", "espalier accept toronto")
		b.press("ArrowRight")
		b.shows("#why", "toronto / dns")
		b.press("Tab", "Enter")
		b.holds(`document.getElementById('why').hidden + ' ' + document.activeElement.id`, "true grid")
		b.filter("storage degraded")
		b.holds(`[...document.querySelectorAll('.cell')].map((cell) => cell.ariaLabel)`, "storage on osaka: Degraded")
		b.press("Home", "n")
		b.holds(`location.hash`, "#osaka/storage")
		b.filter("nothing")
		b.shows("#empty", "No cluster matches")
		b.open("about:blank")
		b.open(address + "#osaka")
		b.shows("#why", "Connected, but not ready in 3 of its 5 add-ons", "Stuck at the step work")
		b.screenshot("cluster")
	})
	step("it is live", func(hub Cluster) {
		b.click(cell("berlin", "metrics"))
		b.shows("#why", "ImagePullBackOff")
		hub.Apply(web("metrics", "2"))
		b.cellIs("osaka", "metrics", "Available")
		b.shows("#verdict", "Ready")
	})
	step("a cluster's own config is rolled back", func(hub Cluster) {
		hub.Apply(Template("cache", "", Deployment("default", "cache", "registry.example/cache:{{TAG}}", 1)), CMA("cache", ""),
			DeploymentConfig("berlin", "own", "customizedVariables: [{name: TAG, value: good}]"))
		hub.Espalier("addon", "enable", "cache", "berlin", "--config", "berlin/own", "--wait")
		hub.Apply(DeploymentConfig("berlin", "own", "customizedVariables: [{name: TAG, value: broken}]"))
		b.cellIs("berlin", "cache", "Stuck")
		hub.Espalier("addon", "rollback", "cache")
		b.cellIs("berlin", "cache", "Rolled back")
		b.shows(".rollout.stopped", "cache", "Rolled back", "AddOnDeploymentConfig berlin/own", "serves")
		b.click(cell("berlin", "cache"))
		b.shows("#why", "kubectl edit addondeploymentconfig own -n berlin")
		b.screenshot("rolled-back")
	})
	step("a namesake with a mistyped Placement has a card of its own", func(hub Cluster) {
		hub.Apply(Namespace("other"), `{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: other, name: platform},
 spec: {placementRef: {name: egde}, releases: [{name: autumn, addons: [{name: network}]}]}}`)
		b.shows(".order.stopped", "fleet/platform", "other/platform", "Stuck", "egde")
		Must(b.t, Mentions(hub.Espalier("why"), "the bundle other/platform is Stuck"))
		b.screenshot("namesake")
	})
	step("what a cluster says is text", func(hub Cluster) {
		const markup = `<img src=x onerror=alert(1)>`
		edges[1].Kill(lab.Espalier)
		hub.Patch(
			"managedclusters/lisbon",
			fmt.Sprintf(`status: {version: {kubernetes: %[1]q}, conditions: [{type: HubAcceptedManagedCluster, status: "True", reason: A, message: "", %[2]s},
 {type: ManagedClusterJoined, status: "True", reason: A, message: "", %[2]s}, {type: %[3]s, status: "False", reason: A, message: %[1]q, %[2]s}]}`, markup, `lastTransitionTime: "2020-01-01T00:00:00Z"`, Available),
		)
		b.click(cell("lisbon", ""))
		b.shows(cell("lisbon", ""), markup)
		b.shows("#verdict", markup)
		b.holds(`document.images.length`, "1")
	})
	step("it says when it is outdated", func(hub Cluster) {
		hub.Kill(lab.Espalier)
		b.shows("#trouble", "espalier-hub is not running")
		b.shows("#totals", "Out of date")
		b.cellIs("berlin", "dns", "Stale")
		hub.Kill(lab.APIServer)
		b.shows("#trouble", "The hub does not answer")
		b.call("Emulation.setDeviceMetricsOverride", params{"width": 700, "height": 860, "deviceScaleFactor": 1, "mobile": false})
		b.holds(`document.documentElement.scrollWidth`, "700")
		b.screenshot("narrow")
		stop()
		b.shows("#trouble", "has stopped")
	})

	Must(t, Equal("what the page reported", strings.Join(b.faults, "\n"), ""))
	Must(t, Mentions(strings.Join(b.requests, " "), "main.js", "api/fleet"))
	for _, request := range nonempty.Slice(t, b.requests) {
		if !strings.HasPrefix(request, address) {
			t.Errorf("the page asked for %s", request)
		}
	}
}
