package steps

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Pods is what to change about a program's pods.
type Pods struct {
	// Image is empty to keep the one that is installed.
	Image string
	// Settings are annotations of the ClusterManager or Klusterlet.
	Settings map[string]string
}

var unmanaged = operator.Surroundings{Replicas: 1, Unmanaged: true}

// podSide is where the hub's or the agent's pods are.
type podSide struct {
	program, namespace, folder, ownerKind string
}

var (
	hubPods   = podSide{layout.Hub, ocm.HubNamespace, "hub-pod", "ClusterManager"}
	agentPods = podSide{layout.Agent, ocm.AgentNamespace, "agent-pod", "Klusterlet"}
)

// check reads owner if it exists, and refuses what would give the installation two writers or no image.
func (p podSide) check(ctx context.Context, c client.Client, owner client.Object, want *Pods) error {
	owned, err := exists(ctx, c, owner)
	if err != nil {
		return fmt.Errorf("read the %s: %w", p.ownerKind, err)
	}
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: p.namespace, Name: p.program}}
	deployed, err := exists(ctx, c, deployment)
	switch {
	case err != nil:
		return fmt.Errorf("read Deployment %s: %w", p.program, err)
	case !owned && deployed && state.Applied.Of(deployment) == "":
		return fmt.Errorf("%s was installed by Helm or from printed manifests: change it the same way", p.program)
	case owned && want == nil:
		return fmt.Errorf(
			`%s runs as a pod here: to run it elsewhere, first stop it with "kubectl delete %s %s", which leaves all workloads`,
			p.program,
			p.ownerKind,
			layout.Installation,
		)
	case !owned && want != nil && want.Image == "":
		return fmt.Errorf(
			`say how to run %s: with --image, as a pod, or with --external. No image is published: "make push REGISTRY=HOST/PATH" in a checkout builds one`,
			p.program,
		)
	}
	return nil
}

// store writes owner as change leaves it, and gives it its share of objects.
func (p podSide) store(ctx context.Context, c client.Client, owner client.Object, change func(), objects []*unstructured.Unstructured) (err error) {
	if owner.GetUID() == "" {
		err = c.Create(ctx, owner, client.FieldOwner(fieldManager))
	} else {
		err = edit(ctx, c, owner, func() bool { change(); return true })
	}
	if err != nil {
		return fmt.Errorf("write %s %s: %w", p.ownerKind, layout.Installation, err)
	}
	operator.Own(objects, operator.OwnerReference(p.ownerKind, owner))
	return nil
}

// remove returns when the pods have ended. owner, unless nil, goes first, so that they put nothing back.
func (p podSide) remove(ctx context.Context, c client.Client, owner client.Object) error {
	objects, err := operator.Load(p.folder)
	if err == nil && owner != nil {
		err = remove(ctx, c, owner)
	}
	if err != nil {
		return err
	}
	for _, object := range objects {
		object.SetNamespace(p.namespace)
		if err := remove(ctx, c, object); err != nil {
			return err
		}
	}
	if err := awaitNoPods(ctx, c, p.namespace, client.MatchingLabels{layout.LabelProgram: p.program}); err != nil {
		return err
	}
	if copied := manifest.New(
		"v1",
		"Secret",
		p.namespace,
		ocm.PullSecret,
		nil,
	); c.Get(ctx, client.ObjectKeyFromObject(copied), copied) == nil &&
		state.Installed.Of(copied) != "" {
		objects = append(objects, copied)
	}
	// Again, for the last pod may have been in the middle of a repair.
	return remove(ctx, c, objects...)
}

func awaitNoPods(ctx context.Context, c client.Client, namespace string, selector client.MatchingLabels) error {
	var left string
	progress := program.NewWait(ctx)
	defer progress.End()
	err := wait.PollUntilContextCancel(ctx, 2*pollEvery, true, func(ctx context.Context) (bool, error) {
		var pods corev1.PodList
		if err := c.List(ctx, &pods, client.InNamespace(namespace), selector); err != nil {
			return false, err
		}
		for _, pod := range pods.Items {
			// One that was evicted stays on record, and does nothing.
			if ended := pod.Status.Phase == corev1.PodFailed || pod.Status.Phase == corev1.PodSucceeded; !ended || pod.DeletionTimestamp != nil {
				left = pod.Name
				progress.For("pod " + namespace + "/" + left + " has not ended")
				return false, nil
			}
		}
		return true, nil
	})
	if err != nil && ctx.Err() != nil && left != "" {
		return fmt.Errorf("pod %s/%s has not ended: if its node is gone, delete it with --force; then run this again", namespace, left)
	}
	return err
}
