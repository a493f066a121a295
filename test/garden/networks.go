package garden

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// checkNetworks trusts a Shoot's own account of its networks, and looks at the addresses in use on any other cluster.
func (p *process) checkNetworks(ctx context.Context) error {
	seed := p.config.SeedConfig.Spec.Networks
	var info corev1.ConfigMap
	err := p.target.Get(ctx, client.ObjectKey{Namespace: "kube-system", Name: "shoot-info"}, &info)
	if apierrors.IsNotFound(err) {
		return p.checkAddresses(ctx, seed)
	}
	nodes, named := info.Data["nodeNetwork"]
	if err == nil && (info.Data["podNetwork"] != seed.Pods || info.Data["serviceNetwork"] != seed.Services || named && seed.Nodes != nil && nodes != *seed.Nodes) {
		return fmt.Errorf("they are not those of the Shoot, %v", info.Data)
	}
	return err
}

func (p *process) checkAddresses(ctx context.Context, seed gardencore.SeedNetworks) error {
	var (
		nodes    corev1.NodeList
		pods     corev1.PodList
		services corev1.ServiceList
		errs     []error
	)
	const sample = 100
	for _, list := range []client.ObjectList{&nodes, &pods, &services} {
		if err := p.target.List(ctx, list, client.Limit(sample)); err != nil {
			return err
		}
	}
	check := func(kind, name, address, network string) {
		prefix, err := netip.ParsePrefix(network)
		if parsed, _ := netip.ParseAddr(address); err == nil && parsed.IsValid() && !prefix.Contains(parsed) {
			err = fmt.Errorf("the %s %s has the address %s, outside %s", kind, name, address, network)
		}
		errs = append(errs, err)
	}
	for _, node := range nodes.Items {
		for _, address := range node.Status.Addresses {
			if seed.Nodes != nil && address.Type == corev1.NodeInternalIP {
				check("Node", node.Name, address.Address, *seed.Nodes)
			}
		}
	}
	for _, pod := range pods.Items {
		if !pod.Spec.HostNetwork {
			check("Pod", pod.Name, pod.Status.PodIP, seed.Pods)
		}
	}
	for _, service := range services.Items {
		if service.Spec.Type == corev1.ServiceTypeClusterIP {
			check("Service", service.Name, service.Spec.ClusterIP, seed.Services)
		}
	}
	return errors.Join(errs...)
}
