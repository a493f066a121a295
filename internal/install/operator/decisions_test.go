package operator

import (
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/yaml"
)

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	encoded, err := yaml.YAMLToJSON([]byte(text))
	if err == nil {
		err = json.Unmarshal(encoded, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestNewer(t *testing.T) {
	for _, tc := range []struct {
		name, a, b string
		want       bool
	}{
		{"numbers compare as numbers", "v0.10.0", "v0.9.0", true},
		{"a release follows its candidate", "v1.0.0", "v1.0.0-rc.1", true},
		{"commits after a tag follow it", "v1.0.0-3-gabc123-dirty", "v1.0.0", true},
		{"and precede the next", "v1.0.0-30-gabc123", "v1.0.1", false},
		{"the same release is not newer", "v1.0.0", "v1.0.0", false},
		{"a build without a version is not older", "v1.0.0", "devel", false},
		{"nor is a commit newer", "1234567", "v1.0.0", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := newer(tc.a, tc.b); got != tc.want {
				t.Errorf("newer(%q, %q) = %v", tc.a, tc.b, got)
			}
		})
	}
}

func TestCovers(t *testing.T) {
	for _, tc := range []struct {
		name, live, want string
		same             bool
	}{
		{"the server's defaults are no difference", "{a: [{b: 1, c: 2}]}", "{a: [{b: 1}]}", true},
		{"nor are empty values that it drops", "{}", "{a: false, b: {}, c: [], d: null}", true},
		{"a changed value is", "{a: 1}", "{a: 2}", false},
		{"a missing value is", "{}", "{a: {b: x}}", false},
		{"an added item is", "{a: [x, z]}", "{a: [x]}", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := covers(decode(t, tc.live), decode(t, tc.want)); got != tc.same {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestNeedsMigration(t *testing.T) {
	want := storage{defined: []string{"v2", "v3"}}
	for _, tc := range []struct {
		name            string
		live            storage
		needed, refused bool
	}{
		{"versions that stay need nothing", storage{stored: []string{"v2", "v3"}, current: "v3"}, false, false},
		{"an earlier version is migrated", storage{stored: []string{"v1", "v2"}, current: "v2"}, true, false},
		{"the current one cannot be dropped", storage{stored: []string{"v1"}, current: "v1"}, false, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if needed, err := needsMigration(tc.live, want); needed != tc.needed || (err != nil) != tc.refused {
				t.Errorf("got %v, %v", needed, err)
			}
		})
	}
}

func TestIgnoredIn(t *testing.T) {
	for _, tc := range []struct {
		name, spec    string
		fields, gates []string
	}{
		{"defaults and honoured fields pass", "{clusterName: edge, nodePlacement: {nodeSelector: {a: b}}, registrationConfiguration: {kubeAPIQPS: 50}}", nil, nil},
		{"other values are named", "{clusterName: other, namespace: elsewhere}", []string{"spec.clusterName", "spec.namespace"}, nil},
		{"a gate that is as it is set passes", "{workConfiguration: {featureGates: [{feature: RawFeedbackJsonString, mode: Enable}, {feature: Other}, {feature: ClusterClaim, mode: Enable}]}}", nil, nil},
		{"one that cannot be switched is named", "{registrationConfiguration: {featureGates: [{feature: MultipleHubs, mode: Enable}, {feature: ClusterClaim}]}}", nil, []string{"ClusterClaim", "MultipleHubs"}},
		{"and one in the wrong section", "{registrationConfiguration: {featureGates: [{feature: RawFeedbackJsonString, mode: Enable}]}}", nil, []string{"RawFeedbackJsonString"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := agentSpec("edge").ignoredIn(decode(t, tc.spec)); !slices.Equal(got.fields, tc.fields) || !slices.Equal(got.gates, tc.gates) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestRolloutOf(t *testing.T) {
	late := []appsv1.DeploymentCondition{{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionFalse, Message: "late"}}
	for _, tc := range []struct {
		name    string
		status  appsv1.DeploymentStatus
		done    bool
		trouble string
	}{
		{"only new pods are done", appsv1.DeploymentStatus{ObservedGeneration: 2, Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1}, true, ""},
		{"an old pod does not count", appsv1.DeploymentStatus{ObservedGeneration: 2, Replicas: 2, UpdatedReplicas: 1, AvailableReplicas: 1}, false, ""},
		{"a missed deadline is trouble", appsv1.DeploymentStatus{ObservedGeneration: 2, Replicas: 2, UpdatedReplicas: 1, Conditions: late}, false, "late"},
		{"a stale status says nothing", appsv1.DeploymentStatus{ObservedGeneration: 1, Replicas: 1, UpdatedReplicas: 1, AvailableReplicas: 1, Conditions: late}, false, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := RolloutOf(&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Generation: 2}, Status: tc.status}); got.Done != tc.done || got.Trouble != tc.trouble {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestUnwantedSparesWhatHoldsData(t *testing.T) {
	type related = operatorv1.RelatedResourceMeta
	before := []related{
		{Resource: "namespaces"},
		{Resource: "customresourcedefinitions"},
		{Resource: "roles", Name: "old"},
		{Resource: "roles", Name: "kept", Version: "v1beta1"},
	}
	if got := unwanted(before, []related{{Resource: "roles", Name: "kept", Version: "v1"}}); !slices.Equal(got, before[2:3]) {
		t.Errorf("got %v, want only the old role", got)
	}
}

func TestHostedNamespaceFitsEveryClusterName(t *testing.T) {
	const long = "a23456789-123456789-123456789-123456789-123456789-123456789-12"
	if a, b := HostedNamespace(long+"a"), HostedNamespace(long+"b"); a == b || len(validation.IsDNS1123Label(a)) > 0 {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestACRDIsNeverDowngraded(t *testing.T) {
	crd := func(release, version string) *unstructured.Unstructured {
		fields, _ := decode(t, "{metadata: {annotations: {fleet.espalier.dev/version: "+release+"}}, spec: {versions: [{name: "+version+"}]}}").(map[string]any)
		return &unstructured.Unstructured{Object: fields}
	}
	if got := crdToWrite(crd("none", "v1"), crd("v0.2.0", "v2"), "v0.1.0"); got != nil {
		t.Errorf("an older release writes %v", got)
	}
	if got := crdToWrite(crd("none", "v2"), crd("v0.1.0", "v1"), "v0.2.0"); got == nil || !covers(got.Object, crd("v0.2.0", "v2").Object) {
		t.Errorf("a newer release writes %v", got)
	}
}
