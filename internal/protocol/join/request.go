package join

import (
	"errors"
	"fmt"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/caller"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// ErrUnknownRequester means that a sound request came from neither a join
// token nor an agent. It is left for a person to approve with kubectl.
var ErrUnknownRequester = errors.New("its requester is neither a join token nor the cluster's agent")

// Request is an agent's certificate request that passed Check.
type Request struct {
	Agent ocm.Agent
	// Renewal means that the agent asked with its current certificate.
	Renewal bool
	// Proven means that the request was signed with the agent's identity key.
	Proven bool
	// AutoAccept means that the token it came with needs no person's consent.
	AutoAccept bool
}

// Subject returns the agent that csr asks a certificate for, if it asks for that and nothing more.
func Subject(csr *certificatesv1.CertificateSigningRequest) (ocm.Agent, error) {
	if csr.Spec.SignerName != certificatesv1.KubeAPIServerClientSignerName {
		return ocm.Agent{}, fmt.Errorf("it names the signer %q, not %s", csr.Spec.SignerName, certificatesv1.KubeAPIServerClientSignerName)
	}
	request, err := ParseRequest(csr)
	if err != nil {
		return ocm.Agent{}, err
	}
	cluster := csr.Labels[clusterv1.ClusterNameLabelKey]
	if err := CheckName(cluster); err != nil {
		return ocm.Agent{}, err
	}
	agent, ok := ocm.ParseAgent(request.Subject.CommonName)
	if !ok || agent.Cluster != cluster || len(validation.IsValidLabelValue(agent.Name)) > 0 {
		return ocm.Agent{}, fmt.Errorf("its common name %q is not that of an agent of cluster %q", request.Subject.CommonName, cluster)
	}
	groups := slices.DeleteFunc(slices.Clone(request.Subject.Organization), func(group string) bool { return group == ocm.AllClustersGroup })
	if !slices.Equal(groups, []string{ocm.ClusterGroup(cluster)}) || len(request.Subject.OrganizationalUnit) > 0 {
		return ocm.Agent{}, fmt.Errorf("it must ask for the group %s, and for no other but %s", ocm.ClusterGroup(cluster), ocm.AllClustersGroup)
	}
	if hasAlternativeNames(request) {
		return ocm.Agent{}, errors.New("it asks for subject alternative names")
	}
	return agent, nil
}

// Check is the one test that every request passes before it is approved. token
// is the one that the requester's account stands for, or nil if there is none.
func Check(csr *certificatesv1.CertificateSigningRequest, token *Token, now time.Time) (Request, error) {
	agent, err := Subject(csr)
	if err != nil {
		return Request{}, err
	}
	requester, err := caller.OfRequest(csr)
	if err != nil {
		return Request{}, err
	}
	request := Request{Agent: agent, Proven: proves(csr, agent.Name)}
	switch requester.Kind {
	case caller.Agent:
		if requester.Agent != agent {
			return Request{}, fmt.Errorf("agent %q may renew only its own certificate", requester.Username)
		}
		request.Renewal = true
	case caller.JoinToken:
		if token == nil || string(token.UID) != requester.UID || token.Expired(now) {
			return Request{}, errors.New(`its join token has expired or was revoked: make a new one with "espalier token create" and run its join command`)
		}
		if token.Cluster != "" && token.Cluster != agent.Cluster {
			return Request{}, fmt.Errorf("its join token is for cluster %q only", token.Cluster)
		}
		request.AutoAccept = token.AutoAccept
	case caller.BootstrapToken:
	default:
		return Request{}, ErrUnknownRequester
	}
	return request, nil
}

// Claimed reports whether some agent already speaks for the cluster. One that
// joined under another hub program has the condition but no agent on record.
func Claimed(cluster *clusterv1.ManagedCluster) bool {
	return state.Agent.Of(cluster) != "" ||
		meta.IsStatusConditionTrue(cluster.Status.Conditions, clusterv1.ManagedClusterConditionJoined)
}

// Continues reports whether the request is known to come from the cluster's own agent.
func (r Request) Continues(cluster *clusterv1.ManagedCluster) bool {
	admitted := state.Agent.Of(cluster)
	if admitted == "" {
		return r.Renewal && Claimed(cluster)
	}
	return r.Agent.Name == admitted && (r.Renewal || r.Proven)
}

// Admit changes cluster so that the hub approves csr and gives its agent, and no other, access.
func Admit(cluster *clusterv1.ManagedCluster, csr *certificatesv1.CertificateSigningRequest, agent ocm.Agent) {
	if ClaimedByAnother(cluster, agent.Name) && !approvedBefore(cluster, csr) {
		state.Replaced.Set(cluster)
	}
	state.Agent.Write(cluster, agent.Name)
	state.AdmittedRequest.Write(cluster, string(csr.UID))
}

// approvedBefore is true where a request only tells the hub which agent a cluster has had all along.
func approvedBefore(cluster *clusterv1.ManagedCluster, csr *certificatesv1.CertificateSigningRequest) bool {
	stage, _ := StateOf(csr)
	return state.Agent.Of(cluster) == "" && stage != Pending
}

// Successor names the cluster's agent if that has replaced another, and is else empty.
func Successor(cluster *clusterv1.ManagedCluster) string {
	if cluster == nil || !state.Replaced.IsSet(cluster) {
		return ""
	}
	return state.Agent.Of(cluster)
}

// Subjects are who holds a cluster's rights on the hub. Certificates cannot be
// revoked, so once an agent is on record the rights go to it alone, and not to
// the group that every certificate ever issued under this name carries.
// A cluster that no agent has joined has none, or applying a detached cluster again would let its old agent in.
func Subjects(cluster *clusterv1.ManagedCluster) []rbacv1.Subject {
	if agent := state.Agent.Of(cluster); agent != "" {
		return []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: ocm.Agent{Cluster: cluster.Name, Name: agent}.User()}}
	}
	if !Claimed(cluster) {
		return nil
	}
	return []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: ocm.ClusterGroup(cluster.Name)}}
}

// ClaimedByAnother reports whether the cluster's agent is not the one named, which may be empty.
func ClaimedByAnother(cluster *clusterv1.ManagedCluster, agent string) bool {
	return Claimed(cluster) && (agent == "" || state.Agent.Of(cluster) != agent)
}
