package fleets

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/podcause"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// situation changes a healthy add-on and its work as the hub and the agent would. It is nil for no change.
type situation func(*addonv1beta1.ManagedClusterAddOn, *workv1.ManifestWork)

func reports(conditions ...metav1.Condition) situation {
	return func(addOn *addonv1beta1.ManagedClusterAddOn, _ *workv1.ManifestWork) {
		condition.Set(&addOn.Status.Conditions, 0, conditions...)
	}
}

func manifestReports(c metav1.Condition) situation {
	return func(_ *addonv1beta1.ManagedClusterAddOn, work *workv1.ManifestWork) {
		condition.Set(&work.Status.ResourceStatus.Manifests[0].Conditions, 0, c)
	}
}

func all(situations ...situation) situation {
	return func(addOn *addonv1beta1.ManagedClusterAddOn, work *workv1.ManifestWork) {
		for _, s := range situations {
			s(addOn, work)
		}
	}
}

func held(r reason.Reason) situation {
	return reports(condition.False("Configured", "ConfigurationsNotConfigured", "it is held"), condition.True(fleet.ConditionRevisionHeld, r, "it is held"))
}

func failed(kind string, r reason.Reason) situation {
	return reports(condition.False(kind, r, "it fails"), condition.True("Degraded", r, "it fails"), condition.False("Progressing", "Failed", "it fails"))
}

func removing(addOn *addonv1beta1.ManagedClusterAddOn, _ *workv1.ManifestWork) {
	addOn.DeletionTimestamp = new(metav1.NewTime(Now))
	addOn.Finalizers = []string{addonv1beta1.AddonPreDeleteHookFinalizer}
}

func deletionWaits(addOn *addonv1beta1.ManagedClusterAddOn, _ *workv1.ManifestWork) {
	state.Removal.Write(addOn, &state.DeletionWait{Since: Now, Reason: reason.TooManyClusters, Cause: "a Placement changed"})
}

var (
	starting = reports(condition.True("Progressing", "Progressing", "0 of 1 pods are ready"))
	refused  = all(failed("ManifestApplied", reason.ManifestsApplyFailed), manifestReports(condition.False("Applied", "Invalid", "it is refused")))
	unpulled = all(starting,
		reports(condition.True(fleet.ConditionStalled, podcause.ReasonImagePull, "no image")),
		manifestReports(condition.False(fleet.ConditionPodsRunning, podcause.ReasonImagePull, "no image")))

	troubles = []situation{
		starting, refused, unpulled, removing, deletionWaits,
		all(deletionWaits, refused),
		all(starting, manifestReports(condition.False(fleet.ConditionPodsRunning, podcause.ReasonSlow, "it is slow"))),
		held(reason.WaitingForTurn), held(reason.NotSelected), held(reason.ChartPending),
		held(reason.Halted), held(reason.RolledBack), held(reason.ClustersWentSilent),
		all(held(reason.WaitingForTurn), unpulled),
		all(held(reason.ConfigNotFound), reports(condition.True("Degraded", reason.ConfigNotFound, "it is missing"))),
		failed("ManifestApplied", reason.RenderFailed), failed("ManifestApplied", reason.HookFailed),
		failed("RegistrationApplied", reason.SetPermissionFailed), failed("Available", reason.WorkloadFailed),
		all(starting, reports(condition.False("ManifestApplied", reason.HookPending, "it waits for a hook"))),
		reports(condition.False("Configured", reason.AddOnNotDefined, "it is not defined")),
		reports(condition.False("Available", "ProbeUnavailable", "no pod is ready")),
		reports(condition.Unknown("Available", "NoProbeResult", "nothing reports")),
		reports(condition.False(ocm.ConditionCertificateRotated, "ClientCertificateUpdateFailed", "it is not approved")),
		reports(condition.False(fleet.ConditionVariablesResolved, "UndefinedVariables", "nothing defines LEVEL")),
	}
)

func (g *generator) addOn(cluster, name string, s situation) {
	addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: name}}
	state.AdmittedRevision.Write(addOn, state.Revision{Stored: true})
	addOn.Status.Conditions = []metav1.Condition{
		condition.True("Configured", "ConfigurationsConfigured", "it is configured"),
		condition.True("ManifestApplied", "AddonManifestApplied", "it is applied"),
		condition.True("Available", "ProbeAvailable", "it serves"),
		condition.False("Progressing", "Completed", "it is complete"),
	}
	work := &workv1.ManifestWork{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: "addon-" + name + "-deploy-0"}}
	work.Labels = map[string]string{addonv1beta1.AddonLabelKey: name}
	work.Status.Conditions = []metav1.Condition{condition.True(workv1.WorkApplied, "Applied", "")}
	work.Status.ResourceStatus.Manifests = []workv1.ManifestCondition{{ResourceMeta: workv1.ManifestResourceMeta{Kind: "Deployment", Namespace: name, Name: name}}}
	if s != nil {
		s(addOn, work)
	}
	g.objects = append(g.objects, addOn, work)
}
