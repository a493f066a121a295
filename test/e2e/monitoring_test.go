package e2e

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// recorded is a check of the events about an object: they must have these reasons in this order, perhaps among others.
func recorded(hub Cluster, name string, reasons ...string) func() error {
	selector := client.MatchingFields{"involvedObject.uid": hub.UID(name)}
	return func() error {
		events := hub.List("events", selector)
		slices.SortFunc(events, func(a, b unstructured.Unstructured) int {
			return strings.Compare(fmt.Sprint(a.Object["eventTime"]), fmt.Sprint(b.Object["eventTime"]))
		})
		missing := reasons
		got := []string{}
		for _, event := range events {
			got = append(got, fmt.Sprint(event.Object["type"], " ", event.Object["reason"]))
			if len(missing) > 0 && missing[0] == got[len(got)-1] {
				missing = missing[1:]
			}
		}
		if len(missing) > 0 {
			return fmt.Errorf("the events of %s are %q, want %q among them", name, got, reasons)
		}
		return nil
	}
}

func expiryOf(t *testing.T, cluster Cluster, secret string) float64 {
	chain, err := cert.CertsFromFile(filepath.Join(cluster.Mount(secret), "tls.crt"))
	Must(t, err)
	return float64(chain[0].NotAfter.Unix())
}

func TestMetricsAndEventsFollowTheFleet(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	ofHub := NewMetrics(t).From(clusters[0])
	ofAgent := NewMetrics(t).From(clusters[1])
	Must(t, hub.InstallHub(t.Context(), ofHub.Flag(), "--lease-duration=2s"))
	Must(t, edge.Join(t.Context(), hub.Cluster, ofAgent.Flag()))
	for metrics, on := range map[Metrics]Cluster{ofHub: hub, ofAgent: edge} {
		for token, want := range map[string]int{"": http.StatusUnauthorized, "made-up": http.StatusUnauthorized, on.TokenOf("any-pod"): http.StatusForbidden} {
			status, _ := metrics.Get(token)
			Must(t, Equal("the answer to a stranger", status, want))
		}
	}
	const cluster, addOn, definition = "managedclusters/edge-1", "managedclusteraddons/edge-1/web", "clustermanagementaddons/web"
	web := func(replicas int) string {
		return Template("web", "registration: ["+KubeClient("reader")+"]", Deployment("default", "web", "web:1", replicas))
	}
	members(hub, "web:1", "member")
	hub.Apply(
		ConfigMapReader("reader"),
		web(1),
		Placement("bundles", "all", ""),
		CMA("web", byPlacement("bundles", "all", "")),
		bundle("all", "", `{name: only, addons: [{name: member}]}`),
	)
	hub.Await(
		ofHub.Shows("espalier_hub_leader", 1),
		ofHub.Shows(`espalier_clusters{state="Available"}`, 1),
		ofHub.Shows(`espalier_addon_clusters{addon="web",state="Available"}`, 1),
		ofHub.Shows(`espalier_rollouts{addon="web",state="Completed"}`, 1),
		ofHub.Shows(`espalier_rollout_clusters{addon="web",progress="Updated"}`, 1),
		ofHub.Shows(`espalier_bundle_clusters{bundle="bundles/all",state="Ready"}`, 1),
		ofHub.Shows(`espalier_works{state="Applied"}`, 3),
	)
	hub.Await(
		recorded(hub, cluster, "Normal Pending", "Normal Joining", "Normal Available"),
		recorded(hub, addOn, "Normal Enabled", "Normal Available"),
		recorded(
			hub,
			definition,
			"Normal RolloutStarted",
			"Normal RolloutCompleted",
		),
		recorded(hub, "bundles/bundles/all", "Normal Ready"),
		recorded(hub, "clusterbundles/edge-1/all", "Normal Ready"),
	)

	const earliest = "espalier_certificate_earliest_expiry_timestamp_seconds"
	hub.Await(hub.Condition(addOn, "ClusterCertificateRotated=True"))
	hub.Await(
		ofHub.Shows(earliest+`{of="cluster"}`, expiryOf(t, edge, Credential)),
		ofAgent.Shows("espalier_agent_certificate_expiry_timestamp_seconds", expiryOf(t, edge, Credential)),
		ofHub.Shows(earliest+`{of="addon"}`, expiryOf(t, edge, "secrets/default/web-hub-kubeconfig")),
		ofHub.Shows("espalier_hub_webhook_certificate_expiry_timestamp_seconds", expiryOf(t, hub, "secrets/open-cluster-management-hub/"+layout.WebhookSecret)),
	)

	const greeting = "configmaps/default/greeting"
	hub.Apply(Work("edge-1", "greeting", "", ConfigMap("default", "greeting", "hello")))
	hub.Await(
		hub.Condition("manifestworks/edge-1/greeting", "Applied=True"),
		ofAgent.Shows("espalier_agent_drift_repairs_total", 0),
		ofHub.Shows("espalier_drift_contested_objects", 0),
	)
	edge.Patch(greeting, "data: {key: drifted}")
	hub.Await(ofAgent.Shows("espalier_agent_drift_repairs_total", 1), func() error {
		edge.Patch(greeting, "data: {key: drifted}")
		return ofHub.Shows("espalier_drift_contested_objects", 1)()
	})

	hub.Apply(web(-1))
	hub.Await(
		ofHub.Shows(`espalier_addon_clusters{addon="web",state="Degraded"}`, 1),
		ofHub.Shows(`espalier_rollout_clusters{addon="web",progress="Failed"}`, 1),
		recorded(hub, addOn, "Warning AddonManifestAppliedFailed"),
	)
	served := slices.Concat(slices.Collect(maps.Keys(ofHub.Scrape())), slices.Collect(maps.Keys(ofAgent.Scrape())))
	t.Run("every metric that is named is served", func(t *testing.T) { namedMetricsAreServed(t, served) })
	Must(t, lacks(strings.Join(served, "\n"), "edge-1"))

	edge.Kill(lab.Espalier)
	hub.Await(ofHub.Shows(`espalier_clusters{state="Unknown"}`, 1), ofHub.Shows(`espalier_addon_clusters{addon="member",state="Stale"}`, 1))
	edge.Revive(lab.Espalier)
	hub.Await(recorded(hub, cluster, "Warning ManagedClusterLeaseUpdateStopped", "Normal Available"))
}

func namedMetricsAreServed(t *testing.T, served []string) {
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(Root, name))
		Must(t, err)
		return data
	}
	type query struct{ Expr string }
	var rules struct{ Groups []struct{ Rules []query } }
	var dashboard struct{ Panels []struct{ Targets []query } }
	Must(t, errors.Join(yaml.Unmarshal(read("deploy/monitoring/alerts.yaml"), &rules), yaml.Unmarshal(read("deploy/monitoring/dashboard.json"), &dashboard)))
	var queries []query
	for _, group := range rules.Groups {
		queries = append(queries, group.Rules...)
	}
	for _, panel := range dashboard.Panels {
		queries = append(queries, panel.Targets...)
	}
	manual := string(read("docs/monitoring.md"))
	for _, name := range regexp.MustCompile(`espalier_\w+`).FindAllString(manual, -1) {
		queries = append(queries, query{name})
	}

	// A metric's name has an underscore, and a function's is followed by a parenthesis.
	selector := regexp.MustCompile(`\b([a-z]+_\w+)(\(|\{[^}]*\})?`)
	matcher := regexp.MustCompile(`(\w+)(?:=~|!=|=)"([^"$]*)"`)
	for _, q := range nonempty.Slice(t, queries) {
		selectors := selector.FindAllStringSubmatch(q.Expr, -1)
		Must(t, Equal(q.Expr+" names a metric", len(selectors) > 0, true))
		for _, parts := range selectors {
			name := parts[1]
			labels := []string{""}
			for _, m := range matcher.FindAllStringSubmatch(parts[2], -1) {
				for value := range strings.SplitSeq(m[2], "|") {
					labels = append(labels, fmt.Sprintf("%s=%q", m[1], value))
				}
			}
			for _, label := range labels {
				if parts[2] != "(" && !slices.ContainsFunc(served, func(series string) bool {
					return strings.HasPrefix(series+"{", name+"{") && strings.Contains(series, label)
				}) {
					t.Errorf("%s{%s} is not served, and is in: %s", name, label, q.Expr)
				}
			}
		}
	}
	for _, series := range nonempty.Slice(t, served) {
		if name, _, _ := strings.Cut(series, "{"); strings.HasPrefix(name, "espalier_") && !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/monitoring.md lacks %s", name)
		}
	}
}

func TestAChartsPodCanBeScrapedWhereItListens(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct{ chart, args, want string }{
		{"espalier-hub", "[]", "8080"},
		{"espalier-hub", "[--metrics-listen=]", ""},
		{"espalier-agent", "[]", ""},
		{"espalier-agent", "['--metrics-listen=[::]:9100']", "9100"},
	} {
		rendered, err := renderOwnChart(t, tc.chart, "{image: 'i:1', clusterName: edge, args: "+tc.args+"}")
		Must(t, err)
		got := ""
		if port := regexp.MustCompile(`(?s)prometheus.io/port: "(\d+)".*containerPort: (\d+)\s+name: metrics`).FindStringSubmatch(rendered); port != nil {
			got = port[1]
			Must(t, Equal("the container's port", port[2], got))
		}
		Must(t, Equal("the port of "+tc.chart+" with "+tc.args, got, tc.want))
	}
}
