// Package approval decides which agents get a certificate.
//
// It is the only place where Espalier approves an agent's request. "espalier
// accept" and auto-accept tokens both name a request on the ManagedCluster,
// which is then approved here if it passes the same check as every other.
package approval

import (
	"errors"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

type csr = certificatesv1.CertificateSigningRequest

// candidate is a request with the token that it came with, if any.
type candidate struct {
	csr   *csr
	token *join.Token
}

type refusal struct {
	csr   *csr
	cause error
}

// admission puts an agent on record as the cluster's own.
type admission struct {
	csr   *csr
	agent ocm.Agent
	// accept also sets hubAcceptsClient, for an auto-accept token.
	accept bool
}

type plan struct {
	deny []refusal
	// admit comes alone: the other steps are decided again once it is stored.
	admit      *admission
	approve    []*csr
	conditions []metav1.Condition
	// signing means that the agent's request was approved a moment ago.
	signing   bool
	recheckIn time.Duration
}

// decide handles one cluster's requests, oldest first. cluster is nil if it does not exist.
func decide(cluster *clusterv1.ManagedCluster, candidates []candidate, now time.Time) plan {
	var p plan
	var waiting, rivals []string
	if cluster != nil {
		p.admit = approvedByHand(cluster, candidates)
		if p.admit != nil {
			return p
		}
	}
	for _, c := range candidates {
		if state, _ := join.StateOf(c.csr); state != join.Pending {
			continue
		}
		request, err := join.Check(c.csr, c.token, now)
		switch {
		case errors.Is(err, join.ErrUnknownRequester):
			waiting = append(
				waiting,
				fmt.Sprintf(
					"request %s came without a join token: approve it with \"kubectl certificate approve %s\" if you trust %q",
					c.csr.Name,
					c.csr.Name,
					c.csr.Spec.Username,
				),
			)
		case err != nil:
			p.deny = append(p.deny, refusal{c.csr, err})
		case cluster == nil || cluster.DeletionTimestamp != nil && !request.Renewal && !request.Continues(cluster):
		case request.Continues(cluster) || named(cluster, c.csr, request.Agent):
			if cluster.Spec.HubAcceptsClient {
				p.approve = append(p.approve, c.csr)
			}
		case join.Claimed(cluster):
			rivals = append(rivals, request.Agent.Name)
		case request.AutoAccept && !everDecided(cluster):
			return plan{admit: &admission{csr: c.csr, agent: request.Agent, accept: true}}
		default:
			waiting = append(waiting, fmt.Sprintf("agent %s asks to join: run \"espalier accept %s\"", request.Agent.Name, cluster.Name))
		}
		if c.token != nil && !c.token.Expires.IsZero() {
			p.recheckIn = timing.Sooner(p.recheckIn, max(0, c.token.Expires.Sub(now)))
		}
	}
	if cluster != nil {
		p.report(cluster, candidates, waiting, rivals, now)
	}
	return p
}

func named(cluster *clusterv1.ManagedCluster, request *csr, agent ocm.Agent) bool {
	return state.AdmittedRequest.Of(cluster) == string(request.UID) && state.Agent.Of(cluster) == agent.Name
}

// everDecided keeps a denial in force against auto-accept tokens.
func everDecided(cluster *clusterv1.ManagedCluster) bool {
	return state.Denied.IsSet(cluster) || cluster.Annotations[ocm.AutoAcceptedOn] != "" && !cluster.Spec.HubAcceptsClient
}

// approvedByHand finds the agent of a cluster that has none on record because
// kubectl or clusteradm approved its request. Requests from before the cluster
// was created may belong to an earlier cluster of that name.
func approvedByHand(cluster *clusterv1.ManagedCluster, candidates []candidate) *admission {
	if state.Agent.Of(cluster) != "" || cluster.DeletionTimestamp != nil {
		return nil
	}
	for _, c := range slices.Backward(candidates) {
		state, approval := join.StateOf(c.csr)
		if state != join.Approved && state != join.Issued || approval.LastUpdateTime.Before(&cluster.CreationTimestamp) {
			continue
		}
		if agent, err := join.Subject(c.csr); err == nil {
			return &admission{csr: c.csr, agent: agent}
		}
	}
	return nil
}

func (p *plan) report(cluster *clusterv1.ManagedCluster, candidates []candidate, waiting, rivals []string, now time.Time) {
	const admitted = fleet.ConditionAgentAdmitted
	if len(rivals) > 0 {
		slices.Sort(rivals)
		p.conditions = append(p.conditions, condition.True(fleet.ConditionIdentityConflict, "NameInUse", fmt.Sprintf(
			"another agent (%s) asks for this cluster's name and is not approved: join it under another name, or run \"espalier accept %s --replace\" to put it in place of the current one",
			wording.FirstFew(slices.Compact(rivals), ", "),
			cluster.Name,
		)))
	}
	if len(p.approve) > 0 {
		return
	}
	agent := ocm.Agent{Cluster: cluster.Name, Name: state.Agent.Of(cluster)}
	if newest := newestApproved(candidates, agent); newest != nil {
		state, approval := join.StateOf(newest)
		switch patience := join.SigningPatience - now.Sub(approval.LastUpdateTime.Time); {
		case state == join.Issued:
			p.conditions = append(p.conditions, condition.True(admitted, "CertificateIssued", "agent "+agent.Name+" has its certificate"))
		case patience > 0:
			const moment = 5 * time.Second
			p.signing = now.Sub(approval.LastUpdateTime.Time).Abs() < moment
			p.recheckIn = timing.Sooner(p.recheckIn, patience)
		default:
			p.conditions = append(p.conditions, condition.False(admitted, join.ReasonNotIssued, join.NotIssued(newest)))
		}
		return
	}
	switch {
	case join.Claimed(cluster):
		// Kubernetes has cleaned its requests away, and the last report stands.
	case len(waiting) > 0:
		p.conditions = append(p.conditions, condition.False(admitted, "AwaitingAcceptance", wording.FirstFew(slices.Compact(waiting), "; ")))
	case state.JoinDelivered.On(cluster):
		owner := capi.ClusterOf(cluster)
		p.conditions = append(p.conditions, condition.False(admitted, "NoRequest", fmt.Sprintf(
			"Cluster API installs the agent once the control plane is up: if that lasts, see the status of ClusterResourceSet %s/%s, and run \"espalier why\" on the cluster",
			owner.Namespace,
			capi.JoinResourceSet(owner.Name),
		)))
	default:
		p.conditions = append(p.conditions, condition.False(admitted, "NoRequest", fmt.Sprintf(
			"no agent has a valid request for this cluster: run the command that \"espalier token create --cluster %s\" prints on it, and start its agent",
			cluster.Name,
		)))
	}
}

func newestApproved(candidates []candidate, agent ocm.Agent) *csr {
	for _, c := range slices.Backward(candidates) {
		if state, _ := join.StateOf(c.csr); state == join.Approved || state == join.Issued {
			if subject, err := join.Subject(c.csr); err == nil && subject == agent {
				return c.csr
			}
		}
	}
	return nil
}
