package e2e

import (
	"strings"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// redefine deletes the CRD of a group's Widgets, and makes it anew with one text replaced.
func redefine(on Cluster, group, old, replacement string) {
	crd := "customresourcedefinitions/widgets." + group
	on.Delete(crd)
	on.Await(on.Gone(crd))
	on.Apply(strings.Replace(CRD(group), old, replacement, 1))
}

func TestTheHubFollowsAProviderWhoseGroupIsEmptyAndWhoseVersionChanges(t *testing.T) {
	hub, edge := Shared(t)
	const group, addOn, web = "rediscovered.example", "managedclusteraddons/edge-1/rediscovered", "deployments/rediscovered/web"
	// The group is served before the kind is, as while an extension API server starts.
	hub.Apply(strings.NewReplacer("Widget", "Gadget", "widgets", "gadgets").Replace(CRD(group)),
		PackageDefinition("rediscovered", ""), ChartHolder("rediscovered", webChart(t, "1.0.0")),
		Package("default", "rediscovered", HeldChart("rediscovered")+", valuesFrom: [{providerRef: {apiGroup: "+group+", kind: Widget, name: settings}}]"))
	hub.Espalier("addon", "enable", "rediscovered", "edge-1")
	hub.Await(hub.Condition(addOn, "Progressing=True", "Widget default/settings"))
	provide := func(version string) {
		name := "rediscovered-" + version
		provider := strings.NewReplacer("/v1", "/"+version, "spec: {size: 1}", "status: {secretRef: "+name+"}").Replace(Widget(group, "default", "settings"))
		hub.Apply(Secret("default", name, "values.yaml", "note: "+version))
		hub.Await(func() error { return hub.As(hub.Config).TryApply(provider) }, edge.Has(web, ".metadata.annotations.note", version))
	}
	hub.Apply(CRD(group))
	provide("v1")
	redefine(hub, group, "name: v1", "name: v2")
	provide("v2")
}

func TestTheAgentFollowsAKindWhoseScopeChanges(t *testing.T) {
	hub, edge := Shared(t)
	const group = "rescoped.example"
	edge.Apply(CRD(group))
	work := deliver(hub, edge, "rescoped", "", Widget(group, "default", "one"))
	redefine(edge, group, "Namespaced", "Cluster")
	deliver(hub, edge, "rescoped-too", "", strings.Replace(Widget(group, "default", "two"), "namespace: default, ", "", 1))
	anew := edge.As(edge.Config)
	hub.Await(anew.Exists("widgets."+group+"/two"), anew.Exists("widgets."+group+"/one"), hub.Condition(work, "Available=True"))
}
