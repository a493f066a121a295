package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/storage/names"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/espalier-fleet/espalier/internal/protocol/caller"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

type clusterChange = change[clusterv1.ManagedCluster]

func (h handler) admitCluster(ctx context.Context, request admission.Request) admission.Response {
	var reviewed clusterChange
	response := review(ctx, h, request, func(c clusterChange) ([]right, error) {
		reviewed = c
		// The API server would generate the name only after this, too late for the checks.
		if c.after.Name == "" && c.after.GenerateName != "" {
			c.after.Name = names.SimpleNameGenerator.GenerateName(c.after.GenerateName)
		}
		if !c.by.FromSpoke() {
			restoreIdentity(c)
		}
		rights, err := checkCluster(c)
		if err == nil {
			err = h.checkSurroundings(ctx, c)
		}
		return rights, err
	})
	if !response.Allowed {
		return response
	}
	warnings := holdIdentity(reviewed)
	completed, err := json.Marshal(completeCluster(reviewed, h.limits.LeaseDuration, metav1.Now()))
	if err != nil {
		return admission.Errored(http.StatusInternalServerError, err)
	}
	return admission.PatchResponseFromRaw(request.Object.Raw, completed).WithWarnings(warnings...)
}

// checkSurroundings holds the rules that need another object.
func (h handler) checkSurroundings(ctx context.Context, c clusterChange) error {
	name := c.after.Name
	if c.by.Kind == caller.JoinToken {
		stored, err := control.Find[corev1.ServiceAccount](ctx, h.live, ocm.TokenNamespace, c.by.Account)
		if err != nil {
			return fmt.Errorf("read the join token: %w", err)
		}
		if stored == nil {
			return forbiddenf(`this join token was revoked: make a new one with "espalier token create"`)
		}
		if bound := join.TokenOf(stored).Cluster; bound != "" && bound != name {
			return forbiddenf("this join token is for cluster %q only: join under that name, or make another token", bound)
		}
	}
	if c.before != nil && !accepts(c) {
		return nil
	}
	namespace, err := control.Find[corev1.Namespace](ctx, h.live, "", name)
	if namespace == nil {
		return err
	}
	if err := join.CheckNamespace(namespace); err != nil {
		return forbiddenError{err}
	}
	return nil
}

func checkCluster(c clusterChange) ([]right, error) {
	if c.before == nil || accepts(c) {
		if err := join.CheckName(c.after.Name); err != nil {
			return nil, err
		}
	}
	before := c.before
	if before == nil {
		before = &clusterv1.ManagedCluster{}
	}
	if !equality.Semantic.DeepEqual(before.Spec.ManagedClusterClientConfigs, c.after.Spec.ManagedClusterClientConfigs) {
		for _, config := range c.after.Spec.ManagedClusterClientConfigs {
			if parsed, err := url.Parse(config.URL); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
				return nil, fmt.Errorf("the client config URL %q must look like https://HOST:PORT", config.URL)
			}
		}
	}
	if consent := c.after.Annotations[state.AllowPlainSecrets.Name]; !slices.Contains([]string{"", "true", "false"}, consent) {
		return nil, fmt.Errorf(`the annotation %s is %q, and must be "true" or "false": correct it`, state.AllowPlainSecrets.Name, consent)
	}
	if c.after.Spec.LeaseDurationSeconds < 0 {
		return nil, errors.New("spec.leaseDurationSeconds must not be negative")
	}
	if c.by.FromSpoke() {
		return nil, checkSpokeChange(c)
	}
	if c.before != nil {
		if err := checkTaintTimes(c.before.Spec.Taints, c.after.Spec.Taints); err != nil {
			return nil, err
		}
	}
	return clusterRights(c, before), nil
}

func accepts(c clusterChange) bool {
	return c.after.Spec.HubAcceptsClient && (c.before == nil || !c.before.Spec.HubAcceptsClient)
}

// checkSpokeChange lets an agent or a join token set client configs and its own annotations, and nothing else.
func checkSpokeChange(c clusterChange) error {
	before := c.before
	if before == nil {
		// The hub replaces the lease duration, whatever was asked for.
		before = &clusterv1.ManagedCluster{Spec: clusterv1.ManagedClusterSpec{LeaseDurationSeconds: c.after.Spec.LeaseDurationSeconds}}
	}
	hubsPart := func(cluster *clusterv1.ManagedCluster) (governed, clusterv1.ManagedClusterSpec) {
		part := governedOf(cluster.ObjectMeta)
		spec := cluster.Spec
		part.Annotations = maps.Clone(part.Annotations)
		maps.DeleteFunc(part.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, ocm.AgentKeyPrefix) })
		spec.ManagedClusterClientConfigs = nil
		return part, spec
	}
	oldMeta, oldSpec := hubsPart(before)
	newMeta, newSpec := hubsPart(c.after)
	if !equality.Semantic.DeepEqual(oldMeta, newMeta) || !equality.Semantic.DeepEqual(oldSpec, newSpec) {
		return forbiddenf(
			"an agent or join token may set only spec.managedClusterClientConfigs and annotations under %s: make this change as a user of the hub",
			ocm.AgentKeyPrefix,
		)
	}
	return nil
}

// governed is the metadata that a writer can choose.
type governed struct {
	Labels, Annotations map[string]string
	Finalizers          []string
	Owners              []metav1.OwnerReference
}

func governedOf(object metav1.ObjectMeta) governed {
	return governed{Labels: object.Labels, Annotations: object.Annotations, Finalizers: object.Finalizers, Owners: object.OwnerReferences}
}

func checkTaintTimes(before, after []clusterv1.Taint) error {
	for _, taint := range after {
		if known := sameTaint(before, taint); !taint.TimeAdded.IsZero() && (known == nil || !known.TimeAdded.Equal(&taint.TimeAdded)) {
			return fmt.Errorf("the hub sets timeAdded of taint %q: leave that field out", taint.Key)
		}
	}
	return nil
}

func sameTaint(taints []clusterv1.Taint, taint clusterv1.Taint) *clusterv1.Taint {
	for i, other := range taints {
		if other.Key == taint.Key && other.Value == taint.Value && other.Effect == taint.Effect {
			return &taints[i]
		}
	}
	return nil
}

func clusterRights(c clusterChange, before *clusterv1.ManagedCluster) []right {
	var rights []right
	changed := func(key string) bool { return before.Annotations[key] != c.after.Annotations[key] }
	undenied := changed(state.Denied.Name) && !state.Denied.IsSet(c.after)
	accept := acceptance(c.after.Name)
	if accepts(c) || changed(state.Agent.Name) || changed(state.AdmittedRequest.Name) || changed(state.Replaced.Name) || undenied {
		rights = append(rights, right{accept, "accept a cluster or choose its agent"})
	}
	if changed(state.SealingKey.Name) || changed(state.Rekey.Name) {
		rights = append(rights, right{accept, "change the key that a cluster's Secrets are sealed for"})
	}
	if changed(state.AllowPlainSecrets.Name) && state.AllowPlainSecrets.IsSet(c.after) {
		rights = append(rights, right{accept, "let secrets travel to a cluster unsealed"})
	}
	if changed(state.ForceDetach.Name) || changed(state.MadeFor.Name) || changed(state.ClusterEnded.Name) {
		rights = append(rights, right{
			authorizationv1.ResourceAttributes{Group: clusterv1.GroupName, Resource: "managedclusters", Verb: "delete", Name: c.after.Name},
			"detach a cluster by force",
		})
	}
	// Anyone who may create a cluster may put it in the default set.
	if from, to := setOf(before), setOf(c.after); from != to {
		sets := []string{to}
		if c.before != nil {
			sets = append(sets, from)
		}
		for _, set := range sets {
			rights = append(rights, setRight(set, "join", "move a cluster into or out of a set"))
		}
	}
	return rights
}

// acceptance is the right to accept one cluster, or with no name any.
func acceptance(cluster string) authorizationv1.ResourceAttributes {
	return authorizationv1.ResourceAttributes{Group: ocm.RegisterGroup, Resource: "managedclusters", Subresource: "accept", Verb: "update", Name: cluster}
}

func setOf(cluster *clusterv1.ManagedCluster) string {
	if set := cluster.Labels[clusterv1beta2.ClusterSetLabel]; set != "" {
		return set
	}
	return ocm.DefaultSet
}
