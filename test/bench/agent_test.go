//go:build bench

package bench

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// timed runs act, and returns how long check then takes to pass, to within 10 ms.
func timed(t *testing.T, act func(), check func() error) time.Duration {
	t.Helper()
	started := time.Now()
	act()
	Must(t, wait.PollUntilContextTimeout(t.Context(), 10*time.Millisecond, Patience, true, func(context.Context) (bool, error) { return check() == nil, nil }))
	return time.Since(started)
}

func report(what string, runs int, run func(i int) time.Duration) {
	samples := make([]time.Duration, runs)
	for i := range samples {
		samples[i] = run(i)
	}
	slices.Sort(samples)
	fmt.Printf("%-52s median %6.2f s   range %.2f-%.2f s   n=%d\n", what, samples[runs/2].Seconds(), samples[0].Seconds(), samples[runs-1].Seconds(), runs)
}

// restart is the time from a killed agent's start until it has applied an edit made meanwhile.
func restart(t *testing.T, hub, edge Cluster, i int) time.Duration {
	edge.Kill(lab.Espalier)
	hub.Apply(Work(edge.Name, "restart", "", ConfigMap("default", "restart", fmt.Sprint(i, time.Now())), Deployment("default", "restart", "web:1", 0),
		`{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: restart}}`))
	return timed(t, func() { edge.Revive(lab.Espalier) }, hub.Condition("manifestworks/"+edge.Name+"/restart", "Applied=True"))
}

func TestReactionTimes(t *testing.T) {
	hub, edge := NewFleet(t, lab.Options{})
	const runs, cluster = 9, "managedclusters/edge-1"
	report("Pod ready to add-on Available on the hub", runs, func(i int) time.Duration {
		// The lab leaves a pod with this image unready, so the moment is ours to choose.
		name := fmt.Sprint("a", i)
		hub.Apply(Template(name, "", Namespace(name), ConfigMap(name, "c", "v"), Deployment(name, "web", "web:broken", 1)), CMA(name, ""))
		hub.Espalier("addon", "enable", name, edge.Name)
		addOn := "managedclusteraddons/edge-1/" + name
		hub.Await(hub.Condition(addOn, "Available=False", "0 of 1"), func() error { return Equal("pods", len(edge.List("pods/"+name)), 1) })
		pod := "pods/" + name + "/" + edge.List("pods/" + name)[0].GetName()
		edge.Await(edge.Says(pod, ".status.startTime", "T"))
		return timed(t, func() {
			edge.Patch(pod, `status: {phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]}`)
		}, hub.Condition(addOn, "Available=True"))
	})
	report("Deleted object repaired", runs, func(i int) time.Duration {
		object := fmt.Sprint("configmaps/a", i, "/c")
		return timed(t, func() { edge.Delete(object) }, edge.Exists(object))
	})
	report("Edited object repaired", runs, func(i int) time.Duration {
		object := fmt.Sprint("deployments/a", i, "/web")
		return timed(t, func() { edge.Patch(object, `spec: {replicas: 2}`) }, edge.Has(object, ".spec.replicas", "1"))
	})
	report("Agent working again after a crash", runs, func(i int) time.Duration { return restart(t, hub, edge, i) })
	report("Dead agent noticed, from the kill", 5, func(i int) time.Duration {
		// The kills are spread over the 10 s between two heartbeats.
		renewed := hub.Unchanged("leases/edge-1/managed-cluster-lease", Version)
		hub.Await(func() error { return Refused(renewed(), Version) })
		timing.Pause(t.Context(), time.Duration(i)*2*time.Second)
		defer func() {
			edge.Revive(lab.Espalier)
			hub.Await(hub.Condition(cluster, Available+"=True"))
		}()
		return timed(t, func() { edge.Kill(lab.Espalier) }, hub.Condition(cluster, Available+"=Unknown"))
	})
}

func TestAgentOnACrowdedCluster(t *testing.T) {
	hub, edge := NewFleet(t, lab.Options{})
	measure := func(what string) {
		report("Agent start, "+what, 5, func(i int) time.Duration { return restart(t, hub, edge, i) })
		fmt.Printf("%-52s %.1f MiB\n", "Agent memory, "+what, edge.Usage(lab.Espalier).AnonymousMiB)
	}
	measure("empty cluster")
	edge.Kill(lab.ControllerManager) // It would spend minutes on the filling.
	var filling errgroup.Group
	filling.SetLimit(8)
	for i := range 20_000 {
		filling.Go(func() error {
			name := fmt.Sprint("unrelated-", i)
			if i%10 == 0 {
				if err := edge.TryApply(Deployment("default", name, "web:1", 0)); err != nil {
					return err
				}
			}
			return edge.API.Create(
				t.Context(),
				&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Data: map[string][]byte{"key": make([]byte, 1024)}},
			)
		})
	}
	Must(t, filling.Wait())
	measure("20,000 Secrets and 2,000 Deployments")
}

func TestIdleFleet(t *testing.T) {
	hub, edge := NewFleet(t, lab.Options{})
	hub.Apply(Template("web", "", Deployment("default", "web", "web:1", 1)), CMA("web", ""))
	hub.Espalier("addon", "enable", "web", edge.Name, "--wait")
	FillWithWorks(hub, edge, 70, 600)
	edge.Await(ReportsNoted(edge))
	audits := map[string]func() []Request{
		"hub on the hub":       hub.Audit(HubUser),
		"agent on the hub":     hub.Audit(AnyAgentUser),
		"agent on its cluster": edge.Audit(AgentUser),
	}
	timing.Pause(t.Context(), *idle)
	for who, audit := range audits {
		counts := map[string]int{"lease writes": 0, "other writes": 0, "reads": 0, "watch renewals": 0}
		for _, r := range audit() {
			switch {
			case r.Writes() && r.ObjectRef.Resource == "leases":
				counts["lease writes"]++
			case r.Writes():
				counts["other writes"]++
				counts[fmt.Sprint("of those, ", r.Verb, " ", r.ObjectRef.Resource)]++
			case r.Verb == "watch":
				counts["watch renewals"]++
			default:
				counts["reads"]++
			}
		}
		fmt.Printf("Idle for %s, %-22s %v\n", *idle, who+":", counts)
	}
	fmt.Printf("Memory when idle: hub %.1f MiB, agent %.1f MiB\n", hub.Usage(lab.Espalier).AnonymousMiB, edge.Usage(lab.Espalier).AnonymousMiB)
}
