package carvel

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/kapp"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func renderCarvel(in render.Input, namespace string, merged render.PackageValues, mirrors []addonv1beta1.ImageMirror) (out render.Output, err error) {
	var secretRef map[string]any
	if len(merged.Real) > 0 {
		file, err := yaml.Marshal(merged.Real)
		if err != nil {
			return out, err
		}
		// A new name changes the spec, so that a status about the old values cannot pass for one about the new.
		stamp := sha256.Sum256([]byte(in.Release.Stamp))
		name := fmt.Sprintf("%s-data-values-%x", in.AddOn, stamp[:4])
		out.Objects = append(out.Objects, manifest.New("v1", "Secret", namespace, name, map[string]any{"stringData": map[string]any{values.FileKey: string(file)}}))
		secretRef = map[string]any{"secretRef": map[string]any{"name": name}}
	}

	var spec map[string]any
	var common fleet.Carvel
	kind := kapp.App()
	if app := in.Package.CarvelApp; app != nil {
		common = app.Carvel
		spec, err = appSpec(app, secretRef, mirrors)
	} else {
		common = in.Package.CarvelPackage.Carvel
		kind = kapp.PackageInstall()
		out.Version = in.Package.CarvelPackage.Version
		spec, err = packageInstallSpec(in.Package.CarvelPackage, secretRef)
	}
	if err != nil {
		return render.Output{}, err
	}
	if common.ServiceAccountName == "" {
		common.ServiceAccountName = in.AddOn + "-installer"
		out.Objects = append(out.Objects, installer(namespace, common.ServiceAccountName)...)
	}
	spec["serviceAccountName"] = common.ServiceAccountName
	if common.SyncPeriod != "" {
		spec["syncPeriod"] = common.SyncPeriod
	}
	object := manifest.New(kind.GroupVersion().String(), kind.Kind, namespace, in.AddOn, map[string]any{"spec": spec})
	if kind == kapp.PackageInstall() {
		object.SetAnnotations(map[string]string{"packaging.carvel.dev/downgradable": ""}) // Or kapp-controller would refuse a rollback.
	}
	out.Objects = append(out.Objects, object)
	out.EnsureNamespace(namespace)
	return out, nil
}

func appSpec(app *fleet.CarvelApp, secretRef map[string]any, mirrors []addonv1beta1.ImageMirror) (map[string]any, error) {
	if len(app.Fetch) == 0 {
		return nil, errors.New("its carvelApp has no fetch step: add one")
	}
	steps := func(given []runtime.RawExtension, usual string) any {
		if len(given) == 0 {
			return []any{map[string]any{usual: map[string]any{}}}
		}
		return render.AsJSON(given)
	}
	spec := map[string]any{"fetch": render.AsJSON(app.Fetch), "template": steps(app.Template, "ytt"), "deploy": steps(app.Deploy, "kapp")}
	for _, step := range render.Items(spec["fetch"]) {
		for _, path := range [][]string{{"image", "url"}, {"imgpkgBundle", "image"}} {
			if image, found, _ := unstructured.NestedString(step, path...); found {
				_ = unstructured.SetNestedField(step, render.Mirrored(image, mirrors), path...) // The field was just read.
			}
		}
	}
	if secretRef == nil {
		return spec, nil
	}
	for _, step := range render.Items(spec["template"]) {
		if tools := render.Items([]any{step["ytt"], step["helmTemplate"], step["cue"]}); len(tools) > 0 {
			existing, _ := tools[0]["valuesFrom"].([]any)
			tools[0]["valuesFrom"] = append(slices.Clone(existing), secretRef)
			return spec, nil
		}
	}
	return nil, errors.New("its carvelApp has values, and no ytt, helmTemplate or cue step to take them: add one")
}

func packageInstallSpec(p *fleet.CarvelPackage, secretRef map[string]any) (map[string]any, error) {
	if p.RefName == "" || p.Version == "" {
		return nil, errors.New("its carvelPackage needs a refName and a version: add them")
	}
	selection := map[string]any{"constraints": p.Version}
	// kapp-controller passes over prereleases unless told otherwise, even one that is asked for by name.
	if version, err := semver.StrictNewVersion(p.Version); err == nil && version.Prerelease() != "" {
		selection["prereleases"] = map[string]any{}
	}
	spec := map[string]any{"packageRef": map[string]any{"refName": p.RefName, "versionSelection": selection}}
	if secretRef != nil {
		spec["values"] = []any{secretRef}
	}
	return spec, nil
}

func installer(namespace, account string) []*unstructured.Unstructured {
	const rbac = "rbac.authorization.k8s.io"
	return []*unstructured.Unstructured{
		manifest.New("v1", "ServiceAccount", namespace, account, nil),
		manifest.New(rbac+"/v1", "ClusterRoleBinding", "", "espalier:"+namespace+":"+account, map[string]any{
			"roleRef":  map[string]any{"apiGroup": rbac, "kind": "ClusterRole", "name": "cluster-admin"},
			"subjects": []any{map[string]any{"kind": "ServiceAccount", "namespace": namespace, "name": account}},
		}),
	}
}
