package garden

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// leadingPod returns a running pod of the newest template that has one, preferably the incumbent, or else nil.
func leadingPod(ctx context.Context, target client.Client, incumbent types.UID) (*corev1.Pod, error) {
	var deployment appsv1.Deployment
	if err := target.Get(ctx, client.ObjectKey{Namespace: gardenNamespace, Name: "gardenlet"}, &deployment); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	var (
		pods        corev1.PodList
		replicaSets appsv1.ReplicaSetList
	)
	for _, list := range []client.ObjectList{&pods, &replicaSets} {
		if err := target.List(ctx, list, client.InNamespace(gardenNamespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels)); err != nil {
			return nil, err
		}
	}
	var (
		leader *corev1.Pod
		newest int
	)
	for _, set := range replicaSets.Items {
		revision, _ := strconv.Atoi(set.Annotations["deployment.kubernetes.io/revision"])
		for _, pod := range pods.Items {
			if metav1.IsControlledBy(&set, &deployment) && metav1.IsControlledBy(&pod, &set) && running(&pod) &&
				(revision > newest || revision == newest && pod.UID == incumbent) {
				leader = &pod
				newest = revision
			}
		}
	}
	return leader, nil
}

func running(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning
}

// reportContainer writes what the kubelet would of a container that runs, or that keeps exiting with a panic.
func reportContainer(ctx context.Context, target client.Client, pod *corev1.Pod, crash error) {
	container := pod.Spec.Containers[0]
	status := corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: true}
	status.State.Running = &corev1.ContainerStateRunning{}
	ready := corev1.ConditionTrue
	if crash != nil {
		ended := &corev1.ContainerStateTerminated{ExitCode: 2, Reason: "Error"}
		if container.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
			ended.Message = fmt.Sprintf("a line of its log\npanic: %v\n\ngoroutine 1 [running]:\nmain.main()\n", crash)
		}
		status.Ready = false
		status.RestartCount = 2
		status.State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
		status.LastTerminationState.Terminated = ended
		ready = corev1.ConditionFalse
	}
	next := pod.DeepCopy()
	next.Status.ContainerStatuses = []corev1.ContainerStatus{status}
	next.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now()}}
	blank := pod.DeepCopy()
	blank.Status.ContainerStatuses = nil
	blank.Status.Conditions = nil
	_ = target.Status().Patch(ctx, next, client.MergeFrom(blank)) // The pod may be gone.
}

// files are what a container sees of ConfigMaps and Secrets, by path.
type files map[string][]byte

func mount(ctx context.Context, target client.Client, pod *corev1.Pod) (files, error) {
	mounted := files{}
	for _, volume := range pod.Spec.Volumes {
		content, err := readVolume(ctx, target, pod.Namespace, volume.VolumeSource)
		if err != nil {
			return nil, fmt.Errorf("mount volume %s of pod %s: %w", volume.Name, pod.Name, err)
		}
		for _, at := range pod.Spec.Containers[0].VolumeMounts {
			if at.Name == volume.Name {
				for key, value := range content {
					mounted[path.Join(at.MountPath, key)] = value
				}
			}
		}
	}
	return mounted, nil
}

func readVolume(ctx context.Context, target client.Client, namespace string, source corev1.VolumeSource) (files, error) {
	switch {
	case source.Secret != nil:
		var secret corev1.Secret
		err := target.Get(ctx, client.ObjectKey{Namespace: namespace, Name: source.Secret.SecretName}, &secret)
		return secret.Data, err
	case source.ConfigMap != nil:
		var configMap corev1.ConfigMap
		err := target.Get(ctx, client.ObjectKey{Namespace: namespace, Name: source.ConfigMap.Name}, &configMap)
		content := files{}
		for key, value := range configMap.Data {
			content[key] = []byte(value)
		}
		return content, err
	}
	return nil, nil
}

// versionOf takes the tag for the version that the program was built with, and an image without one for Version.
func versionOf(pod *corev1.Pod) string {
	image, _, _ := strings.Cut(pod.Spec.Containers[0].Image, "@")
	if _, tag, tagged := strings.Cut(path.Base(image), ":"); tagged {
		return tag
	}
	return Version
}
