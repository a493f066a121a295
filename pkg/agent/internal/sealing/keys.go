// Package sealing keeps the keys that open the cluster's sealed Secrets.
package sealing

import (
	"context"
	"fmt"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// The keys of the Secret. The previous key opens the works that the hub has yet to seal anew.
const currentField, previousField = "current.key", "previous.key"

// Keys is the agent's sealing keys.
type Keys struct {
	secrets corev1client.SecretInterface
	// agent gives the name that the hub knows the agent by.
	agent func() string
	// ring has the current key first.
	ring atomic.Pointer[[]seal.PrivateKey]
}

// Load reads the keys, and makes one if there is none.
func Load(ctx context.Context, secrets corev1client.SecretInterface, agent func() string) (*Keys, error) {
	k := &Keys{secrets: secrets, agent: agent}
	return k, k.load(ctx, "")
}

// load first replaces a current key that is missing, damaged or has the ID retire.
func (k *Keys) load(ctx context.Context, retire string) error {
	secret, err := k.secrets.Get(ctx, layout.SealingSecret, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: layout.SealingSecret}}
		err = nil
	}
	if err == nil {
		if current, damaged := seal.ParseKey(secret.Data[currentField]); damaged != nil || current.Public().ID() == retire {
			err = k.replace(ctx, secret)
		}
	}
	if err != nil {
		return fmt.Errorf("load Secret %s: %w", layout.SealingSecret, err)
	}
	var ring []seal.PrivateKey
	for _, field := range []string{currentField, previousField} {
		if key, err := seal.ParseKey(secret.Data[field]); err == nil {
			ring = append(ring, key)
		}
	}
	k.ring.Store(&ring)
	return nil
}

func (k *Keys) replace(ctx context.Context, secret *corev1.Secret) error {
	key, err := seal.NewKey()
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{currentField: key, previousField: secret.Data[currentField]}
	if secret.ResourceVersion == "" {
		_, err = k.secrets.Create(ctx, secret, metav1.CreateOptions{})
	} else {
		_, err = k.secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	return err
}

// All returns the keys to try on an envelope.
func (k *Keys) All() []seal.PrivateKey {
	return *k.ring.Load()
}

// Offer returns the claim with the current public key, after replacing that key if the hub asks for it.
func (k *Keys) Offer(ctx context.Context, cluster *clusterv1.ManagedCluster) clusterv1.ManagedClusterClaim {
	if retire := state.Rekey.Of(cluster); retire == k.All()[0].Public().ID() {
		if err := k.load(ctx, retire); err != nil {
			klog.FromContext(ctx).Error(err, "Cannot replace the sealing key, will retry")
		}
	}
	return clusterv1.ManagedClusterClaim{Name: fleet.ClaimSealingKey, Value: seal.Offer(k.agent(), k.All()[0].Public())}
}
