package operator

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// HostedNamespace is where a cluster's agent runs on the cluster that hosts it.
func HostedNamespace(cluster string) string {
	const longest, hashLength = 63, 8
	name := "espalier-agent-" + cluster
	if len(name) > longest {
		name = name[:longest-hashLength] + ocm.HubHash(cluster)[:hashLength]
	}
	return name
}

// HostedRights are a hosted agent's account and its rights on the cluster that hosts it.
func HostedRights(namespace string) ([]*unstructured.Unstructured, error) {
	return loadInto(namespace, "agent-hosted")
}

func loadInto(namespace string, folders ...string) ([]*unstructured.Unstructured, error) {
	objects, err := Load(folders...)
	for _, object := range objects {
		object.SetNamespace(namespace)
	}
	return objects, err
}

// HostedAgent is what runs a cluster's agent on another cluster, but for the
// Secret with its kubeconfig. It may write only that Secret there, and so cannot look after itself.
func HostedAgent(klusterlet *operatorv1.Klusterlet, around Surroundings) ([]*unstructured.Unstructured, error) {
	const volume, folder = "managed-cluster", "/managed-cluster"
	namespace := HostedNamespace(klusterlet.Spec.ClusterName)
	objects, err := loadInto(namespace, "agent-hosted", "agent-pod")
	if err != nil {
		return nil, err
	}
	p := pod{
		image:       klusterlet.Spec.ImagePullSpec,
		annotations: klusterlet.Annotations,
		args:        []string{"--hosted", "--kubeconfig=" + folder + "/" + ocm.KubeconfigKey},
	}
	p.adjust = func(pod *corev1.PodSpec) {
		pod.Volumes = append(
			pod.Volumes,
			corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: ocm.ManagedKubeconfigSecret}}},
		)
		pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: folder, ReadOnly: true})
	}
	around.Unmanaged = true
	around.Replicas = 1
	if objects, err = p.applyTo(objects, around); err != nil {
		return nil, err
	}
	objects = slices.Insert(objects, 0, manifest.New("v1", KindNamespace, "", namespace, nil))
	label(objects, layout.Agent)
	return objects, nil
}
