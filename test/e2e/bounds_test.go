package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestAClonedAgentIsPacedAndNamed(t *testing.T) {
	hub, original := SharedWithOwnSpoke(t, "cloned")
	const cluster, namespace = "managedclusters/cloned", "open-cluster-management-agent"
	hub.Patch(cluster, `spec: {leaseDurationSeconds: 2}`)
	clone := NewSpoke(t, "clone")
	start := clone.Espalier(joinArgs(t, hub, "--cluster", "cloned")...)
	for _, name := range []string{"hub-kubeconfig-secret", "espalier-agent-identity", "espalier-agent-sealing"} {
		clone.Apply(
			fmt.Sprintf(
				`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s}, data: %s}`,
				namespace,
				name,
				original.Field("secrets/"+namespace+"/"+name, ".data"),
			),
		)
	}
	clone.Apply(`{apiVersion: cluster.open-cluster-management.io/v1alpha1, kind: ClusterClaim, metadata: {name: region}, spec: {value: north}}`)
	audit := hub.Audit(AnyAgentUser + "cloned:")
	began := time.Now()
	Must(t, clone.RunPrinted(t.Context(), start))

	hub.Await(hub.Condition(cluster, "IdentityConflict=True", "ClonedAgent", "espalier unjoin"))
	Throughout(t, 10*time.Second, func() error {
		writes := slices.DeleteFunc(audit(), func(r Request) bool { return !r.Writes() || r.ObjectRef.Subresource != "status" })
		// Each agent has a burst of 8, and then one write in 5 s.
		if limit := 2 * (8 + 1 + int(time.Since(began)/(5*time.Second))); len(writes) > limit {
			return fmt.Errorf("%d status writes, and the limit is %d", len(writes), limit)
		}
		return nil
	})
	clone.Kill(lab.Espalier)
	hub.Await(hub.Has(cluster, `.status.conditions[?(@.type=="IdentityConflict")].status`, ""))
}

func TestAWorkWithThousandsOfManifestsHasABoundedStatus(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "crowded")
	const work, count = "manifestworks/crowded/many", 2500
	manifests := make([]string, count)
	for i := range manifests {
		manifests[i] = ConfigMap("default", fmt.Sprint("c", i), "v")
	}
	manifests[count-1] = ConfigMap("default", "Not_Valid", "v")
	hub.Apply(Work("crowded", "many", "", manifests...))
	Within(t, 3*Patience, hub.Condition(work, "StatusTruncated=True", "of the 2500 manifests"))
	hub.Await(hub.Condition(work, "Applied=False", "Not_Valid"), edge.Exists("configmaps/default/c2498"),
		hub.Says(work, `.status.resourceStatus.manifests[*].resourceMeta.name`, "Not_Valid"))
	edge.Kill(lab.Espalier)
	hub.Espalier("detach", "crowded", "--force", "--yes")
}

func TestANameThatCannotBeDeliveredIsRefused(t *testing.T) {
	hub, _ := Shared(t)
	name := strings.Repeat("n", 64)
	for _, object := range []string{CMA(name, ""), enabled("edge-1", name, "")} {
		Must(t, Refused(hub.TryApply(object), "the limit is 63"))
	}
}

func TestAMissingRoleCostsOneReadForAllClusters(t *testing.T) {
	hub, _ := Shared(t)
	const clusters = 8
	hub.Apply(Template("roleless", "registration: ["+KubeClient("roleless")+"]", ConfigMap("default", "roleless", "v")), CMA("roleless", ""))
	for i := range clusters {
		name := fmt.Sprint("roleless-", i)
		joinByHand(t, hub, name, "a")
		hub.Apply(enabled(name, "roleless", ""))
		hub.Await(hub.Condition("managedclusteraddons/"+name+"/roleless", "RegistrationApplied=False", "roleless"))
	}
	audit := hub.Audit(HubUser)
	began := time.Now()
	Throughout(t, 11*time.Second, func() error {
		reads := slices.DeleteFunc(audit(), func(r Request) bool { return r.ObjectRef.Resource != "clusterroles" || r.ObjectRef.Name != "roleless" })
		if limit := 1 + int(time.Since(began)/(5*time.Second)); len(reads) > limit {
			return fmt.Errorf("%d reads of the role, and the limit is %d", len(reads), limit)
		}
		return nil
	})
	hub.Apply(ConfigMapReader("roleless"))
	hub.Await(hub.Condition("managedclusteraddons/roleless-0/roleless", "RegistrationApplied=True"))
}

func TestACostlyPlacementIsSetAsideAndSlowsNoOther(t *testing.T) {
	hub, _ := Shared(t)
	withExpressions := func(count int, expression string) string {
		return `predicates: [{requiredClusterSelector: {celSelector: {celExpressions: [` + strings.Repeat("'"+expression+"', ", count) + `]}}}]`
	}
	list := "[" + strings.Repeat("1, ", 49) + "1]"
	loops := fmt.Sprintf("%[1]s.all(a, %[1]s.all(b, %[1]s.all(c, a == c)))", list)
	hub.Apply(Placement("costly", "long", withExpressions(200, "true")), Placement("costly", "slow", withExpressions(100, loops)), Placement("frugal", "all", ""))
	hub.Await(
		hub.Condition("placements/frugal/all", "PlacementSatisfied=True"),
		hub.Condition("placements/costly/long", "PlacementMisconfigured=True", "the limit is 200"),
		hub.Condition("placements/costly/slow", "PlacementMisconfigured=True", "cost too much"),
	)
	hub.Delete("placements/costly/slow")
}
