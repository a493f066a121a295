package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/addonaccess"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// maxRoleChecks bounds the reviews for an author who may not bind a role outright.
const maxRoleChecks = 300

// checkTemplate keeps an author from handing out a role or a CA that they could not use themselves.
func (h handler) checkTemplate(ctx context.Context, c change[addonv1beta1.AddOnTemplate]) ([]right, error) {
	// Any change counts, for the manifests decide what gets hold of the credentials.
	if c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec) {
		return nil, nil
	}
	if err := deletion.CheckMarks(c.after.Spec.AgentSpec.Workload.Manifests); err != nil {
		return nil, err
	}
	if executor := c.after.Spec.AgentSpec.Executor; executor != nil && executor.Subject.ServiceAccount == nil {
		return nil, errors.New("spec.agentSpec.executor.subject needs a serviceAccount")
	}
	secrets, err := revision.SecretsOf(&c.after.Spec)
	if err != nil {
		return nil, err
	}
	rights := rightsToRead(revision.QualifyPackage(&fleet.AddOnPackageSpec{ValuesFrom: secrets}, ""))
	if h.limits.GuardAgentRights {
		user := cmp.Or(manifest.ExecutorUser(&c.after.Spec.AgentSpec), agentExecutor)
		rights = append(rights, executeAs(metav1.NamespaceAll, user, "write a template with this executor, or without one"))
	}
	for _, registration := range c.after.Spec.Registration {
		if signer := registration.CustomSigner; signer != nil {
			if addonaccess.ReservedSigner(signer.SignerName) {
				return nil, fmt.Errorf("the signer %s is Kubernetes' own: use a KubeClient registration, or a signer name of yours", signer.SignerName)
			}
			ca := addonaccess.CAOf(signer)
			rights = append(
				rights,
				right{authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Namespace: ca.Namespace, Name: ca.Name}, "have certificates signed by this CA"},
			)
		}
	}
	permissions, _ := addonaccess.Permissions(&c.after.Spec) // An incomplete entry grants nothing, and each add-on reports it.
	for _, p := range permissions {
		purpose := fmt.Sprintf("hand out %s %s", p.Role.Kind, p.Role.Name)
		bind := right{
			authorizationv1.ResourceAttributes{
				Verb:      "bind",
				Group:     rbacv1.GroupName,
				Resource:  strings.ToLower(p.Role.Kind) + "s",
				Namespace: p.Namespace,
				Name:      p.Role.Name,
			},
			purpose,
		}
		if held, err := h.holds(ctx, c.by.UserInfo, bind); held {
			continue
		} else if err != nil {
			return nil, err
		}
		rules, err := p.Rules(ctx, h.live)
		missing, err := reason.Split(err)
		if err != nil {
			return nil, err
		}
		if each := rightsIn(rules, p.Namespace, purpose); missing == nil && len(each) <= maxRoleChecks {
			rights = append(rights, each...)
		} else {
			rights = append(rights, bind)
		}
	}
	return rights, nil
}

// rightsIn spells rules out. Those for URLs have no effect in a namespace.
func rightsIn(rules []rbacv1.PolicyRule, namespace, purpose string) []right {
	var rights []right
	for _, rule := range rules {
		names := rule.ResourceNames
		if len(names) == 0 {
			names = []string{""}
		}
		for _, group := range rule.APIGroups {
			for _, path := range rule.Resources {
				resource, subresource, _ := strings.Cut(path, "/")
				for _, verb := range rule.Verbs {
					for _, name := range names {
						attributes := authorizationv1.ResourceAttributes{Verb: verb, Group: group, Resource: resource, Subresource: subresource, Namespace: namespace, Name: name}
						rights = append(rights, right{attributes, purpose})
						if len(rights) > maxRoleChecks {
							return rights
						}
					}
				}
			}
		}
	}
	return rights
}

// addOnHead is what both versions of a ManagedClusterAddOn have in common.
type addOnHead struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Configs []addonv1beta1.AddOnConfig `json:"configs"`
	} `json:"spec"`
}

// hubsAnnotations are those that only the hub writes. The webhook's matchConditions list them too.
var hubsAnnotations = []state.Key{
	state.AdmittedRevision.Key, state.LastGoodRevision.Key, state.Owner.Key, state.Held.Key, state.GardenletState.Key,
	state.Membership.Key, state.Leaving.Key, state.HeldRemoval.Key, state.HeldPruning.Key,
}

// restoreHubsAnnotations lets a person remove an annotation that is unreadable, because nothing else mends it.
func restoreHubsAnnotations(c change[addOnHead]) {
	before := cmp.Or(c.before, &addOnHead{})
	for _, key := range hubsAnnotations {
		if key.On(c.after) || key.Check(before) == nil {
			key.Copy(before, c.after)
		}
	}
}

// admitAddOn undoes others' changes to what only the hub writes, so that replacing an add-on or a ClusterBundle still works.
func (h handler) admitAddOn(ctx context.Context, request admission.Request) admission.Response {
	annotations := map[string]string{}
	var patches []jsonpatch.Operation
	response := review(ctx, h, request, func(c change[addOnHead]) ([]right, error) {
		restoreHubsAnnotations(c)
		maps.Copy(annotations, c.after.Annotations)
		// The add-on may be deleted before the hub has seen the annotation, so the finalizer comes in the same write.
		if request.Kind.Kind == "ManagedClusterAddOn" && removal.NeedsKeepFinalizer(c.after) {
			patches = append(patches, jsonpatch.NewOperation("add", "/metadata/finalizers", append(c.after.Finalizers, fleet.FinalizerKeep)))
		}
		return rightsToUse(c, func(addOn *addOnHead) []addonv1beta1.AddOnConfig { return addOn.Spec.Configs }), nil
	})
	if !response.Allowed {
		return response
	}
	return admission.Patched("", append(patches, jsonpatch.NewOperation("add", "/metadata/annotations", annotations))...)
}
