package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/espalier-fleet/espalier/internal/join"
	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const (
	byCluster = "agentOfCluster"
	byAccount = "tokenAccount"
)

type reconciler struct {
	hub *control.Hub
}

// SetUp adds the controllers for agents' certificate requests and for join tokens.
func SetUp(ctx context.Context, hub *control.Hub) error {
	if err := control.Index(ctx, hub, &csr{}, byCluster, func(request *csr) []string {
		if _, forAddOn := request.Labels[addonv1beta1.AddonLabelKey]; forAddOn {
			return nil
		}
		return []string{request.Labels[clusterv1.ClusterNameLabelKey]}
	}); err != nil {
		return err
	}
	if err := control.Index(ctx, hub, &csr{}, byAccount, func(request *csr) []string {
		if account, ok := join.TokenAccount(request.Spec.Username); ok {
			return []string{account}
		}
		return nil
	}); err != nil {
		return err
	}
	r := reconciler{hub}
	if err := hub.Controller("token").For(&corev1.ServiceAccount{}).Complete(control.Quietly(r.expireToken)); err != nil {
		return err
	}
	return hub.Controller("approval").
		For(&clusterv1.ManagedCluster{}).
		Watches(&csr{}, control.LabelledCluster()).
		Watches(&corev1.ServiceAccount{}, handler.EnqueueRequestsFromMapFunc(r.clustersOfToken)).
		Complete(control.Quietly(r.reconcile))
}

func (r reconciler) clustersOfToken(ctx context.Context, account client.Object) (requests []ctrl.Request) {
	var list certificatesv1.CertificateSigningRequestList
	if r.hub.Cache.List(ctx, &list, client.MatchingFields{byAccount: account.GetName()}, client.UnsafeDisableDeepCopy) != nil {
		return nil // Not synced yet; every request is about to be seen anyway.
	}
	for _, request := range list.Items {
		requests = append(requests, control.Request("", request.Labels[clusterv1.ClusterNameLabelKey])...)
	}
	return requests
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	cluster, err := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	candidates, err := r.gather(ctx, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	now := r.hub.Clock.Now()
	p := decide(cluster, candidates, now)

	if p.admit != nil {
		return ctrl.Result{}, r.admit(ctx, cluster, *p.admit, now)
	}
	for _, refused := range p.deny {
		if err := control.Deny(ctx, r.hub, refused.csr, refused.cause); err != nil {
			return ctrl.Result{}, err
		}
	}
	for _, approved := range p.approve {
		if err := control.Approve(ctx, r.hub, approved); err != nil {
			return ctrl.Result{}, err
		}
	}
	if cluster == nil {
		return ctrl.Result{RequeueAfter: p.recheckIn}, nil
	}
	return ctrl.Result{RequeueAfter: p.recheckIn}, r.report(ctx, cluster, p.conditions)
}

func (r reconciler) gather(ctx context.Context, cluster string) ([]candidate, error) {
	var list certificatesv1.CertificateSigningRequestList
	if err := r.hub.List(ctx, &list, client.MatchingFields{byCluster: cluster}); err != nil {
		return nil, fmt.Errorf("list certificate requests: %w", err)
	}
	slices.SortFunc(list.Items, func(a, b csr) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	candidates := make([]candidate, len(list.Items))
	for i := range list.Items {
		request := &list.Items[i]
		candidates[i].csr = request
		name, byToken := join.TokenAccount(request.Spec.Username)
		if state, _ := join.StateOf(request); !byToken || state != join.Pending {
			continue
		}
		account, err := control.Find[corev1.ServiceAccount](ctx, r.hub, ocm.TokenNamespace, name)
		if account == nil && err == nil {
			// A denial is final, so it does not rest on a cache that may lag.
			account, err = control.Find[corev1.ServiceAccount](ctx, r.hub.Live, ocm.TokenNamespace, name)
		}
		if err != nil {
			return nil, fmt.Errorf("read the token of request %q: %w", request.Name, err)
		}
		if account != nil {
			candidates[i].token = new(join.TokenOf(account))
		}
	}
	return candidates, nil
}

func (r reconciler) admit(ctx context.Context, cluster *clusterv1.ManagedCluster, a admission, now time.Time) error {
	return control.Change(ctx, r.hub, cluster, func() {
		join.Admit(cluster, a.csr, a.agent)
		if a.accept {
			cluster.Spec.HubAcceptsClient = true
			cluster.Annotations[ocm.AutoAcceptedOn] = now.UTC().Format(time.RFC3339)
		}
	})
}

func (r reconciler) report(ctx context.Context, cluster *clusterv1.ManagedCluster, conditions []metav1.Condition) error {
	alarms := control.NewAlarms(cluster.Status.Conditions, conditions, func(c metav1.Condition) bool {
		return c.Type == fleet.ConditionIdentityConflict || c.Reason == join.ReasonNotIssued
	})
	err := control.ChangeStatus(ctx, r.hub, cluster, func() {
		if meta.FindStatusCondition(conditions, fleet.ConditionIdentityConflict) == nil {
			meta.RemoveStatusCondition(&cluster.Status.Conditions, fleet.ConditionIdentityConflict)
		}
		kube.SetConditions(&cluster.Status.Conditions, cluster.Generation, conditions...)
	})
	if err == nil {
		r.hub.Raise(cluster, alarms)
	}
	return err
}
