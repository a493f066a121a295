package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func TestValuesFromSecretsAndProvidersAreFollowedAndNeverShown(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, web, database, provider = "managedclusteraddons/edge-1/valued", "deployments/valued/web", "secrets/valued/database", "widgets.values.example/default/settings"
	hub.Apply(
		PackageDefinition("valued", ""),
		ChartHolder("valued", webChart(t, "1.0.0",
			"templates/database.yaml", `{{ if .Values.strict }}{{ fail (upper .Values.db.password) }}{{ end }}
{apiVersion: v1, kind: Secret, metadata: {name: database}, stringData: {password: {{ .Values.db.password | quote }} }}`)),
		Package(
			"default",
			"valued",
			HeldChart("valued")+`, valuesFrom: [{inline: {note: inline, other: inline}}, {secretRef: {name: valued-db, key: password}, targetPath: db.password},
 {providerRef: {apiGroup: values.example, kind: Widget, name: settings}}]`,
		),
	)
	hub.Espalier("addon", "enable", "valued", "edge-1")
	hub.Await(hub.Condition(addOn, "Degraded=True", "Secret default/valued-db does not exist"))
	hub.Apply(Secret("default", "valued-db", "password", "first: {{CLUSTER_NAME}} password"))
	hub.Await(hub.Condition(addOn, "Progressing=True", "Widget default/settings", "to exist"), hub.Condition(addOn, "Degraded=False"))
	hub.Apply(CRD("values.example"))
	hub.Await(func() error { return hub.TryApply(Widget("values.example", "default", "settings")) }, hub.Condition(addOn, "Progressing=True", "status.secretRef"))
	hub.Patch(provider, `{status: {secretRef: valued-provided}}`)
	hub.Await(hub.Condition(addOn, "Progressing=True", "Secret default/valued-provided does not exist"))
	edge.Expect(edge.Gone(web))

	hub.Apply(Secret("default", "valued-provided", "values.yaml", "\ufeff---\r\n---\r\nnote: given\r\n"))
	hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"), hub.Condition(addOn, "SecretsSealed=True"))
	edge.Expect(
		edge.Has(web, ".metadata.annotations.note", "given"),
		edge.Has(web, ".metadata.annotations.other", "inline"),
		edge.Holds(database, "password", "first: {{CLUSTER_NAME}} password"),
	)
	hub.Apply(Secret("default", "valued-db", "password", "second-password"))
	edge.Await(edge.Holds(database, "password", "second-password"))

	// What is no input causes no write.
	const work = "manifestworks/edge-1/addon-valued-deploy-0"
	same := hub.Unchanged(work, ".metadata.annotations")
	hub.Patch("secrets/default/valued-db", `{metadata: {labels: {a: b}}, stringData: {unused: key}}`)
	hub.Patch(provider, `{spec: {size: 2}}`)
	Throughout(t, time.Second, same)

	printed := hub.Espalier("addon", "render", "valued", "--cluster", "edge-1")
	Must(t, Mentions(printed, "note: '[hidden]'", "other: inline", "password: '[hidden]'"))
	Must(t, Equal("the password is printed", strings.Contains(printed, "second-password"), false))

	hub.Apply(Secret("default", "valued-provided", "values.yaml", "strict: true"))
	hub.Await(hub.Condition(addOn, "Degraded=True", "database.yaml:1"))
	hub.Apply(Secret("default", "valued-provided", "values.yaml", "a: b\nnote: *third-password\n"))
	hub.Await(hub.Condition(addOn, "Degraded=True", "Secret default/valued-provided", "not valid YAML"))
	edge.Expect(
		edge.Holds(database, "password", "second-password"),
		hub.NeverShows("second-password"),
		hub.NeverShows("SECOND-PASSWORD"),
		hub.NeverShows("third-password"),
	)

	hub.Apply(Secret("default", "valued-provided", "values.yaml", "note: put-into-an-annotation"))
	hub.Await(
		edge.Has(web, ".metadata.annotations.note", "put-into-an-annotation"),
		hub.Condition(addOn, "SecretsSealed=True"),
		hub.NeverShows("put-into-an-annotation"),
	)
}

func TestWhatAChartGeneratesStaysTheSame(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{})
	const addOn, work, web, made = "managedclusteraddons/edge-1/random", "manifestworks/edge-1/addon-random-deploy-0", "deployments/random/web", "secrets/random/made"
	chart := func(version string) string {
		return ChartHolder("random", webChart(t, version, "templates/made.yaml",
			`{apiVersion: v1, kind: Secret, metadata: {name: made}, stringData: {password: {{ randAlphaNum 20 | quote }}, ca: {{ (genCA "ca" 365).Cert | quote }} }}`))
	}
	hub.Apply(PackageDefinition("random", ""), chart("1.0.0"), Package("default", "random", HeldChart("random")))
	hub.Espalier("addon", "enable", "random", "edge-1", "--wait")
	sameSecret := edge.Unchanged(made, Version)
	sameWork := hub.Unchanged(work, Version)

	hub.Kill(lab.Espalier)
	audit := hub.Audit(HubUser)
	hub.Patch(addOn, `status: {namespace: forgotten}`) // Its return shows that the new process has been over the add-on.
	hub.Revive(lab.Espalier)
	hub.Await(hub.Has(addOn, ".status.namespace", "random"))
	Throughout(t, time.Second, sameWork)
	for _, r := range nonempty.Slice(t, audit()) {
		if r.ObjectRef.Name == "addon-random-generated" {
			t.Errorf("the chart was rendered again: %+v", r)
		}
	}

	hub.Apply(chart("1.1.0"))
	hub.Await(edge.Has(web, FirstImage, "public/team/web:1.1.0"), hub.Condition(addOn, "Progressing=False", "Completed"), sameSecret)
}

func TestAnAuthorMustHoldTheSecretsThatAPackageHandsOut(t *testing.T) {
	hub, _ := Shared(t)
	hub.Apply(Grant("packager", "packager",
		`{apiGroups: [fleet.espalier.dev, addon.open-cluster-management.io], resources: [addonpackages, managedclusteraddons], verbs: [create, patch]}`,
		`{apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [update]}`,
		`{apiGroups: [""], resources: [secrets], resourceNames: [theirs], verbs: [get]}`))
	author := hub.AsUser("packager")
	hub.Await(func() error {
		return author.TryApply(Package("default", "guarded", `valuesFrom: [{secretRef: {name: theirs}}]`))
	})
	for spec, want := range map[string]string{
		`valuesFrom: [{secretRef: {namespace: kube-system, name: others}}]`:                 `secrets named "others" in namespace kube-system`,
		`valuesFrom: [{providerRef: {apiGroup: a.example, kind: A, name: a}}]`:              `"get" on secrets in namespace default`,
		`helm: {chart: {oci: {ref: "oci://127.0.0.1:1/a:1", pullSecretRef: {name: pull}}}}`: `secrets named "pull"`,
		`helm: {chart: {configMapRef: {name: chart}}}`:                                      `configmaps named "chart"`,
		`helm: {chart: {}}`:                           "exactly one of oci",
		`helm: {chart: {oci: {ref: "oci://host/a"}}}`: "oci://HOST/PATH:TAG",
		`helm: {}, carvelApp: {}`:                     "only one of helm",
		`valuesFrom: [{}]`:                            "exactly one of inline",
	} {
		Must(t, Refused(author.TryApply(Package("default", "guarded", spec)), want))
	}
	Must(
		t,
		Refused(author.TryApply(`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {namespace: edge-1, name: guarded},
 spec: {configs: [{group: fleet.espalier.dev, resource: addonpackages, namespace: default, name: valued}]}}`), `"get" on addonpackages named "valued"`),
	)
}
