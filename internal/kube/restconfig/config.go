// Package restconfig is how Espalier's programs connect to a Kubernetes API server.
package restconfig

import (
	"fmt"
	"net"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/version"
)

// Kubeconfig finds a kubeconfig as kubectl would. Either argument may be empty.
func Kubeconfig(path, contextName string) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName})
}

// Load reads a kubeconfig as kubectl would, and falls back to the pod's
// service account.
func Load(kubeconfig, contextName string) (*rest.Config, error) {
	config, err := Kubeconfig(kubeconfig, contextName).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("load the kubeconfig: %w: name a valid one with --kubeconfig", err)
	}
	return Tuned(config), nil
}

// IsOwnService reports whether server is the address that a pod is given for its own cluster.
func IsOwnService(server string) bool {
	host := os.Getenv("KUBERNETES_SERVICE_HOST")
	return host != "" && server == "https://"+net.JoinHostPort(host, os.Getenv("KUBERNETES_SERVICE_PORT"))
}

// Tuned names the program in each request, and lifts the client's rate limit, which is the job of the
// server's priority and fairness. It also keeps one unreadable object from failing a list or a watch.
func Tuned(config *rest.Config) *rest.Config {
	config.QPS = -1
	config.UserAgent = version.UserAgent()
	config.Wrap(salvage.Transport)
	return config
}
