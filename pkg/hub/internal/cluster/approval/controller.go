package approval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

const (
	byCluster = "agentOfCluster"
	byAccount = "tokenAccount"
)

// Service answers agents' certificate requests, as a step of the controller that writes their cluster.
type Service struct {
	hub *control.Hub
}

// SetUp adds the controller for join tokens.
func SetUp(ctx context.Context, hub *control.Hub) (Service, error) {
	s := Service{hub}
	if err := control.Index(ctx, hub, &csr{}, byCluster, func(request *csr) []string {
		if _, forAddOn := request.Labels[addonv1beta1.AddonLabelKey]; forAddOn {
			return nil
		}
		return []string{request.Labels[clusterv1.ClusterNameLabelKey]}
	}); err != nil {
		return s, err
	}
	if err := control.Index(ctx, hub, &csr{}, byAccount, func(request *csr) []string {
		if account, ok := join.TokenAccount(request); ok {
			return []string{account}
		}
		return nil
	}); err != nil {
		return s, err
	}
	return s, hub.Controller("token").For(&corev1.ServiceAccount{}).Complete(control.Quietly(s.expireToken))
}

// Watch wakes a controller of clusters for their requests and tokens.
func (s Service) Watch(b *builder.Builder) *builder.Builder {
	ofAgents := predicate.NewPredicateFuncs(func(request client.Object) bool { return request.GetLabels()[addonv1beta1.AddonLabelKey] == "" })
	return b.Watches(&csr{}, wake.LabelledCluster(), builder.WithPredicates(ofAgents)).
		Watches(&corev1.ServiceAccount{}, handler.EnqueueRequestsFromMapFunc(s.clustersOfToken))
}

func (s Service) clustersOfToken(ctx context.Context, account client.Object) (requests []ctrl.Request) {
	var list certificatesv1.CertificateSigningRequestList
	if s.hub.Cache.List(ctx, &list, client.MatchingFields{byAccount: account.GetName()}, client.UnsafeDisableDeepCopy) != nil {
		return nil // Not synced yet; every request is about to be seen anyway.
	}
	for _, request := range list.Items {
		requests = append(requests, wake.Request("", request.Labels[clusterv1.ClusterNameLabelKey])...)
	}
	return requests
}

// Result is what there is to say about a cluster's requests.
type Result struct {
	Conditions []metav1.Condition
	// Signing means that a certificate is only moments away.
	Signing   bool
	RecheckIn time.Duration
}

// Answer approves and denies the requests for a name. cluster is nil if there is none of it.
func (s Service) Answer(ctx context.Context, name string, cluster *clusterv1.ManagedCluster) (Result, error) {
	candidates, err := s.gather(ctx, name)
	if err != nil {
		return Result{}, err
	}
	now := s.hub.Clock.Now()
	p := decide(cluster, candidates, now)
	if p.admit != nil {
		if err := s.admit(ctx, cluster, *p.admit, now); err != nil {
			return Result{}, err
		}
		p = decide(cluster, candidates, now)
	}
	for _, refused := range p.deny {
		if err := write.Deny(ctx, s.hub, refused.csr, refused.cause); err != nil {
			return Result{}, err
		}
	}
	for _, approved := range p.approve {
		if err := write.Approve(ctx, s.hub, approved); err != nil {
			return Result{}, err
		}
		if state.AdmittedRequest.Of(cluster) == string(approved.UID) {
			logAdmission(cluster, approved)
		}
	}
	return Result{Conditions: p.conditions, Signing: p.signing || len(p.approve) > 0, RecheckIn: p.recheckIn}, nil
}

func (s Service) gather(ctx context.Context, cluster string) ([]candidate, error) {
	var list certificatesv1.CertificateSigningRequestList
	if err := s.hub.List(ctx, &list, client.MatchingFields{byCluster: cluster}); err != nil {
		return nil, fmt.Errorf("list certificate requests: %w", err)
	}
	slices.SortFunc(list.Items, func(a, b csr) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	candidates := make([]candidate, len(list.Items))
	for i := range list.Items {
		request := &list.Items[i]
		candidates[i].csr = request
		name, byToken := join.TokenAccount(request)
		if stage, _ := join.StateOf(request); !byToken || stage != join.Pending {
			continue
		}
		account, err := control.Find[corev1.ServiceAccount](ctx, s.hub, ocm.TokenNamespace, name)
		if account == nil && err == nil {
			// A denial is final, so it does not rest on a cache that may lag.
			account, err = control.Find[corev1.ServiceAccount](ctx, s.hub.Live, ocm.TokenNamespace, name)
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

// admit changes cluster only once the admission is stored, for rights are granted by it.
func (s Service) admit(ctx context.Context, cluster *clusterv1.ManagedCluster, a admission, now time.Time) error {
	next := cluster.DeepCopy()
	err := write.Change(ctx, s.hub, next, func() {
		join.Admit(next, a.csr, a.agent)
		if a.accept {
			next.Spec.HubAcceptsClient = true
			next.Annotations[ocm.AutoAcceptedOn] = now.UTC().Format(time.RFC3339)
		}
	})
	if err != nil {
		return err
	}
	if next.ResourceVersion == cluster.ResourceVersion {
		return control.ErrOvertaken // The cluster is gone.
	}
	*cluster = *next
	// A pending request gets its line when the hub approves it.
	if stage, _ := join.StateOf(a.csr); stage != join.Pending {
		logAdmission(cluster, a.csr)
	}
	return nil
}

func logAdmission(cluster *clusterv1.ManagedCluster, request *csr) {
	decision.Log(decision.Admitted, cluster, fmt.Sprintf("agent %s speaks for it, by request %s", state.Agent.Of(cluster), request.Name))
}
