// Package joinpolicy lets the Clusters of Cluster API that a JoinPolicy selects join by themselves.
//
// The hub makes the ManagedCluster and a token that is good for its name alone. A ClusterResourceSet has
// Cluster API deliver that with the agent, so the hub needs no way into the cluster. All of it goes once the agent has joined.
package joinpolicy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/clusterapi"
)

const (
	changeDelay = 250 * time.Millisecond
	// retryEvery is for the obstacles that are not watched, such as a namespace of the same name.
	retryEvery = 30 * time.Second
)

type reconciler struct {
	hub           *control.Hub
	clusterAPI    *clusterapi.Service
	leaseDuration time.Duration
}

// SetUp adds the controller for policies, and the one for the end of the clusters that they let in.
func SetUp(hub *control.Hub, clusterAPI *clusterapi.Service, leaseDuration time.Duration) error {
	r := reconciler{hub: hub, clusterAPI: clusterAPI, leaseDuration: leaseDuration}
	all := func(ctx context.Context) []ctrl.Request { return hub.Requests(ctx, &fleet.JoinPolicyList{}) }
	anyPolicy := func(ctx context.Context, _ client.Object) []ctrl.Request { return all(ctx) }
	if err := hub.Controller("joinpolicy").
		For(&fleet.JoinPolicy{}, wake.Edited()).
		Watches(&fleet.JoinPolicy{}, hub.Paced(changeDelay, anyPolicy)).
		Watches(&clusterv1.ManagedCluster{}, hub.Paced(changeDelay, anyPolicy)).
		Watches(&corev1.ServiceAccount{}, hub.Paced(changeDelay, anyPolicy)).
		WatchesRawSource(clusterAPI.Clusters.Source(anyPolicy, all)).
		Complete(control.Quietly(r.reconcile)); err != nil {
		return err
	}
	return r.setUpEndings()
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	policy, err := control.Find[fleet.JoinPolicy](ctx, r.hub, "", request.Name)
	if policy == nil || !r.clusterAPI.Clusters.State().Known {
		return ctrl.Result{}, err
	}
	clusters, err := r.selectedBy(ctx, policy)
	if err != nil {
		return ctrl.Result{}, err
	}

	var joined, joining int32
	var problems []string
	var overtaken error
	for _, cluster := range clusters {
		taken, err := r.advance(ctx, policy, cluster)
		switch {
		case errors.Is(err, control.ErrOvertaken) || apierrors.IsConflict(err):
			overtaken = err
		case err != nil:
			problems = append(problems, fmt.Sprintf("Cluster %s: %v", client.ObjectKeyFromObject(cluster), err))
		case taken == done || taken == finish:
			joined++
		case taken != leave:
			joining++
		}
	}
	if overtaken != nil {
		return ctrl.Result{}, overtaken
	}

	var result ctrl.Result
	ready := condition.True(fleet.ConditionReady, "AsExpected", "every Cluster that it selects can join")
	if unserved := r.clusterAPI.Unserved(); unserved != nil {
		ready = condition.False(ready.Type, unserved.Reason, unserved.Message)
	} else if len(problems) > 0 {
		slices.Sort(problems)
		ready = condition.False(ready.Type, reason.CannotJoin, wording.FirstFew(problems, "; "))
		result.RequeueAfter = retryEvery
	}
	return result, write.Status(ctx, r.hub, policy, func() {
		policy.Status.Joined = joined
		policy.Status.Joining = joining
		condition.Set(&policy.Status.Conditions, policy.Generation, ready)
	})
}

// selectedBy leaves a Cluster that several policies select to the first of them by name.
func (r reconciler) selectedBy(ctx context.Context, policy *fleet.JoinPolicy) ([]*unstructured.Unstructured, error) {
	var policies fleet.JoinPolicyList
	if err := r.hub.Cache.List(ctx, &policies, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	var selected []*unstructured.Unstructured
	for _, namespace := range policy.Spec.Namespaces {
		clusters, err := r.clusterAPI.List(ctx, namespace)
		if err != nil {
			return nil, err
		}
		for i := range clusters {
			earlier := func(other fleet.JoinPolicy) bool { return other.Name < policy.Name && selects(&other, &clusters[i]) }
			if selects(policy, &clusters[i]) && !slices.ContainsFunc(policies.Items, earlier) {
				selected = append(selected, &clusters[i])
			}
		}
	}
	return selected, nil
}

func selects(policy *fleet.JoinPolicy, cluster *unstructured.Unstructured) bool {
	selector, err := metav1.LabelSelectorAsSelector(cmp.Or(policy.Spec.ClusterSelector, &metav1.LabelSelector{}))
	return err == nil && slices.Contains(policy.Spec.Namespaces, cluster.GetNamespace()) && selector.Matches(labels.Set(cluster.GetLabels()))
}

// advance takes one Cluster's next step, and returns which that was.
func (r reconciler) advance(ctx context.Context, policy *fleet.JoinPolicy, cluster *unstructured.Unstructured) (step, error) {
	name := cluster.GetName()
	if known := r.clusterAPI.ManagedBy(ctx, client.ObjectKeyFromObject(cluster)); len(known) > 0 {
		name = known[0].Name
	}
	managed, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", name)
	if err != nil {
		return "", err
	}
	due, err := next(cluster, managed)
	switch {
	case err != nil:
	case due == register:
		err = r.register(ctx, policy, cluster)
	case due == deliver:
		err = r.deliver(ctx, policy, cluster, managed)
	case due == finish:
		err = r.finish(ctx, cluster, managed)
	}
	return due, err
}

// register writes what admission would, which does not look at the hub's own writes.
func (r reconciler) register(ctx context.Context, policy *fleet.JoinPolicy, cluster *unstructured.Unstructured) error {
	namespace, err := control.Find[corev1.Namespace](ctx, r.hub.Live, "", cluster.GetName())
	if namespace != nil {
		err = join.CheckNamespace(namespace)
	}
	if err != nil {
		return err
	}
	key := client.ObjectKeyFromObject(cluster).String()
	managed := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{
			Name:        cluster.GetName(),
			Labels:      labelsOf(policy, cluster),
			Annotations: map[string]string{capi.ClusterAnnotation: key},
			Finalizers:  []string{clusterv1.ManagedClusterFinalizer},
		},
		Spec: clusterv1.ManagedClusterSpec{LeaseDurationSeconds: int32(r.leaseDuration.Seconds())},
	}
	state.MadeFor.Write(managed, key)
	if err := r.hub.Create(ctx, managed); apierrors.IsAlreadyExists(err) {
		return control.ErrOvertaken
	} else if err != nil {
		return fmt.Errorf("make its ManagedCluster: %w", err)
	}
	return nil
}
