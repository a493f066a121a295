package operator

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/workload"
)

// Rollout is how far a Deployment is with its current spec.
type Rollout struct {
	Name                   string
	Wanted, Available, Old int32
	// Done means that only new pods are left, and all are available.
	Done bool
	// Trouble is why Kubernetes has given up or can make no pods, if so.
	Trouble string
}

// RolloutOf reads a Deployment.
func RolloutOf(d *appsv1.Deployment) Rollout {
	s := d.Status
	r := Rollout{
		Name:      wording.Describe(kindDeployment, d.Namespace, d.Name),
		Wanted:    ptr.Deref(d.Spec.Replicas, 1),
		Available: s.AvailableReplicas,
		Old:       s.Replicas,
	}
	if s.ObservedGeneration < d.Generation {
		return r
	}
	r.Old -= s.UpdatedReplicas
	pods := workload.Pods{Wanted: int64(r.Wanted), Updated: int64(s.UpdatedReplicas), Total: int64(s.Replicas), Ready: int64(r.Available)}
	r.Done = pods.Done()
	if r.Done {
		return r
	}
	for _, c := range s.Conditions {
		if c.Type == appsv1.DeploymentProgressing && c.Status == corev1.ConditionFalse ||
			c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue {
			r.Trouble = c.Message
		}
	}
	return r
}

func (r Rollout) String() string {
	text := fmt.Sprintf("%s has %d of %d new pods available, and %d old", r.Name, max(0, r.Available-r.Old), r.Wanted, r.Old)
	if r.Trouble != "" {
		text += " (" + r.Trouble + ")"
	}
	return text
}

func (r Rollout) degraded(kind, unavailable, functional string) metav1.Condition {
	if r.Available < r.Wanted {
		return condition.True(kind, unavailable, r.String())
	}
	return condition.False(kind, functional, "no pod is missing")
}
