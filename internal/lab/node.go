package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
)

// simulateNode stands in for scheduler and kubelet until lifetime ends. No
// container runs; Kubernetes' own controllers do all the rest.
func simulateNode(ctx, lifetime context.Context, core kubernetes.Interface, name string) error {
	size := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("4"),
		corev1.ResourceMemory: resource.MustParse("16Gi"),
		corev1.ResourcePods:   resource.MustParse("110"),
	}
	if _, err := core.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelOSStable: "linux", corev1.LabelHostname: name}},
		Status: corev1.NodeStatus{
			Capacity: size, Allocatable: size,
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "Simulated"}},
		},
	}, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("make the simulated node: %w", err)
	}

	queue := workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[client.ObjectKey](20*time.Millisecond, 2*time.Second))
	pods := watchcache.NewMirror(core.CoreV1().Pods(""), &corev1.Pod{}, watchcache.Selection{})
	pods.OnChange(func(pod *corev1.Pod) { queue.Add(client.ObjectKeyFromObject(pod)) })
	context.AfterFunc(lifetime, queue.ShutDown)
	go pods.Run(lifetime)
	go func() {
		for key, ended := queue.Get(); !ended; key, ended = queue.Get() {
			if pod, exists := pods.Get(key.Namespace, key.Name); exists && advance(lifetime, core, pod.DeepCopy(), name) != nil {
				queue.AddRateLimited(key)
			} else {
				queue.Forget(key)
			}
			queue.Done(key)
		}
	}()
	return nil
}

func advance(ctx context.Context, core kubernetes.Interface, pod *corev1.Pod, node string) (err error) {
	pods := core.CoreV1().Pods(pod.Namespace)
	finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	switch {
	case pod.DeletionTimestamp != nil && !finished:
		pod.Status.Phase = corev1.PodFailed
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	case pod.DeletionTimestamp != nil:
		err = pods.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))})
	case pod.Spec.NodeName == "":
		err = pods.Bind(ctx, &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: node}}, metav1.CreateOptions{})
	case pod.Status.StartTime == nil:
		simulate(pod)
		_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
	return client.IgnoreNotFound(err)
}

// simulate starts a pod: it runs, or succeeds if it is meant to end, unless an image's tag is "broken".
func simulate(pod *corev1.Pod) {
	now := metav1.Now()
	broken := slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers), func(c corev1.Container) bool {
		return strings.HasSuffix(c.Image, ":broken")
	})
	phase := corev1.PodRunning
	ready := corev1.ConditionTrue
	state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: now}}
	switch {
	case broken:
		phase = corev1.PodPending
		ready = corev1.ConditionFalse
		state = corev1.ContainerState{
			Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: `the lab does not pull images with the tag "broken"`},
		}
	case pod.Spec.RestartPolicy != corev1.RestartPolicyAlways:
		phase = corev1.PodSucceeded
		ready = corev1.ConditionFalse
		state = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: now, FinishedAt: now}}
	}
	pod.Status.Phase = phase
	pod.Status.StartTime = &now
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.PodReady, Status: ready, LastTransitionTime: now})
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses,
			corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: ready == corev1.ConditionTrue, State: state})
	}
}
