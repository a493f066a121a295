package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/explain/why"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// cause waits until "espalier why" mentions every part.
func cause(t *testing.T, on Cluster, subject string, parts ...string) {
	t.Helper()
	Eventually(t, func() error {
		out, err := on.CLI(t.Context(), append([]string{"why"}, strings.Fields(subject)...)...)
		if err != nil {
			return err
		}
		return Mentions(out, parts...)
	})
}

func whyAsData(t *testing.T, on Cluster, args ...string) (r why.Report) {
	t.Helper()
	Must(t, json.Unmarshal([]byte(on.Espalier(append([]string{"why", "-o", "json"}, args...)...)), &r))
	return r
}

// follow runs on the hub the last espalier command that a report suggests for it.
func follow(t *testing.T, hub Cluster, r why.Report) {
	t.Helper()
	for _, remedy := range slices.Backward(r.Cause.Remedies) {
		if words, _ := shellquote.Split(remedy.Command); remedy.On == why.OnHub && words[0] == "espalier" {
			hub.Espalier(words[1:]...)
			return
		}
	}
	t.Fatalf("%+v has no command to follow", r.Cause)
}

func enabled(cluster, name, config string) string {
	if config != "" {
		config = `configs: [{group: addon.open-cluster-management.io, resource: addondeploymentconfigs, namespace: default, name: ` + config + `}]`
	}
	return fmt.Sprintf(
		`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {namespace: %s, name: %s}, spec: {%s}}`,
		cluster,
		name,
		config,
	)
}

func TestWhyNamesTheCauseOfAnAddOn(t *testing.T) {
	hub, edge := Shared(t)
	web := func(name, old, replacement string) string {
		return strings.Replace(Deployment("default", name, "web:1", 1), old, replacement, 1)
	}
	const awkward = "say \"hi\"\nhere"
	hub.Apply(DeploymentConfig("default", "why-values", fmt.Sprintf(`customizedVariables: [{name: TEXT, value: %q}]`, awkward)))
	cases := []struct {
		name, addOn, manifest, spec, config string
		want                                []string
	}{
		{
			name:   "a missing config",
			addOn:  "why-config",
			config: "why-absent",
			want: []string{
				"stuck at the step config",
				"AddOnDeploymentConfig default/why-absent does not exist",
				"kubectl edit managedclusteraddon why-config -n edge-1",
			},
		},
		{name: "a missing template", addOn: "why-template", manifest: "none",
			want: []string{"stuck at the step config", "AddOnTemplate why-template does not exist", "kubectl edit clustermanagementaddon why-template"}},
		{name: "an invalid manifest", addOn: "why-invalid", manifest: web("why-invalid", "replicas: 1", "replicas: -1"),
			want: []string{"stuck at the step work", "Deployment default/why-invalid", "spec.replicas: Invalid value: -1", "kubectl edit addontemplate why-invalid"}},
		{
			name:     "an unknown kind",
			addOn:    "why-kind",
			manifest: Widget("why.example", "default", "w"),
			want:     []string{"stuck at the step work", "Widget", "why.example"},
		},
		{
			name:     "a misspelt field",
			addOn:    "why-field",
			manifest: web("why-field", "name: app,", "name: app, comand: [x],"),
			want:     []string{"stuck at the step work", "unknown field", "comand"},
		},
		{
			name:     "a quote and a newline in a value are no fault",
			addOn:    "why-quote",
			manifest: ConfigMap("default", "why-quote", "{{TEXT}}"),
			config:   "why-values",
			want:     []string{"edge-1/why-quote is ready"},
		},
		{
			name:     "a value that does not fit names variable and manifest",
			addOn:    "why-value",
			manifest: web("why-value", "replicas: 1", `replicas: "{{int:TEXT}}"`),
			config:   "why-values",
			want: []string{
				"stuck at the step render",
				"Deployment default/why-value",
				"TEXT must be a whole number",
				"kubectl edit addondeploymentconfig why-values -n default",
			},
		},
		{
			name:     "an undefined variable is a warning",
			addOn:    "why-undefined",
			manifest: ConfigMap("default", "why-undefined", "{{ENDPOINT}}"),
			want:     []string{"is ready", "Warning: nothing defines ENDPOINT"},
		},
		{name: "a missing role on the hub", addOn: "why-role", spec: "registration: [" + KubeClient("why-absent") + "]",
			want: []string{"stuck at the step credential", "ClusterRole why-absent does not exist", "kubectl create clusterrole why-absent"}},
		{
			name:  "a credential is reported",
			addOn: "why-credential",
			spec:  "registration: [{type: KubeClient}]",
			want:  []string{"is ready", "its certificate is valid until"},
		},
		{name: "an image that cannot be pulled", addOn: "why-image", manifest: web("why-image", "web:1", "web:broken"),
			want: []string{"stuck at the step workload", "ImagePullBackOff", "web:broken", "the lab does not pull images", "kubectl edit addontemplate why-image"}},
		{
			name:  "pods that are refused",
			addOn: "why-refused",
			manifest: `{apiVersion: apps/v1, kind: StatefulSet, metadata: {namespace: default, name: why-refused}, spec: {selector: {matchLabels: {app: why-refused}},
 template: {metadata: {labels: {app: why-refused}}, spec: {priorityClassName: why-absent, containers: [{name: app, image: "web:1"}]}}}}`,
			want: []string{"stuck at the step workload", "cannot make pods", "no PriorityClass with name why-absent"},
		},
		{
			name:     "a pod of its own",
			addOn:    "why-pod",
			manifest: `{apiVersion: v1, kind: Pod, metadata: {namespace: default, name: why-pod}, spec: {containers: [{name: app, image: "web:broken"}]}}`,
			want:     []string{"stuck at the step workload", "pod why-pod: ImagePullBackOff"},
		},
	}
	for _, tc := range cases {
		if tc.manifest == "" {
			tc.manifest = ConfigMap("default", tc.addOn, "v")
		}
		if tc.manifest != "none" {
			hub.Apply(Template(tc.addOn, tc.spec, tc.manifest))
		}
		hub.Apply(CMA(tc.addOn, ""), enabled("edge-1", tc.addOn, tc.config))
	}
	for _, tc := range cases {
		t.Run(tc.name, func(t *testing.T) { cause(t, hub, "edge-1/"+tc.addOn, tc.want...) })
	}
	edge.Expect(edge.Has("configmaps/default/why-quote", ".data.key", awkward))
	hub.Await(
		hub.Condition("managedclusteraddons/edge-1/why-kind", "Degraded=True"),
		hub.Says("clustermanagementaddons/why-kind", `.metadata.annotations.fleet\.espalier\.dev/totals`, "0/1 available", "1 failed"),
	)
	cause(t, hub, "edge-1", "edge-1 is connected, but ", "edge-1/why-field is stuck", "Warning: nothing defines ENDPOINT")
	cause(t, hub, "", "The hub is running", " is stuck at the step ")
	cause(t, hub, "edge-1/why-role -o yaml", "step: credential", "state: Broken")

	t.Run("a template that is deleted while in use", func(t *testing.T) {
		hub.In(t).Delete("addontemplates/why-quote")
		cause(t, hub, "edge-1/why-quote", "stuck at the step config", "AddOnTemplate why-quote does not exist, and what was delivered stays")
	})
	t.Run("a user who may not read works still gets the cause", func(t *testing.T) {
		hub := hub.In(t)
		hub.Apply(
			Grant(
				"why-viewer",
				"why-viewer",
				`{apiGroups: [cluster.open-cluster-management.io, addon.open-cluster-management.io], resources: ["*"], verbs: [get, list]}`,
			),
		)
		path := hub.KubeconfigOf("why-viewer")
		cause(
			t,
			hub,
			"edge-1/why-field --kubeconfig "+path,
			"stuck at the step work",
			"comand",
			"incomplete at the step work",
			"kubectl edit addontemplate why-field --kubeconfig "+path,
		)
	})
	t.Run("a pod that gets ready shows at once", func(t *testing.T) {
		edge := edge.In(t)
		pod := edge.List("pods/default", client.MatchingLabels{"app": "why-image"})[0].GetName()
		edge.Patch("pods/default/"+pod, `status: {phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]}`)
		// A status that is polled each minute would miss this.
		Within(t, 20*time.Second, hub.Condition("managedclusteraddons/edge-1/why-image", "Available=True"))
		cause(t, hub, "edge-1/why-image", "is ready")
	})
	t.Run("a mistyped name is an error with a suggestion", func(t *testing.T) {
		hub := hub.In(t)
		hub.EspalierFails([]string{"why", "egde-1"}, `did you mean "edge-1"`)
		hub.EspalierFails([]string{"why", "edge-1/why-imgae"}, `did you mean "why-image"`)
		hub.EspalierFails([]string{"why", "edge-1/a/b"}, "no add-on's name")
		edge.In(t).EspalierFails([]string{"why", "edge-1"}, "is not a hub", "without a name")
	})
	for _, tc := range cases {
		hub.Delete("clustermanagementaddons/" + tc.addOn)
	}
}

func TestWhyFollowsAClusterFromItsTokenToItsSilence(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "puzzled")
	edge.EspalierFails([]string{"why"}, "is no hub and has no espalier-agent")

	args := joinArgs(t, hub, "--cluster", "puzzled")
	cause(t, hub, "puzzled", "stuck at the step request", "is valid for another")
	printed := edge.Espalier(args...)
	cause(t, edge, "", "stuck at the step agent", "espalier-agent is not running")
	Must(t, edge.RunPrinted(t.Context(), printed))
	cause(t, hub, "puzzled", "stuck at the step acceptance", "espalier accept puzzled")
	cause(t, edge, "", "stuck at the step acceptance", "# On the hub", "espalier accept puzzled")

	for _, account := range hub.List("serviceaccounts/open-cluster-management") {
		if account.GetAnnotations()["fleet.espalier.dev/cluster"] == "puzzled" {
			hub.Patch("serviceaccounts/open-cluster-management/"+account.GetName(), `metadata: {annotations: {fleet.espalier.dev/expires: "2020-01-01T00:00:00Z"}}`)
		}
	}
	cause(t, hub, "puzzled", "stuck at the step token", "has expired", "espalier token create --cluster puzzled")
	edge.Espalier(joinArgs(t, hub, "--cluster", "puzzled")...)
	cause(t, hub, "puzzled", "stuck at the step acceptance")
	follow(t, hub, whyAsData(t, hub, "puzzled"))
	cause(t, hub, "puzzled", "puzzled is connected")
	cause(t, edge, "", "puzzled is connected", "joined to the hub", "its certificate is valid")

	t.Run("placement and rollout", func(t *testing.T) { whyFollowsARollout(t, hub.In(t)) })
	t.Run("bundle order", func(t *testing.T) { whyFollowsABundle(t, hub.In(t), edge.In(t)) })

	hub.Patch("managedclusters/puzzled", `spec: {leaseDurationSeconds: 1}`)
	edge.Kill(lab.Espalier)
	hub.Await(hub.Condition("managedclusters/puzzled", Available+"=Unknown"))
	cause(t, hub, "puzzled/why-base", "stuck at the step heartbeat", "# On the cluster", "last known: ")
}

func whyFollowsARollout(t *testing.T, hub Cluster) {
	staged := func(image string) string {
		return Template("why-staged", "", Deployment("default", "why-staged", image, 1))
	}
	hub.Apply(
		Placement("why", "why-staged", selecting("why")),
		staged("web:1"),
		CMA(
			"why-staged",
			`installStrategy: {type: Placements, placements: [{namespace: why, name: why-staged, rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1}}}]}`,
		),
	)
	cause(
		t,
		hub,
		"puzzled/why-staged",
		"why-staged is not on puzzled",
		"Placement why/why-staged wants the label why",
		"kubectl label --overwrite managedcluster puzzled why=",
	)
	label(hub, "why", "x", "edge-1", "puzzled")
	hub.Await(rolloutIs(hub, "why-staged", "Completed", "2/2"))

	hub.Apply(staged("web:broken"))
	hub.Await(hub.Condition("managedclusteraddons/edge-1/why-staged", "Progressing=True", "ImagePullBackOff"))
	cause(t, hub, "puzzled/why-staged", "waits at the step rollout", "on edge-1: ", "ImagePullBackOff", "espalier why edge-1/why-staged")
	hub.Apply(Template("why-staged", "", Deployment("default", "why-staged", "web:2", -1)))
	cause(t, hub, "puzzled/why-staged", "stuck at the step rollout", "has halted", "Invalid value: -1")
	follow(t, hub, whyAsData(t, hub, "puzzled/why-staged"))
	cause(t, hub, "edge-1/why-staged", "stuck at the step rollout", "was rolled back")
	hub.Delete("clustermanagementaddons/why-staged")
}

func whyFollowsABundle(t *testing.T, hub, edge Cluster) {
	members(hub, "web:broken", "why-base")
	members(hub, "web:1", "why-top")
	hub.Apply(
		Placement("bundles", "why", selecting("why-bundle")),
		bundle("why", "", `{name: one, addons: [{name: why-base}, {name: why-top, dependsOn: [why-base]}]}`),
	)
	cause(t, hub, "puzzled/why-top", "is not on puzzled", "for the bundle why, Placement bundles/why wants the label why-bundle")
	label(hub, "why-bundle", "x", "puzzled")
	hub.Await(member(hub, "puzzled/why", "why-top", "Waiting", "ImagePullBackOff"))
	cause(t, hub, "puzzled/why-top", "stuck at the step bundle", "waits for why-base: ", "ImagePullBackOff", "kubectl edit addontemplate why-base")

	// The agent goes on looking at the pods, and writes nothing while the cause stands.
	podReads := func(audit func() []Request) int {
		return len(slices.DeleteFunc(audit(), func(r Request) bool { return r.ObjectRef.Resource != "pods" }))
	}
	audit := edge.Audit(AgentUser)
	unwritten := hub.Unchanged("manifestworks/puzzled/addon-why-base-deploy-0", Version)
	hub.Await(func() error { return Equal("that the pods were read twice more", podReads(audit) >= 2, true) })
	hub.Expect(unwritten)

	members(hub, "web:1", "why-base")
	hub.Await(hub.Condition("clusterbundles/puzzled/why", "Ready=True"))
	audit = edge.Audit(AgentUser)
	cause(t, hub, "puzzled/why-top", "is ready")
	Throughout(t, 4*time.Second, func() error { return Equal("reads of pods that run", podReads(audit), 0) })
}
