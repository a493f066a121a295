//go:build charts && linux

package charts

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// One command takes a chart from a registry to a cluster, which then holds what
// helm prints and nothing else. Each chart has a lab of its own, because nothing
// answers its webhooks and API services there.
func TestInstallMatchesHelm(t *testing.T) {
	registry := registrytest.Start(t, registrytest.Options{})
	caFile := filepath.Join(t.TempDir(), "ca.crt")
	Must(t, os.WriteFile(caFile, registry.CA, 0o600))
	forEachChart(t, func(t *testing.T, c chart) {
		hub, edge := NewFleet(t, lab.Options{})
		server, err := discovery.NewDiscoveryClientForConfigOrDie(edge.Config).ServerVersion()
		Must(t, err)
		plain, hooks := splitHooks(c.expected(t, server.GitVersion))

		registry.Push(t, "charts/"+c.Name, c.Version, c.archive)
		hub.Espalier(append([]string{
			"addon", "install", c.Name, "--chart", "oci://" + registry.Host + "/charts/" + c.Name, "--version", c.Version, "--ca-file", caFile,
			"--install-namespace", c.Name, "--clusters", edge.Name, "--wait", "--timeout", "5m",
		}, c.valuesFlags()...)...)

		all := comparison{stored: true}
		printed := sets.New[location]()
		for _, want := range nonempty.Slice(t, plain) {
			at := locate(t, edge, want, c.Name)
			printed.Insert(at)
			got := &unstructured.Unstructured{}
			got.SetGroupVersionKind(want.GroupVersionKind())
			if err := edge.API.Get(t.Context(), client.ObjectKey{Namespace: at.namespace, Name: at.name}, got); err != nil {
				t.Errorf("%s: %v", manifest.IDOf(want), err)
				continue
			}
			all.compare(manifest.IDOf(want).String(), asStored(want, at), got.Object)
		}
		for _, difference := range all.differences {
			t.Error(difference)
		}

		delivered := deliveredTo(t, edge)
		if unowned := printed.Difference(delivered); unowned.Len() > 0 {
			t.Errorf("the agent does not list %v as delivered", unowned.UnsortedList())
		}
		extra := delivered.Difference(printed).Delete(location{resource: "namespaces", name: c.Name})
		for _, hook := range hooks {
			if strings.Contains(hookEvents(hook), "-install") {
				extra.Delete(locate(t, edge, hook, c.Name))
			}
		}
		if extra.Len() > 0 {
			t.Errorf("%v were delivered too", extra.UnsortedList())
		}
		t.Logf("%s %s on Kubernetes %s: %d objects and %d hooks printed, %d delivered, %d fields compared, %d generated, %d differences",
			c.Name, c.Version, server.GitVersion, len(plain), len(hooks), delivered.Len(), all.fields, all.generated, len(all.differences))
	})
}

// location is where a cluster keeps an object.
type location struct{ group, resource, namespace, name string }

func locate(t *testing.T, edge Cluster, object *unstructured.Unstructured, releaseNamespace string) location {
	t.Helper()
	kind := object.GroupVersionKind()
	mapping, err := edge.API.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	Must(t, err)
	at := location{group: kind.Group, resource: mapping.Resource.Resource, name: object.GetName()}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		at.namespace = object.GetNamespace()
		if at.namespace == "" {
			at.namespace = releaseNamespace
		}
	}
	return at
}

// asStored makes the changes that an API server makes to any client's object.
func asStored(object *unstructured.Unstructured, at location) map[string]any {
	object.SetNamespace(at.namespace)
	delete(object.Object, "status")
	if texts, _ := object.Object["stringData"].(map[string]any); object.GetKind() == "Secret" && len(texts) > 0 {
		data, _ := object.Object["data"].(map[string]any)
		if data == nil {
			data = map[string]any{}
		}
		for key, value := range texts {
			if text, fixed := value.(string); fixed {
				value = base64.StdEncoding.EncodeToString([]byte(text))
			}
			data[key] = value
		}
		object.Object["data"] = data
		delete(object.Object, "stringData")
	}
	return object.Object
}

// deliveredTo lists what the agent has applied, for any work.
func deliveredTo(t *testing.T, edge Cluster) sets.Set[location] {
	t.Helper()
	var works workv1.AppliedManifestWorkList
	Must(t, edge.API.List(t.Context(), &works))
	delivered := sets.New[location]()
	for _, work := range works.Items {
		for _, r := range work.Status.AppliedResources {
			delivered.Insert(location{r.Group, r.Resource, r.Namespace, r.Name})
		}
	}
	return delivered
}
