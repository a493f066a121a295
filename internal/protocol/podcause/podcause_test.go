package podcause

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func pod(t *testing.T, name string, age time.Duration, status string) corev1.Pod {
	p := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: metav1.NewTime(now.Add(-age))}}
	if err := yaml.UnmarshalStrict([]byte(status), &p.Status); err != nil {
		t.Fatal(err)
	}
	return p
}

func container(fields string) string {
	return `{phase: Pending, containerStatuses: [{name: app, image: "web:2", ` + fields + `}]}`
}

func TestOf(t *testing.T) {
	const pull, crash = "pod p: ImagePullBackOff: container app cannot pull the image web:2: not found", "pod p: CrashLoopBackOff: container app keeps exiting, last with code 137 (OOMKilled)"
	const killed = `{terminated: {exitCode: 137, reason: OOMKilled, message: the password is hunter2}}`
	for _, tc := range []struct {
		name         string
		age          time.Duration
		status, want string
	}{
		{"a pod that is starting has no cause", time.Minute, container(`state: {waiting: {reason: ContainerCreating}}`), ""},
		{"nor has a ready one that once crashed", time.Hour, `{conditions: [{type: Ready, status: "True"}], containerStatuses: [{restartCount: 1, lastState: ` + killed + `}]}`, ""},
		{"nor one that was evicted", time.Hour, `{phase: Failed}`, ""},
		{"a failed pull", 0, container(`state: {waiting: {reason: ErrImagePull, message: not found}}`), pull},
		{"reads the same while it backs off", 0, container(`state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "web:2": ErrImagePull: not found'}}`), pull},
		{"a crash does not quote the container", 0, container(`restartCount: 2, state: ` + killed), crash},
		{"reads the same while it backs off", 0, container(`restartCount: 2, state: {waiting: {reason: CrashLoopBackOff, message: back-off 20s}}, lastState: ` + killed), crash},
		{"and while it runs again", 0, container(`restartCount: 3, state: {running: {}}, lastState: ` + killed), crash},
		{"a missing program", 0, container(`state: {terminated: {exitCode: 128, reason: StartError, message: no such file}}`), "pod p: CrashLoopBackOff: container app cannot start: no such file"},
		{"an init container comes first", 0, `{initContainerStatuses: [{name: init, state: {waiting: {reason: CreateContainerConfigError, message: no secret}}}], containerStatuses: [{state: {waiting: {reason: PodInitializing}}}]}`,
			"pod p: CreateContainerConfigError: container init: no secret"},
		{"no node fits", 0, `{conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: 0/3 nodes}]}`, "pod p: Unschedulable: 0/3 nodes"},
		{"a pod that takes long is slow", time.Hour, `{phase: Running}`, "pod p: NotReady: it runs, and does not pass its readiness checks"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := ""
			if cause := Of([]corev1.Pod{pod(t, "p", tc.age, tc.status)}, now); cause != nil {
				got = cause.String()
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestTheNewestFaultOutranksOlderOnesAndSlowPods(t *testing.T) {
	broken := container(`state: {waiting: {reason: ErrImagePull}}`)
	pods := []corev1.Pod{pod(t, "old", 3*time.Hour, broken), pod(t, "slow", time.Hour, `{}`), pod(t, "new", 2*time.Hour, broken)}
	if got := Of(pods, now).Pod.Name; got != "new" {
		t.Errorf("got pod %s, want new", got)
	}
	mended := pod(t, "mended", time.Second, `{}`)
	mended.Labels = map[string]string{"pod-template-hash": "2"}
	if got := Of(append(pods, mended), now); got != nil {
		t.Errorf("got %s, though a newer version is starting", got)
	}
}

func TestAReadyPodOfAnotherVersionHidesNoFault(t *testing.T) {
	for _, tc := range []struct {
		name string
		age  time.Duration
	}{
		{"it was made in the same second", time.Minute},
		{"it was made again after an eviction", time.Second},
	} {
		t.Run(tc.name, func(t *testing.T) {
			serving := pod(t, "a", tc.age, `{conditions: [{type: Ready, status: "True"}]}`)
			serving.Labels = map[string]string{"pod-template-hash": "1"}
			broken := pod(t, "b", time.Minute, container(`state: {waiting: {reason: ErrImagePull}}`))
			if got := Of([]corev1.Pod{serving, broken}, now); got == nil || got.Reason != ReasonImagePull {
				t.Errorf("got %v, want the failed pull", got)
			}
		})
	}
}

func TestASlowPodsWarningsSayWhy(t *testing.T) {
	got := Of([]corev1.Pod{pod(t, "p", time.Hour, `{phase: Pending}`)}, now).WithEvents([]corev1.Event{
		{Type: "Warning", Reason: "FailedMount", Message: `secret "tls" not found`},
		{Type: "Warning", Reason: "Unhealthy", Message: "the password is hunter2", LastTimestamp: metav1.NewTime(now)},
		{Type: "Normal", Message: "scheduled", LastTimestamp: metav1.NewTime(now)},
	})
	if want := `its containers have not started: secret "tls" not found`; got.Detail != want {
		t.Errorf("got %q, want %q", got.Detail, want)
	}
}

func TestOwnLeavesOutOtherWorkloadsPods(t *testing.T) {
	var pods []corev1.Pod
	for _, owner := range [][2]string{{"Job", "web-hook"}, {"ReplicaSet", "web-abc"}, {"ReplicaSet", "web-canary-abc"}, {"DaemonSet", "web"}} {
		pods = append(
			pods,
			corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: owner[1], UID: types.UID("pod-" + owner[1]), Labels: map[string]string{"pod-template-hash": "abc"},
				OwnerReferences: []metav1.OwnerReference{{Kind: owner[0], Name: owner[1], UID: types.UID(owner[1]), Controller: new(true)}}}},
		)
	}
	for _, tc := range []struct{ kind, uid, want string }{{"Deployment", "d", "web-abc"}, {"DaemonSet", "web", "web"}, {"Pod", "pod-web-hook", "web-hook"}} {
		t.Run(tc.kind, func(t *testing.T) {
			workload := &unstructured.Unstructured{}
			workload.SetKind(tc.kind)
			workload.SetName("web")
			workload.SetUID(types.UID(tc.uid))
			if got := Own(workload, pods); len(got) != 1 || got[0].Name != tc.want {
				t.Errorf("a %s has %v, want only %s", tc.kind, got, tc.want)
			}
		})
	}
}

func TestARefusalEndsWithAPodThatIsMade(t *testing.T) {
	events := []corev1.Event{{Reason: "SuccessfulCreate"}, {Reason: "FailedCreate", Message: "exceeded quota", LastTimestamp: metav1.NewTime(now)}}
	if got, want := Refusal(events).String(), "its controller cannot make pods: exceeded quota"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := Refusal(append(events, corev1.Event{Reason: "SuccessfulCreate", LastTimestamp: metav1.NewTime(now.Add(time.Second))})); got != nil {
		t.Errorf("got %s after a pod was made", got)
	}
}

func TestLastWordsAreQuotedOnlyOnRequest(t *testing.T) {
	asks := &corev1.Pod{}
	state.QuoteExit.Set(asks)
	for _, tc := range []struct {
		name          string
		pod           *corev1.Pod
		message, want string
	}{
		{"a pod that does not ask is not quoted", &corev1.Pod{}, "the password is hunter2", ""},
		{"the last line is the cause", asks, "starting\nError: no route\n", ": Error: no route"},
		{"a panic beats the stack that follows it", asks, "starting\npanic: no route\n\ngoroutine 1\n", ": panic: no route"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := lastWords(tc.pod, &corev1.ContainerStateTerminated{Message: tc.message}); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}
