package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/hublink"
	"github.com/espalier-fleet/espalier/internal/install"
	"github.com/espalier-fleet/espalier/internal/layout"
	"github.com/espalier-fleet/espalier/internal/ocm"
)

func newInitCommand(t *target) *cobra.Command {
	hub := process{account: client.ObjectKey{Namespace: ocm.HubNamespace, Name: layout.Hub}}
	cmd := &cobra.Command{
		Use:   "init --external --webhook-url URL",
		Short: "Install or upgrade the hub",
		Long: `Install or upgrade the hub's CRDs, service account, roles and webhooks, and print
the command that starts espalier-hub under that service account.`,
		Example: "  espalier init --external --webhook-url https://127.0.0.1:9443",
		Args:    cobra.NoArgs,
	}
	hub.addFlags(cmd)
	webhookURL := cmd.Flags().String("webhook-url", "", "the https://HOST:PORT at which the hub's API server will reach espalier-hub")
	wait := cmd.Flags().Bool("wait", false, "return only when the hub is running")
	return t.runTimed(cmd, func(ctx context.Context, s *session, _ []string) error {
		if err := hub.prepare(s); err != nil {
			return err
		}
		if *webhookURL == "" {
			return errors.New("--external needs --webhook-url: the https://HOST:PORT at which the hub's API server will reach espalier-hub")
		}
		address, err := hublink.ParseWebhookURL(*webhookURL)
		if err != nil {
			return err
		}
		if err := install.Hub(ctx, s, address); err != nil {
			return err
		}
		if err := hub.handOver(ctx, s, "--webhook-url", address.Base); err != nil || !*wait {
			return err
		}
		if err := s.awaitHub(ctx); err != nil {
			return err
		}
		s.note(`The hub is ready. Next: espalier token create --cluster NAME`)
		return nil
	})
}

// awaitHub waits until the API server gets answers from both webhooks, and a leader renews its lease.
func (s *session) awaitHub(ctx context.Context) error {
	var earlier *coordinationv1.Lease
	return s.await(ctx, func() (string, error) {
		lease := &coordinationv1.Lease{}
		if err := s.Get(ctx, client.ObjectKey{Namespace: ocm.HubNamespace, Name: layout.Hub}, lease); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		if earlier == nil {
			earlier = lease
		}
		if lease.Spec.RenewTime.Equal(earlier.Spec.RenewTime) {
			return "espalier-hub is not running", nil
		}
		probe := metav1.ObjectMeta{Name: "espalier-probe"}
		manual := addonv1alpha1.ClusterManagementAddOnSpec{InstallStrategy: addonv1alpha1.InstallStrategy{Type: addonv1alpha1.AddonInstallStrategyManual}}
		if err := errors.Join(
			s.Create(ctx, &clusterv1.ManagedCluster{ObjectMeta: probe}, client.DryRunAll),
			s.Create(ctx, &addonv1alpha1.ClusterManagementAddOn{ObjectMeta: probe, Spec: manual}, client.DryRunAll),
		); err != nil {
			return fmt.Sprintf("the API server cannot use the hub's webhooks at --webhook-url: %v", err), nil
		}
		return "", nil
	})
}
