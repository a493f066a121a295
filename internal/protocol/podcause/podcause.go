// Package podcause says why a workload's pods do not run.
//
// A cause keeps its reason while the kubelet goes round its retries, so that
// reporting it costs one write. What a container itself wrote is quoted only if its pod allows that.
package podcause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Reasons that have a meaning of their own. Any other is the kubelet's or the scheduler's.
const (
	ReasonImagePull = "ImagePullBackOff"
	ReasonCrash     = "CrashLoopBackOff"
	// ReasonRefused is of a pod that cannot be made, and so has no name.
	ReasonRefused = "FailedCreate"
	// ReasonSlow is of a pod that names no fault, and may yet get ready.
	ReasonSlow = "NotReady"
)

// patience is longer than most images take to be pulled and started.
const patience = 2 * time.Minute

// Cause is what holds one pod up.
type Cause struct {
	Pod            *corev1.Pod
	Reason, Detail string
}

// Subject is how String begins.
func (c Cause) Subject() string {
	if c.Pod == nil {
		return "its controller cannot make pods"
	}
	return "pod " + c.Pod.Name + ": " + c.Reason
}

// Rewords reports whether each retry may put the same fault in other words.
func (c Cause) Rewords() bool {
	return slices.Contains([]string{ReasonImagePull, ReasonRefused, "CreateContainerError", "RunContainerError"}, c.Reason)
}

func (c Cause) String() string {
	return c.Subject() + ": " + c.Detail
}

// Own leaves out other workloads' pods, which a selector may match too: those of a chart's hooks, for instance.
func Own(workload *unstructured.Unstructured, pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		owner := cmp.Or(metav1.GetControllerOfNoCopy(&pod), &metav1.OwnerReference{})
		if workload.GetKind() == "Deployment" {
			// A ReplicaSet's name is its Deployment's, which may be cut, and the hash.
			name, hashed := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
			return owner.Kind != "ReplicaSet" || !hashed || name != workload.GetName() && len(owner.Name) < validation.DNS1123SubdomainMaxLength
		}
		return owner.UID != workload.GetUID() && pod.UID != workload.GetUID()
	})
}

// Refusal is the newest of a workload's events about its pods, if that says that one could not be made.
func Refusal(events []corev1.Event) *Cause {
	events = slices.DeleteFunc(slices.Clone(events), func(e corev1.Event) bool { return e.Reason != ReasonRefused && e.Reason != "SuccessfulCreate" })
	if len(events) == 0 || newest(events).Reason != ReasonRefused {
		return nil
	}
	return &Cause{Reason: ReasonRefused, Detail: newest(events).Message}
}

func newest(events []corev1.Event) corev1.Event {
	return slices.MaxFunc(events, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
}

// Of returns the cause of the newest pod that has a fault, or else of one that is slow. It is nil for pods that are merely starting.
func Of(pods []corev1.Pod, now time.Time) *Cause {
	// A ready pod does not tell which version is the newest: an old version's pod may have been made later, or in the same second.
	pods = slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !Unready(&pod) })
	slices.SortFunc(pods, func(a, b corev1.Pod) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	var slow *Cause
	for i := range pods {
		pod := &pods[i]
		// A mended version is on its way to replace the pods of a broken one.
		if hash := appsv1.DefaultDeploymentUniqueLabelKey; pod.Labels[hash] != pods[0].Labels[hash] {
			continue
		}
		if reason, detail := fault(pod); reason != "" {
			return &Cause{pod, reason, detail}
		}
		if slow != nil || now.Sub(pod.CreationTimestamp.Time) < patience {
			continue
		}
		slow = &Cause{pod, ReasonSlow, "its containers have not started"}
		if pod.Status.Phase == corev1.PodRunning {
			slow.Detail = "it runs, and does not pass its readiness checks"
		}
	}
	return slow
}

// Unready reports whether a pod is meant to run, and is not ready.
func Unready(pod *corev1.Pod) bool {
	ended := pod.DeletionTimestamp != nil || pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	return !ended && condition(pod, corev1.PodReady).Status != corev1.ConditionTrue
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if at := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); at >= 0 {
		return pod.Status.Conditions[at]
	}
	return corev1.PodCondition{}
}

func fault(pod *corev1.Pod) (reason, detail string) {
	if c := condition(pod, corev1.PodScheduled); c.Status == corev1.ConditionFalse && c.Reason == corev1.PodReasonUnschedulable {
		return c.Reason, c.Message
	}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		waiting := cmp.Or(c.State.Waiting, &corev1.ContainerStateWaiting{})
		ended := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
		switch {
		case c.Ready:
		case waiting.Reason == "ErrImagePull" || waiting.Reason == ReasonImagePull:
			message := strings.TrimPrefix(waiting.Message, fmt.Sprintf("Back-off pulling image %q: ErrImagePull: ", c.Image))
			return ReasonImagePull, fmt.Sprintf("container %s cannot pull the image %s: %s", c.Name, c.Image, message)
		case ended != nil && ended.Reason == "StartError":
			return ReasonCrash, fmt.Sprintf("container %s cannot start: %s", c.Name, ended.Message)
		case ended != nil && (ended.ExitCode != 0 && c.RestartCount > 0 || waiting.Reason == ReasonCrash):
			return ReasonCrash, fmt.Sprintf("container %s keeps exiting, last with code %d (%s)%s", c.Name, ended.ExitCode, ended.Reason, lastWords(pod, ended))
		case !slices.Contains([]string{"", "ContainerCreating", "PodInitializing"}, waiting.Reason):
			return waiting.Reason, fmt.Sprintf("container %s: %s", c.Name, waiting.Message)
		}
	}
	return "", ""
}

// lastWords is the last line of a termination message, or the first of a Go program's panic, whose last is of its stack.
func lastWords(pod *corev1.Pod, ended *corev1.ContainerStateTerminated) string {
	if !state.QuoteExit.IsSet(pod) {
		return ""
	}
	words := ""
	for line := range strings.Lines(strings.TrimSpace(ended.Message)) {
		words = ": " + strings.TrimSpace(line)
		if strings.HasPrefix(line, "panic: ") {
			break
		}
	}
	return words
}

// WithEvents adds the newest of a slow pod's warnings, which are the only place where a volume that cannot be mounted shows.
func (c Cause) WithEvents(events []corev1.Event) Cause {
	// A failed probe's event quotes the container's answer.
	events = slices.DeleteFunc(slices.Clone(events), func(e corev1.Event) bool {
		return e.Type != corev1.EventTypeWarning || e.Reason == "Unhealthy" || e.Reason == "ProbeWarning" || strings.HasSuffix(e.Reason, "Hook")
	})
	if len(events) > 0 && c.Pod.Status.Phase == corev1.PodPending {
		c.Detail += ": " + newest(events).Message
	}
	return c
}
