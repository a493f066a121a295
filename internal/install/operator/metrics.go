package operator

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// exposeMetrics shows Prometheus the port that the last --metrics-listen= names, if any. The charts do the same.
func exposeMetrics(pod *corev1.PodTemplateSpec) {
	container := &pod.Spec.Containers[0]
	port := ""
	for _, arg := range container.Args {
		if address, listens := strings.CutPrefix(arg, "--metrics-listen="); listens {
			port = address[strings.LastIndex(address, ":")+1:]
		}
	}
	if number, err := strconv.ParseUint(port, 10, 16); err == nil && number > 0 {
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: "metrics", ContainerPort: int32(number)})
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "prometheus.io/scrape", "true")
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "prometheus.io/scheme", "https")
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "prometheus.io/port", port)
	}
}
