package gardenlet

import (
	"net/netip"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// The keys of the ConfigMap shoot-info.
const podNetwork, serviceNetwork, nodeNetwork = "podNetwork", "serviceNetwork", "nodeNetwork"

func shootInfoPaths() (paths []workv1.JsonPath) {
	for _, key := range []string{podNetwork, serviceNetwork, nodeNetwork} {
		paths = append(paths, workv1.JsonPath{Name: key, Path: ".data." + key})
	}
	return paths
}

// checkNetworks is the check with which a gardenlet starts, as far as objects with known names can answer it.
func (f findings) checkNetworks(seed gardencore.SeedNetworks) *reason.Outcome {
	mismatch := func(field, given, source, actual string) *reason.Outcome {
		const room = 100
		return reason.Faultf(reason.NetworkMismatch, "seedConfig.spec.networks.%s is %q, and %s %q, so the gardenlet would not start: correct the config",
			field, given, source, wording.Shorten(actual, room))
	}
	if !f.shootInfo.exists {
		// A network that cannot be read is the garden's to refuse.
		services, _ := netip.ParsePrefix(seed.Services)
		address, _ := netip.ParseAddr(f.apiService.value())
		if services.IsValid() && address.IsValid() && !services.Contains(address) {
			return mismatch("services", seed.Services, "the cluster's Service default/kubernetes has the address", address.String())
		}
		return nil
	}
	const shootInfo = "the cluster's ConfigMap kube-system/shoot-info says"
	switch actual := f.shootInfo.values; {
	case actual[podNetwork] != seed.Pods:
		return mismatch("pods", seed.Pods, shootInfo, actual[podNetwork])
	case actual[serviceNetwork] != seed.Services:
		return mismatch("services", seed.Services, shootInfo, actual[serviceNetwork])
	case seed.Nodes != nil && actual[nodeNetwork] != "" && actual[nodeNetwork] != *seed.Nodes:
		return mismatch("nodes", *seed.Nodes, shootInfo, actual[nodeNetwork])
	}
	return nil
}
