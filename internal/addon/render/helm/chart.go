package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/schemacache"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const annotationResourcePolicy = "helm.sh/resource-policy"

// RenderChart runs the chart, and if it has secrets also its decoy. finish, which may be nil, changes both outputs alike.
func RenderChart(
	in render.Input,
	settings *fleet.Helm,
	namespace string,
	merged render.PackageValues,
	pods *render.PodEditor,
	finish func(*render.Output),
) (render.Output, error) {
	request := sandbox.Request{
		Release: cmp.Or(settings.ReleaseName, in.AddOn), Namespace: namespace, KubeVersion: in.KubeVersion,
		Revision: in.Release.Number, Stamp: in.Release.Stamp, APIVersions: settings.APIVersions,
	}
	arrange := func(result sandbox.Result) (render.Output, error) {
		out, err := arrangeChart(result, in.Release, settings, namespace, pods)
		if err == nil && finish != nil {
			finish(&out)
		}
		return out, err
	}
	result, err := runHelm(in, merged, request)
	if err != nil {
		return render.Output{}, err
	}
	out, err := arrange(result)
	if err != nil {
		return render.Output{}, errors.New(seal.Redact(err.Error(), merged.Secrets))
	}
	out.NoteSecrets(merged.Secrets, result.Made)
	if len(merged.Secrets)+len(result.Made.Passwords) == 0 {
		return out, nil
	}

	request.Decoy = true
	request.Generated = result.Generated
	request.Vary = result.Made.Passwords
	request.Values, _ = json.Marshal(merged.Decoy) // Decoded JSON always encodes.
	result, err = in.Helm(request)
	if err != nil && !errors.As(err, new(*sandbox.Error)) {
		return render.Output{}, err
	}
	// A decoy that fails has no objects, and so agrees with nothing.
	decoy, _ := arrange(result)
	out.CompareWith(&decoy)
	for i, remark := range out.Unsupported {
		out.Unsupported[i] = seal.Redact(remark, out.Secrets())
	}
	return out, nil
}

// arrangeChart sorts a chart's objects into those that are delivered and the steps around them.
func arrangeChart(result sandbox.Result, release state.Release, settings *fleet.Helm, namespace string, pods *render.PodEditor) (render.Output, error) {
	objects, err := decodeChart(result, namespace)
	if err != nil {
		return render.Output{}, err
	}

	out := render.Output{Generated: result.Generated}
	var hooks, crds []*unstructured.Unstructured
	for _, object := range objects {
		pods.Edit(object.Unstructured)
		kept := strings.EqualFold(strings.TrimSpace(object.GetAnnotations()[annotationResourcePolicy]), "keep")
		if kept || render.IsCRD(object.Unstructured) && (settings.DeleteCRDs == nil || !*settings.DeleteCRDs) {
			manifest.Orphan(object.Unstructured)
		}
		if _, isHook := object.GetAnnotations()[annotationHook]; isHook && !object.foundation {
			hooks = append(hooks, object.Unstructured)
			continue
		}
		if render.Runs(object.Unstructured) {
			// The agent would take the clean-up for drift, and run the Job again and again.
			unstructured.RemoveNestedField(object.Object, "spec", "ttlSecondsAfterFinished")
		}
		out.Objects = append(out.Objects, object.Unstructured)
		if object.foundation {
			crds = append(crds, object.Unstructured)
		}
	}
	if len(out.Objects)+len(hooks) == 0 {
		return render.Output{}, errors.New(
			`the chart gives no objects with these values, and what was delivered stays: correct them, or remove the add-on with "espalier addon disable"`,
		)
	}
	trust := pods.ProxyCAs()
	out.Objects = append(out.Objects, trust...)
	out.Unsupported = slices.Concat(result.Unsupported, arrangeHooks(&out, hooks, release.Number > 1))
	slices.Sort(out.Unsupported)
	out.Configs = render.AppliedServerSide(out.Objects)
	out.EnsureNamespace(namespace)
	if release.Number > 1 {
		crds = nil
	}
	layFoundations(&out, slices.Concat(out.Objects[:1], trust, crds))
	return out, nil
}

// runHelm words a failure without any value from a Secret, however the chart has changed it:
// it renders again with stand-ins, and tells only what that render has to say.
func runHelm(in render.Input, merged render.PackageValues, request sandbox.Request) (sandbox.Result, error) {
	with := func(tree values.Tree) (sandbox.Result, error) {
		request.Values, _ = json.Marshal(tree) // Decoded JSON always encodes.
		return in.Helm(request)
	}
	result, err := with(merged.Real)
	failure, ofChart := errors.AsType[*sandbox.Error](err)
	if !ofChart || len(merged.Secrets) == 0 || failure.Limit {
		return result, err
	}
	_, err = with(merged.Masked)
	again, ofChart := errors.AsType[*sandbox.Error](err)
	switch {
	case err != nil && !ofChart:
		return result, err
	case ofChart && again.Where == failure.Where && (again.Where != "" || again.Detail == failure.Detail):
		return result, again
	}
	return result, fmt.Errorf(
		`%s fails, and its message may quote a value from a Secret: to see it, run "helm template" with those values`,
		cmp.Or(failure.Where, "the chart"),
	)
}

type chartObject struct {
	*unstructured.Unstructured
	// foundation means that it is from crds/.
	foundation bool
}

// decodeChart gives each object its namespace. Of several copies of a CRD, as subcharts bring, a template's or else the first counts.
func decodeChart(result sandbox.Result, namespace string) ([]chartObject, error) {
	var objects []chartObject
	var crds []*unstructured.Unstructured
	for i, raw := range slices.Concat(result.CRDs, result.Manifests) {
		object, err := schemacache.Decode(raw)
		if err != nil {
			return nil, fmt.Errorf("object %d of the chart: %w", i, err)
		}
		dropEmptyCABundles(object)
		foundation := i < len(result.CRDs)
		if render.IsCRD(object) {
			crds = append(crds, object)
		}
		twin := slices.IndexFunc(objects, func(other chartObject) bool {
			return other.foundation && manifest.IDOf(other.Unstructured) == manifest.IDOf(object)
		})
		if twin < 0 {
			objects = append(objects, chartObject{object, foundation})
		} else if !foundation {
			objects[twin].Unstructured = object
		}
	}
	global := clusterScoped(crds)
	for _, object := range objects {
		if global[manifest.IDOf(object.Unstructured).GroupKind] {
			object.SetNamespace("")
		} else if object.GetNamespace() == "" {
			object.SetNamespace(namespace)
		}
	}
	return objects, nil
}

// dropEmptyCABundles leaves those fields to whatever fills them in, with which the agent would otherwise fight.
func dropEmptyCABundles(object *unstructured.Unstructured) {
	var holders []any
	switch object.GetKind() {
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		for _, webhook := range render.Items(object.Object["webhooks"]) {
			holders = append(holders, webhook["clientConfig"])
		}
	case "APIService":
		holders = append(holders, object.Object["spec"])
	case "CustomResourceDefinition":
		config, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion", "webhook", "clientConfig")
		holders = append(holders, config)
	}
	for _, holder := range render.Items(holders) {
		// Cg== is a line break, from the time when the field was required.
		if bundle := holder["caBundle"]; bundle == nil || bundle == "" || bundle == "Cg==" {
			delete(holder, "caBundle")
		}
	}
}
