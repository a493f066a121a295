//go:build linux

package pods

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// files are a volume's content, by name.
type files map[string][]byte

func (n *Node) folderOf(pod *corev1.Pod) string {
	return filepath.Join(n.folder, string(pod.UID))
}

func (n *Node) volumeFolder(pod *corev1.Pod, volume string) string {
	return filepath.Join(n.folderOf(pod), "volumes", volume)
}

func (n *Node) writeVolumes(ctx context.Context, pod *corev1.Pod) error {
	for _, volume := range pod.Spec.Volumes {
		content, err := n.read(ctx, pod, volume.VolumeSource)
		folder := n.volumeFolder(pod, volume.Name)
		if err := errors.Join(err, os.MkdirAll(folder, 0o700)); err != nil {
			return err
		}
		for name, data := range content {
			if err := replace(filepath.Join(folder, name), data); err != nil {
				return err
			}
		}
	}
	return nil
}

// replace leaves an equal file alone, for programs restart when they see their certificates change.
func replace(path string, data []byte) error {
	if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, data) {
		return nil
	}
	return errors.Join(os.WriteFile(path+".new", data, 0o600), os.Rename(path+".new", path))
}

// read takes any other kind of volume for an empty folder.
func (n *Node) read(ctx context.Context, pod *corev1.Pod, source corev1.VolumeSource) (files, error) {
	switch {
	case source.Secret != nil:
		var secret corev1.Secret
		err := n.cluster.API.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: source.Secret.SecretName}, &secret)
		if ptr.Deref(source.Secret.Optional, false) {
			err = client.IgnoreNotFound(err)
		}
		return secret.Data, err
	case source.ConfigMap != nil:
		return n.readConfigMap(ctx, pod, source.ConfigMap.Name)
	case source.Projected != nil && n.sandboxOf(pod.UID) == nil:
		// A token outlasts any test, so the service account's volume is written once.
		return n.readProjected(ctx, pod, source.Projected.Sources)
	}
	return nil, nil
}

func (n *Node) readConfigMap(ctx context.Context, pod *corev1.Pod, name string) (files, error) {
	var configMap corev1.ConfigMap
	err := n.cluster.API.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: name}, &configMap)
	content := files{}
	for key, value := range configMap.Data {
		content[key] = []byte(value)
	}
	return content, err
}

func (n *Node) readProjected(ctx context.Context, pod *corev1.Pod, sources []corev1.VolumeProjection) (files, error) {
	content := files{}
	for _, source := range sources {
		switch {
		case source.ServiceAccountToken != nil:
			account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}}
			var request authenticationv1.TokenRequest
			if err := n.cluster.API.SubResource("token").Create(ctx, account, &request); err != nil {
				return nil, err
			}
			content[source.ServiceAccountToken.Path] = []byte(request.Status.Token)
		case source.ConfigMap != nil:
			keys, err := n.readConfigMap(ctx, pod, source.ConfigMap.Name)
			if err != nil {
				return nil, err
			}
			maps.Copy(content, keys)
		case source.DownwardAPI != nil:
			for _, item := range source.DownwardAPI.Items {
				content[item.Path] = []byte(fieldOf(pod, item.FieldRef))
			}
		}
	}
	return content, nil
}
