//go:build upgrade

package upgrade

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// quietSpan is longer than the hub takes to judge a removal and an agent to act on it.
const quietSpan = 5 * time.Second

func TestAnUpgradeFromFormat1(t *testing.T) {
	f := newFleet(t)
	for _, edge := range f.edges() {
		Must(t, edge.Join(t.Context(), f.hub.Cluster))
	}
	f.populate(t)
	f.addGardenlet(t)
	f.hub.Await(f.everywhere(ReportsNoted))

	f.lab.UsePrograms(Programs)
	// Each step builds on the one before it.
	for _, step := range []struct {
		name string
		run  func(*testing.T, fleet)
	}{
		{"a new hub changes nothing", changesNothing(upgradeHub)},
		{"a new agent changes nothing", changesNothing(upgradeAgent)},
		{"rendering again changes nothing", changesNothing(renderAgain)},
		{"the old programs' rollouts are rolled back", rollBack},
		{"an old agent is harmed by no stub", func(_ *testing.T, f fleet) { f.hub.ExpectStubsToBeHarmless(f.edge2) }},
		{"what an old agent delivered is deleted when that is ordered", disable},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, f.in(t)) }) {
			return
		}
	}
}

func (f fleet) webhookURL() string {
	hook, err := url.Parse(f.hub.Field("validatingwebhookconfigurations/espalier-hub", ".webhooks[0].clientConfig.url"))
	f.hub.Expect(func() error { return err })
	return "https://" + hook.Host
}

func upgradeHub(t *testing.T, f fleet) {
	init := []string{"init", "--external", "--webhook-url", f.webhookURL()}
	Must(t, f.hub.RunPrinted(t.Context(), f.hub.Espalier(init...), lab.AllowLoopback))
	f.hub.Espalier(append(init, "--wait")...)
	// The return of this field shows that the new hub is at work.
	const addOn = "managedclusteraddons/edge-1/shop"
	f.hub.Patch(addOn, `status: {namespace: forgotten}`)
	f.hub.Await(f.hub.Has(addOn, ".status.namespace", "shop"))
}

func upgradeAgent(t *testing.T, f fleet) {
	joinArgs, err := f.hub.JoinArgs(t.Context(), "--cluster", f.edge1.Name)
	Must(t, err)
	Must(t, f.edge1.AskToJoin(t.Context(), joinArgs))
	// An answer to a new work shows that the new agent is at work. This one only reads.
	const readOnly = `manifestConfigs: [{resourceIdentifier: {resource: namespaces, name: default}, updateStrategy: {type: ReadOnly}}]`
	f.hub.Apply(Work(f.edge1.Name, "probe", readOnly, Namespace("default")))
	f.hub.Await(f.hub.Condition("manifestworks/edge-1/probe", "Available=True"))
	// Only its cluster moves to shared content.
	const moved = "manifestworks/edge-1/addon-shop-deploy-0"
	f.hub.Await(f.hub.HasReferences(moved, true), f.hub.Condition(moved, "Applied=True"), f.hub.HasReferences("manifestworks/edge-2/addon-shop-deploy-0", false))
}

// renderAgain gives each cluster an empty list of mirrors, so the new hub must come to what the old one rendered.
func renderAgain(_ *testing.T, f fleet) {
	const receipt = `.metadata.annotations.fleet\.espalier\.dev/rendered`
	for _, edge := range f.edges() {
		var rendered []func() error
		if edge.Name == f.edge1.Name {
			same := f.hub.Unchanged("manifestworks/edge-1/addon-gardenlet-deploy-0", receipt)
			rendered = append(rendered, func() error { return Refused(same(), "want") })
		}
		for _, addOn := range []string{"database", "shop", "gateway"} {
			same := f.hub.Unchanged("manifestworks/"+edge.Name+"/addon-"+addOn+"-deploy-0", receipt)
			rendered = append(rendered, func() error { return Refused(same(), "want") }, f.completed(addOn))
		}
		f.hub.Patch("managedclusters/"+edge.Name,
			`metadata: {annotations: {open-cluster-management.io/image-registries: '{"registries":[]}'}}`)
		f.hub.Await(rendered...)
	}
}

func rollBack(_ *testing.T, f fleet) {
	sameData := f.everywhere(func(edge Cluster) func() error {
		return All(edge.Unchanged("secrets/shop/login", Version), edge.Unchanged("persistentvolumeclaims/shop/data", UID),
			edge.Unchanged("persistentvolumeclaims/default/gateway", UID))
	})
	for _, edge := range f.edges() {
		name := "halted-on-" + edge.Name
		f.hub.Espalier("addon", "rollback", name)
		f.hub.Await(f.runs("default/"+name, "web:1"), f.completed(name))
	}
	f.hub.Espalier("addon", "rollback", "shop")
	f.hub.Espalier("bundle", "rollback", "fleet/platform")
	f.hub.Await(f.runs("shop/web", "web:1.0.0"), f.completed("shop"), f.runs("default/gateway", "mirror/gateway:1"), f.completed("gateway"))
	hooksRan := f.everywhere(func(edge Cluster) func() error { return edge.Has("jobs/shop/migrate", FirstImage, "hook:1.0.0") })
	f.hub.Expect(hooksRan, sameData, f.nothingWaits())
}

func disable(_ *testing.T, f fleet) {
	for _, edge := range f.edges() {
		f.hub.Espalier("addon", "disable", "manual", edge.Name, "--wait")
		edge.Await(edge.Gone("persistentvolumeclaims/manual/data"), edge.Gone("deployments/manual/server"), edge.Gone("namespaces/manual"))
	}
}

// changesNothing checks that no delivered object is written during a step or after it, which also means that no hook runs.
func changesNothing(step func(*testing.T, fleet)) func(*testing.T, fleet) {
	return func(t *testing.T, f fleet) {
		same := f.everywhere(func(edge Cluster) func() error { return sameObjects(t, edge) })
		unwritten := f.everywhere(agentWritesNothing)
		step(t, f)
		Throughout(t, quietSpan, unwritten)
		f.hub.Expect(
			same,
			f.nothingWaits(),
			f.rolloutIs("database", "Completed"),
			f.rolloutIs("shop", "Completed"),
			f.rolloutIs("undone", "RolledBack"),
			f.rolloutIs(
				"halted-on-edge-1",
				"Halted",
			),
			f.rolloutIs("halted-on-edge-2", "Halted"),
			f.hub.Condition("bundles/fleet/platform", "Ready=True"),
			f.gardenletSettled(),
		)
	}
}

// sameObjects is a check of every object that the agent's records list now.
func sameObjects(t *testing.T, edge Cluster) func() error {
	var checks []func() error
	for _, record := range nonempty.Slice(t, edge.List("appliedmanifestworks")) {
		entries, _, err := unstructured.NestedSlice(record.Object, "status", "appliedResources")
		Must(t, err)
		for _, entry := range entries {
			name := nameOf(entry.(map[string]any))
			checks = append(checks, edge.Unchanged(name, UID))
			// The cluster's own controllers may still write the status of a workload.
			if edge.Field(name, ".metadata.generation") == "" {
				checks = append(checks, edge.Unchanged(name, Version))
			} else {
				checks = append(checks, edge.Unchanged(name, ".metadata.generation"))
			}
		}
	}
	const fewest = 40
	if len(checks) < fewest {
		t.Fatalf("the records of %s give only %d checks, want at least %d", edge.Name, len(checks), fewest)
	}
	return All(checks...)
}

// nameOf names an entry of a record as a Cluster takes it.
func nameOf(entry map[string]any) string {
	text := func(key string) string {
		value, _ := entry[key].(string)
		return value
	}
	resource := strings.TrimSuffix(text("resource")+"."+text("group"), ".")
	return strings.Replace(resource+"/"+text("namespace")+"/"+text("name"), "//", "/", 1)
}

// agentWritesNothing is a check that from now on the agent writes only what is its own.
func agentWritesNothing(edge Cluster) func() error {
	audit := edge.Audit(AgentUser)
	return func() error {
		for _, r := range audit() {
			own := r.ObjectRef.Namespace == "open-cluster-management-agent" ||
				slices.Contains([]string{"appliedmanifestworks", "selfsubjectaccessreviews", "subjectaccessreviews"}, r.ObjectRef.Resource)
			if r.Writes() && !own {
				return fmt.Errorf("the agent of %s sent %s %s", edge.Name, r.Verb, r.RequestURI)
			}
		}
		return nil
	}
}

// nothingWaits is a check that no deletion waits for a person.
func (f fleet) nothingWaits() func() error {
	return func() error {
		for _, carrier := range append(f.hub.List("managedclusteraddons"), f.hub.List("manifestworks")...) {
			for _, scope := range []state.DeletionScope{state.Removal, state.Pruning} {
				if scope.Recorded(&carrier) {
					return fmt.Errorf("a deletion waits on %s/%s: %v", carrier.GetNamespace(), carrier.GetName(), carrier.GetAnnotations())
				}
			}
		}
		return nil
	}
}
