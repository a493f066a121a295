package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"

	"golang.org/x/sync/errgroup"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/process/leader"
	"github.com/espalier-fleet/espalier/internal/process/memory"
	"github.com/espalier-fleet/espalier/internal/process/processtoken"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/addonaccess"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/deliver"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/pin"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/clusteraccess"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/clusterset"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/joinpolicy"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/liveness"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/profile"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/cluster/silence"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/addons"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/bundle"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/clusterapi"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/placement"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/replicaset"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/garden"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/monitor"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/monitoring"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/served"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/webhook"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/webhook/admission"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/webhook/conversion"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/workttl"
)

func run(ctx context.Context, o options) error {
	ctrl.SetLogger(klog.Background())
	address, err := hublink.ParseWebhookURL(o.webhookURL)
	if err != nil {
		return err
	}
	config, err := processtoken.LoadConfig(ctx, o.kubeconfig, o.context)
	if err != nil {
		return err
	}
	// Each warning of the API server, such as that of a deprecated version, is logged once.
	config.WarningHandlerWithContext = log.NewKubeAPIWarningLogger(log.KubeAPIWarningLoggerOptions{Deduplicate: true})
	live, err := client.New(config, client.Options{Scheme: scheme.New()})
	if err != nil {
		return fmt.Errorf("connect to the hub cluster: %w", err)
	}
	if err := checkIdentity(ctx, live); err != nil {
		return err
	}

	routes := http.NewServeMux()
	routes.Handle(layout.ConvertPath, conversion.Handler())
	routes.Handle(
		layout.AdmitPath,
		admission.Handler(live, admission.Limits{LeaseDuration: o.leaseDuration, MaxWorkBytes: o.maxWorkBytes, GuardAgentRights: o.requireExecutor}),
	)
	monitor := monitoring.New(live)
	server := webhook.Server{Config: config, Host: address.Host, Listen: cmp.Or(o.webhookListen, address.Listen), Routes: routes, Serving: monitor.Serving}
	election := leader.Election{
		Config:    config,
		Namespace: ocm.HubNamespace,
		Name:      layout.Hub,
		Labels: map[string]string{
			// This brings the lease into the cache of the clusters' leases, where it serves as the hub's pulse.
			clusterv1.ClusterNameLabelKey: "",
			state.MaxWorkBytes.Name:       strconv.Itoa(o.maxWorkBytes),
		},
		RenewEvery: silence.PulseEvery,
	}

	group, ctx := errgroup.WithContext(ctx)
	go memory.ReturnWhenCalm(ctx)
	group.Go(func() error { return server.Run(ctx) })
	group.Go(func() error { return monitor.Run(ctx, o.metricsListen, config) })
	group.Go(func() error {
		return election.Run(ctx, func(term context.Context) error {
			jobs := []func(context.Context) error{func(ctx context.Context) error { return lead(ctx, config, live, monitor, o) }}
			// Apart from the controllers, which may need what the operator has yet to install.
			if o.operator {
				jobs = append(jobs, func(ctx context.Context) error { return operator.KeepHub(ctx, config) })
			}
			return leader.Each(term, jobs...)
		})
	})
	return group.Wait()
}

// checkIdentity stops a hub whose own writes admission would hold up. An API
// server that is away is no reason to stop.
func checkIdentity(ctx context.Context, live client.Client) error {
	var review authenticationv1.SelfSubjectReview
	if err := live.Create(ctx, &review); err != nil {
		klog.FromContext(ctx).Error(err, "Cannot reach the hub cluster yet")
	} else if user := review.Status.UserInfo.Username; user != layout.HubUser {
		return fmt.Errorf(`the kubeconfig is for %q, not for the hub's own service account: use the one that "espalier init" wrote`, user)
	}
	return nil
}

// lead runs the controllers for one term. Each term starts with new caches and new timers.
func lead(ctx context.Context, config *rest.Config, live client.Client, recorder *monitoring.Monitor, o options) error {
	hub, err := control.NewHub(config, live, recorder.Warn)
	if err != nil {
		return err
	}
	sandbox := sandbox.New()
	defer sandbox.Close()
	store := snapshot.NewStore(hub)
	gardens := garden.NewPool(config, o.guard())
	placements, placementErr := placement.SetUp(ctx, hub)
	verdicts, fleetErr := addons.SetUp(ctx, hub, store, placements)
	access, accessErr := addonaccess.SetUp(ctx, hub, store)
	kinds, kindsErr := served.SetUp(hub)
	clusterAPI, clusterAPIErr := clusterapi.SetUp(ctx, hub, kinds)
	if err := cmp.Or(placementErr, fleetErr, accessErr, kindsErr, clusterAPIErr); err != nil {
		return fmt.Errorf("set up the controllers: %w", err)
	}
	if err := cmp.Or(
		clusteraccess.SetUp(ctx, hub),
		clusterset.SetUp(hub),
		liveness.SetUp(hub, o.addOnGrace),
		monitor.SetUp(hub, gardens),
		deliver.SetUp(
			ctx,
			hub,
			deliver.Parts{
				Store:          store,
				Verdicts:       verdicts,
				Access:         access,
				Sandbox:        sandbox,
				Gardens:        gardens,
				MaxWorkBytes:   o.maxWorkBytes,
				RequireSealing: o.requireSealing,
			},
		),
		pin.SetUp(ctx, hub, sandbox, o.guard()),
		bundle.SetUp(ctx, hub, store, placements, clusterAPI),
		joinpolicy.SetUp(hub, clusterAPI, o.leaseDuration),
		profile.SetUp(hub, kinds, o.clusterProfiles),
		replicaset.SetUp(ctx, hub, placements),
		workttl.SetUp(hub),
		recorder.SetUp(ctx, hub),
	); err != nil {
		return fmt.Errorf("set up the controllers: %w", err)
	}
	return hub.Start(ctx)
}
