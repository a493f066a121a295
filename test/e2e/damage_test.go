package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/salvage/salvagetest"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

var oddSeed = flag.Uint64("odd.seed", 1, "the seed of the objects that are generated from the CRDs' schemas")

// loosen takes the limits on values out of the hub's CRDs, as if an earlier release or OCM had installed them.
func loosen(t *testing.T, hub Cluster) []apiextensionsv1.CustomResourceDefinition {
	var crds apiextensionsv1.CustomResourceDefinitionList
	Must(t, hub.API.List(t.Context(), &crds))
	for i := range nonempty.Slice(t, crds.Items) {
		crd := &crds.Items[i]
		patch := client.MergeFrom(crd.DeepCopy())
		for _, version := range crd.Spec.Versions {
			salvagetest.Walk(version.Schema.OpenAPIV3Schema, func(field *salvagetest.Schema, _ func(any) any) {
				field.Pattern = ""
				field.Minimum = nil
				field.Maximum = nil
				field.XValidations = nil
			})
		}
		Must(t, hub.API.Patch(t.Context(), crd, patch))
	}
	return crds.Items
}

func TestOneBadObjectIsOneObjectsProblem(t *testing.T) {
	t.Parallel()
	clusters := NewLab(t, lab.Options{}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	Must(t, hub.InstallPlainHub(t.Context()))
	Must(t, edge.Join(t.Context(), hub.Cluster))
	const addOn, definition, note = "managedclusteraddons/edge-1/canary", "clustermanagementaddons/canary", "configmaps/default/canary"
	delivers := func(t *testing.T, value string) {
		hub.In(t).Apply(Template("canary", "", ConfigMap("default", "canary", value)))
		hub.In(t).Await(edge.Has(note, ".data.key", value))
	}
	hub.Apply(Placement("canary", "all", ""), CMA("canary", "installStrategy: {type: Placements, placements: [{namespace: canary, name: all}]}"))
	delivers(t, "first")
	kept := All(edge.Kept(note), hub.Kept(addOn))

	t.Run("the hub fetches only what is used, and not from its own machine", func(t *testing.T) {
		hub := hub.In(t)
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the hub has contacted loopback") }))
		defer server.Close()
		hub.Apply(Package("default", "local", `helm: {chart: {repository: {url: "`+server.URL+`", name: web, version: 1.0.0}}}`))
		hub.Await(hub.Condition("addonpackages/default/local", "Ready=Unknown", "no add-on uses it"))
		hub.Apply(PackageDefinition("local", ""))
		hub.Await(hub.Condition("addonpackages/default/local", "Ready=False", "--allow-address"))
		hub.Delete("clustermanagementaddons/local")
	})

	const work = "manifestworks/odd/addon-canary-deploy-0"
	const oddTime = `status: {conditions: [{type: Applied, status: "True", reason: A, message: a, lastTransitionTime: "2026-01-01t00:00:00z"}]}`
	agent := joinByHand(t, hub, "odd", "a")
	hub.Apply(enabled("odd", "canary", ""))
	hub.Await(hub.Exists(work), func() error { return Refused(agent.TryPatch(work, oddTime), "lastTransitionTime") })
	crds := loosen(t, hub)

	t.Run("an unreadable status is named, and its cluster can be denied after a restart", func(t *testing.T) {
		hub := hub.In(t)
		hub.Await(func() error { return agent.TryPatch(work, oddTime) }, func() error { return agent.TryPatch("managedclusters/odd", oddTime) })
		hub.Await(func() error {
			return Mentions(fmt.Sprint(hub.Warnings(work)), "status.conditions[0].lastTransitionTime")
		})
		printed, _ := hub.CLI(t.Context(), "why", "odd/canary")
		Must(t, Mentions(printed, "unreadable value", "lastTransitionTime"))
		delivers(t, "second")
	})
	hub.Kill(lab.Espalier)
	hub.Revive(lab.Espalier)
	hub.Await(func() error { _, err := hub.CLI(t.Context(), "deny", "odd"); return err })
	hub.Await(func() error { return Refused(agent.Exists(work)(), "forbidden") })

	t.Run("a skipped object does not count as absent", func(t *testing.T) {
		hub := hub.In(t)
		const strategy = `spec: {installStrategy: {placements: [{namespace: canary, name: all, rolloutStrategy: {type: All, all: {minSuccessTime: %s}}}]}}`
		const groups = `spec: {decisionStrategy: {groupStrategy: {clustersPerDecisionGroup: %d}}}`
		for _, tc := range []struct{ name, spoil, mend, field string }{
			{definition, fmt.Sprintf(strategy, "1d"), fmt.Sprintf(strategy, "0s"), "minSuccessTime"},
			{"placements/canary/all", fmt.Sprintf(groups, 1<<40), fmt.Sprintf(groups, 1), "clustersPerDecisionGroup"},
		} {
			hub.Patch(tc.name, tc.spoil)
			hub.Await(func() error { return Mentions(fmt.Sprint(hub.Warnings(tc.name)), tc.field) })
			Must(t, Mentions(hub.Espalier("status"), "canary"))
			Throughout(t, 3*time.Second, kept)
			hub.Patch(tc.name, tc.mend)
			delivers(t, tc.field)
		}
	})

	t.Run("objects that are generated from the schemas stall nothing", func(t *testing.T) {
		hub := hub.In(t)
		hub.Apply(Namespace("b"))
		joinByHand(t, hub, "a", "a")
		// Without admission, whatever a schema accepts is stored.
		hub.Delete("validatingwebhookconfigurations/espalier-hub")
		hub.Delete("mutatingwebhookconfigurations.admissionregistration.k8s.io/espalier-hub")
		random := rand.New(rand.NewPCG(*oddSeed, 0))
		for round := range 6 {
			for _, crd := range crds {
				storeOddObjects(t, hub, random, crd)
			}
			delivers(t, fmt.Sprint("round ", round))
			Must(t, Mentions(hub.Espalier("status"), "canary"))
			for _, args := range [][]string{{"why"}, {"why", "a"}, {"why", "a/a"}, {"why", "edge-1/b"}} {
				if _, err := hub.CLI(t.Context(), args...); err != nil && strings.Contains(err.Error(), "goroutine") {
					t.Error(err)
				}
			}
		}
		hub.Kill(lab.Espalier)
		hub.Revive(lab.Espalier)
		delivers(t, "last")
		hub.Expect(kept)
	})
}

// storeOddObjects creates or replaces a few objects of a kind. Some are for the cluster edge-1, whose agent reads them too.
func storeOddObjects(t *testing.T, hub Cluster, random *rand.Rand, crd apiextensionsv1.CustomResourceDefinition) {
	version := crd.Spec.Versions[len(crd.Spec.Versions)-1]
	namespaces := []string{""}
	if crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
		namespaces = []string{"a", "b", "edge-1"}
	}
	for _, namespace := range namespaces {
		for _, name := range salvagetest.Names {
			const attempts = 50
			var err error
			for range attempts {
				fields, _ := salvagetest.Generate(random, version.Schema.OpenAPIV3Schema, 0.1).(map[string]any)
				object := &unstructured.Unstructured{Object: fields}
				object.SetAPIVersion(crd.Spec.Group + "/" + version.Name)
				object.SetKind(crd.Spec.Names.Kind)
				object.SetNamespace(namespace)
				object.SetName(name)
				if err = applyWithStatus(t, hub, object); !apierrors.IsInvalid(err) {
					break
				}
			}
			if err != nil {
				t.Errorf("no %s could be stored: %v", crd.Spec.Names.Kind, err)
			}
		}
	}
}

func applyWithStatus(t *testing.T, hub Cluster, object *unstructured.Unstructured) error {
	const owner = client.FieldOwner("generator")
	if err := hub.API.Apply(
		t.Context(),
		client.ApplyConfigurationFromUnstructured(object.DeepCopy()),
		owner,
		client.ForceOwnership,
	); err != nil ||
		object.Object["status"] == nil {
		return err
	}
	// The hub may already have deleted an object that should not be there.
	return client.IgnoreNotFound(hub.API.Status().Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), owner, client.ForceOwnership))
}
