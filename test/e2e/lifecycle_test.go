package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// stateOf is a check of what "espalier status" says of a cluster and its add-ons, as in "Unknown Stale".
func stateOf(hub Cluster, cluster, want string) func() error {
	return func() error {
		var fleet struct {
			Clusters []struct {
				Name, State string
				AddOns      []struct{ State string }
			}
		}
		if err := json.Unmarshal([]byte(hub.Espalier("status", "-o", "json")), &fleet); err != nil {
			return err
		}
		var states []string
		for _, c := range fleet.Clusters {
			if c.Name == cluster {
				states = append(states, c.State)
				for _, addOn := range c.AddOns {
					states = append(states, addOn.State)
				}
			}
		}
		return Equal("the state of "+cluster, strings.Join(states, " "), want)
	}
}

func enableWeb(hub, edge Cluster, addOn string) (deployment string) {
	hub.Apply(Template(addOn, "", Deployment("default", addOn, "web:1", 1)), CMA(addOn, ""))
	hub.Espalier("addon", "enable", addOn, edge.Name, "--wait")
	return "deployments/default/" + addOn
}

func TestASilentClusterIsNoticedAndKeepsEverything(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "silent")
	const cluster, addOn, lease = "managedclusters/silent", "managedclusteraddons/silent/quiet", "leases/silent/managed-cluster-lease"
	same := All(edge.Unchanged(enableWeb(hub, edge, "quiet"), UID), hub.Unchanged("manifestworks/silent/addon-quiet-deploy-0", UID))
	renewed := hub.Unchanged(lease, Version)
	hub.Patch(cluster, `spec: {leaseDurationSeconds: 5}`)
	hub.Await(func() error { return Refused(renewed(), Version) })

	watch, err := hub.Command(t.Context(), "status", "--watch")
	Must(t, err)
	output, err := watch.StdoutPipe()
	Must(t, errors.Join(err, watch.Start()))
	t.Cleanup(func() { _ = watch.Wait() })

	edge.Kill(lab.Espalier)
	last, err := time.Parse(time.RFC3339, hub.Field(lease, ".spec.renewTime"))
	Must(t, err)
	hub.Await(hub.Condition(cluster, Available+"=Unknown", "ManagedClusterLeaseUpdateStopped", "15s"))
	if silence := time.Since(last); silence < 15*time.Second || silence > 28*time.Second {
		t.Errorf("the cluster turned Unknown after %s of silence, want three periods of 5 s", silence)
	}
	hub.Expect(hub.Condition(addOn, "Available=True"), stateOf(hub, "silent", "Unknown Stale"))
	hub.Await(
		hub.Has(cluster, ".spec.taints[*].key", "cluster.open-cluster-management.io/unreachable"),
		hub.Condition(addOn, "Available=Unknown", "LeaseUpdateStopped"),
	)
	for lines := bufio.NewScanner(output); !strings.HasPrefix(strings.Join(strings.Fields(lines.Text()), " "), "silent Unknown"); {
		if !lines.Scan() {
			t.Fatal("status --watch ended before it showed the loss")
		}
	}

	edge.Revive(lab.Espalier)
	hub.Await(stateOf(hub, "silent", "Available Available"), hub.Has(cluster, ".spec.taints", ""))
	hub.Expect(same)
}

func TestAWrongClockIsReportedAndChangesNoVerdict(t *testing.T) {
	for direction, skew := range map[string]time.Duration{"behind": -10 * time.Minute, "ahead": 10 * time.Minute} {
		t.Run(direction, func(t *testing.T) {
			hub, _ := Shared(t)
			name := "clock-" + direction
			agent := joinByHand(t, hub, name, "a")
			cluster := "managedclusters/" + name
			hub.Patch(cluster, `spec: {leaseDurationSeconds: 2}`)
			renew := func() error {
				lease, err := agent.Get("leases/" + name + "/managed-cluster-lease")
				Must(t, err)
				lease.Object["spec"] = map[string]any{"renewTime": time.Now().Add(skew).UTC().Format(metav1.RFC3339Micro)}
				return agent.API.Update(t.Context(), lease)
			}
			agent.Patch(
				cluster,
				fmt.Sprintf(`status: {conditions: [{type: %s, status: "True", reason: Up, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}]}`, Available),
			)
			Throughout(t, 9*time.Second, All(renew, hub.Condition(cluster, Available+"=True")))
			hub.Expect(hub.Condition(cluster, "ManagedClusterConditionClockSynced=False", direction))
			Within(t, 20*time.Second, hub.Condition(cluster, Available+"=Unknown"))
		})
	}
}

func TestAHubOutageMarksNoClusterAndRemovesNothing(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{}, "--lease-duration=3s", "--addon-grace=0s")
	web := enableWeb(hub, edge, "steady")
	same := All(edge.Unchanged(web, UID), hub.Unchanged("managedclusters/edge-1", `.status.conditions[?(@.type=="`+Available+`")]`))
	pid := hub.PID(lab.Espalier)

	// One outage that the hub's leadership survives, and one that it does not.
	for i, outage := range []time.Duration{4 * time.Second, 25 * time.Second} {
		hub.Kill(lab.APIServer)
		edge.Patch(web, `spec: {replicas: 9}`)
		edge.Await(edge.Has(web, ".spec.replicas", "1"), edge.Has(AgentStatus, ".data.reason", "HubUnreachable"))
		Throughout(t, outage, edge.Exists(web))
		hub.Revive(lab.APIServer)
		image := fmt.Sprint("web:after-", i)
		hub.Apply(Template("steady", "", Deployment("default", "steady", image, 1)))
		Within(t, 20*time.Second, edge.Has(web, FirstImage, image))
		Throughout(t, 10*time.Second, same)
	}
	if warnings := hub.Warnings("managedclusters/edge-1"); len(warnings) > 0 || hub.PID(lab.Espalier) != pid {
		t.Errorf("the hub restarted, or warned of a healthy cluster: %v", warnings)
	}
}

func TestAClusterWhoseAPIServerIsDownIsUnavailable(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "headless")
	const cluster = "managedclusters/headless"
	edge.Kill(lab.APIServer)
	hub.Apply(Work("headless", "meanwhile", "", ConfigMap("default", "meanwhile", "v")))
	hub.Await(
		hub.Condition(cluster, Available+"=False", "KubeAPIServerUnavailable"),
		hub.Has(cluster, ".spec.taints[*].key", "cluster.open-cluster-management.io/unavailable"),
	)
	edge.Revive(lab.APIServer)
	hub.Await(hub.Condition(cluster, Available+"=True"), edge.Exists("configmaps/default/meanwhile"))
}

func TestAnIdleFleetWritesOnlyLeasesEvenAcrossRestarts(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{}, "--lease-duration=3s")
	enableWeb(hub, edge, "idle")
	FillWithWorks(hub, edge, 70, 600)
	hub.Await(
		hub.Condition("managedclustersets/global", "ClusterSetEmpty=False"),
		hub.Condition("managedclusters/edge-1", "ManagedClusterConditionClockSynced=True"),
	)

	edge.Await(ReportsNoted(edge))
	onHub := hub.Audit(HubUser, AnyAgentUser)
	onEdge := edge.Audit(AgentUser)
	heartbeats := func(count int) func() error {
		since := hub.Audit(AnyAgentUser)
		return func() error {
			return Equal("enough heartbeats", len(slices.DeleteFunc(since(), func(r Request) bool { return !r.Writes() })) >= count, true)
		}
	}
	hub.Await(heartbeats(4))
	for _, r := range nonempty.Slice(t, slices.Concat(onHub(), onEdge())) {
		if r.ObjectRef.Resource != "leases" && r.Verb != "watch" || r.Verb == "get" && strings.HasPrefix(r.User.Username, AnyAgentUser) {
			t.Errorf("while idle: %+v", r)
		}
	}

	for _, cluster := range []Cluster{hub, edge} {
		cluster.Kill(lab.Espalier)
		cluster.Revive(lab.Espalier)
	}
	hub.Await(heartbeats(4))
	for _, r := range nonempty.Slice(t, slices.Concat(onHub(), onEdge())) {
		if r.Writes() && !slices.Contains([]string{"leases", "selfsubjectreviews"}, r.ObjectRef.Resource) && r.ObjectRef.Name != "espalier-agent-status" {
			t.Errorf("after a restart: %+v", r)
		}
	}
	// Starting up costs what was delivered, whatever else the cluster holds.
	for _, r := range nonempty.Slice(t, onEdge()) {
		delivered := slices.Contains([]string{"secrets", "configmaps", "services", "deployments"}, r.ObjectRef.Resource)
		if delivered && (r.Verb == "list" || r.Verb == "watch") && !strings.Contains(r.RequestURI, "Selector=") {
			t.Errorf("the agent reads more than it delivered: %s", r.RequestURI)
		}
	}
}
