package lab

import (
	"context"
	"errors"
	"slices"
)

const (
	routeToEndpoints = "--enable-aggregator-routing"
	proxyName        = "front-proxy"
	allowFrontProxy  = "--requestheader-allowed-names=" + proxyName
)

// EtcdURL is where an extension API server may keep its objects, beside the cluster's own.
func (c *Cluster) EtcdURL() string {
	return c.etcd
}

// EnableAggregation lets the API server pass requests on to an extension API server behind a Service's endpoints.
// The first call restarts the API server.
func (c *Cluster) EnableAggregation(ctx context.Context) error {
	server, err := c.part(APIServer)
	if err != nil || slices.Contains(server.command, allowFrontProxy) {
		return err
	}
	if err := c.stopAndMakeFrontProxy(server); err != nil {
		return err
	}
	return c.Start(ctx, APIServer)
}

// EnableAggregationOnLoopback is EnableAggregation for an extension API server on loopback, behind an ExternalName Service.
func (c *Cluster) EnableAggregationOnLoopback(ctx context.Context) error {
	server, err := c.part(APIServer)
	if err != nil || slices.Contains(server.command, allowFrontProxy) {
		return err
	}
	nowhere, err := FreeAddress(ctx)
	if err := errors.Join(err, c.stopAndMakeFrontProxy(server)); err != nil {
		return err
	}
	// Routing to endpoints cannot follow an ExternalName. Without it, a call to any other Service
	// would go out to its cluster IP, so all but loopback is sent to a proxy that is not there.
	server.env = append(server.env, "HTTPS_PROXY=http://"+nowhere, "NO_PROXY=localhost")
	server.command = slices.DeleteFunc(server.command, func(arg string) bool { return arg == routeToEndpoints })
	return c.Start(ctx, APIServer)
}

func (c *Cluster) stopAndMakeFrontProxy(server *process) error {
	ca, err := NewCA(c.Name + "-front-proxy-ca")
	if err != nil {
		return err
	}
	proxy, err := ca.administrator(proxyName)
	if err != nil {
		return err
	}
	if err := errors.Join(c.writePair("front-proxy-ca", ca), c.writePair(proxyName, proxy)); err != nil {
		return err
	}
	server.kill()
	server.command = append(server.command, allowFrontProxy,
		"--proxy-client-cert-file="+c.path(proxyName+".crt"), "--proxy-client-key-file="+c.path(proxyName+".key"),
		"--requestheader-client-ca-file="+c.path("front-proxy-ca.crt"),
		"--requestheader-username-headers=X-Remote-User", "--requestheader-group-headers=X-Remote-Group",
		"--requestheader-extra-headers-prefix=X-Remote-Extra-")
	return nil
}
