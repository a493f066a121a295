package e2e

import (
	"testing"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestATakeOverKeepsTheGuardOnExecutors(t *testing.T) {
	t.Parallel()
	hub := NewLab(t, lab.Options{}).Add(lab.HubName)[0]
	hub.Apply(readPage(t, "manifests/crds/hub/clustermanagers.operator.open-cluster-management.io.yaml").text)
	hub.Await(func() error {
		return hub.TryApply(`{apiVersion: operator.open-cluster-management.io/v1, kind: ClusterManager, metadata: {name: cluster-manager},
 spec: {workConfiguration: {featureGates: [{feature: NilExecutorValidating, mode: Enable}]}}}`)
	})
	args := []string{"init", "--external", "--take-over", "--webhook-url", "https://" + FreeAddress(t)}
	Must(t, hub.RunPrinted(t.Context(), hub.Espalier(args...)))
	hub.Espalier(append(args, "--wait")...)
	hub.Apply(Grant("writer", "writer", `{apiGroups: [work.open-cluster-management.io], resources: [manifestworks], verbs: [create, patch]}`))
	hub.Await(func() error {
		return Refused(hub.AsUser("writer").TryApply(Work("default", "w", "", ConfigMap("default", "c", "v"))), "execute-as")
	})
}
