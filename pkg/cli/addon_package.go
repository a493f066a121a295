package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// packagePart is an AddOnPackage or AddOnTemplate, or a ConfigMap or Secret that "addon install" made for one.
type packagePart struct {
	*metav1.PartialObjectMetadata
	// usedBy names something else that needs it, if anything does.
	usedBy string
}

func (p packagePart) String() string {
	return wording.Describe(p.Kind, p.Namespace, p.Name)
}

func (p packagePart) in(parts []packagePart) bool {
	return slices.ContainsFunc(parts, func(other packagePart) bool { return other.UID == p.UID })
}

func unused(parts []packagePart) []packagePart {
	return slices.DeleteFunc(slices.Clone(parts), func(part packagePart) bool { return part.usedBy != "" })
}

// configUsers is all on a hub that can name a config.
type configUsers struct {
	cmas    []addonv1beta1.ClusterManagementAddOn
	addOns  []addonv1beta1.ManagedClusterAddOn
	bundles []fleet.Bundle
}

func (s *session) readConfigUsers(ctx context.Context) (configUsers, error) {
	var cmas addonv1beta1.ClusterManagementAddOnList
	var addOns addonv1beta1.ManagedClusterAddOnList
	var bundles fleet.BundleList
	for _, list := range []client.ObjectList{&cmas, &addOns, &bundles} {
		if err := s.List(ctx, list); err != nil {
			return configUsers{}, fmt.Errorf("read the hub's add-ons and bundles: %w", err)
		}
	}
	return configUsers{cmas: cmas.Items, addOns: addOns.Items, bundles: bundles.Items}, nil
}

// configUse says whether an add-on comes from a config, and what else does.
type configUse struct {
	own    bool
	usedBy string
}

// uses counts a Bundle as another user even of this add-on's configs, because it may yet deliver them.
func (u configUsers) uses(addOn string) (map[addonv1beta1.AddOnConfig]configUse, error) {
	uses := map[addonv1beta1.AddOnConfig]configUse{}
	note := func(user owner, configs ...addonv1beta1.AddOnConfig) {
		for _, config := range revision.Effective(configs) {
			use := uses[config]
			if user == addOnNamed(addOn) {
				use.own = true
			} else {
				use.usedBy = cmp.Or(use.usedBy, user.String())
			}
			uses[config] = use
		}
	}
	for _, cma := range u.cmas {
		note(addOnNamed(cma.Name), revision.NamedBy(&cma)...)
	}
	for i := range u.addOns {
		user := addOnNamed(u.addOns[i].Name)
		note(user, u.addOns[i].Spec.Configs...)
		revisions, err := state.RevisionsOf(&u.addOns[i])
		if err != nil {
			return nil, err
		}
		for _, r := range revisions.InUse() {
			for _, config := range r.Configs {
				// A cluster's overlay holds a person's values, and is no part of the package.
				if !config.Overlay || user != addOnNamed(addOn) {
					note(user, config.AddOnConfig)
				}
			}
		}
	}
	for _, bundle := range u.bundles {
		user := owner{kind: bundleOwner, key: client.ObjectKey{Namespace: bundle.Namespace, Name: bundle.Name}}
		note(user, membership.ConfigsOfBundle(&bundle)...)
	}
	return uses, nil
}

// findPackage returns an add-on's package, in the order in which its parts can be deleted.
func (s *session) findPackage(ctx context.Context, addOn string, users configUsers) ([]packagePart, error) {
	uses, err := users.uses(addOn)
	if err != nil {
		return nil, err
	}
	var sources []packagePart
	for _, kind := range []addonv1beta1.ConfigGroupResource{revision.Packages(), ocm.Templates()} {
		configs, err := s.listMetadata(ctx, revision.Kinds()[kind])
		if err != nil {
			return nil, err
		}
		for _, config := range configs {
			use := uses[addonv1beta1.AddOnConfig{ConfigGroupResource: kind, ConfigReferent: addonv1beta1.ConfigReferent{Namespace: config.Namespace, Name: config.Name}}]
			installed := config.Name == addOn && madeByInstall(config)
			if use.own || installed || state.Uninstalling.Of(config) == addOn {
				sources = append(sources, packagePart{PartialObjectMetadata: config, usedBy: use.usedBy})
			}
		}
	}
	attachments, err := s.findAttachments(ctx, addOn, sources)
	// An AddOnPackage goes last, because it is how a second run finds its Secrets.
	return slices.Concat(attachments, sources), err
}

func madeByInstall(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == operator.FieldManager && entry.Operation == metav1.ManagedFieldsOperationApply
	})
}

// attachment names a ConfigMap or a Secret.
type attachment struct {
	kind schema.GroupKind
	key  client.ObjectKey
}

// findAttachments returns the ConfigMaps and Secrets that "addon install" made for an add-on. A person's Secrets are not among them.
func (s *session) findAttachments(ctx context.Context, addOn string, sources []packagePart) ([]packagePart, error) {
	usedBy, err := s.attachmentUsers(ctx, unused(sources))
	if err != nil {
		return nil, err
	}
	objects, err := s.listMetadata(ctx, corev1.SchemeGroupVersion.WithKind("ConfigMap"), client.MatchingLabels{state.ChartOf.Name: addOn})
	if err != nil {
		return nil, err
	}
	// A template that stays still needs the content of its Secrets.
	if !slices.ContainsFunc(sources, func(source packagePart) bool { return source.Namespace == "" && source.usedBy != "" }) {
		contents, err := s.listMetadata(ctx, corev1.SchemeGroupVersion.WithKind("Secret"), client.MatchingLabels{state.ChartOf.Name: addOn})
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		objects = append(objects, contents...)
	}
	for _, source := range sources {
		if source.Namespace == "" || source.Name != addOn {
			continue
		}
		secret := &metav1.PartialObjectMetadata{}
		secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
		if err := s.Get(ctx, client.ObjectKey{Namespace: source.Namespace, Name: addOn + "-ca"}, secret); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("look for the Secret with the CAs of %s: %w", source, err)
		}
		if madeByInstall(secret) {
			objects = append(objects, secret)
		}
	}
	parts := make([]packagePart, len(objects))
	for i, object := range objects {
		parts[i] = packagePart{PartialObjectMetadata: object, usedBy: usedBy[attachment{object.GroupVersionKind().GroupKind(), client.ObjectKeyFromObject(object)}]}
	}
	return parts, nil
}

// attachmentUsers names, for each ConfigMap and Secret, a config that refers to it and does not go.
func (s *session) attachmentUsers(ctx context.Context, going []packagePart) (map[attachment]string, error) {
	var packages fleet.AddOnPackageList
	var gardenlets fleet.GardenletConfigList
	if err := errors.Join(s.List(ctx, &packages), s.List(ctx, &gardenlets)); err != nil {
		return nil, fmt.Errorf("read the hub's configs: %w", err)
	}
	usedBy := map[attachment]string{}
	note := func(kind string, config metav1.Object, references []objectref.Reference) {
		if slices.ContainsFunc(going, func(part packagePart) bool { return part.UID == config.GetUID() }) {
			return
		}
		for _, to := range references {
			usedBy[attachment{to.Kind, client.ObjectKey{Namespace: to.Namespace, Name: to.Name}}] = wording.Describe(kind, config.GetNamespace(), config.GetName())
		}
	}
	for i := range packages.Items {
		p := &packages.Items[i]
		note("AddOnPackage", p, revision.QualifyPackage(&p.Spec, p.Namespace))
	}
	for i := range gardenlets.Items {
		g := &gardenlets.Items[i]
		note("GardenletConfig", g, revision.QualifyGardenlet(&g.Spec, g.Namespace))
	}
	return usedBy, nil
}

// markPackage leaves out the ConfigMaps and Secrets, which are found by their label and by their package.
func (s *session) markPackage(ctx context.Context, addOn string, parts []packagePart) error {
	return eachOf(parts, func(part packagePart) error {
		if part.GroupVersionKind().Group == corev1.GroupName {
			return nil
		}
		if err := s.annotate(ctx, part.DeepCopy(), state.Uninstalling.Name, addOn); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("mark %s: %w", part, err)
		}
		return nil
	})
}

func (s *session) deletePackage(ctx context.Context, parts []packagePart) error {
	for _, part := range parts {
		if err := s.deleteExactly(ctx, part.PartialObjectMetadata); err != nil {
			return fmt.Errorf("delete %s: %w", part, err)
		}
	}
	return nil
}
