package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// status has the same fields on both kinds.
type status = operatorv1.KlusterletStatus

// pass is what one reconciliation found.
type pass struct {
	owner *unstructured.Unstructured
	// err is all that went wrong, and failed the first object that it went wrong with, if any.
	err    error
	failed *unstructured.Unstructured
	// unmigrated is why no CRD was written.
	unmigrated error
	// deployed means that the Deployment is as the spec wants it.
	deployed bool
	rollout  Rollout
	report   map[string]string
}

func (p *pass) fail(object *unstructured.Unstructured, err error) {
	p.err = errors.Join(p.err, err)
	p.failed = cmp.Or(p.failed, object)
}

func (p pass) progressing(rolling, upToDate string) metav1.Condition {
	const kind = operatorv1.ConditionProgressing
	switch {
	case !p.deployed:
		return condition.True(kind, layout.ReasonRolloutFailed, fmt.Sprint(p.err))
	case p.rollout.Trouble != "":
		return condition.True(kind, layout.ReasonRolloutFailed, p.rollout.String()+": look at its new pods, or go back to the last image")
	case !p.rollout.Done:
		return condition.True(kind, rolling, p.rollout.String())
	}
	return condition.False(kind, upToDate, "every pod runs as the spec says")
}

func (k *keeper) reconcile(lifetime context.Context) error {
	ctx, cancel := context.WithTimeout(lifetime, passTimeout)
	defer cancel()
	owner, err := k.find(ctx, k.ownerAt())
	if owner == nil || owner.GetDeletionTimestamp() != nil {
		return err
	}
	stored, err := manifest.Typed[struct {
		Status status `json:"status"`
	}](owner)
	if err != nil {
		return err
	}
	around, err := k.Survey(ctx, k.namespace, k.program)
	if err != nil {
		return err
	}

	p := pass{owner: owner}
	next := stored.Status.DeepCopy()
	if objects, err := k.objects(owner, around); err != nil {
		p.fail(nil, err)
	} else {
		Own(objects, OwnerReference(owner.GetKind(), owner))
		k.watchKinds(lifetime, objects)
		k.applyAll(ctx, &p, next, objects)
	}
	if err := k.observe(ctx, &p); err != nil {
		return errors.Join(p.err, err)
	}
	next.ObservedGeneration = owner.GetGeneration()
	condition.Set(&next.Conditions, owner.GetGeneration(), k.conditions(p)...)
	if !equality.Semantic.DeepEqual(next, &stored.Status) {
		if owner.Object["status"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(next); err == nil {
			_, err = k.at(k.ownerAt()).UpdateStatus(ctx, owner, metav1.UpdateOptions{})
		}
	}
	return errors.Join(p.err, err)
}

// applyAll goes on after a failure, so that a change of image can always mend it.
func (k *keeper) applyAll(ctx context.Context, p *pass, s *status, objects []*unstructured.Unstructured) {
	p.unmigrated = k.Migrate(ctx, objects)
	if p.unmigrated != nil {
		p.fail(objects[0], p.unmigrated)
	}
	var related []operatorv1.RelatedResourceMeta
	for _, object := range objects {
		if object.GetKind() == KindCRD && p.unmigrated != nil {
			continue
		}
		at := relatedResource(object)
		related = append(related, at)
		var recorded int64
		if len(s.Generations) > 0 {
			recorded = s.Generations[0].LastGeneration
		}
		live, err := k.Apply(ctx, object, recorded)
		if err != nil {
			p.fail(object, err)
		} else if object.GetKind() == kindDeployment {
			p.deployed = true
			s.Generations = []operatorv1.GenerationStatus{
				{Group: at.Group, Version: at.Version, Resource: at.Resource, Namespace: at.Namespace, Name: at.Name, LastGeneration: live.GetGeneration()},
			}
		}
	}
	if p.err != nil {
		return
	}
	for _, at := range unwanted(s.RelatedResources, related) {
		if err := k.remove(ctx, at); err != nil {
			p.fail(nil, fmt.Errorf("remove %s, which is no longer wanted: %w", wording.Describe(at.Resource, at.Namespace, at.Name), err))
			return
		}
	}
	s.RelatedResources = related
}

// unwanted never holds a CRD or a Namespace, which would take their contents along.
func unwanted(before, now []operatorv1.RelatedResourceMeta) []operatorv1.RelatedResourceMeta {
	return slices.DeleteFunc(slices.Clone(before), func(old operatorv1.RelatedResourceMeta) bool {
		return old.Resource == "customresourcedefinitions" || old.Resource == "namespaces" || slices.ContainsFunc(now, func(r operatorv1.RelatedResourceMeta) bool {
			r.Version = old.Version
			return r == old
		})
	})
}

// remove goes by the object's label too, for a status is no proof that it is ours.
func (k *keeper) remove(ctx context.Context, at operatorv1.RelatedResourceMeta) error {
	live, err := k.find(ctx, at)
	if live == nil || state.Installed.Of(live) != k.program {
		return err
	}
	if err := k.at(at).Delete(ctx, at.Name, *metav1.NewPreconditionDeleteOptions(string(live.GetUID()))); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

func (k *keeper) observe(ctx context.Context, p *pass) error {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: k.namespace, Name: k.program}}
	live, err := k.find(ctx, deploymentOf(k.namespace, k.program))
	if live != nil {
		deployment, err = manifest.Typed[appsv1.Deployment](live)
	}
	if err != nil {
		return fmt.Errorf("read the Deployment: %w", err)
	}
	p.rollout = RolloutOf(deployment)
	if k.report == "" {
		return nil
	}
	if live, err = k.find(ctx, k.reportAt()); live != nil {
		p.report, _, _ = unstructured.NestedStringMap(live.Object, "data")
	}
	return err
}
