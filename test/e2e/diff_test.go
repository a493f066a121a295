package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/explain/diff"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// lines previews documents, and returns all that is printed, if the exit code is the wanted one.
func lines(t *testing.T, hub Cluster, wantCode int, documents ...string) string {
	t.Helper()
	cmd, err := hub.Command(t.Context(), "addon", "diff", "-f", "-")
	Must(t, err)
	cmd.Stdin = strings.NewReader(strings.Join(documents, "\n---\n"))
	output, _ := cmd.CombinedOutput()
	if code := cmd.ProcessState.ExitCode(); code != wantCode {
		t.Fatalf("the exit code is %d, want %d:\n%s", code, wantCode, output)
	}
	return string(output)
}

// changedLines are those of a diff without headings and context, each with its spaces squeezed.
func changedLines(output string) string {
	var lines []string
	for _, line := range regexp.MustCompile(`(?m)^[-+] .*$`).FindAllString(output, -1) {
		lines = append(lines, line[:1]+strings.Join(strings.Fields(line[1:]), " "))
	}
	return strings.Join(lines, "\n")
}

func lacks(text string, parts ...string) error {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return fmt.Errorf("%q is in:\n%s", part, text)
		}
	}
	return nil
}

func TestDiff(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "previewed")
	for name, step := range map[string]func(*testing.T, Cluster, Cluster){
		"of templates and their configs": diffOfTemplates,
		"of charts and their Secrets":    diffOfCharts,
		"of Placements' add-ons":         diffOfDefinitions,
		"of bundles":                     diffOfBundles,
	} {
		t.Run(name, func(t *testing.T) { step(t, hub.In(t), edge.In(t)) })
	}
}

func diffOfTemplates(t *testing.T, hub, edge Cluster) {
	template := func(image, value, password string) string {
		return Template(
			"compared",
			"",
			Deployment("default", "compared", image, 1),
			ConfigMap("default", "compared", value),
			Secret("default", "compared", "password", password),
		)
	}
	current := template("web:1", "one", "first-password")
	hub.Apply(current, CMA("compared", ""), DeploymentConfig("previewed", "compared", `customizedVariables: [{name: TAG, value: own}]`))
	hub.Espalier("addon", "enable", "compared", "previewed", "--config", "previewed/compared")
	hub.Espalier("addon", "enable", "--names", "compared", "--clusters", "edge-1,previewed", "--wait")
	untouched := All(hub.Unchanged("addontemplates/compared", Version), hub.Unchanged("manifestworks/previewed/addon-compared-deploy-0", ".metadata.generation"))

	Must(t, Mentions(lines(t, hub, 0, current, CMA("compared", ""), Namespace("default")), "No cluster would change", "Ignored", "Namespace default"))
	out := lines(t, hub, 1, template("web:2", "on {{CLUSTER_NAME}}", "second-password"))
	Must(
		t,
		errors.Join(
			Mentions(out, "compared would change on 2 clusters: edge-1, previewed", "Deployment default/compared (changed)"),
			lacks(out, "-password", base64.StdEncoding.EncodeToString([]byte("second-password"))),
			Equal("the change", changedLines(out), "-image: web:1\n+image: web:2\n-key: one\n+key: on {{CLUSTER_NAME}}\n-password: '[hidden]'\n+password: '[hidden]'"),
		),
	)
	Must(
		t,
		Mentions(
			lines(t, hub, 1, template("web:v{{TAG}}", "one", "first-password")),
			"1 cluster: edge-1\nNote: Nothing defines the variable TAG",
			"1 cluster: previewed",
			"image: web:vown",
		),
	)
	Must(
		t,
		Mentions(
			lines(t, hub, 1, strings.Replace(current, "agentSpec:", "registration: ["+KubeClient("view")+"], agentSpec:", 1)),
			"The template's settings (added)",
			"clusterRoleName: view",
		),
	)

	// The server's default moves the add-on, which is what a preview is for.
	moved := strings.Replace(DeploymentConfig("previewed", "compared", ""), `agentInstallNamespace: ""`, "nodePlacement: {}", 1)
	out = lines(t, hub, 1, strings.Replace(moved, "v1beta1", "v1alpha1", 1))
	Must(
		t,
		errors.Join(lacks(out, "edge-1"), Mentions(out, "Deployment open-cluster-management-agent-addon/compared (added)", "Deployment default/compared (removed)")),
	)

	Must(t, Mentions(lines(t, hub, 2, template("web:1", "{{int:ABSENT}}", "first-password")), "would fail on 2 clusters", "ABSENT"))
	Must(t, Mentions(lines(t, hub, 2, strings.Replace(current, "agentSpec:", "registrations: [], agentSpec:", 1)), "unknown field"))
	Must(t, Mentions(lines(t, hub, 2, Deployment("default", "plain", "web:1", 1)), "addon install"))
	_, err := hub.CLI(t.Context(), "addon", "diff", "--misspelt")
	Must(t, Refused(err, "exit status 2"))
	hub.Expect(untouched, edge.Has("deployments/default/compared", FirstImage, "web:1"))
}

func diffOfCharts(t *testing.T, hub, edge Cluster) {
	chart := func(version string) []byte {
		return webChart(t, version, "templates/generated.yaml", `{{ $ca := genCA "ca" 10 }}
apiVersion: v1
kind: Secret
metadata: {name: generated}
stringData: {key: {{ $ca.Key | quote }}, token: {{ randAlphaNum 20 }}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: mixed}
data:
  at: {{ now | unixEpoch | quote }}
  cookie: cookie{{ randAlphaNum 20 }}
  encoded: {{ .Values.pin | b64enc }}
  note: {{ .Values.note }}
  settings: |
    user=admin
    pin={{ .Values.pin }}
`)
	}
	spec := func(source, note string) string {
		return Package("default", "previewed", source+`, valuesFrom: [{inline: {note: `+note+`}}, {secretRef: {name: previewed}}]`)
	}
	secret := Secret("default", "previewed", "values.yaml", "pin: z7q")
	hub.Apply(ChartHolder("previewed", chart("1.0.0")), secret, spec(HeldChart("previewed"), "before"), PackageDefinition("previewed", ""))
	hub.Espalier("addon", "enable", "previewed", "edge-1", "previewed", "--wait")
	secrets := []string{"z7q", "ejdx", "y5w", "eTV3", "PRIVATE KEY", "cookie: cookie"}

	lines(t, hub, 0, secret, spec(HeldChart("previewed"), "before"))
	out := lines(t, hub, 1, spec(HeldChart("previewed"), "after"))
	Must(
		t,
		errors.Join(
			Mentions(out, "2 clusters", "user=admin"),
			lacks(out, secrets...),
			Equal("the change", changedLines(out), "-note: before\n+note: after\n-note: before\n+note: after"),
		),
	)
	out = lines(t, hub, 1, `{apiVersion: v1, kind: Secret, metadata: {name: previewed}, stringData: {values.yaml: "pin: y5w"}}`)
	Must(t, errors.Join(lacks(out, secrets...), Equal("the change", changedLines(out), "-encoded: '[hidden]'\n+encoded: '[hidden]'\n-[hidden]\n+[hidden]")))

	const newImage = "-- image: public/team/web:1.0.0\n+- image: public/team/web:1.1.0"
	Must(t, Equal("the change", changedLines(lines(t, hub, 1, ChartHolder("previewed", chart("1.1.0")))), newImage))
	registry := registrytest.Start(t, registrytest.Options{})
	registry.Push(t, "charts/web", "1.1.0", chart("1.1.0"))
	fromRegistry := []string{
		Secret("default", "previewed-ca", "ca.crt", string(registry.CA)),
		spec(
			fmt.Sprintf(`installNamespace: previewed, helm: {chart: {oci: {ref: "oci://%s/charts/web:1.1.0", caSecretRef: {name: previewed-ca}}}}`, registry.Host),
			"before",
		),
	}
	Must(t, Equal("the change", changedLines(lines(t, hub, 1, fromRegistry...)), newImage))
	Must(t, Mentions(lines(t, hub, 1, Package("previewed", "previewed", `valuesFrom: [{inline: {replicas: 3}}]`)), "1 cluster: previewed", "+  replicas: 3"))

	// What was previewed is what happens.
	same := edge.Unchanged("configmaps/previewed/mixed", ".data.cookie")
	hub.Apply(fromRegistry...)
	edge.Await(edge.Has("deployments/previewed/web", FirstImage, "public/team/web:1.1.0"), same)
	lines(t, hub, 0, fromRegistry...)
}

func diffOfDefinitions(t *testing.T, hub, edge Cluster) {
	label(hub, "preview-a", "x", "edge-1")
	label(hub, "preview-b", "x", "previewed")
	hub.Apply(Placement("previews", "a", selecting("preview-a")), Placement("previews", "b", selecting("preview-b")),
		Template("placed-preview", "", ConfigMap("default", "placed-preview", "v")), CMA("placed-preview", byPlacement("previews", "b", "")))
	hub.Await(edge.Exists("configmaps/default/placed-preview"), hub.Has("placements/previews/a", ".status.numberOfSelectedClusters", "1"))

	cmd, err := hub.Command(t.Context(), "addon", "diff", "-o", "json", "-f", File(t, "a.yaml", CMA("placed-preview", byPlacement("previews", "a", ""))))
	Must(t, err)
	output, err := cmd.Output()
	Must(t, Equal("it fails", errors.As(err, new(*exec.ExitError)), true))
	var report diff.Report
	Must(t, json.NewDecoder(bytes.NewReader(output)).Decode(&report))
	var got []string
	for _, g := range report.Groups {
		got = append(got, fmt.Sprint(g.Clusters, " ", g.Action, " ", g.Objects[0].Name))
	}
	Must(t, Equal("the groups", strings.Join(got, "; "), "[edge-1] Added ConfigMap default/placed-preview; [previewed] Removed ConfigMap default/placed-preview"))

	alpha := `{apiVersion: addon.open-cluster-management.io/v1alpha1, kind: ClusterManagementAddOn, metadata: {name: placed-preview}, spec: {` + byPlacement(
		"previews",
		"b",
		"",
	) +
		`, supportedConfigs: [{group: addon.open-cluster-management.io, resource: addontemplates, defaultConfig: {name: next-preview}}]}}`
	Must(t, Mentions(lines(t, hub, 2, alpha), "AddOnTemplate next-preview does not exist"))
	Must(
		t,
		Equal("the change", changedLines(lines(t, hub, 1, alpha, Template("next-preview", "", ConfigMap("default", "placed-preview", "w")))), "-key: v\n+key: w"),
	)
	hub.Apply(DeploymentConfig("default", "namesake", ""))
	Must(t, Mentions(lines(t, hub, 1, Placement("unmade", "c", ""), DeploymentConfig("unmade", "namesake", "")), "Not previewed: Placement unmade/c"))
	Must(t, Mentions(lines(t, hub, 1, Placement("previews", "b", "numberOfClusters: 1")), "Not previewed: Placement previews/b"))
	mistyped := lines(t, hub, 1, Placement("previews", "b", selecting("preview-typo")))
	Must(t, errors.Join(Mentions(mistyped, "placed-preview would be removed from 1 cluster: previewed"), lacks(mistyped, "Waits")))
}

func diffOfBundles(t *testing.T, hub, _ Cluster) {
	members(hub, "public/web:1", "preview-stays", "preview-goes", "preview-comes")
	label(hub, "preview-bundle", "x", "previewed")
	current := bundle("preview", "", `{name: only, addons: [{name: preview-stays}, {name: preview-goes}]}`)
	hub.Apply(Placement("bundles", "preview", selecting("preview-bundle")), current)
	hub.Await(hub.Condition("bundles/bundles/preview", "Ready=True", "1/1"))

	lines(t, hub, 0, current)
	Must(
		t,
		Mentions(
			lines(t, hub, 1, Template("preview-stays", "", Deployment("default", "preview-stays", "public/web:2", 1))),
			"preview-stays would change on 1 cluster",
			"image: public/web:2",
		),
	)
	Must(
		t,
		Mentions(
			lines(
				t,
				hub,
				1,
				bundle("preview", "", `{name: only, registries: [{source: public, mirror: near}], addons: [{name: preview-stays}, {name: preview-comes}]}`),
			),
			"preview-comes would be added to 1 cluster",
			"preview-goes would be removed from 1 cluster",
			"preview-stays would change on 1 cluster",
			"image: near/web:1",
		),
	)
	Must(t, Mentions(lines(t, hub, 1, strings.Replace(current, "name: only", "name: renamed", 1)), "Not previewed: Bundle bundles/preview"))
}
