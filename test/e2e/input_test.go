package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// dryRunCapped runs "addon install --dry-run" without a hub, with at most 500 MB of memory and 10 s of processor time.
func dryRunCapped(t *testing.T, args ...string) (string, error) {
	script := `ulimit -d 500000 && ulimit -t 10 && exec "$0" addon install web --dry-run "$@"`
	if strings.Contains(Programs, "race") {
		script = `exec "$0" addon install web --dry-run "$@"` // The race detector reserves far more.
	}
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, filepath.Join(Programs, "espalier")}, args...)...)
	cmd.Env = []string{"KUBECONFIG=" + File(t, "kubeconfig", "")}
	printed, err := cmd.CombinedOutput()
	return string(printed), err
}

func TestBadInputIsRefusedQuicklyByName(t *testing.T) {
	t.Parallel()
	const chart, head = "--chart=oci://registry.example/web:1", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	long := strings.Repeat("x", 2_000_000)
	aliases := "x: &x " + long[:200_000] + "\ny: [" + strings.Repeat("*x, ", 1000) + "]\n"
	for _, tc := range []struct {
		name string
		args []string
		want []string
	}{
		{"a number for a label", []string{"-f", File(t, "label.yaml", WithMetadata(ConfigMap("a", "b", "c"), "labels: {version: 1.0}"))}, []string{"label.yaml", "metadata.labels.version", "quotes"}},
		{"too many manifests", []string{"-f", File(t, "large.yaml", ConfigMap("a", "b", long))}, []string{"large.yaml", "the limit is 1400000"}},
		{"too many values", []string{chart, "-f", File(t, "values.yaml", "a: "+long)}, []string{"values.yaml", "the limit is 600000"}},
		{"an anchor in manifests", []string{"-f", File(t, "anchor.yaml", head+aliases)}, []string{"anchor.yaml", "limit of 16 MiB"}},
		{"an anchor in values", []string{chart, "-f", File(t, "anchor.yaml", aliases)}, []string{"anchor.yaml", "limit of 16 MiB"}},
		{"deep nesting", []string{"-f", File(t, "deep.yaml", head+"x: "+strings.Repeat("[", 100_000))}, []string{"deep.yaml", "depth"}},
		{"millions of small values", []string{chart, "-f", File(t, "many.yaml", "a: ["+strings.Repeat("1,", 4_000_000)+"]")}, []string{"many.yaml", "limit"}},
		{"as many as are parsed", []string{chart, "-f", File(t, "many.yaml", "a: ["+strings.Repeat("b: ,", 199_000)+"]")}, []string{"many.yaml", "limit"}},
		{"an endless CA file", []string{chart, "--ca-file", "/dev/zero"}, []string{"--ca-file", "8 MiB"}},
		{"endless manifests", []string{"-f", "/dev/zero"}, []string{"8 MiB"}},
		{"a huge index in --set", []string{chart, "--set", "a[999999999]=1"}, []string{"--set", "index"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			printed, err := dryRunCapped(t, tc.args...)
			Must(t, Refused(err, "exit status 1"))
			Must(t, Mentions(printed[:min(len(printed), 1000)], tc.want...))
		})
	}
}

func TestOnlyTheCertificatesOfACAFileAreKept(t *testing.T) {
	t.Parallel()
	ca, err := lab.NewCA("registry")
	Must(t, err)
	file := File(t, "ca.pem", "\ufeff"+strings.ReplaceAll(string(ca.Cert)+string(ca.Key), "\n", "\r\n"))
	printed, err := dryRunCapped(t, "--chart=oci://registry.example/web:1", "--ca-file", file)
	Must(t, err)
	Must(t, Mentions(printed, "ca.crt: "+encoded(ca.Cert)+"\n"))
}

func TestNumbersAndALongLastLineArriveAsTyped(t *testing.T) {
	hub, edge := Shared(t)
	chart := File(t, "web.tgz", string(webChart(t, "1.0.0", "templates/last.yaml", ConfigMap("typed", "last", "{{ len .Values.last }}"))))
	hub.Apply(Namespace("fleet"), Secret("fleet", "typed", "values.yaml", "first: a\nlast: "+strings.Repeat("x", 4096-len("last: "))))
	hub.Espalier(
		"addon",
		"install",
		"typed",
		"--chart",
		chart,
		"--set",
		"tag=20270314",
		"--set",
		"note=123456789012",
		"--values-secret",
		"typed",
		"--clusters",
		"edge-1",
		"--wait",
	)
	edge.Expect(
		edge.Has("deployments/typed/web", FirstImage, "public/team/web:20270314"),
		edge.Has("deployments/typed/web", ".metadata.annotations.note", "123456789012"),
		edge.Has("configmaps/typed/last", ".data.key", "4090"),
	)
}

func TestAVariableThatLosesItsValueKeepsWhatRuns(t *testing.T) {
	hub, edge := Shared(t)
	const config = "addondeploymentconfigs/edge-1/lost"
	hub.Apply(DeploymentConfig("edge-1", "lost", `customizedVariables: [{name: DB_HOST, value: db}]`),
		Template("lost", "", ConfigMap("default", "lost", "https://{{DB_HOST}}/{{NEVER_SET}}")), CMA("lost", ""),
		ChartHolder("mistyped", webChart(t, "1.0.0")), PackageDefinition("mistyped", ""),
		Package("default", "mistyped", HeldChart("mistyped")+`, valuesFrom: [{inline: {note: "https://{{DB_HOST}}/"}}]`))
	hub.Espalier("addon", "enable", "lost", "edge-1", "--config", "edge-1/lost", "--wait")
	hub.Espalier("addon", "enable", "mistyped", "edge-1", "--config", "edge-1/lost", "--wait")
	running := All(
		edge.Has("configmaps/default/lost", ".data.key", "https://db/"),
		edge.Has("deployments/mistyped/web", ".metadata.annotations.note", "https://db/"),
	)
	hub.Expect(running)

	hub.Patch("addonpackages/default/mistyped", `spec: {valuesFrom: [{inline: {note: "https://{{DB_HSOT}}/"}}]}`)
	hub.Await(hub.Condition("managedclusteraddons/edge-1/mistyped", "Degraded=True", "nothing defines the variable DB_HSOT"))
	hub.Patch(config, `spec: {customizedVariables: []}`)
	hub.Await(hub.Condition("managedclusteraddons/edge-1/lost", "Degraded=True", "DB_HOST has lost its value"))
	Throughout(t, time.Second, running)
	hub.Patch(config, `spec: {customizedVariables: [{name: DB_HOST, value: ""}]}`)
	edge.Await(edge.Has("configmaps/default/lost", ".data.key", "https:///"))
}
