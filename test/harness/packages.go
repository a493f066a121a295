package harness

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Package is an AddOnPackage.
func Package(namespace, name, spec string) string {
	return fmt.Sprintf(`{apiVersion: fleet.espalier.dev/v1alpha1, kind: AddOnPackage, metadata: {namespace: %s, name: %s}, spec: {%s}}`, namespace, name, spec)
}

// PackageDefinition is a ClusterManagementAddOn for the AddOnPackage of its name in the namespace default.
func PackageDefinition(name, spec string) string {
	return strings.Replace(
		CMA(name, spec),
		"group: addon.open-cluster-management.io, resource: addontemplates",
		"group: fleet.espalier.dev, resource: addonpackages, namespace: default",
		1,
	)
}

// ChartHolder is a ConfigMap in the namespace default with a packaged chart.
func ChartHolder(name string, archive []byte) string {
	return fmt.Sprintf(
		`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, name: %s}, binaryData: {chart.tgz: %s}}`,
		name,
		base64.StdEncoding.EncodeToString(archive),
	)
}

// HeldChart is a package's spec for the ChartHolder of that name, which is also its install namespace.
func HeldChart(name string) string {
	return fmt.Sprintf(`installNamespace: %[1]s, helm: {chart: {configMapRef: {name: %[1]s}}}`, name)
}

// Secret has the given keys and values, in turns.
func Secret(namespace, name string, pairs ...string) string {
	data := map[string][]byte{}
	for i := 0; i < len(pairs); i += 2 {
		data[pairs[i]] = []byte(pairs[i+1])
	}
	encoded, _ := json.Marshal(data)
	return fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s}, data: %s}`, namespace, name, encoded)
}

// Holds is a check of one key of a Secret.
func (c Cluster) Holds(secret, key, want string) func() error {
	return c.Has(secret, ".data."+strings.ReplaceAll(key, ".", `\.`), base64.StdEncoding.EncodeToString([]byte(want)))
}

// NeverShows is a check that no work, snapshot, event, add-on or log of the hub's holds a secret, plain or in base64.
func (c Cluster) NeverShows(secret string) func() error {
	return func() error {
		log, err := os.ReadFile(c.Log("espalier"))
		if err != nil {
			return err
		}
		places := map[string][]byte{"the log": log}
		for _, resource := range []string{"manifestworks", "controllerrevisions", "events", "managedclusteraddons", "addonpackages"} {
			places[resource], _ = json.Marshal(c.List(resource))
		}
		for place, text := range places {
			for _, form := range []string{secret, base64.StdEncoding.EncodeToString([]byte(secret))} {
				if strings.Contains(string(text), form) {
					return fmt.Errorf("%s on %s show %q", place, c.Name, form)
				}
			}
		}
		return nil
	}
}

// File writes a file that ends with the test, and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// DatabaseChart is the files of a chart with the claim "data", the Deployment "server", a generated password in the Secret "login",
// and the hooks "migrate" and "backup". Its pods restart with each release. The value "volume: false" drops the claim.
func DatabaseChart() map[string]string {
	const namespace = `"{{ .Release.Namespace }}"`
	hook := func(name, event string) string {
		return WithMetadata(Job(namespace, name, "hook:{{ .Chart.Version }}"), "annotations: {helm.sh/hook: "+event+"}")
	}
	server := strings.Replace(Deployment(namespace, "server", "db:{{ .Chart.Version }}", 1),
		"template: {metadata: {", `template: {metadata: {annotations: {release: "{{ .Release.Revision }}", note: "{{ .Values.note }}"}, `, 1)
	return map[string]string{
		"values.yaml":           "volume: true\nnote: none\n",
		"templates/server.yaml": server,
		"templates/data.yaml":   "{{ if .Values.volume }}\n" + UnboundClaim(namespace, "data") + "\n{{ end }}",
		"templates/login.yaml": `{{ $password := randAlphaNum 20 }}
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: "{{ $password }}", url: "db://app:{{ $password }}@server"}}`,
		"templates/migrate.yaml": hook("migrate", "pre-upgrade"),
		"templates/backup.yaml":  hook("backup", "pre-delete"),
	}
}
