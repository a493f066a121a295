package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

const (
	guardPolicies = "validatingadmissionpolicies.admissionregistration.k8s.io"
	guardBindings = "validatingadmissionpolicybindings.admissionregistration.k8s.io"
	worksCRD      = "customresourcedefinitions/manifestworks.work.open-cluster-management.io"
)

// deletionRefused is a check that deletes nothing.
func deletionRefused(t *testing.T, on Cluster, name string, parts ...string) func() error {
	return func() error { return Refused(on.API.Delete(t.Context(), on.Ref(name), client.DryRunAll), parts...) }
}

func deletionAllowed(t *testing.T, on Cluster, name string) func() error {
	return func() error { return on.API.Delete(t.Context(), on.Ref(name), client.DryRunAll) }
}

func guardedAddOn(cluster, name string) string {
	return fmt.Sprintf(
		`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {namespace: %s, name: %s}, spec: {}}`,
		cluster,
		name,
	)
}

func TestTheGuardsHoldWhileTheHubIsDownAndAfterUninstall(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{})
	policies := map[string]metav1.DeletionPropagation{"background": metav1.DeletePropagationBackground, "foreground": metav1.DeletePropagationForeground}
	var kept []func() error
	for name := range policies {
		web := enableWeb(hub, edge, name)
		kept = append(kept, edge.Unchanged(web, UID), hub.Has("managedclusteraddons/edge-1/"+name, ".metadata.deletionTimestamp", ""))
	}
	hub.Apply(WithMetadata(CMA("external", ""), "annotations: {addon.open-cluster-management.io/lifecycle: self}"))
	owner := fmt.Sprintf("ownerReferences: [{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ClusterManagementAddOn, name: external, uid: %s}]",
		hub.UID("clustermanagementaddons/external"))
	hub.Apply(WithMetadata(guardedAddOn("edge-1", "external"), owner))
	hub.Apply(WithMetadata(Namespace("left-behind"), "labels: {open-cluster-management.io/cluster-name: left-behind}"))

	// Two add-ons are in the middle of their removal when the hub stops.
	held := map[string]string{"keep": "Orphan", "hand-over": ""}
	for name := range held {
		web := enableWeb(hub, edge, name)
		kept = append(kept, edge.Unchanged(web, UID), hub.Has("manifestworks/edge-1/addon-"+name+"-deploy-0", ".metadata.deletionTimestamp", ""))
	}
	hub.Kill(lab.Espalier)
	for name := range held {
		hub.Patch("managedclusteraddons/edge-1/"+name, fmt.Sprintf("metadata: {finalizers: [fleet.espalier.dev/%s]}", name))
		hub.Delete("managedclusteraddons/edge-1/" + name)
	}

	guarded := All(
		deletionRefused(t, hub, worksCRD, "every ManifestWork", "espalier uninstall --purge"),
		deletionRefused(t, hub, "namespaces/edge-1", "espalier detach edge-1"),
		deletionAllowed(t, hub, "namespaces/left-behind"),
	)
	Within(t, time.Minute, guarded)

	// Most clusters run the garbage collector under an account of its own.
	config := rest.CopyConfig(hub.Config)
	config.Impersonate.UserName = "system:serviceaccount:kube-system:generic-garbage-collector"
	hub.Expect(deletionRefused(t, hub.As(config), "managedclusteraddons/edge-1/background", "espalier confirm"))
	hub.Expect(deletionAllowed(t, hub, "managedclusteraddons/edge-1/background"))

	collector := hub.Audit("system:kube-controller-manager")
	hub.Delete("clustermanagementaddons/external")
	for name, policy := range nonempty.Map(t, policies) {
		Must(t, hub.API.Delete(t.Context(), hub.Ref("clustermanagementaddons/"+name), client.PropagationPolicy(policy)))
	}
	Within(t, time.Minute, hub.Gone("managedclusteraddons/edge-1/external"))
	for name := range policies {
		hub.Await(func() error {
			tried := slices.ContainsFunc(collector(), func(r Request) bool {
				return r.Verb == "delete" && r.ObjectRef.Resource == "managedclusteraddons" && r.ObjectRef.Name == name
			})
			return Equal("the garbage collector tried to delete "+name, tried, true)
		})
	}
	hub.Expect(kept...)

	hub.Espalier("uninstall")
	for name, option := range held {
		hub.Await(hub.Gone("managedclusteraddons/edge-1/" + name))
		hub.Expect(hub.Has("manifestworks/edge-1/addon-"+name+"-deploy-0", ".spec.deleteOption.propagationPolicy", option))
	}
	Throughout(t, 2*time.Second, All(append(kept, guarded)...))

	hub.Delete("managedclusters/edge-1")
	hub.Await(deletionAllowed(t, hub, "namespaces/edge-1"))
	hub.Espalier("uninstall", "--purge")
	hub.Await(hub.Gone(worksCRD))
	Must(t, Equal("guards after a purge", len(hub.List(guardPolicies))+len(hub.List(guardBindings)), 0))
}
