package caller

import (
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

func TestIdentify(t *testing.T) {
	const (
		ocmPrefix = "system:open-cluster-management:"
		accounts  = "system:serviceaccount:open-cluster-management:"
		refused   = Kind(-1)
	)
	for _, tc := range []struct {
		name, user string
		groups     []string
		want       Kind
	}{
		{"a person", "alice", []string{"system:authenticated"}, HubUser},
		{"an agent", ocmPrefix + "edge:abc", []string{ocmPrefix + "edge", ocm.AllClustersGroup}, Agent},
		{"an add-on", ocmPrefix + "cluster:edge:addon:web:agent:web", []string{ocmPrefix + "cluster:edge:addon:web", ocmPrefix + "addon:web"}, HubUser},
		{"a join token", accounts + "agent-registration-bootstrap-abc", nil, JoinToken},
		{"clusteradm's token", accounts + "agent-registration-bootstrap", nil, JoinToken},
		{"another account in the tokens' namespace", accounts + "agent-registration-bootstrapper", nil, HubUser},
		{"a bootstrap token for joining", "system:bootstrap:abc", []string{ocm.BootstrapGroup}, BootstrapToken},
		{"a node's bootstrap token", "system:bootstrap:abc", []string{"system:bootstrappers"}, HubUser},
		{"a stranger in a cluster's group", "mallory", []string{ocmPrefix + "edge"}, refused},
		{"a stranger in the group of all agents", "system:serviceaccount:edge:agent", []string{ocm.AllClustersGroup}, refused},
		{"a stranger in the group for joining", "mallory", []string{ocm.BootstrapGroup}, refused},
		{"an agent's name without the agent", ocmPrefix + "edge", nil, refused},
		{"an agent's name with a further part", ocmPrefix + "edge:abc:def", nil, refused},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c, err := Identify(authenticationv1.UserInfo{Username: tc.user, Groups: tc.groups})
			got := c.Kind
			if err != nil {
				got = refused
			}
			if got != tc.want {
				t.Errorf("got the kind %d and the error %v, want the kind %d", got, err, tc.want)
			}
		})
	}
}
