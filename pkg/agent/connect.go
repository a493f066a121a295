package agent

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/hublink"
	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
)

// connect returns the way to the managed cluster. A hosted agent calls stop when its Secret changes, to start afresh.
func (o options) connect(ctx context.Context, stop func()) (*rest.Config, error) {
	if !o.hosted {
		return kube.LoadConfig(o.kubeconfig, o.context)
	}
	kubeconfig, err := os.ReadFile(o.kubeconfig)
	if err != nil {
		return nil, fmt.Errorf("read the Secret %s: %w", ocm.ManagedKubeconfigSecret, err)
	}
	link, err := hublink.FromSecret(map[string][]byte{ocm.KubeconfigKey: kubeconfig})
	if err != nil {
		return nil, fmt.Errorf("the Secret %s is unusable: %w", ocm.ManagedKubeconfigSecret, err)
	}
	go func() {
		for kube.Pause(ctx, 5*time.Second) {
			if now, err := os.ReadFile(o.kubeconfig); err == nil && !bytes.Equal(now, kubeconfig) {
				klog.FromContext(ctx).Info("The kubeconfig of the managed cluster has changed, so the agent stops")
				stop()
			}
		}
	}()
	return link.Config(), nil
}
