package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// concurrency is that of the rollouts.
const concurrency = 1

// window wants two numbered names at a time. A name is never wanted again, so a late deletion is never a wrong one.
type window struct {
	steps atomic.Int64
	// told is the step that the hub has taken, and how many restores came before that.
	told string
}

// tell applies documents once for each step, and again after a restore. More would wake what has missed a change.
func (w *window) tell(f *fleet, documents ...string) error {
	now := fmt.Sprint(w.steps.Load(), f.restores.Load())
	if w.told == now {
		return nil
	}
	err := f.hub.TryApply(strings.Join(documents, "\n---\n"))
	if err == nil {
		w.told = now
	}
	return err
}

func (w *window) advance() {
	w.steps.Add(1)
}

func (w *window) names(stem string) []string {
	n := w.steps.Load()
	return []string{fmt.Sprint(stem, "-", n), fmt.Sprint(stem, "-", n+1)}
}

func (w *window) newest(stem string) string {
	return w.names(stem)[1]
}

func (w *window) holds(stem, name string) bool {
	return slices.Contains(w.names(stem), name)
}

func (w *window) configMaps(stem string) (manifests []string) {
	for _, name := range w.names(stem) {
		manifests = append(manifests, ConfigMap("default", name, "v"))
	}
	return manifests
}

// arrived checks that a cluster has the wanted ConfigMaps of each stem, and no others.
func (w *window) arrived(ctx context.Context, e *edge, stems ...string) error {
	var list corev1.ConfigMapList
	if err := e.API.List(ctx, &list, client.InNamespace("default")); err != nil {
		return err
	}
	for _, stem := range stems {
		var have []string
		for _, item := range list.Items {
			if strings.HasPrefix(item.Name, stem+"-") {
				have = append(have, item.Name)
			}
		}
		if want := slices.Sorted(slices.Values(w.names(stem))); !slices.Equal(have, want) {
			return fmt.Errorf("%s has %v, want %v", e.Name, have, want)
		}
	}
	return nil
}

// rollout takes the add-on "web" through versions. It has a hub credential and a sealed Secret, and each version drops a manifest.
type rollout struct {
	*fleet
	window
	traveler *traveler
}

func webDefinition(atOnce int) string {
	return CMA("web", fmt.Sprintf(
		`installStrategy: {type: Placements, placements: [{namespace: default, name: everywhere, rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: %d}}}]}`,
		atOnce,
	))
}

func (r *rollout) image() string {
	return fmt.Sprint("web:", r.steps.Load())
}

func (r *rollout) template() string {
	return Template("web", "registration: ["+KubeClient("web")+"]",
		append(r.configMaps("web"), Deployment("default", "web", r.image(), 1), Secret("default", "web", "password", "unchanging"))...)
}

func (r *rollout) members() []*edge {
	if r.traveler.settled() {
		return r.edges
	}
	return r.edges[:edgeCount-1]
}

func (r *rollout) reconcile(ctx context.Context) error {
	if err := r.tell(r.fleet, r.template()); err != nil {
		return err
	}
	for _, e := range r.members() {
		if err := errors.Join(r.arrived(ctx, e, "web"), e.Has("deployments/default/web", FirstImage, r.image())(), r.runsWeb(e)); err != nil {
			return err
		}
	}
	return nil
}

func (f *fleet) runsWeb(e *edge) error {
	addOn := "managedclusteraddons/" + e.Name + "/web"
	return All(
		f.hub.Condition(addOn, "Progressing=False", "Completed"),
		f.hub.Condition(addOn, "Available=True"),
		e.Has(
			"deployments/default/web",
			".status.availableReplicas",
			"1",
		),
		e.Holds("secrets/default/web", "password", "unchanging"),
		e.Exists("secrets/default/web-hub-kubeconfig"),
	)()
}

// churn adds and removes a work, an add-on and a manifest on one cluster at each step.
type churn struct {
	*fleet
	window
	edge *edge
}

func (c *churn) reconcile(ctx context.Context) error {
	cluster := c.edge.Name
	documents := []string{Work(cluster, "list", "", c.configMaps("list")...)}
	works := []string{"list"}
	for _, name := range c.names("app") {
		documents = append(documents, Work(cluster, name, "", ConfigMap("default", name, "v")))
		works = append(works, name)
	}
	for _, name := range c.names("extra") {
		addOn := cluster + "-" + name
		works = append(works, "addon-"+addOn+"-deploy-0")
		documents = append(
			documents,
			Template(addOn, "", ConfigMap("default", name, "v")),
			CMA(addOn, ""),
			fmt.Sprintf(
				`{apiVersion: addon.open-cluster-management.io/v1beta1, kind: ManagedClusterAddOn, metadata: {namespace: %s, name: %s}, spec: {}}`,
				cluster,
				addOn,
			),
		)
	}
	if err := c.tell(c.fleet, documents...); err != nil {
		return err
	}
	errs := []error{
		c.prune(ctx, "manifestworks", cluster, "app"), c.prune(ctx, "managedclusteraddons", cluster, cluster+"-extra"),
		c.prune(ctx, "clustermanagementaddons", "", cluster+"-extra"), c.prune(ctx, "addontemplates", "", cluster+"-extra"),
		c.evict(ctx, append(works, "addon-web-deploy-0")), c.arrived(ctx, c.edge, "list", "app", "extra"),
	}
	for _, name := range works {
		errs = append(errs, c.hub.Condition("manifestworks/"+cluster+"/"+name, "Applied=True")())
	}
	return errors.Join(errs...)
}

// prune deletes the unwanted objects of a stem from the hub, and returns nil once they are gone.
func (c *churn) prune(ctx context.Context, resource, namespace, stem string) error {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(c.hub.Ref(resource).GroupVersionKind())
	errs := []error{c.hub.API.List(ctx, &list, client.InNamespace(namespace))}
	for _, item := range list.Items {
		if name := item.GetName(); strings.HasPrefix(name, stem+"-") && !c.holds(stem, name) {
			errs = append(errs, fmt.Errorf("%s %s is still on the hub", resource, name), c.hub.API.Delete(ctx, &item))
		}
	}
	return errors.Join(errs...)
}

// evict orders the end of what the hub has forgotten and nobody wants, and returns nil once no other record is left.
func (c *churn) evict(ctx context.Context, wanted []string) error {
	var records workv1.AppliedManifestWorkList
	errs := []error{c.edge.API.List(ctx, &records)}
	for _, record := range records.Items {
		work := record.Spec.ManifestWorkName
		forgotten := record.Status.EvictionStartTime != nil
		if slices.Contains(wanted, work) || ofTheStore(work) || strings.HasPrefix(work, "addon-shop-hook-") && !forgotten {
			continue
		}
		errs = append(errs, fmt.Errorf("%s still has a record of %s", c.edge.Name, work))
		if forgotten && c.restores.Load() > 0 {
			errs = append(errs, c.edge.TryPatch("appliedmanifestworks/"+record.Name, evictOrder))
		}
	}
	return errors.Join(errs...)
}

const evictOrder = `metadata: {annotations: {fleet.espalier.dev/evict: "true"}}`
