package steps

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	bootstrapTokenID   = "ocmhub"
	bootstrapTokenName = "bootstrap-token-" + bootstrapTokenID
)

// EnsureBootstrapToken makes the token that "clusteradm get token --use-bootstrap-token" prints, unless it exists.
func EnsureBootstrapToken(ctx context.Context, c client.Client) error {
	const length = 16
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceSystem,
			Name:      bootstrapTokenName,
			Labels:    map[string]string{"app": "cluster-manager", state.Installed.Name: layout.Hub},
		},
		Type: corev1.SecretTypeBootstrapToken,
		StringData: map[string]string{
			"token-id":                       bootstrapTokenID,
			"token-secret":                   strings.ToLower(rand.Text()[:length]),
			"usage-bootstrap-authentication": "true",
			"auth-extra-groups":              ocm.BootstrapGroup,
		},
	}
	if err := c.Create(ctx, secret); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("make the bootstrap token: %w", err)
	}
	return nil
}
