package deliver

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/statuspatch"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/decision"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

// progressPatience is how long a new revision may be on its way before the status says so. Many arrive sooner, and so need one write less.
const progressPatience = 3 * time.Second

// report writes what differs, raises the alarms that are new, and logs a hold that is new.
func (r reconciler) report(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, change statusChange) error {
	before := addOn.Status
	after := change.applyTo(before, addOn.Generation)
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	if err := r.writeStatus(ctx, addOn, after); err != nil {
		return err
	}
	r.hub.Raise(addOn, control.NewAlarms(before.Conditions, change.conditions, alarming))
	held := meta.FindStatusCondition(after.Conditions, fleet.ConditionRevisionHeld)
	if old := meta.FindStatusCondition(before.Conditions, fleet.ConditionRevisionHeld); held != nil && (old == nil || old.Reason != held.Reason) {
		decision.LogOutcome(decision.Held, addOn, reason.Reason(held.Reason), held.Message)
	}
	return nil
}

func (r reconciler) writeStatus(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, status addonv1beta1.ManagedClusterAddOnStatus) error {
	if patch := statuspatch.New(addOn, addOn.Status, status); patch != nil {
		// The answer is decoded into a copy, because a refused patch must leave the stored status to compare with.
		patched := addOn.DeepCopy()
		patched.Status = *status.DeepCopy()
		err := r.hub.Status().Patch(ctx, patched, client.RawPatch(types.JSONPatchType, patch))
		if !apierrors.IsInvalid(err) {
			*addOn = *patched
			return client.IgnoreNotFound(err)
		}
	}
	return write.Status(ctx, r.hub, addOn, func() { addOn.Status = *status.DeepCopy() })
}

// reportWaits keeps the condition DeletionHeld. It is apart from the other conditions, because a wait outlasts the ClusterManagementAddOn.
func (r reconciler) reportWaits(ctx context.Context, t target) error {
	var waits removal.Summary
	waits.Add("", t.addOn, t.owners...)
	conditions := slices.Clone(t.addOn.Status.Conditions)
	news := waits.Report(&conditions, t.addOn.Generation, t.addOn.Name+" --clusters "+t.addOn.Namespace)
	change := statusChange{ifStated: []string{fleet.ConditionDeletionHeld}}
	if held := meta.FindStatusCondition(conditions, fleet.ConditionDeletionHeld); held != nil {
		change.conditions = append(change.conditions, *held)
	}
	if err := r.report(ctx, t.addOn, change); err != nil {
		return err
	}
	r.hub.Raise(t.addOn, news)
	return nil
}

// reportMayWait is for how long the status of a revision that it does not speak of yet need not be written.
func (r reconciler) reportMayWait(t target, d delivery, change statusChange) time.Duration {
	if d.retry != nil || !t.rendered() || t.reported() {
		return 0
	}
	// The patience starts anew when the works are written, because a large fleet's queue alone would use it up.
	key := client.ObjectKeyFromObject(t.addOn)
	now := r.hub.Clock.Now()
	if !slices.EqualFunc(t.works.deploy, d.works, func(before, after work) bool { return before.Generation == after.Generation }) {
		r.written.Set(key, now, progressPatience)
	}
	since := t.Admitted.Since
	remembered, _ := r.written.Get(key)
	if writtenAt, lately := remembered.(time.Time); lately {
		since = writtenAt
	}
	return mayWait(t.addOn.Status.Conditions, change.conditions, since, now)
}

// mayWait is for how long conditions need not be written, because all that they add to the stored ones is that a revision is on its way.
func mayWait(stored, conditions []metav1.Condition, since, now time.Time) time.Duration {
	for _, c := range conditions {
		old := meta.FindStatusCondition(stored, c.Type)
		switch {
		case old == nil || c.Type == progressing && (c.Status != metav1.ConditionTrue || old.Reason != addonv1beta1.ProgressingReasonCompleted):
			return 0
		case c.Type != progressing && c.Type != configured && c.Status != old.Status:
			return 0
		}
	}
	if age := now.Sub(since); age >= 0 {
		return max(0, progressPatience-age)
	}
	return 0
}

func alarming(c metav1.Condition) bool {
	if c.Type == fleet.ConditionCredentialsKept {
		return c.Reason == fleet.ReasonMayNotMatch
	}
	remarks := []string{fleet.ConditionVariablesResolved, fleet.ConditionSecretsSealed}
	return c.Type == degraded && c.Status == metav1.ConditionTrue || slices.Contains(remarks, c.Type) && c.Status == metav1.ConditionFalse
}
