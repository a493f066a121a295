package join

import (
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-fleet/espalier/internal/protocol/caller"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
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
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: ocm.TokenNamespace, Name: t.AccountName()}}
	state.Token.Write(account, t.ID)
	state.Expires.Write(account, t.Expires)
	if t.Cluster != "" {
		state.TokenCluster.Write(account, t.Cluster)
	}
	if t.AutoAccept {
		state.TokenAutoAccept.Set(account)
	}
	return account
}

// Binding gives the token its rights.
func (t Token) Binding() *rbacv1.ClusterRoleBinding {
	account := t.Account()
	return &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: t.BindingName(), Labels: account.Labels},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: ocm.BootstrapRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
	}
}

// TokenOf is the inverse of Account. A token whose end is unreadable counts as expired, and never as one without an end.
func TokenOf(account *corev1.ServiceAccount) Token {
	expires, err := state.Expires.ReadOrZero(account)
	if err != nil {
		expires = time.Unix(0, 0).UTC()
	}
	return Token{
		ID:         state.Token.Of(account),
		Cluster:    state.TokenCluster.Of(account),
		AutoAccept: state.TokenAutoAccept.IsSet(account),
		Expires:    expires,
		UID:        account.UID,
	}
}

// TokenAccount returns the service account of the join token that a request came with, if it came with one.
func TokenAccount(csr *certificatesv1.CertificateSigningRequest) (string, bool) {
	requester, err := caller.OfRequest(csr)
	return requester.Account, err == nil && requester.Kind == caller.JoinToken
}
