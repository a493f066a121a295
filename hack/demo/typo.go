package main

import (
	"context"
	"errors"
	"fmt"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	exampleNotes = "deploy/examples/notes/addon.yaml"
	notes        = "notes"
)

func (s *story) installNotes(ctx context.Context) error {
	show("kubectl label managedcluster edge-1 edge-2 env=prod")
	for _, edge := range []*lab.Cluster{s.edge1, s.edge2} {
		cluster := &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: edge.Name}}
		if err := s.onHub.Patch(ctx, cluster, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"env":"prod"}}}`))); err != nil {
			return err
		}
	}
	if err := s.apply(ctx, exampleNotes); err != nil {
		return err
	}
	return s.awaitNotes(ctx, runsUndisturbed)
}

// mistype fails unless the add-on comes through the typo with every object that it had.
func (s *story) mistype(ctx context.Context) error {
	before, err := s.uidsOfNotes(ctx)
	if err != nil {
		return err
	}
	if err := s.selectEnv(ctx, "prdo"); err != nil {
		return err
	}
	if err := s.awaitNotes(ctx, func(addOn *addonv1beta1.ManagedClusterAddOn) bool { return state.Removal.Recorded(addOn) }); err != nil {
		return fmt.Errorf("wait for the hub to hold the removal: %w", err)
	}
	if err := s.run(ctx, "why"); err != nil {
		return err
	}
	fmt.Println()
	if err := s.selectEnv(ctx, "prod"); err != nil {
		return err
	}
	if err := s.awaitNotes(ctx, runsUndisturbed); err != nil {
		return fmt.Errorf("wait for the end of the wait: %w", err)
	}
	after, err := s.uidsOfNotes(ctx)
	if err != nil {
		return err
	}
	if !maps.Equal(before, after) {
		return fmt.Errorf("the typo has replaced objects: their UIDs were %v, and are %v", before, after)
	}
	fmt.Printf("      The wait is over. All %d objects, with both volumes and pods, have the UIDs that they had.\n", len(after))
	return nil
}

func (s *story) selectEnv(ctx context.Context, value string) error {
	show("kubectl edit placement production -n fleet    # env: " + value)
	patch := fmt.Appendf(nil, `[{"op":"replace","path":"/spec/predicates/0/requiredClusterSelector/labelSelector/matchLabels/env","value":%q}]`, value)
	placement := &clusterv1beta1.Placement{ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: "production"}}
	return s.onHub.Patch(ctx, placement, client.RawPatch(types.JSONPatchType, patch))
}

func runsUndisturbed(addOn *addonv1beta1.ManagedClusterAddOn) bool {
	overall := summary.OfAddOn(addOn)
	return overall.State == summary.Available && overall.Message == "" && !state.Removal.Recorded(addOn)
}

// awaitNotes waits until something holds of the add-on on both clusters.
func (s *story) awaitNotes(ctx context.Context, holds func(*addonv1beta1.ManagedClusterAddOn) bool) error {
	return until(ctx, func(ctx context.Context) (bool, error) {
		for _, edge := range []*lab.Cluster{s.edge1, s.edge2} {
			var addOn addonv1beta1.ManagedClusterAddOn
			if err := s.onHub.Get(ctx, client.ObjectKey{Namespace: edge.Name, Name: notes}, &addOn); err != nil || !holds(&addOn) {
				return false, client.IgnoreNotFound(err)
			}
		}
		return true, nil
	})
}

// uidsOfNotes has the add-on's objects on the hub and on both clusters, but none that is being deleted.
func (s *story) uidsOfNotes(ctx context.Context) (map[string]types.UID, error) {
	uids := map[string]types.UID{}
	for _, edge := range []*lab.Cluster{s.edge1, s.edge2} {
		onEdge, err := client.New(edge.Config, client.Options{})
		if err != nil {
			return nil, err
		}
		var (
			addOn      addonv1beta1.ManagedClusterAddOn
			namespace  corev1.Namespace
			claim      corev1.PersistentVolumeClaim
			deployment appsv1.Deployment
			pods       corev1.PodList
		)
		if err := errors.Join(
			s.onHub.Get(ctx, client.ObjectKey{Namespace: edge.Name, Name: notes}, &addOn),
			onEdge.Get(ctx, client.ObjectKey{Name: notes}, &namespace),
			onEdge.Get(ctx, client.ObjectKey{Namespace: notes, Name: "data"}, &claim),
			onEdge.Get(ctx, client.ObjectKey{Namespace: notes, Name: notes}, &deployment),
			onEdge.List(ctx, &pods, client.InNamespace(notes)),
		); err != nil {
			return nil, fmt.Errorf("read the objects of %s on %s: %w", notes, edge.Name, err)
		}
		for _, object := range append(summary.AsObjects(pods.Items), &addOn, &namespace, &claim, &deployment) {
			if object.GetDeletionTimestamp() == nil {
				uids[fmt.Sprintf("%T %s on %s", object, object.GetName(), edge.Name)] = object.GetUID()
			}
		}
	}
	return uids, nil
}
