package capi

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// FactNames lists for people what Fact knows.
const FactNames = "podCIDR, podCIDRs, serviceCIDR, serviceCIDRs, serviceDomain, controlPlaneHost, controlPlanePort, controlPlaneEndpoint and variables.NAME"

// Fact returns one thing that a Cluster says of itself, as decoded JSON. It is nil for what the Cluster does not say.
func Fact(cluster *unstructured.Unstructured, name string) any {
	if path, isVariable := strings.CutPrefix(name, "variables."); isVariable {
		return variable(cluster, strings.Split(path, "."))
	}
	host, _, _ := unstructured.NestedString(cluster.Object, "spec", "controlPlaneEndpoint", "host")
	port, _, _ := unstructured.NestedInt64(cluster.Object, "spec", "controlPlaneEndpoint", "port")
	hasEndpoint := host != "" && port != 0
	pods, _, _ := unstructured.NestedSlice(cluster.Object, "spec", "clusterNetwork", "pods", "cidrBlocks")
	services, _, _ := unstructured.NestedSlice(cluster.Object, "spec", "clusterNetwork", "services", "cidrBlocks")
	domain, _, _ := unstructured.NestedString(cluster.Object, "spec", "clusterNetwork", "serviceDomain")
	switch {
	case name == "podCIDR" && len(pods) > 0:
		return pods[0]
	case name == "podCIDRs" && len(pods) > 0:
		return pods
	case name == "serviceCIDR" && len(services) > 0:
		return services[0]
	case name == "serviceCIDRs" && len(services) > 0:
		return services
	case name == "serviceDomain":
		return cmp.Or(domain, "cluster.local")
	case name == "controlPlaneHost" && hasEndpoint:
		return host
	case name == "controlPlanePort" && hasEndpoint:
		return port
	case name == "controlPlaneEndpoint" && hasEndpoint:
		return net.JoinHostPort(host, strconv.FormatInt(port, 10))
	}
	return nil
}

// variable finds a topology variable by the first name in path, and a field inside it by the others.
func variable(cluster *unstructured.Unstructured, path []string) any {
	variables, _, _ := unstructured.NestedSlice(cluster.Object, "spec", "topology", "variables")
	for _, item := range variables {
		if fields, _ := item.(map[string]any); fields["name"] == path[0] {
			value, _, _ := unstructured.NestedFieldNoCopy(fields, append([]string{"value"}, path[1:]...)...)
			return value
		}
	}
	return nil
}
