package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/jsonpath"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// Cluster is a lab's cluster as one test sees it. Objects are named as for
// kubectl: "configmaps/NAMESPACE/NAME", or "namespaces/NAME".
type Cluster struct {
	*lab.Cluster
	API client.WithWatch
	t   testing.TB
}

// Wrap connects to a cluster as its administrator.
func Wrap(t testing.TB, cluster *lab.Cluster) Cluster {
	t.Helper()
	return Cluster{Cluster: cluster, t: t}.As(cluster.Config)
}

// As returns the cluster as seen with another credential.
func (c Cluster) As(config *rest.Config) Cluster {
	c.t.Helper()
	config = rest.CopyConfig(config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	api, err := client.NewWithWatch(config, client.Options{Scheme: scheme.New()})
	Must(c.t, err)
	c.API = api
	return c
}

// AsUser returns the cluster as seen by a user who has only the rights that the test gives it.
func (c Cluster) AsUser(name string) Cluster {
	c.t.Helper()
	config := rest.CopyConfig(c.Config)
	config.Impersonate.UserName = name
	return c.As(config)
}

// Peer returns another cluster of the shared lab.
func (c Cluster) Peer(name string) Cluster {
	return Wrap(c.t, shared.lab.Cluster(name))
}

// In returns the cluster for a subtest.
func (c Cluster) In(t testing.TB) Cluster {
	c.t = t
	return c
}

// Espalier runs the CLI, which must succeed, and returns what it prints.
func (c Cluster) Espalier(args ...string) string {
	c.t.Helper()
	out, err := c.CLI(c.t.Context(), args...)
	Must(c.t, err)
	return out
}

// EspalierFails runs the CLI, which must fail and mention every part.
func (c Cluster) EspalierFails(args []string, parts ...string) {
	c.t.Helper()
	_, err := c.CLI(c.t.Context(), args...)
	Must(c.t, Refused(err, parts...))
}

// Kill stops a part.
func (c Cluster) Kill(part lab.Part) {
	c.t.Helper()
	Must(c.t, c.Stop(part))
}

// Revive is the inverse of Kill.
func (c Cluster) Revive(part lab.Part) {
	c.t.Helper()
	Must(c.t, c.Start(c.t.Context(), part))
}

// TryApply applies YAML documents.
func (c Cluster) TryApply(documents string) error {
	objects, err := manifest.DecodeAll([]byte(documents))
	if err != nil {
		return err
	}
	return steps.Apply(c.t.Context(), c.API, objects...)
}

// Apply is TryApply that must succeed.
func (c Cluster) Apply(documents ...string) {
	c.t.Helper()
	Must(c.t, c.TryApply(strings.Join(documents, "\n---\n")))
}

// Ref returns an empty object of that name.
func (c Cluster) Ref(name string) *unstructured.Unstructured {
	parts := strings.Split(name, "/")
	resource, rest, _ := strings.Cut(parts[0], ".")
	group, known := groups[resource]
	if !known {
		group = rest
	}
	kind, _ := c.API.RESTMapper().KindFor(schema.GroupVersionResource{Group: group, Resource: resource})
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetName(parts[len(parts)-1])
	if len(parts) == 3 {
		object.SetNamespace(parts[1])
	}
	return object
}

var groups = func() map[string]string {
	byResource := map[string]string{}
	for group, resources := range map[string]string{
		"apps":                               "deployments daemonsets statefulsets controllerrevisions",
		"fleet.espalier.dev":                 "addonpackages gardenletconfigs bundles clusterbundles",
		"batch":                              "jobs",
		"coordination.k8s.io":                "leases",
		"certificates.k8s.io":                "certificatesigningrequests",
		"apiextensions.k8s.io":               "customresourcedefinitions",
		"admissionregistration.k8s.io":       "validatingwebhookconfigurations",
		"rbac.authorization.k8s.io":          "roles rolebindings clusterroles clusterrolebindings",
		"work.open-cluster-management.io":    "manifestworks appliedmanifestworks manifestworkreplicasets",
		"addon.open-cluster-management.io":   "managedclusteraddons clustermanagementaddons addontemplates addondeploymentconfigs",
		"cluster.open-cluster-management.io": "managedclusters managedclustersets managedclustersetbindings placements placementdecisions addonplacementscores",
	} {
		for _, resource := range strings.Fields(resources) {
			byResource[resource] = group
		}
	}
	return byResource
}()

// Get reads an object.
func (c Cluster) Get(name string) (*unstructured.Unstructured, error) {
	object := c.Ref(name)
	if err := c.API.Get(c.t.Context(), client.ObjectKeyFromObject(object), object); err != nil {
		return nil, fmt.Errorf("%s on %s: %w", name, c.Name, err)
	}
	return object, nil
}

// List reads all objects of "RESOURCE" or "RESOURCE/NAMESPACE".
func (c Cluster) List(name string, options ...client.ListOption) []unstructured.Unstructured {
	c.t.Helper()
	resource, namespace, _ := strings.Cut(name, "/")
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(c.Ref(resource).GroupVersionKind())
	Must(c.t, c.API.List(c.t.Context(), &list, append(options, client.InNamespace(namespace))...))
	return list.Items
}

func (c Cluster) field(name, path string) (string, error) {
	object, err := c.Get(name)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	finder := jsonpath.New(name).AllowMissingKeys(true)
	if err = finder.Parse("{" + path + "}"); err == nil {
		err = finder.Execute(&text, object.Object)
	}
	return text.String(), err
}

// Field returns the text at a JSONPath of an object that must exist.
func (c Cluster) Field(name, path string) string {
	c.t.Helper()
	text, err := c.field(name, path)
	Must(c.t, err)
	return text
}

// UID is that of an object that must exist.
func (c Cluster) UID(name string) string {
	c.t.Helper()
	return c.Field(name, ".metadata.uid")
}

// Has is a check of the text at a JSONPath.
func (c Cluster) Has(name, path, want string) func() error {
	return func() error {
		got, err := c.field(name, path)
		if err != nil {
			return err
		}
		return Equal(path+" of "+name, got, want)
	}
}

// Says is a check that the text at a JSONPath mentions every part.
func (c Cluster) Says(name, path string, parts ...string) func() error {
	return func() error {
		got, err := c.field(name, path)
		if err != nil {
			return err
		}
		return Mentions(got, parts...)
	}
}

// Unchanged is a check that a field keeps the value that it has now.
func (c Cluster) Unchanged(name, path string) func() error {
	c.t.Helper()
	return c.Has(name, path, c.Field(name, path))
}

// Exists is a check that an object is there.
func (c Cluster) Exists(name string) func() error {
	return c.Says(name, ".kind")
}

// Gone is a check that an object is not there.
func (c Cluster) Gone(name string) func() error {
	return func() error {
		_, err := c.Get(name)
		if err == nil {
			return fmt.Errorf("%s is still on %s", name, c.Name)
		}
		return client.IgnoreNotFound(err)
	}
}

// Condition is a check of "Type=Status", whose reason or message must mention
// every part. Except on a ManagedCluster, it must be of the current generation.
func (c Cluster) Condition(name, want string, parts ...string) func() error {
	return func() error {
		object, err := c.Get(name)
		if err != nil {
			return err
		}
		var status struct{ Conditions []metav1.Condition }
		encoded, _ := json.Marshal(object.Object["status"])
		_ = json.Unmarshal(encoded, &status)
		for _, condition := range status.Conditions {
			current := condition.ObservedGeneration == object.GetGeneration() || condition.ObservedGeneration == 0 || object.GetKind() == "ManagedCluster"
			if current && condition.Type+"="+string(condition.Status) == want {
				return Mentions(condition.Reason+": "+condition.Message, parts...)
			}
		}
		return fmt.Errorf("%s at generation %d lacks %s; it has %+v", name, object.GetGeneration(), want, status.Conditions)
	}
}

// Await waits for each check in turn.
func (c Cluster) Await(checks ...func() error) {
	c.t.Helper()
	for _, check := range checks {
		Eventually(c.t, check)
	}
}

// Expect is Await for what must be true now.
func (c Cluster) Expect(checks ...func() error) {
	c.t.Helper()
	Must(c.t, All(checks...)())
}

// All joins checks into one.
func All(checks ...func() error) func() error {
	return func() error {
		for _, check := range checks {
			if err := check(); err != nil {
				return err
			}
		}
		return nil
	}
}

// TryPatch sends a merge patch that is written in YAML, to the status if it starts with that.
func (c Cluster) TryPatch(name, patch string) error {
	encoded, err := yaml.YAMLToJSON([]byte(patch))
	if err != nil {
		return err
	}
	raw := client.RawPatch(types.MergePatchType, encoded)
	if strings.HasPrefix(patch, "status:") {
		return c.API.Status().Patch(c.t.Context(), c.Ref(name), raw)
	}
	return c.API.Patch(c.t.Context(), c.Ref(name), raw)
}

// Patch is TryPatch that must succeed.
func (c Cluster) Patch(name, patch string) {
	c.t.Helper()
	Must(c.t, c.TryPatch(name, patch))
}

// Delete does not wait for the object to go.
func (c Cluster) Delete(name string) {
	c.t.Helper()
	c.DeleteBy(name, metav1.DeletePropagationBackground)
}

// DeleteBy is Delete with a propagation policy.
func (c Cluster) DeleteBy(name string, policy metav1.DeletionPropagation) {
	c.t.Helper()
	Must(c.t, c.API.Delete(c.t.Context(), c.Ref(name), client.PropagationPolicy(policy)))
}

// Mount writes a Secret's keys into a folder, as a pod would see them.
func (c Cluster) Mount(name string) (folder string) {
	c.t.Helper()
	var secret corev1.Secret
	Must(c.t, c.API.Get(c.t.Context(), client.ObjectKeyFromObject(c.Ref(name)), &secret))
	folder = c.t.TempDir()
	for key, value := range secret.Data {
		Must(c.t, os.WriteFile(filepath.Join(folder, key), value, 0o600))
	}
	return folder
}

// AsAddOn returns the hub as seen with the kubeconfig in a Secret on a cluster.
func (c Cluster) AsAddOn(edge Cluster, secret string) Cluster {
	c.t.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", filepath.Join(edge.Mount(secret), "kubeconfig"))
	Must(c.t, err)
	return c.As(config)
}

// Warnings returns the messages of the Warning events about an object, once for each time they were raised.
func (c Cluster) Warnings(name string) []string {
	c.t.Helper()
	var messages []string
	for _, event := range c.List("events", client.MatchingFields{"involvedObject.uid": c.UID(name), "type": "Warning"}) {
		count, _, _ := unstructured.NestedInt64(event.Object, "series", "count")
		for range max(count, 1) {
			messages = append(messages, fmt.Sprint(event.Object["message"]))
		}
	}
	return messages
}
