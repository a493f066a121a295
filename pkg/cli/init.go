package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1alpha1 "open-cluster-management.io/api/addon/v1alpha1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

type initOptions struct {
	runner
	webhookURL, agentImage string
	wait, bootstrapToken   bool
}

func newInitCommand(t *target) *cobra.Command {
	var o initOptions
	cmd := &cobra.Command{
		Use:   "init --image IMAGE --agent-image IMAGE",
		Short: "Install or upgrade the hub",
		Long: `Install the hub as pods, or upgrade or repair it. What is not named stays as it is.
No image is published: "make push REGISTRY=HOST/PATH" in a checkout builds both.

With --external, install only what a hub needs, and print the command that starts
espalier-hub under its service account.`,
		Example: `  espalier init --image REGISTRY/espalier-hub:TAG --agent-image REGISTRY/espalier-agent:TAG --wait
  espalier init --external --webhook-url https://127.0.0.1:9443`,
		Args: cobra.NoArgs,
	}
	o.addFlags(cmd, client.ObjectKey{Namespace: ocm.HubNamespace, Name: layout.Hub})
	cmd.Flags().StringVar(&o.agentImage, "agent-image", "", `the image for the join commands that "espalier token create" prints`)
	cmd.Flags().StringVar(&o.webhookURL, "webhook-url", "", "with --external, the https://HOST:PORT at which the hub's API server will reach espalier-hub")
	cmd.Flags().BoolVar(
		&o.bootstrapToken,
		"use-bootstrap-token",
		false,
		`also make the token for "clusteradm get token --use-bootstrap-token", which does not expire`,
	)
	cmd.Flags().BoolVar(&o.wait, "wait", false, "return only when the hub is running")
	return o.orPrint(
		t.runTimed(cmd, func(ctx context.Context, s *session, _ []string) error { return o.run(ctx, s) }),
		func() ([]*unstructured.Unstructured, error) {
			hub, err := o.hub()
			if err != nil {
				return nil, err
			}
			return hub.Manifests()
		},
	)
}

func (o *initOptions) hub() (hub steps.Hub, err error) {
	hub = steps.Hub{AgentImage: o.agentImage, TakeOver: o.takeOver}
	switch hub.Pods, err = o.pods(); {
	case err != nil:
	case o.bootstrapToken && o.dryRun:
		err = errors.New("--use-bootstrap-token makes a secret, which --dry-run does not print: leave one out")
	case !o.external && o.webhookURL != "":
		err = errors.New("--webhook-url is for --external: pods are reached through their Service")
	case o.external && o.webhookURL == "":
		err = errors.New("--external needs --webhook-url: the https://HOST:PORT at which the hub's API server will reach espalier-hub")
	case o.external:
		hub.Webhooks, err = hublink.ParseWebhookURL(o.webhookURL)
	}
	return hub, err
}

func (o *initOptions) run(ctx context.Context, s *session) error {
	hub, err := o.hub()
	if err == nil && o.external {
		err = o.prepare(s)
	}
	if err != nil {
		return err
	}
	cluster, err := steps.On(s, s.config)
	if err != nil {
		return err
	}
	// Our ClusterManager remembers the guard for pods. A process has only the command that is printed each time.
	if o.takeOver || o.external {
		if hub.RequireExecutor, err = steps.StockRequiresExecutor(ctx, s); err != nil {
			return fmt.Errorf("read OCM's ClusterManager: %w", err)
		}
	}
	if err := hub.Install(ctx, cluster); err != nil {
		return err
	}
	if o.bootstrapToken {
		if err := steps.EnsureBootstrapToken(ctx, s); err != nil {
			return err
		}
	}
	switch {
	case o.external && hub.RequireExecutor:
		err = o.handOver(ctx, s, "--webhook-url", hub.Webhooks.Base, "--require-executor")
	case o.external:
		err = o.handOver(ctx, s, "--webhook-url", hub.Webhooks.Base)
	case o.wait:
		err = s.awaitPods(ctx, o.account, &operatorv1.ClusterManager{})
	default:
		s.note(`Installed. "espalier init --wait" returns when its pods are ready.`)
	}
	if err != nil || !o.wait {
		return err
	}
	if err := s.awaitHub(ctx); err != nil {
		return err
	}
	s.note(`The hub is ready. Next: espalier token create --cluster NAME`)
	return nil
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
			return fmt.Sprintf("the API server cannot use the hub's webhooks, at their Service or --webhook-url: %v", err), nil
		}
		return "", nil
	})
}
