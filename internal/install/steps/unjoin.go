package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	clusterv1alpha1 "open-cluster-management.io/api/cluster/v1alpha1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/process/processtoken"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Unjoin removes the agent, and returns how many delivered objects it left in place.
func Unjoin(ctx context.Context, c client.Client) (released int, err error) {
	if err := stockAgent.check(ctx, c, false); err != nil {
		return 0, err
	}
	objects, objectsErr := operator.Load("agent", "agent-operator")
	crds, crdsErr := operator.Load("crds/agent", "crds/agent-operator")
	if err := errors.Join(objectsErr, crdsErr); err != nil {
		return 0, err
	}
	if err := agentPods.remove(ctx, c, &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: layout.Installation}}); err != nil {
		return 0, err
	}
	if err := stopAgent(ctx, c); err != nil {
		return 0, err
	}
	if err := remove(ctx, c, objects...); err != nil {
		return 0, err
	}
	if err := remove[client.Object](ctx, c,
		&corev1.Secret{ObjectMeta: inAgentNamespace(ocm.BootstrapSecret)},
		&corev1.Secret{ObjectMeta: inAgentNamespace(ocm.CredentialSecret)},
		&corev1.Secret{ObjectMeta: inAgentNamespace(layout.IdentitySecret)},
		&corev1.Secret{ObjectMeta: inAgentNamespace(layout.SealingSecret)},
		&corev1.Secret{ObjectMeta: inAgentNamespace(processtoken.Anchor(layout.Agent))},
		&corev1.ConfigMap{ObjectMeta: inAgentNamespace(layout.StatusConfigMap)},
		leaderLease(ocm.AgentNamespace, layout.Agent),
	); err != nil {
		return 0, err
	}

	if err := eachListed(ctx, c, &workv1.AppliedManifestWorkList{}, func(object client.Object) error {
		record, _ := object.(*workv1.AppliedManifestWork)
		released += len(record.Status.AppliedResources)
		return dissolve(ctx, c, record)
	}); err != nil {
		return released, err
	}
	// Claims are the cluster's own data, and other Klusterlets are OCM's, so those CRDs go only if they are unused.
	for name, list := range map[string]client.ObjectList{
		"clusterclaims." + clusterv1alpha1.GroupName: &clusterv1alpha1.ClusterClaimList{},
		"klusterlets." + operatorv1.GroupName:        &operatorv1.KlusterletList{},
	} {
		if err := eachListed(ctx, c, list, func(client.Object) error {
			crds = slices.DeleteFunc(crds, func(crd *unstructured.Unstructured) bool { return crd.GetName() == name })
			return nil
		}); err != nil {
			return released, err
		}
	}
	return released, errors.Join(remove(ctx, c, crds...), removeSharedCRDs(ctx, c, operator.AgentSharedCRDs))
}

func inAgentNamespace(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: ocm.AgentNamespace, Name: name}
}

func leaderLease(namespace, name string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}

// stopAgent deletes the settings, at which an agent exits and gives up its
// lease. A dead one never does, and is powerless once its account is gone.
func stopAgent(ctx context.Context, c client.Client) error {
	if err := remove(ctx, c, &corev1.ConfigMap{ObjectMeta: inAgentNamespace(layout.Agent)}); err != nil {
		return err
	}
	const patience = 3 * time.Second
	progress := program.NewWait(ctx)
	defer progress.End()
	_ = wait.PollUntilContextTimeout(ctx, pollEvery, patience, true, func(ctx context.Context) (bool, error) {
		progress.For("the agent has not stopped")
		lease := leaderLease(ocm.AgentNamespace, layout.Agent)
		err := c.Get(ctx, client.ObjectKeyFromObject(lease), lease)
		return ptr.Deref(lease.Spec.HolderIdentity, "") == "", err
	})
	return ctx.Err()
}

// dissolve deletes a record after releasing its objects, which garbage collection would otherwise take.
func dissolve(ctx context.Context, c client.Client, record *workv1.AppliedManifestWork) error {
	for _, entry := range record.Status.AppliedResources {
		kind, err := c.RESTMapper().KindFor(schema.GroupVersionResource{Group: entry.Group, Resource: entry.Resource})
		if meta.IsNoMatchError(err) {
			continue
		} else if err != nil {
			return fmt.Errorf("look up %s: %w", entry.Resource, err)
		}
		object := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: entry.Namespace, Name: entry.Name}}
		object.SetGroupVersionKind(kind)
		if err := edit(ctx, c, object, func() bool {
			object.OwnerReferences = slices.DeleteFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == record.UID })
			state.Delivered.Remove(object)
			return true
		}); err != nil {
			return err
		}
	}
	if err := edit(ctx, c, record, func() bool { record.Finalizers = nil; return true }); err != nil {
		return err
	}
	return remove(ctx, c, record)
}
