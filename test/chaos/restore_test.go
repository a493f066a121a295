package chaos

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// restoreByHand meets each way in which a hub forgets. The revision is not bumped, so that versions are given out twice.
// The hub's process and one agent live through it, and another agent comes back afterwards.
func restoreByHand(t *testing.T, f *fleet) {
	hub := f.hub.In(t)
	awake := f.edges[0].In(t)
	asleep := f.edges[1].In(t)
	work := func(edge Cluster, name string) string { return "manifestworks/" + edge.Name + "/" + name }
	object := func(name string) string { return "configmaps/default/" + name }
	write := func(edge Cluster, name, value string, objects ...string) {
		var manifests []string
		for _, object := range objects {
			manifests = append(manifests, ConfigMap("default", object, value))
		}
		hub.Await(func() error { return hub.TryApply(Work(edge.Name, name, "", manifests...)) })
	}
	deliver := func(edge Cluster, name, value string, objects ...string) {
		write(edge, name, value, objects...)
		hub.Await(hub.Condition(work(edge, name), "Applied=True"))
	}
	addOn := func(name, registration string, manifests ...string) {
		hub.Await(func() error {
			return hub.TryApply(Template(name, registration, manifests...) + "\n---\n" + CMA(name, ""))
		})
	}
	enable := func(name string) { hub.Espalier("addon", "enable", name, awake.Name, "--wait") }
	password := Secret("default", "shrinks", "password", "p")
	credential := "registration: [" + KubeClient("web") + "]"

	deliver(awake, "older", "old", "older")
	deliver(asleep, "overtaken", "old", "overtaken")
	deliver(asleep, "remade", "old", "remade")
	addOn("shrinks", "", password)
	enable("shrinks")
	hook := WithMetadata(Job("default", "wipe", "wipe:1"), `annotations: {addon.open-cluster-management.io/addon-pre-delete: ""}`)
	addOn("hooked", "", hook, ConfigMap("default", "hooked", "old"))
	enable("hooked")
	asleep.Kill(lab.Espalier)
	hub.Delete(work(asleep, "remade"))
	snapshot := filepath.Join(t.TempDir(), "snapshot.db")
	Must(t, hub.Snapshot(t.Context(), snapshot))

	asleep.Revive(lab.Espalier)
	hub.Await(hub.Gone(work(asleep, "remade")))
	deliver(asleep, "remade", "new", "remade")
	deliver(asleep, "overtaken", "new", "overtaken", "overtaken-too")
	deliver(awake, "older", "new", "older", "older-too")
	addOn("shrinks", "", password, ConfigMap("default", "shrinks", "new"))
	addOn("forgotten", credential, Deployment("default", "forgotten", "web:1", 1))
	addOn("hooked", "", hook, ConfigMap("default", "hooked", "new"))
	enable("forgotten")
	awake.Await(awake.Exists(object("shrinks")), awake.Has(object("hooked"), ".data.key", "new"), awake.Exists("secrets/default/forgotten-hub-kubeconfig"))
	asleep.Await(
		asleep.Says("appliedmanifestworks/"+asleep.Field(object("overtaken"), ".metadata.ownerReferences[0].name"), ".metadata.annotations", `reported\":2`),
	)
	ofAddOns := All(
		awake.Unchanged(object("shrinks"), UID),
		awake.Unchanged("deployments/default/forgotten", UID),
		awake.Unchanged("secrets/default/forgotten-hub-kubeconfig", UID),
	)
	untouched := All(ofAddOns, awake.Gone("jobs/default/wipe"), awake.Unchanged(object("hooked"), Version),
		awake.Unchanged(object("older"), Version), awake.Unchanged(object("older-too"), UID),
		asleep.Unchanged(object("overtaken"), Version), asleep.Unchanged(object("overtaken-too"), UID), asleep.Unchanged(object("remade"), Version))

	asleep.Kill(lab.Espalier)
	Must(t, hub.Restore(t.Context(), snapshot))
	write(asleep, "overtaken", "second generation", "overtaken")
	write(asleep, "overtaken", "third generation", "overtaken")
	asleep.Revive(lab.Espalier)
	hub.Delete("managedclusteraddons/edge-1/hooked")
	hub.Await(
		hub.Condition(work(awake, "addon-hooked-pre-delete"), "Applied=Unknown", "HubWentBack"),
		hub.Condition(work(awake, "older"), "Applied=Unknown", "HubWentBack", "kubectl annotate", "until a person acts"),
		hub.Condition(work(asleep, "overtaken"), "Applied=Unknown", "HubWentBack"),
		hub.Gone(work(asleep, "remade")),
		hub.Condition("managedclusteraddons/edge-1/shrinks", "Progressing=True", "as after a restore"),
		hub.Condition("managedclusters/edge-1", "WorksInDoubt=True", "addon-forgotten-deploy-0", "older"),
		hub.Condition("managedclusters/edge-2", "WorksInDoubt=True", "remade"))
	Must(t, Mentions(hub.Espalier("why", "edge-1/shrinks"), "stuck at the step work", "addon-name=shrinks fleet.espalier.dev/confirmed=20"))
	for _, question := range [][]string{{"why", "edge-1/forgotten"}, {"why"}, {"status"}} {
		Must(t, Mentions(hub.Espalier(question...), "the hub lacks works"))
	}
	hub.Expect(untouched)

	// What is made as it was needs no confirmation, though its Secret is sealed anew.
	addOn("shrinks", "", password, ConfigMap("default", "shrinks", "new"))
	addOn("forgotten", credential, Deployment("default", "forgotten", "web:1", 1))
	enable("forgotten")
	hub.Await(hub.Condition("managedclusteraddons/edge-1/shrinks", "Progressing=False", "Completed"))
	hub.Expect(untouched)

	// The ways out: the past is confirmed, and a record is evicted.
	for _, edge := range []Cluster{awake, asleep} {
		for _, item := range hub.List("manifestworks/" + edge.Name) {
			hub.Patch(work(edge, item.GetName()), fmt.Sprintf(`metadata: {annotations: {fleet.espalier.dev/confirmed: %q}}`, time.Now().UTC().Format(time.RFC3339Nano)))
		}
	}
	asleep.Patch("appliedmanifestworks/"+asleep.Field(object("remade"), ".metadata.ownerReferences[0].name"), evictOrder)
	hub.Await(
		awake.Gone(object("hooked")),
		awake.Gone(object("older-too")),
		awake.Has(object("older"), ".data.key", "old"),
		asleep.Gone(object("overtaken-too")),
		asleep.Gone(object("remade")),
	)
	for _, edge := range []Cluster{awake, asleep} {
		hub.Await(hub.Has("managedclusters/"+edge.Name, `.status.conditions[?(@.type=="WorksInDoubt")].message`, ""))
	}
	hub.Expect(ofAddOns)
}
