package clusterapi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/capi"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

const defaultDeadline = 10 * time.Minute

// claim is a bundle's add-ons that must go before the cluster's nodes do.
type claim struct {
	object   *fleet.ClusterBundle
	addOns   []string
	deadline time.Duration
}

// reconcile keeps the hook on a Cluster's Machines from the start, for once it is deleted they go too fast to be caught.
func (s *Service) reconcile(ctx context.Context, request ctrl.Request) (result ctrl.Result, err error) {
	// Without its Clusters, every Machine would look like one that has none.
	if !s.Clusters.State().Known {
		return result, nil
	}
	cluster, clusterErr := s.Get(ctx, request.NamespacedName)
	claims, claimsErr := s.claims(ctx, request.NamespacedName)
	machines, machinesErr := s.partsOf(ctx, request.NamespacedName, s.machines, "Machine")
	if err := errors.Join(clusterErr, claimsErr, machinesErr); err != nil {
		return result, err
	}

	// A move begins with a pause, and must not copy the hook to where nothing would remove it.
	if cluster != nil && capi.Suspended(cluster) {
		cluster = nil
	}
	ending := cluster != nil && cluster.GetDeletionTimestamp() != nil
	// A Machine's deletion may reach the cache before that of its Cluster, which caused it.
	if cluster != nil && !ending &&
		slices.ContainsFunc(machines, func(m metav1.PartialObjectMetadata) bool { return m.DeletionTimestamp != nil && hooked(&m) }) {
		if cluster, err = s.GetLive(ctx, request.NamespacedName); err != nil {
			return result, err
		}
		ending = cluster != nil && capi.Ending(cluster)
	}
	hold := cluster != nil && len(claims) > 0
	if ending {
		for _, c := range claims {
			result.RequeueAfter = max(result.RequeueAfter, c.deadline-s.hub.Clock.Since(cluster.GetDeletionTimestamp().Time))
		}
		hold = result.RequeueAfter > 0
	}

	released := false
	for i := range machines {
		machine := &machines[i]
		if want := hold && (ending || machine.DeletionTimestamp == nil); want != hooked(machine) {
			if err := s.setHook(ctx, machine, want); err != nil {
				return ctrl.Result{}, err
			}
			released = released || !want
		}
	}
	for _, c := range claims {
		if ending && released {
			s.hub.Raise(c.object, []metav1.Condition{
				condition.False(
					"Teardown",
					"TeardownTimedOut",
					fmt.Sprintf(
						"the cluster's Machines go after %s, and what these add-ons have in the cloud may be left behind: %s",
						c.deadline,
						wording.FirstFew(c.addOns, ", "),
					),
				),
			})
		}
	}
	return result, nil
}

func hooked(machine *metav1.PartialObjectMetadata) bool {
	return metav1.HasAnnotation(machine.ObjectMeta, capi.MachineHook)
}

func (s *Service) setHook(ctx context.Context, machine *metav1.PartialObjectMetadata, present bool) error {
	value := "null"
	if present {
		value = strconv.Quote(layout.Hub)
	}
	err := s.hub.Live.Patch(
		ctx,
		machine,
		client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}}}`, capi.MachineHook, value)),
	)
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("set the hook of Machine %q: %w", machine.Name, err)
	}
	return nil
}

// claims reads the ClusterBundles, which list a member until its works are gone too.
func (s *Service) claims(ctx context.Context, cluster client.ObjectKey) (claims []claim, err error) {
	for _, managed := range s.ManagedBy(ctx, cluster) {
		var list fleet.ClusterBundleList
		if err := s.hub.Cache.List(ctx, &list, client.InNamespace(managed.Name)); err != nil {
			return nil, err
		}
		for i := range list.Items {
			c := claim{object: &list.Items[i], deadline: defaultDeadline}
			for _, member := range c.object.Status.AddOns {
				if member.DeletionPolicy != fleet.DeletionPolicyOrphan && member.Phase != fleet.PhaseSkipped && member.Phase != fleet.PhaseConflict {
					c.addOns = append(c.addOns, member.Name)
				}
			}
			owner, _ := membership.Owner(c.object)
			if bundle, _ := control.Find[fleet.Bundle](ctx, s.hub.Cache, owner.Namespace, owner.Name); bundle != nil {
				if chosen, err := state.PreDeleteTimeout.Read(bundle); chosen != nil && err == nil {
					c.deadline = *chosen
				}
			}
			if len(c.addOns) > 0 {
				claims = append(claims, c)
			}
		}
	}
	return claims, nil
}
