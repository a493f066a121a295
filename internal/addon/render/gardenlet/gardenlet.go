package gardenlet

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/helm"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func renderGardenlet(in render.Input) (render.Output, error) {
	setup, err := SetUpGardenlet(in)
	if err != nil {
		return render.Output{}, err
	}
	pods, err := render.NewPodEditor(in, GardenNamespace)
	if err != nil {
		return render.Output{}, err
	}
	merged := render.PackageValues{Masked: setup.values(in, pods.Mirrors)}
	merged.Real = asTree(merged.Masked)
	if kubeconfig := in.Facts.Kubeconfig; kubeconfig != nil {
		merged.Secrets = []string{string(kubeconfig)}
		values.Put(merged.Real, string(kubeconfig), "config", "gardenClientConnection", "kubeconfig")
		values.Put(merged.Masked, "hidden", "config", "gardenClientConnection", "kubeconfig")
	}
	// The stamp leaves out what restarts no pod, and the Secret.
	restarting := maps.Clone(merged.Masked)
	delete(restarting, "replicaCount")
	delete(restarting, "revisionHistoryLimit")
	encoded, _ := json.Marshal([]any{restarting, in.Chart, in.Config, pods.Mirrors}) // API types always encode.
	stamp := fmt.Sprintf("%.6x", sha256.Sum256(encoded))
	values.Put(merged.Real, stamp, "config", "seedConfig", "metadata", "annotations", state.GardenletStamp.Name)
	merged.Decoy = asTree(merged.Real)
	if kubeconfig := in.Facts.Kubeconfig; kubeconfig != nil {
		values.Put(merged.Decoy, jsontree.Decoy(string(kubeconfig)), "config", "gardenClientConnection", "kubeconfig")
	}

	out, err := helm.RenderChart(in, &fleet.Helm{}, GardenNamespace, merged, pods, func(out *render.Output) {
		out.Objects[0].SetLabels(GardenNamespaceObject().GetLabels())
		out.QuotesExits = stamp != in.SilentStamp
		if out.QuotesExits {
			reportExits(deploymentOf(out))
		}
	})
	if err != nil {
		return render.Output{}, err
	}
	if Image(&out) == "" {
		return render.Output{}, errors.New("the chart gives no Deployment garden/gardenlet: name Gardener's gardenlet chart")
	}
	for _, object := range out.Objects {
		// A request for a hand-over must go when it is taken back, so it is not kept.
		if object.GetName() != selfUpgradeConfigMap {
			out.Kept = append(out.Kept, workv1.OrphaningRule(manifest.GuessResource(object)))
		} else if err := setup.carryOver(object, deploymentOf(&out), pods); err != nil {
			return render.Output{}, err
		}
	}
	out.Stamp = stamp
	out.Defined = sets.List(setup.variables.Used)
	if dropped := setup.droppedFrom(Configuration(&out)); len(dropped) > 0 {
		out.Unsupported = append(out.Unsupported, "the chart does not pass on "+wording.FirstFew(dropped, ", ")+" of the config")
	}
	return out, nil
}

// GardenNamespaceObject is the namespace as it is made where it is missing.
func GardenNamespaceObject() *unstructured.Unstructured {
	namespace := manifest.New("v1", "Namespace", "", GardenNamespace, nil)
	namespace.SetLabels(map[string]string{"gardener.cloud/role": "garden"})
	return namespace
}

// values returns the chart's values, but for a kubeconfig.
func (s *Setup) values(in render.Input, mirrors []addonv1beta1.ImageMirror) values.Tree {
	tree := asTree(s.deployment)
	config := asTree(s.config)
	facts := in.Facts
	tree["config"] = config
	// The chart has other names for these two.
	for key, from := range map[string]any{"componentImageVectorOverwrites": tree["componentImageVectorOverwrite"], "nodeToleration": config["nodeToleration"]} {
		if from != nil {
			tree[key] = from
		}
	}
	if image, _ := tree["image"].(values.Tree); image != nil && image["ref"] == nil && (image["tag"] != nil || image["repository"] != nil) {
		image["ref"] = "" // A published chart's own would beat them.
	}
	values.Put(config, GardenNamespace, "leaderElection", "resourceNamespace")
	secret := func(name string) values.Tree { return values.Tree{"namespace": GardenNamespace, "name": name} }
	for _, field := range []string{"kubeconfigSecret", "bootstrapKubeconfig"} {
		unstructured.RemoveNestedField(config, "gardenClientConnection", field)
	}
	if in.Gardenlet.Bootstrap != fleet.BootstrapNone {
		// Always by reference, so that the work holds no credential and no pod restarts when the bootstrap ends.
		values.Put(
			config,
			values.Tree{"kubeconfigSecret": secret(GardenletKubeconfigSecret), "bootstrapKubeconfig": values.Tree{"secretRef": secret(GardenletBootstrapSecret)}},
			"gardenClientConnection",
		)
	}
	const host = "KUBERNETES_SERVICE_HOST"
	if s.domain != "" {
		render.AddUnlessPresent(tree, "env", "name", corev1.EnvVar{Name: host, Value: "api." + s.domain})
	}
	if facts.BackupChecksum != "" {
		values.Put(tree, facts.BackupChecksum, "podAnnotations", "checksum/seed-backup-secret")
	}
	if facts.VirtualGarden {
		values.Put(tree, "allowed", "podLabels", "networking.resources.gardener.cloud/to-virtual-garden-kube-apiserver-tcp-443")
	}
	if facts.Renewals > 0 {
		values.Put(tree, strconv.Itoa(facts.Renewals), "podAnnotations", fleet.GroupName+"/renewals")
	}
	if facts.HandOver {
		// The gardenlet looks for the request only when it starts, and the new stamp restarts it.
		values.Put(
			tree,
			render.Mirrored(strings.TrimPrefix(in.Gardenlet.Chart.OCI.Ref, "oci://"), mirrors),
			"selfUpgrade",
			"deployment",
			"helm",
			"ociRepository",
			"ref",
		)
	}
	return tree
}

// deploymentOf is nil for a chart that is not the gardenlet's.
func deploymentOf(out *render.Output) *unstructured.Unstructured {
	for _, object := range out.Objects {
		if object.GetKind() == "Deployment" && object.GetName() == GardenletName && containerOf(object) != nil {
			return object
		}
	}
	return nil
}

func containerOf(deployment *unstructured.Unstructured) map[string]any {
	if all := render.Items(render.PodOf(deployment)["containers"]); len(all) > 0 {
		return all[0]
	}
	return nil
}

// reportExits lets the agent say why the gardenlet gave up, which only its log tells.
func reportExits(deployment *unstructured.Unstructured) {
	if deployment == nil {
		return
	}
	containerOf(deployment)["terminationMessagePolicy"] = string(corev1.TerminationMessageFallbackToLogsOnError)
	values.Put(deployment.Object, "true", "spec", "template", "metadata", "annotations", state.QuoteExit.Name)
}

// Image is that of a rendered gardenlet.
func Image(out *render.Output) string {
	deployment := deploymentOf(out)
	if deployment == nil {
		return ""
	}
	image, _ := containerOf(deployment)["image"].(string)
	return image
}

// Configuration is what a rendered gardenlet will read, or nil.
func Configuration(out *render.Output) []byte {
	for _, object := range out.Objects {
		if text, found, _ := unstructured.NestedString(object.Object, "data", "config.yaml"); found {
			return []byte(text)
		}
	}
	return nil
}

// droppedFrom names the settings that did not arrive, for the chart rebuilds the configuration field by field.
func (s *Setup) droppedFrom(configuration []byte) (paths []string) {
	var compare func(given, arrived values.Tree, prefix string)
	compare = func(given, arrived values.Tree, prefix string) {
		for key, value := range given {
			inner, isMap := value.(values.Tree)
			if there, _ := arrived[key].(values.Tree); isMap {
				compare(inner, there, prefix+key+".")
			} else if arrived[key] == nil && !slices.Contains([]string{"<nil>", "false", "0", "", "[]"}, fmt.Sprint(value)) {
				paths = append(paths, prefix+key)
			}
		}
	}
	if arrived, err := values.Parse(configuration); configuration != nil && err == nil {
		compare(s.config, arrived, "")
	}
	slices.Sort(paths)
	return paths
}
