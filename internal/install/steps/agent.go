package steps

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Membership is what a cluster knows of an earlier join. Its fields are empty if there was none.
type Membership struct {
	Cluster string
	Agent   string
	// Server is the hub that it has a certificate for.
	Server string
	// Adopted means that this certificate was issued to OCM's agent.
	Adopted bool
}

// ReadMembership looks at a managed cluster.
func ReadMembership(ctx context.Context, c client.Client) (Membership, error) {
	var settings corev1.ConfigMap
	var identity, credential corev1.Secret
	if err := errors.Join(
		client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.Agent}, &settings)),
		client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.IdentitySecret}, &identity)),
		client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: ocm.CredentialSecret}, &credential)),
	); err != nil {
		return Membership{}, err
	}
	m := Membership{Cluster: cmp.Or(settings.Data[ocm.ClusterNameKey], string(credential.Data[ocm.ClusterNameKey]))}
	if seed := identity.Data[layout.IdentityKey]; len(seed) == ed25519.SeedSize {
		m.Agent = join.AgentName(ed25519.NewKeyFromSeed(seed))
	}
	if link, err := hublink.FromSecret(credential.Data); err == nil {
		m.Server = link.Server
		name := string(credential.Data[ocm.AgentNameKey])
		m.Adopted = name != "" && !join.IsAgentName(name)
	}
	return m, nil
}

// Agent is how an agent is to be installed.
type Agent struct {
	Cluster string
	// Hub is nil to keep the last join's.
	Hub *hublink.Link
	// Pods is nil for an agent that runs elsewhere.
	Pods     *Pods
	TakeOver bool
}

func (a Agent) klusterlet(k *operatorv1.Klusterlet) *operatorv1.Klusterlet {
	k.Name = layout.Installation
	k.Annotations = labels.Merge(k.Annotations, a.Pods.Settings)
	k.Spec.ClusterName = a.Cluster
	k.Spec.Namespace = ocm.AgentNamespace
	k.Spec.DeployOption.Mode = operatorv1.InstallModeSingleton
	k.Spec.ImagePullSpec = cmp.Or(a.Pods.Image, k.Spec.ImagePullSpec)
	return k
}

// settings are what a join leaves for the agent.
func (a Agent) settings(joinID string) ([]*unstructured.Unstructured, error) {
	if a.Hub == nil {
		return nil, nil
	}
	kubeconfig, err := a.Hub.Kubeconfig(clientcmdapi.AuthInfo{Token: a.Hub.Token})
	bootstrap := kubeconfigSecret(ocm.AgentNamespace, ocm.BootstrapSecret, kubeconfig)
	if joinID != "" {
		bootstrap.SetAnnotations(map[string]string{state.JoinID.Name: joinID})
	}
	return []*unstructured.Unstructured{
		bootstrap,
		manifest.New("v1", "ConfigMap", ocm.AgentNamespace, layout.Agent, map[string]any{"data": map[string]any{ocm.ClusterNameKey: a.Cluster}}),
	}, err
}

func kubeconfigSecret(namespace, name string, kubeconfig []byte) *unstructured.Unstructured {
	return manifest.New("v1", "Secret", namespace, name, map[string]any{"data": map[string]any{ocm.KubeconfigKey: base64.StdEncoding.EncodeToString(kubeconfig)}})
}

// Manifests is the installation for another tool to apply and keep.
func (a Agent) Manifests() ([]*unstructured.Unstructured, error) {
	objects, err := operator.AgentPods(a.klusterlet(&operatorv1.Klusterlet{}), unmanaged)
	if err != nil {
		return nil, err
	}
	settings, err := a.settings("")
	// The Deployment is last, and its pod needs them.
	return slices.Insert(objects, len(objects)-1, settings...), err
}

// SelfManaged is the installation for another tool to apply once. The agent then keeps it, as after Install.
func (a Agent) SelfManaged() ([]*unstructured.Unstructured, error) {
	klusterlet := a.klusterlet(&operatorv1.Klusterlet{})
	objects, err := operator.AgentPods(klusterlet, operator.Surroundings{Replicas: 1})
	if err != nil {
		return nil, err
	}
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&klusterlet.Spec)
	if err != nil {
		return nil, err
	}
	owner := manifest.New(operatorv1.GroupVersion.String(), "Klusterlet", "", klusterlet.Name, map[string]any{"spec": spec})
	owner.SetAnnotations(klusterlet.Annotations)
	settings, err := a.settings("")
	return slices.Insert(objects, len(objects)-1, append(settings, owner)...), err
}

// Install installs or upgrades the agent. The id that it returns, if there is a
// new join, shows in the agent's status once the agent has acted on that.
func (a Agent) Install(ctx context.Context, c Cluster) (joinID string, err error) {
	klusterlet := &operatorv1.Klusterlet{ObjectMeta: metav1.ObjectMeta{Name: layout.Installation}}
	if err := cmp.Or(stockAgent.check(ctx, c, a.TakeOver), agentPods.check(ctx, c, klusterlet, a.Pods)); err != nil {
		return "", err
	}
	if a.TakeOver {
		if err := a.checkAdoptable(ctx, c, klusterlet); err != nil {
			return "", err
		}
	}
	objects, err := operator.ExternalAgent()
	if a.Pods != nil {
		var around operator.Surroundings
		if around, err = c.applier.Survey(ctx, ocm.AgentNamespace, layout.Agent); err == nil {
			objects, err = operator.AgentPods(a.klusterlet(klusterlet), around)
		}
	}
	if err != nil {
		return "", err
	}
	if a.Hub != nil {
		joinID = rand.Text()
	}
	settings, err := a.settings(joinID)
	if err != nil {
		return "", err
	}
	if objects, err = c.prepare(ctx, objects, stockAgent, a.TakeOver); err != nil {
		return "", err
	}
	if err := Apply(ctx, c, settings...); err != nil {
		return "", fmt.Errorf("write the agent's settings: %w", err)
	}
	if a.Pods != nil {
		if err := agentPods.store(ctx, c, klusterlet, func() { a.klusterlet(klusterlet) }, objects); err != nil {
			return "", err
		}
	}
	return joinID, c.apply(ctx, objects...)
}
