package deliver

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// hashKey keeps the hashes on a work from confirming a guess at what went into it.
type hashKey struct {
	secret []byte
	made   time.Time
}

func loadHashKey(ctx context.Context, live client.Client) (hashKey, error) {
	const field = "key"
	secret, err := control.Find[corev1.Secret](ctx, live, ocm.HubNamespace, layout.HashKeySecret)
	if secret == nil && err == nil {
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: ocm.HubNamespace, Name: layout.HashKeySecret},
			Data:       map[string][]byte{field: []byte(rand.Text())},
		}
		err = live.Create(ctx, secret)
	}
	if err != nil {
		return hashKey{}, fmt.Errorf("load Secret %s: %w", layout.HashKeySecret, err)
	}
	return hashKey{secret: secret.Data[field], made: secret.CreationTimestamp.Time}, nil
}

// id tells keys apart, and gives none away.
func (k hashKey) id() string {
	const length = 8
	return k.sum()[:length]
}

func (k hashKey) sum(parts ...any) string {
	return base64.RawURLEncoding.EncodeToString(k.mac(parts))
}

// contentName is the same whenever an add-on has the same content, and no cluster can work it out.
func (k hashKey) contentName(addOn, digest string) string {
	return hex.EncodeToString(k.mac([]any{fleet.SharedContentResource, addOn, digest}))
}

func (k hashKey) mac(parts []any) []byte {
	mac := hmac.New(sha256.New, k.secret)
	_ = json.NewEncoder(mac).Encode(parts) // API types always encode.
	return mac.Sum(nil)[:16]
}
