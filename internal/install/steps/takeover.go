package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// stock is one side of an installation of OCM. Taking over scales it to zero
// and deletes none of its ClusterManagers or Klusterlets, whose clean-up would delete the fleet.
type stock struct {
	// operator is that Deployment's name, and kind what it acts on.
	operator, kind string
	// namespace has the Deployments that it makes, whose names are the owner's and one of parts.
	namespace string
	parts     []string
}

var (
	stockHub = stock{"cluster-manager", "ClusterManager", ocm.HubNamespace, []string{
		"registration-controller", "registration-webhook", "work-controller", "work-webhook", "placement-controller", "addon-manager-controller", "addon-webhook",
	}}
	stockAgent = stock{"klusterlet", "Klusterlet", ocm.AgentNamespace, []string{"agent", "registration-agent", "work-agent"}}
)

func (s stock) deployment() *appsv1.Deployment {
	return &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: ocm.TokenNamespace, Name: s.operator}}
}

// owners are OCM's ClusterManagers or Klusterlets.
func (s stock) owners(ctx context.Context, c client.Client) (owners []*unstructured.Unstructured, err error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(schema.FromAPIVersionAndKind(operatorv1.GroupVersion.String(), s.kind+"List"))
	err = eachListed(ctx, c, list, func(object client.Object) error {
		if owner, ok := object.(*unstructured.Unstructured); ok && owner.GetName() != layout.Installation {
			owners = append(owners, owner)
		}
		return nil
	})
	return owners, err
}

// deployments are the operator's own, and then those that it has made. Some may not exist.
func (s stock) deployments(owners []*unstructured.Unstructured) []*appsv1.Deployment {
	all := []*appsv1.Deployment{s.deployment()}
	for _, owner := range owners {
		for _, part := range s.parts {
			all = append(all, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: s.namespace, Name: owner.GetName() + "-" + part}})
		}
	}
	return all
}

// check refuses to work beside OCM, or to take over what Espalier could not carry on with.
func (s stock) check(ctx context.Context, c client.Client, takeOver bool) error {
	owners, err := s.owners(ctx, c)
	if err != nil {
		return fmt.Errorf("look for OCM: %w", err)
	}
	if takeOver {
		return s.checkOwners(owners)
	}
	for _, deployment := range s.deployments(owners) {
		if found, err := exists(ctx, c, deployment); err != nil {
			return fmt.Errorf("look for OCM: %w", err)
		} else if found && ptr.Deref(deployment.Spec.Replicas, 1) > 0 {
			return fmt.Errorf(
				`this cluster runs OCM's operator or its programs (Deployment %s/%s), and both would manage the same objects: "espalier init" and "espalier join" replace them if given --take-over`,
				deployment.Namespace,
				deployment.Name,
			)
		}
	}
	return nil
}

func (s stock) checkOwners(owners []*unstructured.Unstructured) error {
	if len(owners) > 1 {
		return fmt.Errorf("OCM's operator serves %d %ss here, and stopping it would strand the others: remove all but one", len(owners), s.kind)
	}
	for _, owner := range owners {
		text := func(path ...string) string {
			value, _, _ := unstructured.NestedString(owner.Object, append([]string{"spec"}, path...)...)
			return value
		}
		drivers, _, _ := unstructured.NestedSlice(owner.Object, "spec", "registrationConfiguration", "registrationDrivers")
		var obstacle string
		switch {
		case owner.GetDeletionTimestamp() != nil:
			obstacle = "is being deleted"
		case strings.HasSuffix(text("deployOption", "mode"), "Hosted"):
			obstacle = "is in a hosted mode"
		case cmp.Or(text("namespace"), s.namespace) != s.namespace:
			obstacle = "has a namespace other than " + s.namespace
		case cmp.Or(text("workConfiguration", "workDriver"), "kube") != "kube",
			cmp.Or(text("registrationConfiguration", "registrationDriver", "authType"), operatorv1.CSRAuthType) != operatorv1.CSRAuthType,
			slices.ContainsFunc(drivers, func(driver any) bool {
				fields, _ := driver.(map[string]any)
				return fields["authType"] != operatorv1.CSRAuthType
			}):
			obstacle = "uses a driver other than csr and kube"
		default:
			continue
		}
		return fmt.Errorf("OCM's %s %s %s, so Espalier cannot take it over: change that first, or install afresh", s.kind, owner.GetName(), obstacle)
	}
	return nil
}

// stop returns when none of OCM's pods runs any more. crds are those that Espalier is about to write.
func (s stock) stop(ctx context.Context, c client.Client, crds []*unstructured.Unstructured) error {
	var stamped []*apiextensionsv1.CustomResourceDefinition
	for _, want := range slices.DeleteFunc(slices.Clone(crds), operator.IsShared) {
		crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: metav1.ObjectMeta{Name: want.GetName()}}
		if _, err := exists(ctx, c, crd); err != nil {
			return err
		}
		if release, err := version.ParseGeneric(crd.Annotations[ocm.AnnotationCRDVersion]); err == nil {
			if release.WithPatch(0).GreaterThan(version.MustParseGeneric(ocm.APIRelease)) {
				return fmt.Errorf("CRD %s is from OCM %s, and Espalier's from %s, which would lose fields: use a newer Espalier", crd.Name, release, ocm.APIRelease)
			}
			stamped = append(stamped, crd)
		}
	}
	owners, err := s.owners(ctx, c)
	if err != nil {
		return err
	}
	// The operator ends first, or it would scale the others up again.
	deployments := s.deployments(owners)
	if err := scaleDown(ctx, c, deployments[:1]); err != nil {
		return err
	}
	errs := []error{scaleDown(ctx, c, deployments[1:])}
	for _, owner := range owners {
		// With them, a deletion now would start the clean-up if the operator ever ran again.
		errs = append(errs, edit(ctx, c, owner, func() bool {
			owner.SetFinalizers(slices.DeleteFunc(owner.GetFinalizers(), func(name string) bool { return strings.HasPrefix(name, operatorv1.GroupName+"/") }))
			return true
		}))
	}
	for _, crd := range stamped {
		// If OCM's operator returns, it must rewrite the CRDs that name a webhook. It could not rewrite the others, which have more versions than it knows.
		errs = append(errs, edit(ctx, c, crd, func() bool {
			metav1.SetMetaDataAnnotation(&crd.ObjectMeta, ocm.AnnotationCRDVersion, ocm.APIRelease)
			if slices.Contains(layout.ConvertedCRDs(), crd.Name) {
				delete(crd.Annotations, ocm.AnnotationCRDVersion)
			}
			return true
		}))
	}
	return errors.Join(errs...)
}

func scaleDown(ctx context.Context, c client.Client, deployments []*appsv1.Deployment) error {
	for _, deployment := range deployments {
		if err := edit(ctx, c, deployment, func() bool { deployment.Spec.Replicas = new(int32(0)); return true }); err != nil {
			return fmt.Errorf("stop OCM: %w", err)
		}
	}
	for _, deployment := range deployments {
		if selector := deployment.Spec.Selector; selector != nil && len(selector.MatchLabels) > 0 {
			if err := awaitNoPods(ctx, c, deployment.Namespace, selector.MatchLabels); err != nil {
				return fmt.Errorf("stop OCM: %w", err)
			}
		}
	}
	return nil
}

// removeStockWebhooks goes by name. With their pods gone they would refuse every write.
func removeStockWebhooks(ctx context.Context, c client.Client) error {
	const cluster, work = ".admission.cluster.open-cluster-management.io", ".admission.work.open-cluster-management.io"
	objects := []client.Object{&admissionregistrationv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: "managedclustermutators" + cluster}}}
	for _, name := range []string{"managedclustervalidators" + cluster, "managedclustersetbindingvalidators" + cluster, "manifestworkvalidators" + work} {
		objects = append(objects, &admissionregistrationv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
	return remove(ctx, c, objects...)
}

// checkAdoptable makes sure that the agent will find the records of OCM's, and starts a new Klusterlet from its settings.
func (a Agent) checkAdoptable(ctx context.Context, c client.Client, ours *operatorv1.Klusterlet) error {
	membership, err := ReadMembership(ctx, c)
	if err != nil {
		return err
	}
	// Records are named by the hub's address, exactly as written.
	if membership.Adopted && membership.Server != a.Hub.Server {
		return fmt.Errorf("OCM's agent knows the hub as %s: take over with that in --hub-apiserver", membership.Server)
	}
	return eachListed(ctx, c, &operatorv1.KlusterletList{}, func(object client.Object) error {
		if theirs, ok := object.(*operatorv1.Klusterlet); ok && ours.UID == "" {
			ours.Spec = theirs.Spec
			ours.Spec.RegistrationImagePullSpec = ""
			ours.Spec.WorkImagePullSpec = ""
		}
		return nil
	})
}

// StockRequiresExecutor reports whether OCM's ClusterManager, which a take-over leaves in place, guards the works that have no executor.
func StockRequiresExecutor(ctx context.Context, c client.Client) (required bool, err error) {
	err = eachListed(ctx, c, &operatorv1.ClusterManagerList{}, func(object client.Object) error {
		if manager, ok := object.(*operatorv1.ClusterManager); ok && manager.Name != layout.Installation {
			required = required || operator.RequiresExecutor(manager)
		}
		return nil
	})
	return required, err
}
