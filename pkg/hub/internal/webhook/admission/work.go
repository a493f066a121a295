package admission

import (
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

func checkWork(c change[workv1.ManifestWork], limits Limits) ([]right, error) {
	sameSpec := c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec)
	if c.by.FromSpoke() {
		if !sameSpec || !sameButForFinalizers(governedOf(c.before.ObjectMeta), governedOf(c.after.ObjectMeta)) {
			return nil, forbiddenf("an agent may change only the finalizers and status of a work: make this change as a user of the hub")
		}
	}
	if sameSpec {
		return nil, nil
	}
	if c.before == nil && len(c.after.Name) > ocm.MaxWorkName {
		return nil, fmt.Errorf("the name has %d characters and the limit is %d: shorten it", len(c.after.Name), ocm.MaxWorkName)
	}
	outline, err := content.OutlineOf(&c.after.Spec)
	if err != nil {
		return nil, fmt.Errorf("%w: leave that manifest as the hub wrote it", err)
	}
	if err := manifest.CheckWork(&outline.Spec, limits.MaxWorkBytes); err != nil {
		return nil, err
	}
	if err := deletion.CheckMarks(outline.Spec.Workload.Manifests); err != nil {
		return nil, err
	}
	// The old executor counts too, or whoever may edit a work could shed its bounds.
	rights := executorRights(c.after.Namespace, &c.after.Spec)
	if c.before != nil && !equality.Semantic.DeepEqual(c.before.Spec.Executor, c.after.Spec.Executor) {
		rights = append(rights, executorRights(c.after.Namespace, &c.before.Spec)...)
	}
	if c.after.Spec.Executor == nil && (limits.GuardAgentRights || len(rights) > 0) {
		rights = append(rights, executeAs(c.after.Namespace, agentExecutor, "leave a work without an executor"))
	}
	return rights, nil
}

// checkReplicaSet holds a template to the rules for a work in every namespace, for the hub's own writes are not checked.
func checkReplicaSet(c change[workv1alpha1.ManifestWorkReplicaSet], limits Limits) ([]right, error) {
	asWork := change[workv1.ManifestWork]{by: c.by, after: &workv1.ManifestWork{Spec: c.after.Spec.ManifestWorkTemplate}}
	switch label := c.after.Namespace + "." + c.after.Name; {
	case c.before == nil && len(label) > validation.LabelValueMaxLength:
		return nil, fmt.Errorf("%q is longer than the %d characters of a label's value: shorten the name", label, validation.LabelValueMaxLength)
	case c.before == nil:
	case equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec):
		return nil, nil
	default:
		// Other Placements take the same template further, so that is a change too.
		asWork.before = &workv1.ManifestWork{Spec: workv1.ManifestWorkSpec{Executor: c.before.Spec.ManifestWorkTemplate.Executor}}
	}
	return checkWork(asWork, limits)
}

// agentExecutor is OCM's name for the agent's own rights.
const agentExecutor = "system:serviceaccount::klusterlet-work-sa"

func sameButForFinalizers(a, b governed) bool {
	a.Finalizers = nil
	b.Finalizers = nil
	return equality.Semantic.DeepEqual(a, b)
}

func executorRights(namespace string, spec *workv1.ManifestWorkSpec) []right {
	user := manifest.ExecutorUser(spec)
	if user == "" {
		return nil
	}
	return []right{executeAs(namespace, user, "write a work with this executor")}
}

const verbExecuteAs = "execute-as"

func executeAs(namespace, user, purpose string) right {
	return right{
		authorizationv1.ResourceAttributes{Group: workv1.GroupName, Resource: "manifestworks", Verb: verbExecuteAs, Namespace: namespace, Name: user},
		purpose,
	}
}
