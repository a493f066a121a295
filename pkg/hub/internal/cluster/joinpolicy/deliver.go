package joinpolicy

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// tokenLifetime is short because another token follows for as long as the cluster has not joined.
const tokenLifetime = time.Hour

// tokenPrefix begins the IDs of these tokens, and of no others.
const tokenPrefix = "capi-"

// accountOf finds the token that a policy has made for a cluster, or nil.
func (r reconciler) accountOf(ctx context.Context, cluster string) (*corev1.ServiceAccount, error) {
	var accounts corev1.ServiceAccountList
	if err := r.hub.List(ctx, &accounts, client.InNamespace(ocm.TokenNamespace), client.HasLabels{state.Token.Name}); err != nil {
		return nil, fmt.Errorf("list the join tokens: %w", err)
	}
	for i := range accounts.Items {
		if token := join.TokenOf(&accounts.Items[i]); token.Cluster == cluster && strings.HasPrefix(token.ID, tokenPrefix) {
			return &accounts.Items[i], nil
		}
	}
	return nil, nil
}

// carriers are the Secret with the agent's manifests, and the ClusterResourceSet that has Cluster API apply them.
func carriers(cluster *unstructured.Unstructured) (secret *corev1.Secret, set *unstructured.Unstructured) {
	name := capi.JoinResourceSet(cluster.GetName())
	owners := []metav1.OwnerReference{{APIVersion: cluster.GetAPIVersion(), Kind: cluster.GetKind(), Name: cluster.GetName(), UID: cluster.GetUID()}}
	secret = &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: cluster.GetNamespace(), Name: name, OwnerReferences: owners},
		Type:       "addons." + capi.Group + "/resource-set",
	}
	set = manifest.New("addons."+cluster.GetAPIVersion(), "ClusterResourceSet", cluster.GetNamespace(), name, map[string]any{"spec": map[string]any{
		// A token that replaces an expired one must be applied too.
		"strategy":        "Reconcile",
		"clusterSelector": map[string]any{"matchLabels": map[string]any{state.Joining.Name: cluster.GetName()}},
		"resources":       []any{map[string]any{"kind": "Secret", "name": name}},
	}})
	set.SetOwnerReferences(owners)
	return secret, set
}

// deliver writes nothing while the token that was delivered lasts.
func (r reconciler) deliver(ctx context.Context, policy *fleet.JoinPolicy, cluster *unstructured.Unstructured, managed *clusterv1.ManagedCluster) error {
	account, err := r.ensureAccount(ctx, policy, managed.Name)
	if err != nil {
		return err
	}
	delivery := fmt.Sprintf("%s/%s/%d", account.UID, cluster.GetUID(), policy.Generation)
	if state.JoinDelivered.Of(managed) != delivery {
		if err := r.writeCarriers(ctx, policy, cluster, account); err != nil {
			return err
		}
		if err := write.Change(ctx, r.hub, managed, func() { state.JoinDelivered.Write(managed, delivery) }); err != nil {
			return err
		}
	}
	return r.mark(ctx, cluster, func(marked client.Object) { state.Joining.Write(marked, cluster.GetName()) })
}

// ensureAccount gives the token the policy as its owner, so that deleting that revokes it.
func (r reconciler) ensureAccount(ctx context.Context, policy *fleet.JoinPolicy, cluster string) (*corev1.ServiceAccount, error) {
	account, err := r.accountOf(ctx, cluster)
	if account != nil || err != nil {
		return account, err
	}
	token := join.Token{ID: tokenPrefix + strings.ToLower(rand.Text()[:8]), Cluster: cluster, AutoAccept: true}
	token.Expires = r.hub.Clock.Now().Add(tokenLifetime).UTC().Truncate(time.Second)
	account = token.Account()
	account.OwnerReferences = []metav1.OwnerReference{{APIVersion: fleet.GroupVersion.String(), Kind: "JoinPolicy", Name: policy.Name, UID: policy.UID}}
	if err := r.hub.Create(ctx, account); err != nil {
		return nil, fmt.Errorf("make its token: %w", err)
	}
	return account, nil
}

func (r reconciler) writeCarriers(ctx context.Context, policy *fleet.JoinPolicy, cluster *unstructured.Unstructured, account *corev1.ServiceAccount) error {
	agent, err := r.agentFor(ctx, policy, cluster)
	if err != nil {
		return err
	}
	token := join.TokenOf(account)
	if err := r.hub.Live.Create(ctx, token.Binding()); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("give its token its rights: %w", err)
	}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))}}
	if err := r.hub.Live.SubResource("token").Create(ctx, account, request); err != nil {
		return fmt.Errorf("get its token: %w", err)
	}
	agent.Cluster = token.Cluster
	agent.Hub.Token = request.Status.Token
	objects, err := agent.SelfManaged()
	if err != nil {
		return err
	}

	secret, set := carriers(cluster)
	manifests, err := json.Marshal(objects)
	if err != nil {
		return err
	}
	secret.Data = map[string][]byte{"agent.json": manifests}
	if err = r.hub.Live.Create(ctx, secret); apierrors.IsAlreadyExists(err) {
		err = r.hub.Live.Update(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("write Secret %s: %w", secret.Name, err)
	}
	if err := r.hub.Live.Apply(ctx, client.ApplyConfigurationFromUnstructured(set), client.FieldOwner(layout.Hub), client.ForceOwnership); err != nil {
		return fmt.Errorf("write ClusterResourceSet %s: %w", set.GetName(), err)
	}
	return nil
}

// agentFor lacks the cluster's name and the token.
func (r reconciler) agentFor(ctx context.Context, policy *fleet.JoinPolicy, cluster *unstructured.Unstructured) (steps.Agent, error) {
	ownCA, caErr := r.setting(ctx, "kube-root-ca.crt", corev1.ServiceAccountRootCAKey)
	recordedImage, imageErr := r.setting(ctx, layout.Hub, layout.AgentImageKey)
	if err := errors.Join(caErr, imageErr); err != nil {
		return steps.Agent{}, err
	}
	pods := &steps.Pods{Image: cmp.Or(policy.Spec.AgentImage, recordedImage)}
	if pods.Image == "" {
		return steps.Agent{}, errors.New("the hub knows no image of the agent: set spec.agentImage")
	}
	if ptr.Deref(policy.Spec.HostNetwork, true) {
		// The cluster's Service address may need the network that is yet to come.
		endpoint := fmt.Sprint("https://", capi.Fact(cluster, "controlPlaneEndpoint"))
		pods.Settings = map[string]string{state.HostNetwork.Name: "true", state.APIServer.Name: endpoint}
	}
	hub := hublink.Endpoint{Name: "hub", Server: policy.Spec.HubAPIServer, CA: policy.Spec.HubCAData}
	if len(hub.CA) == 0 {
		hub.CA = []byte(ownCA)
	}
	return steps.Agent{Hub: &hublink.Link{Endpoint: hub}, Pods: pods}, nil
}

// setting reads a ConfigMap beside the join tokens. It is empty if there is none.
func (r reconciler) setting(ctx context.Context, name, key string) (string, error) {
	configMap, err := control.Find[corev1.ConfigMap](ctx, r.hub.Live, ocm.TokenNamespace, name)
	if configMap == nil {
		return "", err
	}
	return configMap.Data[key], nil
}

// finish marks the Cluster last, for that is the sign that nothing is left to withdraw. What was applied stays on the cluster.
func (r reconciler) finish(ctx context.Context, cluster *unstructured.Unstructured, managed *clusterv1.ManagedCluster) error {
	account, err := r.accountOf(ctx, managed.Name)
	if err != nil {
		return err
	}
	secret, set := carriers(cluster)
	var used []client.Object
	if account != nil {
		used = append(used, join.TokenOf(account).Binding(), account)
	}
	if state.JoinDelivered.On(managed) {
		used = append(used, set, secret)
	}
	for _, object := range used {
		if err := r.hub.Live.Delete(ctx, object); client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
			return fmt.Errorf("withdraw its token: %w", err)
		}
	}
	return r.mark(ctx, cluster, func(marked client.Object) {
		state.Joining.Remove(marked)
		state.Joined.Set(marked)
	})
}

func (r reconciler) mark(ctx context.Context, cluster *unstructured.Unstructured, change func(client.Object)) error {
	marked := cluster.DeepCopy()
	change(marked)
	if !state.Joining.Differs(cluster, marked) && !state.Joined.Differs(cluster, marked) {
		return nil
	}
	if err := r.hub.Live.Patch(ctx, marked, client.MergeFrom(cluster)); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("mark the Cluster: %w", err)
	}
	return nil
}
