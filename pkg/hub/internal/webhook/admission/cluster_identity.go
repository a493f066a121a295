package admission

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// identityAnnotations say who speaks for a cluster, and whether it is cut off.
var identityAnnotations = []string{
	state.Agent.Name, state.AdmittedRequest.Name, state.Replaced.Name, state.SealingKey.Name, state.Denied.Name,
}

// isAcceptance tells "espalier accept" from a manifest that is applied again, which cannot know the current resourceVersion.
func isAcceptance(c clusterChange) bool {
	return c.before != nil && state.Accept.Of(c.after) == c.before.ResourceVersion
}

// restoreIdentity puts back what a manifest merely lacks, so that replacing a cluster from Git needs no further right.
func restoreIdentity(c clusterChange) {
	if c.before == nil || isAcceptance(c) {
		return
	}
	for _, key := range identityAnnotations {
		if stored := c.before.Annotations[key]; stored != "" && c.after.Annotations[key] == "" {
			metav1.SetMetaDataAnnotation(&c.after.ObjectMeta, key, stored)
		}
	}
}

// holdIdentity undoes what an outdated manifest would change about a cluster's agent or its denial, and returns warnings that say so.
func holdIdentity(c clusterChange) (warnings []string) {
	acceptance := isAcceptance(c)
	state.Accept.Remove(c.after)
	if acceptance {
		return nil
	}
	before := cmp.Or(c.before, &clusterv1.ManagedCluster{})
	for _, key := range identityAnnotations {
		stored := before.Annotations[key]
		// Anybody who may edit a cluster may deny it.
		if c.after.Annotations[key] == stored || key == state.Denied.Name && !c.after.Spec.HubAcceptsClient {
			continue
		}
		delete(c.after.Annotations, key)
		if stored != "" {
			c.after.Annotations[key] = stored
		}
		warnings = append(warnings, fmt.Sprintf("the annotation %s is the hub's, and stays as it was: leave it out of the manifest", key))
	}
	if accepts(c) && state.Denied.IsSet(before) {
		c.after.Spec.HubAcceptsClient = false
		warnings = append(warnings, fmt.Sprintf(`cluster %s was denied, and stays so until you run "espalier accept %[1]s"`, c.after.Name))
	}
	return warnings
}
