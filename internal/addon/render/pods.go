package render

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

const (
	hubKubeconfigFolder = "/managed/hub-kubeconfig"
	proxyCAFolder       = "/managed/proxy-ca"
	proxyCAKey          = "ca-bundle.crt"
)

var inTemplate = []string{"spec", "template", "spec"}

// podSpecs says where each kind keeps the spec of its pods.
var podSpecs = map[schema.GroupKind][]string{
	{Kind: "Pod"}:                        {"spec"},
	{Kind: "ReplicationController"}:      inTemplate,
	{Group: "apps", Kind: "Deployment"}:  inTemplate,
	{Group: "apps", Kind: "DaemonSet"}:   inTemplate,
	{Group: "apps", Kind: "StatefulSet"}: inTemplate,
	{Group: "apps", Kind: "ReplicaSet"}:  inTemplate,
	{Group: "batch", Kind: "Job"}:        inTemplate,
	{Group: "batch", Kind: "CronJob"}:    {"spec", "jobTemplate", "spec", "template", "spec"},
}

// PodEditor applies an add-on's settings to every pod. It edits the decoded
// JSON in place, so that a misspelt field still reaches the cluster's check.
type PodEditor struct {
	in        Input
	Env       []corev1.EnvVar
	Mirrors   []addonv1beta1.ImageMirror
	resources []resourceRule
	// credentialsIn is the one namespace that has the add-on's Secrets.
	credentialsIn string
	// trustProxyIn collects the namespaces whose pods mount the proxy's CA.
	trustProxyIn map[string]bool
}

type resourceRule struct {
	container *regexp.Regexp
	resources corev1.ResourceRequirements
}

// NewPodEditor prepares the edits of one render. The add-on's Secrets are in namespace.
func NewPodEditor(in Input, namespace string) (*PodEditor, error) {
	e := &PodEditor{in: in, credentialsIn: namespace, trustProxyIn: map[string]bool{}}
	proxy := in.Config.ProxyConfig
	for _, setting := range []corev1.EnvVar{{Name: "HTTP_PROXY", Value: proxy.HTTPProxy}, {Name: "HTTPS_PROXY", Value: proxy.HTTPSProxy}, {Name: "NO_PROXY", Value: proxy.NoProxy}} {
		if setting.Value != "" {
			e.Env = append(e.Env, setting, corev1.EnvVar{Name: strings.ToLower(setting.Name), Value: setting.Value})
		}
	}
	if e.trustsProxy() {
		e.Env = append(e.Env, corev1.EnvVar{Name: "CA_BUNDLE_FILE_PATH", Value: proxyCAFolder + "/" + proxyCAKey})
	}
	for _, requirement := range in.Config.ResourceRequirements {
		parts := strings.Split(requirement.ContainerID, ":")
		for i, part := range parts {
			parts[i] = "(?:" + part + ")"
			if part == "*" {
				parts[i] = "[^:]*"
			}
		}
		pattern, err := regexp.Compile("^" + strings.Join(parts, ":") + "$")
		if err != nil || len(parts) != 3 {
			return nil, fmt.Errorf(
				"containerID %q must be RESOURCE:WORKLOAD:CONTAINER, each part * or a regular expression: correct it in the AddOnDeploymentConfig",
				requirement.ContainerID,
			)
		}
		e.resources = append(e.resources, resourceRule{pattern, requirement.Resources})
	}
	var err error
	e.Mirrors, err = mirrorsOf(in)
	return e, err
}

func (e *PodEditor) trustsProxy() bool {
	proxy := e.in.Config.ProxyConfig
	return len(proxy.CABundle) > 0 && proxy.HTTPProxy+proxy.HTTPSProxy+proxy.NoProxy != ""
}

// PodOf returns the spec of an object's pods, in place, or nil if it has none.
func PodOf(object *unstructured.Unstructured) map[string]any {
	path, bearsPods := podSpecs[object.GroupVersionKind().GroupKind()]
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	if pod, isMap := found.(map[string]any); bearsPods && isMap {
		return pod
	}
	return nil
}

func containersOf(pod map[string]any) []map[string]any {
	return slices.Concat(Items(pod["initContainers"]), Items(pod["containers"]))
}

// Edit applies the AddOnDeploymentConfig to an object's pods, if it has any.
func (e *PodEditor) Edit(object *unstructured.Unstructured) {
	pod := PodOf(object)
	if pod == nil {
		return
	}
	if placement := e.in.Config.NodePlacement; placement != nil {
		if placement.NodeSelector != nil {
			pod["nodeSelector"] = AsJSON(placement.NodeSelector)
			delete(pod, "tolerations")
		}
		if len(placement.Tolerations) > 0 {
			pod["tolerations"] = AsJSON(placement.Tolerations)
		}
	}
	mounts := e.mounts(object)
	for _, m := range mounts {
		AddUnlessPresent(pod, "volumes", "name", m.volume)
	}
	for _, container := range containersOf(pod) {
		// Ours wins over the template's, as the later of two entries does on OCM.
		for _, variable := range e.Env {
			replaceOrAdd(container, "env", "name", variable)
		}
		for _, m := range mounts {
			AddUnlessPresent(container, "volumeMounts", "mountPath", corev1.VolumeMount{Name: m.volume.Name, MountPath: m.path})
		}
		if image, ok := container["image"].(string); ok {
			container["image"] = Mirrored(image, e.Mirrors)
		}
		id := fmt.Sprintf("%ss:%s:%v", strings.ToLower(object.GetKind()), object.GetName(), container["name"])
		for _, rule := range e.resources {
			if rule.container.MatchString(id) {
				container["resources"] = AsJSON(rule.resources)
			}
		}
	}
}

type mount struct {
	volume corev1.Volume
	path   string
}

func (e *PodEditor) mounts(object *unstructured.Unstructured) []mount {
	secret := func(volume, name, path string) mount {
		return mount{corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}}, path}
	}
	var mounts []mount
	// A pod elsewhere would wait for ever for a Secret that is not there.
	if object.GetNamespace() == e.credentialsIn {
		for _, registration := range e.in.Access().Registration {
			if registration.Type == addonv1beta1.RegistrationTypeKubeClient {
				mounts = append(mounts, secret("hub-kubeconfig", ocm.HubKubeconfigSecret(e.in.AddOn), hubKubeconfigFolder))
			} else if signer := registration.CustomSigner; signer != nil {
				folder := strings.ReplaceAll(signer.SignerName, "/", "-")
				mounts = append(mounts, secret("cert-"+strings.ReplaceAll(folder, ".", "-"), ocm.SignedSecret(e.in.AddOn, signer.SignerName), "/managed/"+folder))
			}
		}
	}
	if e.trustsProxy() {
		e.trustProxyIn[cmp.Or(object.GetNamespace(), "default")] = true
		source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: e.in.AddOn + "-proxy-ca"}}
		mounts = append(mounts, mount{corev1.Volume{Name: "proxy-ca-bundle", VolumeSource: corev1.VolumeSource{ConfigMap: source}}, proxyCAFolder})
	}
	return mounts
}

// ProxyCAs returns a ConfigMap with the proxy's CA for each namespace that needs one.
func (e *PodEditor) ProxyCAs() []*unstructured.Unstructured {
	bundle := e.in.Config.ProxyConfig.CABundle
	if len(bundle) == 0 {
		return nil
	}
	e.trustProxyIn[e.credentialsIn] = true
	var configMaps []*unstructured.Unstructured
	for _, namespace := range slices.Sorted(maps.Keys(e.trustProxyIn)) {
		configMaps = append(configMaps, &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "v1", "kind": "ConfigMap",
			"metadata": map[string]any{"namespace": namespace, "name": e.in.AddOn + "-proxy-ca"},
			"data":     map[string]any{proxyCAKey: string(bundle)},
		}})
	}
	return configMaps
}
