//go:build linux

package pods

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/test/harness"
)

// endpointAddress exists only in the suite's own network. An API server refuses endpoints on loopback.
const endpointAddress = "10.244.0.1"

// Service leads to a port of a Service, by way of a running pod that it selects.
func (n *Node) Service(namespace, name string, port int32) Dialer {
	return func(ctx context.Context) (net.Conn, error) {
		var service corev1.Service
		if err := n.cluster.API.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &service); err != nil {
			return nil, err
		}
		chosen := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port })
		backend := n.backendOf(&service)
		if chosen < 0 || backend == nil {
			return nil, fmt.Errorf("no pod serves port %d of Service %s", port, name)
		}
		return backend.network.dial(ctx, targetPort(backend.pod, service.Spec.Ports[chosen].TargetPort))
	}
}

func (n *Node) backendOf(service *corev1.Service) *sandbox {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, running := range n.running {
		if running.pod.Namespace == service.Namespace && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(running.pod.Labels)) {
			return running
		}
	}
	return nil
}

func targetPort(pod *corev1.Pod, target intstr.IntOrString) int {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if target.Type == intstr.String && port.Name == target.StrVal {
				return int(port.ContainerPort)
			}
		}
	}
	return target.IntValue()
}

// Expose waits for a Service, and lets the cluster's API server call its first port, as for a webhook.
func (n *Node) Expose(namespace, name string) {
	n.t.Helper()
	var service corev1.Service
	n.cluster.Await(func() error {
		return n.cluster.API.Get(n.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &service)
	})
	harness.Must(n.t, addEndpointAddress())
	first := service.Spec.Ports[0]
	port, err := forward(n.t.Context(), endpointAddress+":0", n.Service(namespace, name, first.Port))
	harness.Must(n.t, err)
	n.cluster.Apply(fmt.Sprintf(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
 metadata: {namespace: %s, name: %[2]s, labels: {kubernetes.io/service-name: %[2]s}},
 endpoints: [{addresses: [%s], conditions: {ready: true}}], ports: [{name: %q, port: %d}]}`, namespace, name, endpointAddress, first.Name, port))
}

func addEndpointAddress() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo:1")
	if err != nil {
		return err
	}
	if err := request.SetInet4Addr(netip.MustParseAddr(endpointAddress).AsSlice()); err != nil {
		return err
	}
	return unix.IoctlIfreq(socket, unix.SIOCSIFADDR, request)
}
