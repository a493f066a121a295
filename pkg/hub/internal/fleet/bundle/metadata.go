package bundle

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

func metadataWork(bundle string) string {
	return "bundle-" + bundle + "-metadata"
}

// delivered is one entry of addons.yaml in the cluster's metadata, which programs there read.
type delivered struct {
	Name string `json:"name"`
	state.Inventory
}

// inventory lists the members that have been delivered. One with no version of its own has its source config's name, or its first's.
func (s clusterView) inventory() []delivered {
	members := []delivered{}
	for _, member := range s.plan.Members {
		addOn := s.addOns[member.Name]
		if !s.owns(addOn) {
			continue
		}
		entry := delivered{Name: member.Name}
		for _, work := range s.works[member.Name] {
			// The add-on's own status names a receipt that is unreadable.
			receipt, err := state.Rendered.ReadOrZero(work)
			if err == nil && entry.Version == "" && len(entry.Images) == 0 {
				entry.Inventory = receipt.Inventory
			}
		}
		var configs []addonv1beta1.AddOnConfig
		for _, c := range cmp.Or(s.records[member.Name].admitted, &state.Revision{}).Configs {
			if c.Inline == "" {
				configs = append(configs, c.AddOnConfig)
			}
		}
		if source, _ := revision.Source(configs); len(configs) > 0 {
			entry.Version = cmp.Or(entry.Version, source.Name, configs[0].Name)
		}
		members = append(members, entry)
	}
	return members
}

// publish tells the cluster what it runs.
func (r *clusterReconciler) publish(ctx context.Context, object *fleet.ClusterBundle, s clusterView, clusterClass bool) error {
	addOns, err := yaml.Marshal(s.inventory())
	if err != nil {
		return err
	}
	data := map[string]string{
		"cluster":      object.Namespace,
		"bundle":       object.Name,
		"release":      s.plan.Release,
		"clusterClass": strconv.FormatBool(clusterClass),
		"addons.yaml":  string(addOns),
	}
	content := fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, data, object.UID)))
	name := metadataWork(object.Name)
	if slices.ContainsFunc(s.works[""], func(work *workv1.ManifestWork) bool {
		return work.Name == name && (work.DeletionTimestamp != nil || state.BundleContent.Of(work) == content)
	}) {
		return nil
	}

	named := metav1.ObjectMeta{Namespace: metav1.NamespacePublic, Name: "espalier-bundle-" + object.Name}
	rbac := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
	}
	var spec workv1.ManifestWorkSpec
	for _, manifest := range []runtime.Object{
		&corev1.ConfigMap{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: named, Data: data},
		&rbacv1.Role{TypeMeta: rbac("Role"), ObjectMeta: named, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"configmaps"}, ResourceNames: []string{named.Name}, Verbs: []string{"get", "list", "watch"}}}},
		&rbacv1.RoleBinding{TypeMeta: rbac("RoleBinding"), ObjectMeta: named, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: named.Name},
			Subjects: []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "system:authenticated"}}},
	} {
		spec.Workload.Manifests = append(spec.Workload.Manifests, workv1.Manifest{RawExtension: runtime.RawExtension{Object: manifest}})
	}
	want := &workv1.ManifestWork{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: object.Namespace, Name: name, Annotations: map[string]string{state.BundleContent.Name: content},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(object, fleet.GroupVersion.WithKind("ClusterBundle"))},
	}}
	return write.Ensure(ctx, r.hub, want, func(have *workv1.ManifestWork) {
		have.Spec = want.Spec
		have.OwnerReferences = want.OwnerReferences
		state.BundleContent.Write(have, content)
	})
}
