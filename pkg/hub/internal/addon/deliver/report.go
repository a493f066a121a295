package deliver

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/statuspatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// progressPatience is how long a new revision may be on its way before the status says so. Many arrive sooner, and so need one write less.
const progressPatience = 3 * time.Second

func (r reconciler) report(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, setFields func(), conditions ...metav1.Condition) error {
	alarms := control.NewAlarms(addOn.Status.Conditions, conditions, alarming)
	before := addOn.Status.DeepCopy()
	setFields()
	condition.Set(&addOn.Status.Conditions, addOn.Generation, conditions...)
	if equality.Semantic.DeepEqual(*before, addOn.Status) {
		return nil
	}
	err := r.writeStatus(ctx, addOn, *before)
	if err == nil {
		r.hub.Raise(addOn, alarms)
	}
	return err
}

func (r reconciler) writeStatus(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, before addonv1beta1.ManagedClusterAddOnStatus) error {
	after := addOn.Status
	if patch := statuspatch.New(addOn, before, after); patch != nil {
		if err := r.hub.Status().Patch(ctx, addOn, client.RawPatch(types.JSONPatchType, patch)); !apierrors.IsInvalid(err) {
			return client.IgnoreNotFound(err)
		}
	}
	addOn.Status = before
	return write.Status(ctx, r.hub, addOn, func() { addOn.Status = after })
}

// mayWait is for how long conditions need not be written, because all that they add to the stored ones is that a revision is on its way.
func mayWait(stored, conditions []metav1.Condition, admittedAt, now time.Time) time.Duration {
	for _, c := range conditions {
		old := meta.FindStatusCondition(stored, c.Type)
		switch {
		case old == nil || c.Type == progressing && (c.Status != metav1.ConditionTrue || old.Reason != addonv1beta1.ProgressingReasonCompleted):
			return 0
		case c.Type != progressing && c.Type != configured && c.Status != old.Status:
			return 0
		}
	}
	if age := now.Sub(admittedAt); age >= 0 {
		return max(0, progressPatience-age)
	}
	return 0
}
