// Package addon turns template add-ons into ManifestWorks, and reports how they are doing.
//
// Each add-on goes through resolve, render, split, deliver and report. A fault
// at any step keeps what was delivered, and is named in the add-on's conditions.
package addon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/internal/render"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// renderVersion is raised whenever the same input renders differently, so that works are brought up to date.
const renderVersion = 1

const reasonNoDefinition = "ClusterManagementAddOnNotFound"

type reconciler struct {
	hub          *control.Hub
	contents     *contents
	key          hashKey
	maxWorkBytes int
}

func (r reconciler) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	addOn, addOnErr := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, r.hub, request.Namespace, request.Name)
	definition, definitionErr := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, r.hub, "", request.Name)
	cluster, clusterErr := control.Find[clusterv1.ManagedCluster](ctx, r.hub, "", request.Namespace)
	works, worksErr := r.deployWorks(ctx, request.NamespacedName)
	switch err := errors.Join(addOnErr, definitionErr, clusterErr, worksErr); {
	case err != nil:
		return ctrl.Result{}, err
	case addOn == nil:
		return ctrl.Result{}, r.withdraw(ctx, request.NamespacedName, works)
	case addOn.DeletionTimestamp != nil || cluster == nil || cluster.DeletionTimestamp != nil:
		return ctrl.Result{}, nil
	case definition == nil:
		return ctrl.Result{}, r.report(ctx, addOn, func() {}, kube.False(configured, reasonNoDefinition,
			fmt.Sprintf("ClusterManagementAddOn %s does not exist, and what was delivered stays: create it", addOn.Name)))
	}

	if err := control.Change(ctx, r.hub, addOn, func() {
		if metav1.GetControllerOf(addOn) == nil {
			addOn.OwnerReferences = append(addOn.OwnerReferences, ocm.DefinitionOwner(definition))
		}
	}); err != nil {
		return ctrl.Result{}, err
	}
	if !isTemplateAddOn(definition) {
		return ctrl.Result{}, control.ChangeStatus(ctx, r.hub, addOn, func() {
			if c := meta.FindStatusCondition(addOn.Status.Conditions, configured); c != nil && c.Reason == reasonNoDefinition {
				meta.RemoveStatusCondition(&addOn.Status.Conditions, configured)
			}
		})
	}
	return r.reconcileTemplate(ctx, addOn, definition, cluster, works)
}

func (r reconciler) reconcileTemplate(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, definition *addonv1beta1.ClusterManagementAddOn, cluster *clusterv1.ManagedCluster, works []*workv1.ManifestWork) (ctrl.Result, error) {
	configs, configFault, err := r.contents.resolve(ctx, effective(definition.Spec.DefaultConfigs, addOn.Spec.Configs))
	if err != nil {
		return ctrl.Result{}, err
	}
	found := result{configFault: configFault, works: works, clusterHeard: !ocm.Lost(cluster)}
	var retry error
	if configFault == nil {
		input := renderInput(addOn, cluster, configs)
		if found.accessFault, err = r.checkAccess(ctx, input.Template); err != nil {
			return ctrl.Result{}, err
		}
		delivered, err := r.bringUpToDate(ctx, cluster, delivery{addOn: addOn, existing: works, configHashes: hashesOf(configs)}, input)
		switch {
		case err == nil:
			found.works = delivered
		case apierrors.IsConflict(err):
			return ctrl.Result{}, err
		case !errors.As(err, &found.deliveryFault):
			found.deliveryFault, retry = &fault{addonv1beta1.AddonManifestAppliedReasonWorkApplyFailed, err.Error()}, err
		}
	}

	conditions, complete := found.conditions()
	var next ctrl.Result
	if found.accessFault != nil {
		next.RequeueAfter = 30 * time.Second // Roles are not watched.
	}
	return next, errors.Join(retry, r.report(ctx, addOn, func() {
		status := &addOn.Status
		status.SupportedConfigs = []addonv1beta1.ConfigGroupResource{ocm.DeploymentConfigs(), ocm.Templates()}
		status.ConfigReferences = references(configs, status.ConfigReferences, complete)
		status.HealthCheck.Mode = addonv1beta1.HealthCheckModeCustomized
		if len(found.works) > 0 {
			status.Namespace = receiptOf(found.works[0]).Namespace
		}
	}, conditions...))
}

func renderInput(addOn *addonv1beta1.ManagedClusterAddOn, cluster *clusterv1.ManagedCluster, configs []config) render.Input {
	input := render.Input{AddOn: addOn.Name, Cluster: cluster.Name, ClusterRegistries: cluster.Annotations[clusterv1.ClusterImageRegistriesAnnotationKey]}
	// Of each type, the first counts.
	for _, c := range slices.Backward(configs) {
		if c.template != nil {
			input.Template = c.template
		} else if c.deployment != nil {
			input.Config = *c.deployment
		}
	}
	return input
}

func (r reconciler) bringUpToDate(ctx context.Context, cluster *clusterv1.ManagedCluster, d delivery, input render.Input) ([]*workv1.ManifestWork, error) {
	d.input = r.key.sum(renderVersion, d.configHashes, input.ClusterRegistries, r.maxWorkBytes)
	switch {
	case upToDate(d.existing, d.addOn, d.input):
		return d.existing, nil
	case !cluster.Spec.HubAcceptsClient:
		// A watch that its agent opened earlier would still show the new content.
		return nil, &fault{"ClusterNotAccepted", fmt.Sprintf(`nothing new is delivered to a cluster that is not accepted: run "espalier accept %s"`, cluster.Name)}
	}
	var err error
	if d.output, err = render.Template(input); err != nil {
		return nil, renderFault(err)
	}
	return r.deliver(ctx, d)
}

func (r reconciler) report(ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn, setFields func(), conditions ...metav1.Condition) error {
	alarms := control.NewAlarms(addOn.Status.Conditions, conditions, alarming)
	err := control.ChangeStatus(ctx, r.hub, addOn, func() {
		setFields()
		kube.SetConditions(&addOn.Status.Conditions, addOn.Generation, conditions...)
	})
	if err == nil {
		r.hub.Raise(addOn, alarms)
	}
	return err
}

func (r reconciler) deployWorks(ctx context.Context, addOn client.ObjectKey) ([]*workv1.ManifestWork, error) {
	var list workv1.ManifestWorkList
	if err := r.hub.List(ctx, &list, client.InNamespace(addOn.Namespace), client.MatchingFields{byAddOn: addOn.Name}); err != nil {
		return nil, fmt.Errorf("list the add-on's works: %w", err)
	}
	var works []*workv1.ManifestWork
	for i := range list.Items {
		if _, deploys := deployWorkNumber(addOn.Name, list.Items[i].Name); deploys {
			works = append(works, &list.Items[i])
		}
	}
	slices.SortFunc(works, byName)
	return works, nil
}

// withdraw deletes the works of a deleted add-on. Garbage collection would too,
// but it learns of new CRDs only twice a minute.
func (r reconciler) withdraw(ctx context.Context, key client.ObjectKey, works []*workv1.ManifestWork) error {
	// A work that lost its owner was orphaned on purpose.
	works = slices.DeleteFunc(works, func(work *workv1.ManifestWork) bool {
		return receiptOf(work).Input == "" || work.DeletionTimestamp != nil || metav1.GetControllerOf(work) == nil
	})
	if len(works) == 0 {
		return nil
	}
	if addOn, err := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, r.hub.Live, key.Namespace, key.Name); addOn != nil || err != nil {
		return err
	}
	for _, work := range works {
		if err := r.hub.Delete(ctx, work, client.Preconditions{ResourceVersion: &work.ResourceVersion}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("delete work %q: %w", work.Name, err)
		}
	}
	return nil
}
