package join

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// TokenLabel marks a token's service account and binding; its value is the token's id.
const TokenLabel = fleet.GroupName + "/token"

const (
	tokenCluster    = fleet.GroupName + "/cluster"
	tokenAutoAccept = fleet.GroupName + "/auto-accept"
	tokenExpires    = fleet.GroupName + "/expires"
	accountUser     = "system:serviceaccount:" + ocm.TokenNamespace + ":"
)

// Token describes a join token. Its secret is not kept anywhere.
type Token struct {
	ID string `json:"id"`
	// Cluster is the only name that the token may join under, if set.
	Cluster    string `json:"cluster,omitempty"`
	AutoAccept bool   `json:"autoAccept"`
	// Expires is zero for the account that clusteradm draws its tokens from.
	Expires time.Time `json:"expires,omitzero"`
	UID     types.UID `json:"-"`
}

// AccountName is the name of the token's service account.
func (t Token) AccountName() string {
	return ocm.BootstrapAccount + "-" + t.ID
}

// BindingName is the name of the ClusterRoleBinding that gives the token its rights.
func (t Token) BindingName() string {
	return ocm.BootstrapRole + ":" + t.ID
}

// Expired reports whether the token's time is over.
func (t Token) Expired(now time.Time) bool {
	return !t.Expires.IsZero() && !now.Before(t.Expires)
}

// Account is the token as it is stored.
func (t Token) Account() *corev1.ServiceAccount {
	annotations := map[string]string{tokenExpires: t.Expires.UTC().Format(time.RFC3339)}
	if t.Cluster != "" {
		annotations[tokenCluster] = t.Cluster
	}
	if t.AutoAccept {
		annotations[tokenAutoAccept] = "true"
	}
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{
		Namespace:   ocm.TokenNamespace,
		Name:        t.AccountName(),
		Labels:      map[string]string{TokenLabel: t.ID},
		Annotations: annotations,
	}}
}

// TokenOf is the inverse of Account.
func TokenOf(account *corev1.ServiceAccount) Token {
	expires, _ := time.Parse(time.RFC3339, account.Annotations[tokenExpires])
	return Token{
		ID:         account.Labels[TokenLabel],
		Cluster:    account.Annotations[tokenCluster],
		AutoAccept: account.Annotations[tokenAutoAccept] == "true",
		Expires:    expires,
		UID:        account.UID,
	}
}

// TokenAccount returns the service account behind user, if it is a join token's.
func TokenAccount(user string) (string, bool) {
	account, ok := strings.CutPrefix(user, accountUser)
	return account, ok && (account == ocm.BootstrapAccount || strings.HasPrefix(account, ocm.BootstrapAccount+"-"))
}

// IsBootstrapToken reports whether the caller used a Kubernetes bootstrap
// token for joining, as "clusteradm init --use-bootstrap-token" makes.
func IsBootstrapToken(user string, groups []string) bool {
	return strings.HasPrefix(user, "system:bootstrap:") && slices.Contains(groups, ocm.BootstrapGroup)
}
