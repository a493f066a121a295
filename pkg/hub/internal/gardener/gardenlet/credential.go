package gardenlet

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	// A credential can get the certificate of any Seed, so it lives only as long as a gardenlet
	// waits for one, plus a crash loop's pause. While it is needed, another follows.
	tokenLifetime   = 20 * time.Minute
	accountLifetime = 10 * time.Minute

	bootstrapperRole = "gardener.cloud:system:seed-bootstrapper"
)

// issued is the note on the work that carries a credential. This is a stored format.
type issued struct {
	Mode    fleet.Bootstrap `json:"mode"`
	Until   time.Time       `json:"until"`
	Address string          `json:"address,omitempty"`
}

// parseIssued fails for a work without a note, or with a damaged one. Its credential is then replaced.
func parseIssued(note string) (issued, error) {
	var i issued
	err := json.Unmarshal([]byte(note), &i)
	return i, err
}

// A new gardenlet may delete only a credential under these very names, and crashes on any other.

func tokenID(seed string) string {
	return fmt.Sprintf("%.3x", sha256.Sum256([]byte(gardenlet.GardenNamespace+"--"+strings.TrimPrefix(seed, "self-hosted-shoot-"))))
}

func tokenSecret(seed string) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "bootstrap-token-" + tokenID(seed)},
		Type:       corev1.SecretTypeBootstrapToken,
	}
}

func bootstrapAccount(seed string) (*corev1.ServiceAccount, *rbacv1.ClusterRoleBinding) {
	account := &corev1.ServiceAccount{
		ObjectMeta:                   metav1.ObjectMeta{Namespace: gardenlet.GardenNamespace, Name: "gardenlet-bootstrap-" + seed},
		AutomountServiceAccountToken: new(false),
	}
	return account, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: bootstrapperRole + ":" + account.Namespace + ":" + account.Name},
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: bootstrapperRole},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}},
	}
}

func (d *Deployer) issueCredential(ctx context.Context) error {
	endpoint := d.garden.Endpoint
	if d.state.Address != "" {
		endpoint.Server = d.state.Address
		endpoint.ServerName = ""
	} else if err := d.checkOwnAddress(ctx); err != nil {
		return err
	}
	if err := d.Pipeline.CanSeal(); err != nil {
		return err
	}
	if err := d.revoke(ctx); err != nil {
		return err
	}
	mint := d.mintToken
	if d.mode() == fleet.BootstrapServiceAccount {
		mint = d.mintAccountToken
	}
	token, until, err := mint(ctx)
	if apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return reason.Faultf(reason.BootstrapRefused, "the garden does not let the hub make a bootstrap credential: %v", err)
	} else if err != nil {
		return fmt.Errorf("make a bootstrap credential in the garden: %w", err)
	}
	kubeconfig, err := endpoint.Kubeconfig(clientcmdapi.AuthInfo{Token: token})
	if err != nil {
		return err
	}
	objects, configs := createdOnly(true)
	objects = append(
		objects,
		manifest.New(
			"v1",
			"Secret",
			gardenlet.GardenNamespace,
			gardenlet.GardenletBootstrapSecret,
			map[string]any{"stringData": map[string]any{ocm.KubeconfigKey: string(kubeconfig)}},
		),
	)
	note, _ := json.Marshal(issued{d.mode(), until.UTC(), d.state.Address}) // It holds only strings and a time.
	return d.Pipeline.PutSide(ctx, roleCredential, string(note), objects, configs)
}

func (d *Deployer) mintToken(ctx context.Context) (token string, until time.Time, err error) {
	const length = 16
	secret := tokenSecret(d.Cluster.Name)
	id := tokenID(d.Cluster.Name)
	value := strings.ToLower(rand.Text()[:length])
	until = d.Hub.Clock.Now().Add(tokenLifetime).Truncate(time.Second)
	secret.StringData = map[string]string{
		"token-id": id, "token-secret": value, "expiration": until.UTC().Format(time.RFC3339),
		"description":                    fmt.Sprintf("Bootstraps the gardenlet of ManagedClusterAddOn %s/%s.", d.AddOn.Namespace, d.AddOn.Name),
		"usage-bootstrap-authentication": "true", "usage-bootstrap-signing": "true",
	}
	return id + "." + value, until, d.garden.Create(ctx, secret)
}

func (d *Deployer) mintAccountToken(ctx context.Context) (token string, until time.Time, err error) {
	account, binding := bootstrapAccount(d.Cluster.Name)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(accountLifetime.Seconds()))}}
	until = d.Hub.Clock.Now().Add(accountLifetime).Truncate(time.Second)
	if err = cmp.Or(d.garden.Create(ctx, account), d.garden.Create(ctx, binding)); err == nil {
		err = d.garden.SubResource("token").Create(ctx, account, request)
	}
	return request.Status.Token, until, err
}

// revoke deletes the credentials of both modes in the garden. The hub need not have the rights for the mode that it does not use.
func (d *Deployer) revoke(ctx context.Context) error {
	account, binding := bootstrapAccount(d.Cluster.Name)
	for object, mode := range map[client.Object]fleet.Bootstrap{tokenSecret(d.Cluster.Name): fleet.BootstrapToken, account: fleet.BootstrapServiceAccount, binding: fleet.BootstrapServiceAccount} {
		switch err := client.IgnoreNotFound(d.garden.Delete(ctx, object)); {
		case apierrors.IsForbidden(err) && mode == d.mode():
			return reason.Faultf(reason.BootstrapRefused, "the garden does not let the hub manage bootstrap credentials: %v", err)
		case err != nil && !apierrors.IsForbidden(err):
			return fmt.Errorf("withdraw the bootstrap credential: %w", err)
		}
	}
	return nil
}

// withdrawCredential deletes the work last, for that is the sign that there is something to withdraw.
func (d *Deployer) withdrawCredential(ctx context.Context) error {
	if work, _ := d.Pipeline.Side(roleCredential); work == nil || work.DeletionTimestamp != nil {
		return nil
	}
	if err := d.revoke(ctx); err != nil {
		return err
	}
	return d.dropSide(ctx, roleCredential)
}
