package install

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/hublink"
	"github.com/espalier-fleet/espalier/internal/program"
)

const processCluster = "espalier-process"

func tokenSecret(account string) string {
	return account + "-token"
}

// EndpointOf returns the address and CA in a user's kubeconfig, to hand on with another credential.
func EndpointOf(config *rest.Config) (hublink.Endpoint, error) {
	if config.Insecure {
		return hublink.Endpoint{}, fmt.Errorf("the kubeconfig skips TLS verification of %s, and no token is handed out that way: give it the cluster's CA", config.Host)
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

// processKubeconfig is for a service account, for a process outside the
// cluster. Its token lasts until the account or its Secret is deleted.
func processKubeconfig(ctx context.Context, c client.Client, endpoint hublink.Endpoint, account client.ObjectKey) ([]byte, error) {
	key := client.ObjectKey{Namespace: account.Namespace, Name: tokenSecret(account.Name)}
	var secret corev1.Secret
	progress := program.NewWait(ctx)
	defer progress.End()
	if err := wait.PollUntilContextCancel(ctx, pollEvery, true, func(ctx context.Context) (bool, error) {
		progress.For("kube-controller-manager has not put a token into Secret " + key.String())
		// Applied each time, for Kubernetes deletes the Secret of an account that it has not seen yet.
		request := corev1apply.Secret(key.Name, key.Namespace).
			WithType(corev1.SecretTypeServiceAccountToken).
			WithAnnotations(map[string]string{corev1.ServiceAccountNameKey: account.Name})
		if err := c.Apply(ctx, request, client.FieldOwner(fieldManager), client.ForceOwnership); err != nil {
			return false, err
		}
		err := c.Get(ctx, key, &secret)
		return len(secret.Data[corev1.ServiceAccountTokenKey]) > 0, client.IgnoreNotFound(err)
	}); err != nil {
		return nil, fmt.Errorf("get a token in Secret %s: %w: check that kube-controller-manager runs its serviceaccount-token controller", key, err)
	}
	return endpoint.Kubeconfig(clientcmdapi.AuthInfo{Token: string(secret.Data[corev1.ServiceAccountTokenKey])})
}

// WriteProcessKubeconfig saves a service account's kubeconfig.
func WriteProcessKubeconfig(ctx context.Context, c client.Client, endpoint hublink.Endpoint, account client.ObjectKey, path string) error {
	kubeconfig, err := processKubeconfig(ctx, c, endpoint, account)
	if err != nil {
		return err
	}
	if err := writePrivate(path, kubeconfig); err != nil {
		return fmt.Errorf("save the process's kubeconfig: %w: choose another place with --process-kubeconfig", err)
	}
	return nil
}

// writePrivate replaces a file at once, with one that only its owner can read.
func writePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".espalier-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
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
