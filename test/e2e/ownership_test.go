package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func remove(hub Cluster, name string) {
	hub.Delete(name)
	hub.Await(hub.Gone(name))
}

func TestOrphansStay(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "orphanage")
	const selective = `deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{group: "", resource: configmaps, namespace: home, name: stays}]}}`
	remove(hub, deliver(hub, edge, "some", selective, Namespace("home"), ConfigMap("home", "stays", "v"), ConfigMap("home", "goes", "v")))
	edge.Expect(
		edge.Gone("configmaps/home/goes"),
		edge.Has("configmaps/home/stays", ".metadata.ownerReferences", ""),
		edge.Has("namespaces/home", ".status.phase", "Active"),
	)

	// The agent sees the change of policy and the deletion at once.
	work := deliver(hub, edge, "all", "", ConfigMap("default", "late-orphan", "v"))
	edge.Kill(lab.Espalier)
	hub.Patch(work, `spec: {deleteOption: {propagationPolicy: Orphan}}`)
	hub.Delete(work)
	edge.Revive(lab.Espalier)
	hub.Await(hub.Gone(work))
	edge.Expect(edge.Has("configmaps/default/late-orphan", ".metadata.ownerReferences", ""))
}

func TestTheLastOwnerDeletes(t *testing.T) {
	hub, edge := Shared(t)
	const object = "configmaps/default/co-owned"
	serverSide := configs(configFor("configmaps", "*", "*", `updateStrategy: {type: ServerSideApply, serverSideApply: {force: true}}`))
	first := deliver(hub, edge, "owner-1", serverSide, ConfigMap("default", "co-owned", "v"))
	same := edge.Unchanged(object, UID)
	second := deliver(hub, edge, "owner-2", serverSide, ConfigMap("default", "co-owned", "v"))
	edge.Expect(edge.Says(object, ".metadata.ownerReferences", "owner-1", "owner-2"))
	remove(hub, first)
	edge.Expect(same)
	remove(hub, second)
	edge.Expect(edge.Gone(object))
}

func TestANamespaceInUseOutlivesTheAddOnThatListsIt(t *testing.T) {
	hub, edge := Shared(t)
	hub.Apply(
		Template(
			"landlord",
			"",
			Namespace("flat"),
			Namespace("open-cluster-management-agent"),
			Namespace("open-cluster-management-agent-addon"),
			CRD("flat.example"),
			ConfigMap("flat", "landlord", "v"),
		),
		CMA("landlord", ""),
		Template("tenant", "", Deployment("flat", "tenant", "web:1", 1), Widget("flat.example", "flat", "w")),
		CMA("tenant", ""),
	)
	hub.Espalier("addon", "enable", "landlord", "edge-1", "--wait")
	hub.Espalier("addon", "enable", "tenant", "edge-1", "--wait")
	same := All(edge.Unchanged("deployments/flat/tenant", UID), edge.Unchanged("widgets.flat.example/flat/w", UID))
	hub.Espalier("addon", "disable", "landlord", "edge-1", "--wait")
	edge.Expect(same, edge.Gone("configmaps/flat/landlord"))
	for _, name := range []string{"namespaces/flat", "namespaces/open-cluster-management-agent", "namespaces/open-cluster-management-agent-addon", "customresourcedefinitions/widgets.flat.example"} {
		edge.Expect(edge.Has(name, ".metadata.deletionTimestamp", ""), edge.Has(name, ".metadata.ownerReferences", ""))
	}
}

func TestADeletedWorkNamesWhatItWaitsFor(t *testing.T) {
	hub, edge := Shared(t)
	work := deliver(hub, edge, "held", "", ConfigMap("default", "held", "v"))
	edge.Patch("configmaps/default/held", `metadata: {finalizers: [example.com/backup]}`)
	hub.Delete(work)
	hub.Await(hub.Condition(work, "Deleting=True", "default/held", "example.com/backup"))
	edge.Patch("configmaps/default/held", `metadata: {finalizers: []}`)
	hub.Await(hub.Gone(work))
}

func TestAKindThatIsNotServedPrunesNothing(t *testing.T) {
	hub, edge := Shared(t)
	work := deliver(hub, edge, "misversioned", "", Deployment("default", "misversioned", "web:1", 1))
	same := edge.Unchanged("deployments/default/misversioned", UID)
	hub.Apply(Work("edge-1", "misversioned", "", strings.Replace(Deployment("default", "misversioned", "web:1", 1), "apps/v1", "apps/v9", 1)))
	hub.Await(hub.Condition(work, "Applied=False", "serves no kind", "apps/v9"))
	edge.Expect(same)
}

var (
	churnSeed  = flag.Uint64("churn.seed", 1, "the seed of TestRandomChurn")
	churnSteps = flag.Int("churn.steps", 150, "the length of TestRandomChurn")
)

// TestRandomChurn creates, edits and deletes overlapping works while it kills the agent.
func TestRandomChurn(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "churn")
	edge.Apply(Namespace("churn"))
	random := rand.New(rand.NewPCG(*churnSeed, 0))
	t.Logf("-churn.seed=%d", *churnSeed)
	const objects, roundLength = 12, 15
	works := map[string][]int{}
	content := map[int]int{}
	created := 0
	wanted := func() map[string]string {
		values := map[string]string{}
		for _, object := range slices.Concat(slices.Collect(maps.Values(works))...) {
			values[fmt.Sprint("c", object)] = fmt.Sprint(content[object])
		}
		return values
	}
	write := func(name string) {
		var manifests []string
		for _, object := range works[name] {
			manifests = append(manifests, ConfigMap("churn", fmt.Sprint("c", object), fmt.Sprint(content[object])))
		}
		strategy := []string{"Update", "ServerSideApply"}[random.IntN(2)]
		hub.Apply(
			Work("churn", name, configs(configFor("configmaps", "*", "*", `updateStrategy: {type: `+strategy+`, serverSideApply: {force: true}}`)), manifests...),
		)
	}
	// uids holds each object that has been wanted ever since it was last seen.
	uids := map[string]string{}
	converged := func() error {
		have := map[string]string{}
		seen := map[string]string{}
		for _, object := range edge.List("configmaps/churn") {
			if data, _ := object.Object["data"].(map[string]any); data["key"] != nil {
				have[object.GetName()] = fmt.Sprint(data["key"])
				seen[object.GetName()] = string(object.GetUID())
			}
		}
		for name, uid := range uids {
			if seen[name] != uid {
				t.Fatalf("%s was wanted throughout, but its UID went from %s to %q", name, uid, seen[name])
			}
		}
		for name := range works {
			if err := hub.Condition("manifestworks/churn/"+name, "Applied=True")(); err != nil {
				return err
			}
		}
		if want := wanted(); !maps.Equal(have, want) || len(edge.List("appliedmanifestworks")) != len(works) || len(hub.List("manifestworks/churn")) != len(works) {
			return fmt.Errorf("the cluster holds %v in %d records; %d works ask for %v", have, len(edge.List("appliedmanifestworks")), len(works), want)
		}
		uids = seen
		return nil
	}

	for step := 1; step <= *churnSteps; step++ {
		names := slices.Sorted(maps.Keys(works))
		switch action := random.IntN(10); {
		case action < 2 || len(names) < 2:
			created++
			name := fmt.Sprint("w", created)
			works[name] = random.Perm(objects)[:1+random.IntN(5)]
			write(name)
		case action < 5:
			name := names[random.IntN(len(names))]
			works[name] = random.Perm(objects)[:1+random.IntN(5)]
			write(name)
		case action < 6:
			object := random.IntN(objects)
			content[object]++
			for _, name := range names {
				if slices.Contains(works[name], object) {
					write(name)
				}
			}
		case action < 8:
			name := names[random.IntN(len(names))]
			delete(works, name)
			hub.Delete("manifestworks/churn/" + name)
		default:
			// The kill lands while the agent is writing, after a number of writes that the seed picks.
			edge.Revive(lab.Espalier)
			audit := edge.Audit(AgentUser)
			writes := 1 + random.IntN(12)
			_ = wait.PollUntilContextTimeout(t.Context(), 2*time.Millisecond, time.Second, true, func(context.Context) (bool, error) {
				return len(slices.DeleteFunc(audit(), func(r Request) bool { return !r.Writes() })) >= writes, nil
			})
			edge.Kill(lab.Espalier)
		}
		now := wanted()
		maps.DeleteFunc(uids, func(name, _ string) bool { return now[name] == "" })
		if step%roundLength == 0 || step == *churnSteps {
			edge.Revive(lab.Espalier)
			Eventually(t, converged)
		}
	}
}

func TestAnOrphanKeepsItsNamespaceAfterItsRuleIsGone(t *testing.T) {
	hub, edge := Shared(t)
	const rule = `deleteOption: {propagationPolicy: SelectivelyOrphan, selectivelyOrphans: {orphaningRules: [{group: "", resource: configmaps, namespace: cradle, name: data}]}}`
	deliver(hub, edge, "cradle", rule, Namespace("cradle"), ConfigMap("cradle", "data", "v"))
	deliver(hub, edge, "cradle", "", ConfigMap("default", "cradle", "v"))
	edge.Expect(
		edge.Has("namespaces/cradle", ".status.phase", "Active"),
		edge.Has("namespaces/cradle", ".metadata.ownerReferences", ""),
		edge.Exists("configmaps/cradle/data"),
	)
}

func TestAnObjectIsPrunedThoughItsVersionIsNoLongerServed(t *testing.T) {
	hub, edge := Shared(t)
	const crd, schema = "customresourcedefinitions/widgets.aging.example", `schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`
	versions := func(old bool) string {
		return fmt.Sprintf(`spec: {versions: [{name: v1, served: %t, storage: true, %s}, {name: v2, served: true, storage: false, %[2]s}]}`, old, schema)
	}
	edge.Apply(CRD("aging.example"))
	edge.Patch(crd, versions(true))
	deliver(hub, edge, "aging", "", Widget("aging.example", "default", "w"))
	edge.Patch(crd, versions(false))
	edge.Await(func() error { return Refused(edge.TryApply(Widget("aging.example", "default", "w"))) })
	deliver(hub, edge, "aging", "", ConfigMap("default", "aging", "v"))
	edge.Await(edge.Gone("widgets.aging.example/default/w"))
}
