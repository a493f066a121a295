package agent

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/process/processtoken"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// connect returns the way to the managed cluster. A hosted agent calls stop when its Secret changes, to start afresh.
func (o options) connect(ctx context.Context, stop func()) (*rest.Config, error) {
	if !o.hosted {
		return processtoken.LoadConfig(ctx, o.kubeconfig, o.context)
	}
	link, err := readMounted(o.kubeconfig)
	if err != nil {
		return nil, err
	}
	go func() {
		for timing.Pause(ctx, 5*time.Second) {
			now, err := readMounted(o.kubeconfig)
			if err == nil && (!now.Equal(link.Endpoint) || !bytes.Equal(now.Cert, link.Cert) || !processtoken.SameLine(now.Token, link.Token)) {
				klog.FromContext(ctx).Info("The kubeconfig of the managed cluster has changed, so the agent stops")
				stop()
			}
		}
	}()
	config := link.Config()
	return config, processtoken.Keep(ctx, config, saveOnHost)
}

func readMounted(path string) (hublink.Link, error) {
	kubeconfig, err := os.ReadFile(path)
	if err != nil {
		return hublink.Link{}, fmt.Errorf("read the Secret %s: %w", ocm.ManagedKubeconfigSecret, err)
	}
	link, err := hublink.FromSecret(map[string][]byte{ocm.KubeconfigKey: kubeconfig})
	if err != nil {
		return hublink.Link{}, fmt.Errorf("the Secret %s is unusable: %w", ocm.ManagedKubeconfigSecret, err)
	}
	return link, nil
}

// saveOnHost writes a renewed token into the Secret that the pod mounts.
func saveOnHost(ctx context.Context, token string) error {
	host := restconfig.Kubeconfig("", "")
	namespace, _, namespaceErr := host.Namespace()
	config, configErr := host.ClientConfig()
	if err := errors.Join(namespaceErr, configErr); err != nil {
		return fmt.Errorf("connect to the hosting cluster: %w", err)
	}
	core, err := corev1client.NewForConfig(restconfig.Tuned(config))
	if err != nil {
		return err
	}
	secret, err := core.Secrets(namespace).Get(ctx, ocm.ManagedKubeconfigSecret, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if secret.Data[ocm.KubeconfigKey], err = processtoken.WithToken(secret.Data[ocm.KubeconfigKey], token); err != nil {
		return err
	}
	_, err = core.Secrets(namespace).Update(ctx, secret, metav1.UpdateOptions{})
	return err
}
