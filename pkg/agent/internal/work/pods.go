package work

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/podcause"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/workload"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Pods are read only while their workload lacks some: soon at first, and then seldom.
const (
	firstPodLook   = 3 * time.Second
	longestPodLook = 30 * time.Second
)

// shortage is a workload's time without all its pods.
type shortage struct {
	since, lookAt time.Time
	known         *metav1.Condition
	// subject is the pod and the reason behind known. It is empty for what was reported before a restart.
	subject string
}

// shortOfPods is false for any kind that has none.
func shortOfPods(object *unstructured.Unstructured) bool {
	count := func(field string) int64 {
		n, _, _ := unstructured.NestedInt64(object.Object, "status", field)
		return n
	}
	switch object.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps":
		// Its new pod may be stuck while all old ones are ready.
		pods, _ := workload.PodsOf(object)
		return pods.Ready < pods.Total
	case "StatefulSet.apps", "DaemonSet.apps":
		pods, _ := workload.PodsOf(object)
		return pods.Ready < pods.Wanted
	case "Job.batch":
		suspended, _, _ := unstructured.NestedBool(object.Object, "spec", "suspend")
		conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
		return count("ready") < count("active") || !suspended && len(conditions) == 0 && count("active")+count("succeeded")+count("failed") == 0
	case "Pod":
		var pod corev1.Pod
		return runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &pod) == nil && podcause.Unready(&pod)
	}
	return false
}

// creationFailure is a Deployment's word on pods that are refused, by a quota for instance.
func creationFailure(object *unstructured.Unstructured) string {
	if object.GroupVersionKind().GroupKind().String() != "Deployment.apps" {
		return ""
	}
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		if c, _ := item.(map[string]any); c["type"] == "ReplicaFailure" && c["status"] == "True" {
			message, _ := c["message"].(string)
			return message
		}
	}
	return ""
}

// podTrouble returns the condition that says why an object's pods do not run, or nil.
func (p *pass) podTrouble(ctx context.Context, o *manifestResult) *metav1.Condition {
	// An executor's right to a workload is no right to its pods.
	if o.live == nil || !o.writable() || p.work.Spec.Executor != nil {
		return nil
	}
	short := &p.memory.of(o.ref()).shortage
	now := time.Now()
	if message := creationFailure(o.live); message != "" {
		return o.podCondition(podcause.ReasonRefused, message)
	}
	if !shortOfPods(o.live) {
		*short = shortage{}
		return nil
	}
	if short.since.IsZero() {
		// What was reported before a restart stands until the first look.
		reported := condition.Current(previousOf(p.work, o.meta).Conditions, fleet.ConditionPodsRunning, p.work.Generation)
		*short = shortage{since: now, lookAt: now.Add(firstPodLook), known: reported.DeepCopy()}
	}
	if !now.Before(short.lookAt) {
		short.lookAt = now.Add(min(now.Sub(short.since), longestPodLook))
		switch cause, err := p.readPodCause(ctx, o.live, now); {
		case err != nil:
			klog.FromContext(ctx).V(2).Info("Cannot read a workload's pods", "err", err)
		case cause == nil:
			short.known = nil
		case short.known != nil && cause.Rewords() && short.subject == cause.Subject():
			// It would be a write for each retry.
		default:
			short.known = o.podCondition(cause.Reason, cause.String())
			short.subject = cause.Subject()
		}
	}
	p.recheck(short.lookAt.Sub(now))
	return short.known
}

func (o *manifestResult) podCondition(reason, message string) *metav1.Condition {
	message = seal.Redact(message, o.secrets.texts)
	if o.secrets.unknown {
		message = reason + ": " + seal.Hidden
	}
	// The hub would refuse the whole status for one ill-formed reason.
	if len(validation.IsCIdentifier(reason)) > 0 || reason[0] == '_' {
		reason = "PodFailed"
	}
	const room = 600
	return new(condition.False(fleet.ConditionPodsRunning, reason, wording.Shorten(message, room)))
}

func podsOf(workload *unstructured.Unstructured) (metav1.ListOptions, error) {
	if workload.GetKind() == "Pod" {
		return metav1.ListOptions{FieldSelector: "metadata.name=" + workload.GetName()}, nil
	}
	var byLabel metav1.LabelSelector
	fields, _, _ := unstructured.NestedMap(workload.Object, "spec", "selector")
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &byLabel); err != nil {
		return metav1.ListOptions{}, err
	}
	selector, err := metav1.LabelSelectorAsSelector(&byLabel)
	if err != nil {
		return metav1.ListOptions{}, err
	}
	return metav1.ListOptions{LabelSelector: selector.String()}, nil
}

func (p *pass) readPodCause(ctx context.Context, workload *unstructured.Unstructured, now time.Time) (*podcause.Cause, error) {
	options, err := podsOf(workload)
	if err != nil {
		return nil, err
	}
	options.ResourceVersion = "0" // This is served from the API server's cache.
	pods, err := p.core.Pods(workload.GetNamespace()).List(ctx, options)
	if err != nil {
		return nil, err
	}
	own := podcause.Own(workload, pods.Items)
	cause := podcause.Of(own, now)
	if kind := workload.GetKind(); kind != "Deployment" && kind != "Pod" &&
		!slices.ContainsFunc(own, func(pod corev1.Pod) bool { return podcause.Unready(&pod) }) {
		events, err := p.eventsOf(ctx, workload)
		return podcause.Refusal(events), err
	}
	if cause == nil || cause.Reason != podcause.ReasonSlow || cause.Pod.Status.Phase != corev1.PodPending {
		return cause, nil
	}
	events, err := p.eventsOf(ctx, cause.Pod)
	return new(cause.WithEvents(events)), err
}

func (p *pass) eventsOf(ctx context.Context, object metav1.Object) ([]corev1.Event, error) {
	events, err := p.core.Events(object.GetNamespace()).List(ctx, metav1.ListOptions{FieldSelector: "involvedObject.uid=" + string(object.GetUID())})
	if err != nil {
		return nil, err
	}
	return events.Items, nil
}
