package work

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// keepCredentials puts the credentials that the cluster has into the manifests, in the stead of newly generated ones.
// It must run before the pass writes anything, so that Secrets which share a value judge the same facts.
func (p *pass) keepCredentials(ctx context.Context, outcomes []*manifestResult) {
	if !slices.ContainsFunc(outcomes, func(o *manifestResult) bool { return o.sealed }) {
		return
	}
	earlier, err := choicesOf(p.record, p.HashKey)
	if err != nil {
		klog.FromContext(ctx).Info("Cannot read which credentials were kept, so the Secrets decide", "cause", err)
	}
	p.earlierChoices = earlier
	cluster := credential.Cluster{Secrets: map[types.NamespacedName]map[string][]byte{}, Generation: p.work.Generation, Now: time.Now()}
	for _, o := range outcomes {
		if len(o.generated) == 0 || !o.writable() || !keepsCredentials(o.live) {
			continue
		}
		cluster.Earlier = earlier[o.secretName().String()]
		o.kept, o.failure = p.keep(ctx, o, cluster)
		if o.failure != nil {
			p.recheck(p.memory.nextLook(time.Now()))
		}
	}
}

func (t *target) secretName() types.NamespacedName {
	return types.NamespacedName{Namespace: t.meta.Namespace, Name: t.meta.Name}
}

func keepsCredentials(secret *unstructured.Unstructured) bool {
	return secret == nil || state.KeepCredentials.Of(secret) != "false"
}

// keep changes one Secret's manifest, and adds to cluster the Secrets that it had to read.
func (p *pass) keep(ctx context.Context, o *manifestResult, cluster credential.Cluster) (credential.Kept, error) {
	secret := credential.Secret{Name: o.secretName(), Data: credential.DataOf(o.want), Values: o.generated}
	if p.work.Spec.Executor != nil {
		// The executor may have no right to the other Secrets, nor to those that were read for another manifest.
		cluster.Secrets = map[types.NamespacedName]map[string][]byte{}
	}
	undecided := secret.Undecided(cluster)
	for _, name := range undecided {
		if _, read := cluster.Secrets[name]; read || p.work.Spec.Executor != nil && name != secret.Name {
			continue
		}
		live, err := readLive(ctx, p.spoke, entry{ResourceIdentifier: ref{Resource: "secrets", Namespace: name.Namespace, Name: name.Name}, Version: "v1"})
		if err != nil {
			return credential.Kept{}, fmt.Errorf("look for the credentials in Secret %s: %w", name, err)
		}
		cluster.Secrets[name] = nil
		if live != nil && keepsCredentials(live) {
			cluster.Secrets[name] = credential.DataOf(live)
		}
	}
	kept, err := secret.Keep(cluster)
	if err != nil {
		return credential.Kept{}, err
	}
	for key, text := range kept.Data {
		if err := unstructured.SetNestedField(o.want.Object, base64.StdEncoding.EncodeToString(text), "data", key); err != nil {
			return credential.Kept{}, err
		}
	}
	if condition := keptCondition(kept); condition != nil && len(undecided) > 0 {
		klog.FromContext(ctx).Info("Keeping the cluster's credentials", "secret", secret.Name, "detail", condition.Message)
	}
	return kept, nil
}

// keptCondition is nil for a Secret that has the hub's values, and no warning.
func keptCondition(kept credential.Kept) *metav1.Condition {
	var sentences []string
	if len(kept.Data) > 0 {
		sentences = append(sentences, "the cluster's own value is kept in key "+wording.FirstFew(slices.Sorted(maps.Keys(kept.Data)), ", "))
	}
	reason := fleet.ReasonFoundOnCluster
	if len(kept.Warnings) > 0 {
		reason = fleet.ReasonMayNotMatch
		sentences = append(sentences, wording.FirstFew(kept.Warnings, "; ")+": give the right value in the add-on's values")
	}
	if len(sentences) == 0 {
		return nil
	}
	return new(condition.True(fleet.ConditionCredentialsKept, reason, strings.Join(sentences, "; ")))
}
