package admission

import (
	"fmt"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/caller"
)

func TestOnlyAJoiningClusterIsGivenTheHubsLease(t *testing.T) {
	for user, want := range map[string]int32{"system:serviceaccount:open-cluster-management:agent-registration-bootstrap-x": 10, "admin": 3600} {
		t.Run(user, func(t *testing.T) {
			asked := &clusterv1.ManagedCluster{Spec: clusterv1.ManagedClusterSpec{LeaseDurationSeconds: 3600}}
			by, err := caller.Identify(authenticationv1.UserInfo{Username: user})
			if err != nil {
				t.Fatal(err)
			}
			got := completeCluster(clusterChange{by: by, after: asked}, 10*time.Second, metav1.Now())
			if got.Spec.LeaseDurationSeconds != want || len(got.Finalizers) != 1 || got.Spec.Taints[0].TimeAdded.IsZero() {
				t.Errorf("got %+v, want a complete cluster with a lease of %d s", got, want)
			}
		})
	}
}

func TestATaintKeepsItsTimeUntilItChanges(t *testing.T) {
	then := metav1.Unix(1, 0)
	now := metav1.Unix(2, 0)
	tainted := func(taints ...clusterv1.Taint) *clusterv1.ManagedCluster {
		return &clusterv1.ManagedCluster{Spec: clusterv1.ManagedClusterSpec{Taints: taints}}
	}
	got := completeCluster(clusterChange{
		before: tainted(clusterv1.Taint{Key: "same", TimeAdded: then}, clusterv1.Taint{Key: "changed", TimeAdded: then}),
		after:  tainted(clusterv1.Taint{Key: "same"}, clusterv1.Taint{Key: "changed", Value: "v"}),
	}, 0, now).Spec.Taints
	if !got[0].TimeAdded.Equal(&then) || !got[1].TimeAdded.Equal(&now) {
		t.Errorf("got %+v", got)
	}
}

func TestAWorkWithoutAnExecutorNeedsARightOnlyIfTheHubSaysSo(t *testing.T) {
	work := &workv1.ManifestWork{}
	work.Spec.Workload.Manifests = []workv1.Manifest{{RawExtension: runtime.RawExtension{Raw: []byte(`{"apiVersion":"v1","kind":"A","metadata":{"name":"a"}}`)}}}
	for required, want := range map[bool]int{false: 0, true: 1} {
		t.Run(fmt.Sprint("required is ", required), func(t *testing.T) {
			rights, err := checkWork(change[workv1.ManifestWork]{after: work}, Limits{MaxWorkBytes: 100, GuardAgentRights: required})
			if err != nil || len(rights) != want || required && rights[0].Name != agentExecutor {
				t.Errorf("guarded %t: got %v, %v", required, rights, err)
			}
		})
	}
}
