package install

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/hublink"
	"github.com/espalier-fleet/espalier/internal/join"
	"github.com/espalier-fleet/espalier/internal/layout"
	"github.com/espalier-fleet/espalier/internal/ocm"
)

// Membership is what a cluster knows of an earlier join. Its fields are empty if there was none.
type Membership struct {
	Cluster string
	Agent   string
}

// ReadMembership looks at a managed cluster.
func ReadMembership(ctx context.Context, c client.Client) (Membership, error) {
	var settings corev1.ConfigMap
	var identity corev1.Secret
	if err := errors.Join(
		client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.Agent}, &settings)),
		client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.IdentitySecret}, &identity)),
	); err != nil {
		return Membership{}, err
	}
	m := Membership{Cluster: settings.Data[ocm.ClusterNameKey]}
	if seed := identity.Data[layout.IdentityKey]; len(seed) == ed25519.SeedSize {
		m.Agent = join.AgentName(ed25519.NewKeyFromSeed(seed))
	}
	return m, nil
}

// Agent installs or upgrades all that an agent process needs. The id that it
// returns shows in the agent's status once the agent has acted on this join.
func Agent(ctx context.Context, c client.Client, cluster string, hub hublink.Link) (joinID string, err error) {
	if err := refuseBesideOCM(ctx, c, "klusterlet"); err != nil {
		return "", err
	}
	crds, crdsErr := load("crds/agent")
	objects, objectsErr := load("agent")
	kubeconfig, kubeconfigErr := hub.Kubeconfig(clientcmdapi.AuthInfo{Token: hub.Token})
	if err := errors.Join(crdsErr, objectsErr, kubeconfigErr); err != nil {
		return "", err
	}
	if err := applyCRDs(ctx, c, crds); err != nil {
		return "", err
	}
	if err := Apply(ctx, c, objects...); err != nil {
		return "", err
	}
	joinID = rand.Text()
	bootstrap := corev1apply.Secret(ocm.BootstrapSecret, ocm.AgentNamespace).
		WithAnnotations(map[string]string{layout.AnnotationJoinID: joinID}).
		WithData(map[string][]byte{ocm.KubeconfigKey: kubeconfig})
	settings := corev1apply.ConfigMap(layout.Agent, ocm.AgentNamespace).WithData(map[string]string{ocm.ClusterNameKey: cluster})
	if err := errors.Join(
		c.Apply(ctx, bootstrap, client.FieldOwner(fieldManager), client.ForceOwnership),
		c.Apply(ctx, settings, client.FieldOwner(fieldManager), client.ForceOwnership),
	); err != nil {
		return "", fmt.Errorf("write the agent's settings: %w", err)
	}
	return joinID, nil
}
