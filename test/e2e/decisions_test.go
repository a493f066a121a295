package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func logOf(t *testing.T, c Cluster) string {
	text, err := os.ReadFile(c.Log(lab.Espalier))
	Must(t, err)
	return string(text)
}

// decisionsOn returns the hub's lines about an object that hold every part.
func decisionsOn(log, object string, parts ...string) []string {
	return slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool {
		return Mentions(line, append(parts, `"Decided"`, `object="`+object+`"`)...) != nil
	})
}

func TestWhatTheHubDidCanBeTraced(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(2)...)
	hub, edges := clusters[0], clusters[1:]
	Must(t, hub.InstallHub(t.Context(), "--lease-duration=3s"))
	onHub := hub.Audit("espalier-hub", "system:open-cluster-management:")
	onEdge := edges[0].Audit("espalier-agent")
	for _, edge := range edges {
		Must(t, edge.Join(t.Context(), hub.Cluster))
	}
	web := func(replicas int) string {
		return Template("web", "", Deployment("default", "web", "web:1", replicas))
	}
	decidedOnce := func(t *testing.T, object string, parts ...string) {
		t.Helper()
		Eventually(t, func() error {
			lines := decisionsOn(logOf(t, hub), object, parts...)
			return Equal(fmt.Sprintf("the number of the lines %q, about %s with %q", lines, object, parts), len(lines), 1)
		})
	}

	t.Run("each decision is one line with its cause", func(t *testing.T) {
		hub := hub.In(t)
		decidedOnce(t, "edge-1", `decision="admitted"`, "speaks for it")
		hub.Apply(Placement("default", "all", ""))
		hub.Await(hub.Has("placements/default/all", ".status.numberOfSelectedClusters", "2"))
		hub.Apply(web(1), CMA("web", `installStrategy: {type: Placements, placements: [{namespace: default, name: all,
 rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 1}}}]}`))
		hub.Await(rolloutIs(hub, "web", "Completed", "2/2"))
		decidedOnce(t, "edge-1/web", `decision="admitted"`, "has passed every gate")

		hub.Apply(web(-1))
		decidedOnce(t, "web", `decision="halted"`, `reason="Halted"`, "edge-1")
		decidedOnce(t, "edge-2/web", `decision="held"`, `reason="Halted"`)
		hub.Espalier("addon", "rollback", "web")
		decidedOnce(t, "web", `decision="rolledBack"`, "AddOnTemplate web")
		decidedOnce(t, "edge-1/web", `decision="rolledBack"`)
		hub.Await(hub.Condition("managedclusteraddons/edge-1/web", "Degraded=False"), hub.Condition("managedclusteraddons/edge-1/web", "Progressing=False"))
	})
	t.Run("an idle fleet logs nothing", func(t *testing.T) {
		hub.In(t).Meter().Settled(3 * time.Second)
		before := logOf(t, hub) + logOf(t, edges[0])
		Throughout(t, 8*time.Second, func() error { return Equal("the logs", logOf(t, hub)+logOf(t, edges[0]), before) })
	})
	t.Run("a deletion and a denial are decisions too", func(t *testing.T) {
		hub := hub.In(t)
		hub.Patch(
			"placements/default/all",
			`spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: retired, operator: DoesNotExist}]}}}]}`,
		)
		label(hub, "retired", "soon", "edge-2")
		decidedOnce(t, "edge-2/web", `decision="deleted"`, `kind="ManagedClusterAddOn"`, "Placement")
		hub.Espalier("deny", "edge-2")
		decidedOnce(t, "edge-2", `decision="cutOff"`)
		hub.Espalier("accept", "edge-2")
		decidedOnce(t, "edge-2", `decision="admitted"`, "accepted again")
	})
	t.Run("every request names its program", func(t *testing.T) {
		applies := 0
		for _, r := range slices.Concat(nonempty.Slice(t, onHub()), nonempty.Slice(t, onEdge())) {
			if program, _, _ := strings.Cut(r.UserAgent, "/"); program != "espalier-hub" && program != "espalier-agent" {
				t.Errorf("%s %s came from %q", r.Verb, r.RequestURI, r.UserAgent)
			}
			if r.Writes() && r.ObjectRef.Resource == "deployments" {
				applies++
			}
		}
		if applies == 0 {
			t.Error("the audit log has none of the agent's applies")
		}
	})
	t.Run("a caller that only looks like an agent is refused", func(t *testing.T) {
		config := rest.CopyConfig(hub.Config)
		config.Impersonate = rest.ImpersonationConfig{UserName: "mallory", Groups: []string{ocm.ClusterGroup("edge-1"), "system:masters"}}
		stranger := hub.In(t).As(config)
		Must(t, Refused(stranger.TryApply(Work("edge-1", "stray", "", ConfigMap("default", "stray", "x"))), "is not the agent of any cluster"))
		Must(t, Refused(stranger.TryPatch("managedclusters/edge-1", "metadata: {labels: {tier: gold}}"), "is not the agent of any cluster"))
	})
}
