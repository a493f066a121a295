// Package caller answers "who is calling?" for admission and for the approval of certificate requests.
//
// A further kind of agent identity is one more case in Identify.
package caller

import (
	"fmt"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// Kind is what a caller is to the hub.
type Kind int

// The kinds.
const (
	// HubUser is a person or a program, whose rights RBAC alone decides. An add-on with access to the hub is one too.
	HubUser Kind = iota
	// Agent is the agent of a cluster.
	Agent
	// JoinToken is an agent that has yet to join, with a token of ours or of clusteradm.
	JoinToken
	// BootstrapToken is the same with one of Kubernetes' bootstrap tokens, as "clusteradm init --use-bootstrap-token" makes.
	BootstrapToken
)

// Caller is an authenticated user.
type Caller struct {
	authenticationv1.UserInfo
	Kind Kind
	// Agent is set for that kind, and Account, the name of a service account, for a JoinToken.
	Agent   ocm.Agent
	Account string
}

// FromSpoke reports whether the caller speaks from a managed cluster, which is not trusted.
func (c Caller) FromSpoke() bool {
	return c.Kind != HubUser
}

// Identify refuses a caller that looks like an agent and is none that it knows. That one would otherwise pass for a user of the hub.
func Identify(user authenticationv1.UserInfo) (Caller, error) {
	c := Caller{UserInfo: user}
	agent, isAgent := ocm.ParseAgent(user.Username)
	account, isAccount := strings.CutPrefix(user.Username, "system:serviceaccount:"+ocm.TokenNamespace+":")
	switch {
	case isAgent:
		c.Kind = Agent
		c.Agent = agent
	case isAccount && (account == ocm.BootstrapAccount || strings.HasPrefix(account, ocm.BootstrapAccount+"-")):
		c.Kind = JoinToken
		c.Account = account
	case strings.HasPrefix(user.Username, "system:bootstrap:") && slices.Contains(user.Groups, ocm.BootstrapGroup):
		c.Kind = BootstrapToken
	case looksLikeAnAgent(user):
		return Caller{}, fmt.Errorf(`%q has an agent's name or group, and is not the agent of any cluster: connect the cluster with "espalier join"`, user.Username)
	}
	return c, nil
}

// OfRequest identifies who made a certificate request.
func OfRequest(csr *certificatesv1.CertificateSigningRequest) (Caller, error) {
	return Identify(authenticationv1.UserInfo{Username: csr.Spec.Username, UID: csr.Spec.UID, Groups: csr.Spec.Groups})
}

func looksLikeAnAgent(user authenticationv1.UserInfo) bool {
	rest, named := strings.CutPrefix(user.Username, ocm.SubjectPrefix)
	if named && !strings.Contains(rest, ":addon:") {
		return true
	}
	return slices.ContainsFunc(user.Groups, func(group string) bool {
		// The groups of add-ons have further parts.
		rest, named := strings.CutPrefix(group, ocm.SubjectPrefix)
		return named && !strings.Contains(rest, ":") || group == ocm.BootstrapGroup
	})
}
