package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// checkPackage keeps an author from handing out what they could not read themselves, and from writing more than they may.
func (h handler) checkPackage(ctx context.Context, c change[fleet.AddOnPackage]) ([]right, error) {
	// Any change counts, for the chart decides where the values end up.
	if c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec) {
		return nil, nil
	}
	spec := &c.after.Spec
	for i, source := range spec.ValuesFrom {
		if source.Inline != nil {
			if _, err := values.Parse(source.Inline.Raw); err != nil {
				return nil, fmt.Errorf("valuesFrom[%d]: %w", i, err)
			}
		}
	}
	cluster, err := h.clusterOf(ctx, c.after.Namespace)
	if err != nil {
		return nil, err
	}
	rights := slices.Concat(rightsToRead(revision.QualifyPackage(spec, c.after.Namespace)), h.rightsToExecute(spec.Executor, c.after.Namespace, cluster))
	if cluster == "" || !bringsOwnSource(spec) {
		return rights, nil
	}
	inherited, err := h.rightsToInherit(ctx, client.ObjectKeyFromObject(c.after))
	return append(rights, inherited...), err
}

// clusterOf names the cluster whose namespace that is, and is empty for any other.
func (h handler) clusterOf(ctx context.Context, name string) (string, error) {
	namespace, err := control.Find[corev1.Namespace](ctx, h.live, "", name)
	if namespace == nil || namespace.Labels[clusterv1.ClusterNameLabelKey] != name {
		return "", err
	}
	return name, nil
}

// rightsToExecute is what a config needs to run with that executor, which may be nil. cluster is empty for a config that may reach any.
func (h handler) rightsToExecute(executor *fleet.Executor, namespace, cluster string) []right {
	switch {
	case executor == nil:
		const purpose = "write a package without spec.executor"
		rights := []right{administer(cluster, purpose)}
		if h.limits.GuardAgentRights {
			rights = append(rights, executeAs(cluster, agentExecutor, purpose))
		}
		return rights
	case executor.Namespace == namespace:
		return nil // A namespace of one name is the same team's on every cluster.
	}
	user := manifest.ExecutorUser(&workv1.ManifestWorkSpec{Executor: executor.ForWork()})
	return []right{executeAs(cluster, user, "name an executor outside the namespace "+namespace)}
}

// administer is the right to change any work of a cluster, or for "" of all. Whoever has it can already deliver anything there.
func administer(cluster, purpose string) right {
	return right{authorizationv1.ResourceAttributes{Verb: "update", Group: workv1.GroupName, Resource: "manifestworks", Namespace: cluster}, purpose}
}

// bringsOwnSource reports whether a package chooses the program that its values go into.
func bringsOwnSource(spec *fleet.AddOnPackageSpec) bool {
	return spec.ChartSource() != nil || spec.CarvelApp != nil && len(spec.CarvelApp.Fetch)+len(spec.CarvelApp.Template) > 0 ||
		spec.CarvelPackage != nil && spec.CarvelPackage.RefName != ""
}

// rightsToInherit is what an overlay with a source of its own needs, because the fleet's values go into that source.
// The packages below it may gain Secrets later, so the right covers their whole namespaces.
func (h handler) rightsToInherit(ctx context.Context, overlay client.ObjectKey) ([]right, error) {
	const purpose = "give the fleet's values to an overlay's own chart"
	secretsIn := func(namespace string) right {
		return right{authorizationv1.ResourceAttributes{Verb: "get", Resource: "secrets", Namespace: namespace}, purpose}
	}
	cma, cmaErr := control.Find[addonv1beta1.ClusterManagementAddOn](ctx, h.live, "", overlay.Name)
	addOn, addOnErr := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, h.live, overlay.Namespace, overlay.Name)
	if err := errors.Join(cmaErr, addOnErr); err != nil {
		return nil, err
	}
	var configs []addonv1beta1.AddOnConfig
	if cma != nil {
		configs = revision.NamedBy(cma)
	}
	if addOn != nil {
		configs = append(configs, addOn.Spec.Configs...)
	}
	var rights []right
	for _, config := range configs {
		if config.ConfigGroupResource != revision.Packages() {
			continue
		}
		below, err := control.Find[fleet.AddOnPackage](ctx, h.live, config.Namespace, config.Name)
		if err != nil {
			return nil, err
		}
		rights = append(rights, secretsIn(config.Namespace))
		if below != nil {
			rights = append(rights, rightsToRead(revision.QualifyPackage(&fleet.AddOnPackageSpec{ValuesFrom: below.Spec.ValuesFrom}, below.Namespace))...)
		}
	}
	if len(rights) == 0 {
		return []right{secretsIn(metav1.NamespaceAll)}, nil // Any package may yet come to lie below it.
	}
	return rights, nil
}

// checkGardenletConfig also keeps an author from having the hub make bootstrap tokens for its own cluster who could not make them.
func (h handler) checkGardenletConfig(ctx context.Context, c change[fleet.GardenletConfig]) ([]right, error) {
	if c.before != nil && equality.Semantic.DeepEqual(c.before.Spec, c.after.Spec) {
		return nil, nil
	}
	spec := &c.after.Spec
	cluster, err := h.clusterOf(ctx, c.after.Namespace)
	if err != nil {
		return nil, err
	}
	// A gardenlet runs with all rights on its cluster, and an overlay's chart gets the fleet's garden.
	rights := append(rightsToRead(revision.QualifyGardenlet(spec, c.after.Namespace)), administer(cluster, "configure a gardenlet"))
	if spec.Chart != nil {
		rights = append(rights, administer(metav1.NamespaceAll, "choose a gardenlet's chart"))
	}
	if spec.Garden == nil && spec.Chart != nil || spec.Garden != nil && spec.Garden.KubeconfigSecretRef == nil {
		rights = append(
			rights,
			right{authorizationv1.ResourceAttributes{Verb: "create", Resource: "secrets", Namespace: metav1.NamespaceSystem}, "use the hub as a garden"},
		)
	}
	return rights, nil
}

func rightsToRead(references []objectref.Reference) (rights []right) {
	for _, reference := range references {
		resource, _ := meta.UnsafeGuessKindToResource(reference.Kind.WithVersion(""))
		read := authorizationv1.ResourceAttributes{Verb: "get", Resource: resource.Resource, Namespace: reference.Namespace, Name: reference.Name}
		if reference.Kind.Group != "" {
			read.Resource = "secrets"
			read.Name = "" // A provider may name any Secret in its namespace.
		}
		rights = append(rights, right{read, "use " + wording.Describe(reference.Kind.Kind, reference.Namespace, reference.Name)})
	}
	return rights
}

// rightsToUse keeps anyone from having a config, and with it its Secrets, delivered who may not even see it.
func rightsToUse[T any](c change[T], configsOf func(*T) []addonv1beta1.AddOnConfig) (rights []right) {
	for _, config := range configsOf(c.after) {
		names := config.Name != "" && config.Name != addonv1beta1.ReservedNoDefaultConfigName
		if names && (c.before == nil || !slices.Contains(configsOf(c.before), config)) {
			if config.ConfigGroupResource == ocm.Templates() {
				config.Namespace = "" // The hub ignores it, and a right in that namespace must not count.
			}
			read := authorizationv1.ResourceAttributes{Verb: "get", Group: config.Group, Resource: config.Resource, Namespace: config.Namespace, Name: config.Name}
			rights = append(rights, right{read, "name this config"})
		}
	}
	return rights
}
