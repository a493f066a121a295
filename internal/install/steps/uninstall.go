package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	inventoryv1alpha1 "sigs.k8s.io/cluster-inventory-api/apis/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/kube/finalizer"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Uninstall removes the hub and every agent's access to it. The fleet's CRDs and objects stay,
// for an agent would take their deletion as an order to delete its workloads. So do their guards.
func Uninstall(ctx context.Context, c client.Client) error {
	if err := stockHub.check(ctx, c, false); err != nil {
		return err
	}
	objects, err := operator.Load("hub", "hub-operator")
	if err != nil {
		return err
	}
	if err := hubPods.remove(ctx, c, &operatorv1.ClusterManager{ObjectMeta: metav1.ObjectMeta{Name: layout.Installation}}); err != nil {
		return err
	}
	fromOCM, err := exists(ctx, c, stockHub.deployment())
	if err != nil {
		return err
	}
	if fromOCM {
		// The way back to OCM needs the accounts and roles that both have, and the deletions that the guards refuse.
		objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return !strings.HasPrefix(o.GetName(), layout.Installation) })
	} else {
		objects = slices.DeleteFunc(objects, operator.IsGuard)
	}
	objects = append(objects, agentImageRecord(""))
	// The hub's own rights go first, so that it cannot put anything back;
	// admission goes after the agents' rights, which it narrows.
	admission := slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool { return !operator.IsWebhookConfiguration(o) })
	if err := remove(ctx, c, slices.DeleteFunc(objects, operator.IsWebhookConfiguration)...); err != nil {
		return err
	}
	ofClusters := client.HasLabels{clusterv1.ClusterNameLabelKey}
	ofTokens := client.HasLabels{state.Token.Name}
	for _, made := range []struct {
		list       client.ObjectList
		namePrefix string
		selector   client.ListOption
	}{
		{&rbacv1.RoleBindingList{}, ocm.ClusterRoleStem, ofClusters},
		{&rbacv1.RoleBindingList{}, "", client.HasLabels{ocm.TemplateLabel}},
		{&rbacv1.RoleBindingList{}, "", client.HasLabels{ocm.TokenInfrastructureLabel}},
		{&rbacv1.ClusterRoleBindingList{}, ocm.ClusterRoleStem, ofClusters},
		{&rbacv1.ClusterRoleList{}, ocm.ClusterRoleStem, ofClusters},
		{&rbacv1.ClusterRoleBindingList{}, ocm.BootstrapRole, ofTokens},
		{&corev1.ServiceAccountList{}, ocm.BootstrapAccount, ofTokens},
		{&corev1.SecretList{}, bootstrapTokenName, client.MatchingLabels{state.Installed.Name: layout.Hub}},
		{&corev1.SecretList{}, layout.Hub, client.InNamespace(ocm.HubNamespace)},
	} {
		if err := removeListed(ctx, c, made.list, made.namePrefix, made.selector); err != nil {
			return err
		}
	}
	return errors.Join(
		remove(ctx, c, admission...),
		remove(ctx, c, leaderLease(ocm.HubNamespace, layout.Hub)),
		stopConverting(ctx, c),
		dropMachineHooks(ctx, c),
		dropFinalizers(ctx, c, &fleet.BundleList{}, fleet.FinalizerBundle),
		dropFinalizers(ctx, c, &clusterv1.ManagedClusterList{}, clusterv1.ManagedClusterFinalizer, ocm.ContentFinalizer),
		dropFinalizers(ctx, c, &workv1.ManifestWorkList{}, workv1.ManifestWorkFinalizer),
		dropFinalizers(ctx, c, &workv1alpha1.ManifestWorkReplicaSetList{}, workv1alpha1.ManifestWorkReplicaSetFinalizer),
		releaseAddOns(ctx, c),
	)
}

// Purge deletes the guards, the hub's CRDs with all objects of their kinds, and the snapshots of add-ons' configs and charts.
func Purge(ctx context.Context, c client.Client) error {
	objects, err := operator.Load("crds/hub", "hub")
	if err != nil {
		return err
	}
	objects = slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() != operator.KindCRD && !operator.IsGuard(o)
	})
	// The API server goes on enforcing a deleted policy for a moment, but only on objects with this label.
	for _, object := range objects {
		if err := dropLabel(ctx, c, object, state.Installed.Name); err != nil {
			return err
		}
	}
	return errors.Join(
		remove(ctx, c, objects...),
		removeListed(ctx, c, &inventoryv1alpha1.ClusterProfileList{}, "", client.MatchingLabels{inventoryv1alpha1.LabelClusterManagerKey: ocm.ClusterManagerName}),
		removeSharedCRDs(ctx, c, operator.HubSharedCRDs),
		removeListed(ctx, c, &appsv1.ControllerRevisionList{}, "", client.InNamespace(ocm.HubNamespace)),
		removeListed(ctx, c, &corev1.ConfigMapList{}, "", client.HasLabels{state.StoredChart.Name}),
	)
}

// eachListed takes a kind that is not served for one with no objects.
func eachListed(ctx context.Context, c client.Client, list client.ObjectList, visit func(client.Object) error, options ...client.ListOption) error {
	if err := c.List(ctx, list, options...); err != nil {
		if meta.IsNoMatchError(err) {
			return nil
		}
		return client.IgnoreNotFound(err)
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		object, ok := item.(client.Object)
		if !ok {
			return errors.New("a list item is not an object")
		}
		return visit(object)
	})
}

func removeListed(ctx context.Context, c client.Client, list client.ObjectList, namePrefix string, option client.ListOption) error {
	return eachListed(ctx, c, list, func(object client.Object) error {
		if !strings.HasPrefix(object.GetName(), namePrefix) {
			return nil
		}
		return remove(ctx, c, object)
	}, option)
}

// dropFinalizers removes finalizers that nothing would ever act on again.
func dropFinalizers(ctx context.Context, c client.Client, list client.ObjectList, finalizers ...string) error {
	return eachListed(ctx, c, list, func(object client.Object) error {
		return edit(ctx, c, object, func() bool { return finalizer.Remove(object, finalizers...) })
	})
}

func dropLabel(ctx context.Context, c client.Client, object client.Object, key string) error {
	return edit(ctx, c, object, func() bool {
		labels := object.GetLabels()
		_, labelled := labels[key]
		delete(labels, key)
		object.SetLabels(labels)
		return labelled
	})
}

// dropMachineHooks removes what would hold Cluster API's Machines for ever.
func dropMachineHooks(ctx context.Context, c client.Client) error {
	mapping, err := c.RESTMapper().RESTMapping(capi.Kind("Machine"))
	if meta.IsNoMatchError(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("look for Cluster API: %w", err)
	}
	machines := &unstructured.UnstructuredList{}
	machines.SetGroupVersionKind(mapping.GroupVersionKind)
	return eachListed(ctx, c, machines, func(machine client.Object) error {
		return edit(ctx, c, machine, func() bool {
			annotations := machine.GetAnnotations()
			_, hooked := annotations[capi.MachineHook]
			delete(annotations, capi.MachineHook)
			machine.SetAnnotations(annotations)
			return hooked
		})
	})
}

// edit reads an object that may be gone, and patches it if change says so.
func edit(ctx context.Context, c client.Client, object client.Object, change func() (changed bool)) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return err
		}
		before, _ := object.DeepCopyObject().(client.Object)
		if !change() {
			return nil
		}
		return c.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("update %q: %w", object.GetName(), err)
	}
	return nil
}

// stopConverting serves only the stored version, for a dead webhook would block even the deletion of namespaces.
func stopConverting(ctx context.Context, c client.Client) error {
	for _, name := range layout.ConvertedCRDs() {
		crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: name}}
		if err := edit(ctx, c, crd, func() bool {
			crd.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{Strategy: apiextensionsv1.NoneConverter}
			for i := range crd.Spec.Versions {
				crd.Spec.Versions[i].Served = crd.Spec.Versions[i].Storage
			}
			return true
		}); err != nil {
			return err
		}
	}
	return nil
}
