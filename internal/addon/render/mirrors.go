package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
)

// mirrorsOf returns a bundle's registries, and then the config's or else the cluster's.
func mirrorsOf(in Input) ([]addonv1beta1.ImageMirror, error) {
	if len(in.Config.Registries) > 0 || in.ClusterRegistries == "" {
		return slices.Concat(in.Mirrors, in.Config.Registries), nil
	}
	var annotation struct {
		Registries []addonv1beta1.ImageMirror `json:"registries"`
	}
	if err := json.Unmarshal([]byte(in.ClusterRegistries), &annotation); err != nil {
		return nil, fmt.Errorf(`the annotation %s of cluster %q must look like {"registries":[{"source":"A","mirror":"B"}]}: %w`,
			clusterv1.ClusterImageRegistriesAnnotationKey, in.Cluster, err)
	}
	return slices.Concat(in.Mirrors, annotation.Registries), nil
}

// Mirrored shows every rule the original image, and lets the last that changes it win.
func Mirrored(image string, mirrors []addonv1beta1.ImageMirror) string {
	result := image
	for _, rule := range mirrors {
		source := strings.TrimSuffix(rule.Source, "/")
		mirror := strings.TrimSuffix(rule.Mirror, "/")
		changed := image
		if source == "" {
			changed = strings.TrimPrefix(mirror+"/"+image[strings.LastIndex(image, "/")+1:], "/")
		} else if rest, matches := strings.CutPrefix(image, source); matches {
			changed = strings.TrimPrefix(mirror+rest, "/")
		}
		if changed != image {
			result = changed
		}
	}
	return result
}
