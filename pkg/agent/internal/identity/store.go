package identity

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/keyutil"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

const pendingKeyKey = "pending.key"

// store is the agent's three Secrets. It watches the two that people edit.
type store struct {
	secrets corev1client.SecretInterface
	mirrors map[string]*watchcache.Mirror[*corev1.Secret]
}

func newStore(secrets corev1client.SecretInterface, changed timing.Signal) *store {
	s := &store{secrets: secrets, mirrors: map[string]*watchcache.Mirror[*corev1.Secret]{}}
	for _, name := range []string{ocm.BootstrapSecret, ocm.CredentialSecret} {
		s.mirrors[name] = watchcache.NewMirror(secrets, &corev1.Secret{}, watchcache.Selection{Name: name})
		s.mirrors[name].OnChange(func(*corev1.Secret) { changed.Notify() })
	}
	return s
}

func (s *store) sync(ctx context.Context) bool {
	for _, mirror := range s.mirrors {
		go mirror.Run(ctx)
	}
	return s.mirrors[ocm.BootstrapSecret].WaitSynced(ctx) && s.mirrors[ocm.CredentialSecret].WaitSynced(ctx)
}

// get returns nil for a missing Secret.
func (s *store) get(name string) *corev1.Secret {
	secret, _ := s.mirrors[name].Get(ocm.AgentNamespace, name)
	return secret
}

// update reads a Secret afresh, lets change edit it, and writes it if that made a difference.
func (s *store) update(ctx context.Context, name string, change func(*corev1.Secret)) error {
	secret, err := s.secrets.Get(ctx, name, metav1.GetOptions{})
	missing := apierrors.IsNotFound(err)
	if missing {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}
	} else if err != nil {
		return err
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}
	before := secret.DeepCopy()
	change(secret)
	switch {
	case missing:
		secret, err = s.secrets.Create(ctx, secret, metav1.CreateOptions{})
	case !equality.Semantic.DeepEqual(before, secret):
		secret, err = s.secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	if mirror := s.mirrors[name]; err == nil && mirror != nil {
		mirror.Wrote(secret)
	}
	return err
}

func (s *store) identityKey(ctx context.Context) (ed25519.PrivateKey, error) {
	var seed []byte
	err := s.update(ctx, layout.IdentitySecret, func(secret *corev1.Secret) {
		seed = secret.Data[layout.IdentityKey]
		if len(seed) == 0 {
			seed = make([]byte, ed25519.SeedSize)
			_, _ = rand.Read(seed) // It never fails.
			secret.Data[layout.IdentityKey] = seed
		}
	})
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("its key %s is damaged: restore it, or delete the Secret to join as a new agent", layout.IdentityKey)
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// pendingKey returns the key for the next certificate. It is replaced once it has become the current one's.
func (s *store) pendingKey(ctx context.Context, identity ed25519.PrivateKey) ([]byte, error) {
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, err
	}
	var inUse []byte
	if credential := s.get(ocm.CredentialSecret); credential != nil {
		inUse = credential.Data[corev1.TLSPrivateKeyKey]
	}
	err = s.update(ctx, layout.IdentitySecret, func(secret *corev1.Secret) {
		if pending := secret.Data[pendingKeyKey]; len(pending) > 0 && !bytes.Equal(pending, inUse) {
			key = pending
		}
		secret.Data[pendingKeyKey] = key
		secret.Data[layout.IdentityKey] = identity.Seed() // Restores a Secret that was deleted meanwhile.
	})
	return key, err
}

func (s *store) dropPendingKey(ctx context.Context) error {
	return s.update(ctx, layout.IdentitySecret, func(secret *corev1.Secret) { delete(secret.Data, pendingKeyKey) })
}
