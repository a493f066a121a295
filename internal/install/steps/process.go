package steps

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/process/processtoken"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
)

const processCluster = "espalier-process"

// EndpointOf returns the address and CA in a user's kubeconfig, to hand on with another credential.
func EndpointOf(config *rest.Config) (hublink.Endpoint, error) {
	if config.Insecure {
		return hublink.Endpoint{}, fmt.Errorf(
			"the kubeconfig skips TLS verification of %s, and no token is handed out that way: give it the cluster's CA",
			config.Host,
		)
	}
	loaded := rest.CopyConfig(config)
	if err := rest.LoadTLSFiles(loaded); err != nil {
		return hublink.Endpoint{}, fmt.Errorf("read the files that the kubeconfig names: %w", err)
	}
	endpoint := hublink.Endpoint{Name: processCluster, Server: config.Host, CA: loaded.CAData, ServerName: config.ServerName}
	if config.Proxy != nil {
		if proxy, err := config.Proxy(&http.Request{}); err == nil && proxy != nil {
			endpoint.ProxyURL = proxy.String()
		}
	}
	return endpoint, endpoint.Check()
}

// processKubeconfig is for a service account, for a process outside the cluster.
func processKubeconfig(ctx context.Context, c client.Client, endpoint hublink.Endpoint, key client.ObjectKey, lifetime time.Duration) ([]byte, error) {
	anchor, err := ensureAnchor(ctx, c, key)
	if err != nil {
		return nil, fmt.Errorf("make Secret %s, which the process's tokens are bound to: %w", processtoken.Anchor(key.Name), err)
	}
	request := processtoken.Request(key.Name, anchor, lifetime)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	if err := c.SubResource("token").Create(ctx, account, request); err != nil {
		return nil, fmt.Errorf("get a token for service account %s: %w", key, err)
	}
	return endpoint.Kubeconfig(clientcmdapi.AuthInfo{Token: request.Status.Token})
}

// ensureAnchor keeps an anchor that exists, so that a running process keeps its access.
func ensureAnchor(ctx context.Context, c client.Client, account client.ObjectKey) (types.UID, error) {
	named := metav1.ObjectMeta{Namespace: account.Namespace, Name: processtoken.Anchor(account.Name)}
	anchor := &corev1.Secret{ObjectMeta: named}
	found, err := exists(ctx, c, anchor)
	if err != nil || found && anchor.Type != corev1.SecretTypeServiceAccountToken {
		return anchor.UID, err
	}
	// Format 1 has a token there that never expires.
	if found {
		if err := c.Delete(ctx, anchor); err != nil {
			return "", err
		}
	}
	anchor = &corev1.Secret{ObjectMeta: named}
	err = c.Create(ctx, anchor)
	return anchor.UID, err
}

// WriteProcessKubeconfig saves a service account's kubeconfig.
func WriteProcessKubeconfig(
	ctx context.Context,
	c client.Client,
	endpoint hublink.Endpoint,
	account client.ObjectKey,
	lifetime time.Duration,
	path string,
) error {
	kubeconfig, err := processKubeconfig(ctx, c, endpoint, account, lifetime)
	if err != nil {
		return err
	}
	if err := processtoken.WritePrivate(path, kubeconfig); err != nil {
		return fmt.Errorf("save the process's kubeconfig: %w: choose another place with --process-kubeconfig", err)
	}
	return nil
}

// CheckReplaceable refuses to overwrite a file that WriteProcessKubeconfig did not write, such as the user's own kubeconfig.
func CheckReplaceable(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) || err == nil && len(data) == 0 {
		return nil
	}
	if config, err := clientcmd.Load(data); err == nil && len(config.Clusters) == 1 && config.Clusters[processCluster] != nil {
		return nil
	}
	return fmt.Errorf("%s exists and was not written by espalier: choose another place with --process-kubeconfig", path)
}
