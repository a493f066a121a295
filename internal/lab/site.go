package lab

import (
	"net/netip"
	"slices"
	"strings"
)

// Machine is a private network namespace in which a real node runs.
type Machine struct {
	// Enter is a command that replaces itself with its further arguments, inside the namespace.
	Enter    []string
	Address  netip.Addr
	Services netip.Prefix
}

// site is what differs between a control plane on loopback and one on a Machine.
type site struct {
	enter []string
	// hosts are the API server's names. It listens on the first.
	hosts           []string
	apiServerFlags  []string
	controllerFlags []string
}

func (c *Cluster) site() site {
	if c.machine == nil {
		return site{
			hosts: []string{loopback, "kubernetes.default.svc"},
			apiServerFlags: []string{
				"--service-cluster-ip-range=10.96.0.0/16", "--endpoint-reconciler-type=none", "--disable-admission-plugins=TaintNodesByCondition",
				// Services have no endpoints here, so a call to one fails at once and never leaves the machine.
				routeToEndpoints,
			},
			controllerFlags: []string{"--controllers=" + strings.Join(controllers, ",")},
		}
	}
	return site{
		enter: c.machine.Enter,
		hosts: []string{c.machine.Address.String(), c.machine.Services.Addr().Next().String(), "kubernetes.default.svc"},
		apiServerFlags: []string{
			"--service-cluster-ip-range=" + c.machine.Services.String(), "--kubelet-preferred-address-types=InternalIP",
			"--kubelet-client-certificate=" + c.path("admin.crt"), "--kubelet-client-key=" + c.path("admin.key"),
		},
		// By default it would make a folder under /usr.
		controllerFlags: []string{"--flex-volume-plugin-dir=" + c.path("volume-plugins")},
	}
}

func (s site) command(program string, siteFlags []string, flags ...string) []string {
	return slices.Concat(s.enter, []string{program}, flags, siteFlags)
}
