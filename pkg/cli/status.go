package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/client-go/dynamic"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1beta1"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/internal/overview"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newStatusCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show every cluster and its add-ons",
		Long: `Show every cluster with its state, the age of its last heartbeat and its Kubernetes
version, and below it its bundles and add-ons. The add-ons of a cluster that is not reporting are Stale.`,
		Args: cobra.NoArgs,
	}
	watch := cmd.Flags().BoolP("watch", "w", false, "keep showing the fleet as it changes")
	output := addFormatFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, _ []string) error {
		// Also before a watch, which would retry a wrong kubeconfig for ever.
		objects, err := s.readFleet(ctx)
		if err != nil {
			return err
		}
		if *watch {
			return s.watchFleet(ctx, output)
		}
		return printFleet(s.out, output, overview.Of(objects, time.Now()))
	})
}

func (s *session) readFleet(ctx context.Context) (overview.Objects, error) {
	var clusters clusterv1.ManagedClusterList
	var leases coordinationv1.LeaseList
	var addOns addonv1beta1.ManagedClusterAddOnList
	var bundles fleet.BundleList
	var shares fleet.ClusterBundleList
	err := s.List(ctx, &clusters)
	// OCM's own hub has no bundles.
	if bundlesErr := errors.Join(s.List(ctx, &bundles), s.List(ctx, &shares)); err == nil && !meta.IsNoMatchError(bundlesErr) {
		err = bundlesErr
	}
	if err == nil {
		err = errors.Join(s.List(ctx, &leases, client.MatchingFields{"metadata.name": ocm.ClusterLease}), s.List(ctx, &addOns))
	}
	if err != nil {
		return overview.Objects{}, fmt.Errorf("read the fleet: %w", err)
	}
	return overview.Objects{Clusters: pointers(clusters.Items), Leases: pointers(leases.Items), AddOns: pointers(addOns.Items),
		Bundles: pointers(bundles.Items), ClusterBundles: pointers(shares.Items)}, nil
}

func pointers[T any](items []T) []*T {
	result := make([]*T, len(items))
	for i := range items {
		result[i] = &items[i]
	}
	return result
}

// watchFleet redraws a terminal, and elsewhere prints the fleet again whenever more than a heartbeat has changed.
func (s *session) watchFleet(ctx context.Context, output *format) error {
	config := rest.CopyConfig(s.config)
	config.Timeout = 0
	clusterAPI, clusterErr := clusterclient.NewForConfig(config)
	leaseAPI, leaseErr := coordinationclient.NewForConfig(config)
	addOnAPI, addOnErr := addonclient.NewForConfig(config)
	untyped, untypedErr := dynamic.NewForConfig(config)
	if err := errors.Join(clusterErr, leaseErr, addOnErr, untypedErr); err != nil {
		return err
	}
	clusters := kube.NewMirror(clusterAPI.ManagedClusters(), &clusterv1.ManagedCluster{}, kube.Selection{})
	leases := kube.NewMirror(leaseAPI.Leases(""), &coordinationv1.Lease{}, kube.Selection{Name: ocm.ClusterLease}).Trim(func(*coordinationv1.Lease) {})
	addOns := kube.NewMirror(addOnAPI.ManagedClusterAddOns(""), &addonv1beta1.ManagedClusterAddOn{}, kube.Selection{})
	go clusters.Run(ctx)
	go leases.Run(ctx)
	go addOns.Run(ctx)
	bundles, shares := watchOurs[fleet.Bundle](ctx, s, untyped, "bundles"), watchOurs[fleet.ClusterBundle](ctx, s, untyped, "clusterbundles")

	redraw := *output == "" && s.out.Live()
	var shown *overview.Fleet
	for running := clusters.WaitSynced(ctx) && leases.WaitSynced(ctx) && addOns.WaitSynced(ctx); running; running = kube.Pause(ctx, time.Second/2) {
		now := overview.Of(overview.Objects{Clusters: clusters.List(), Leases: leases.List(), AddOns: addOns.List(), Bundles: bundles(), ClusterBundles: shares()}, time.Now())
		separator := ""
		switch {
		case redraw:
			s.out.Clear()
		case shown == nil:
		case sameButForHeartbeats(*shown, now):
			continue
		case *output == "yaml":
			separator = "---\n"
		case *output == "":
			separator = "\n"
		}
		_, _ = io.WriteString(s.out, separator)
		if err := printFleet(s.out, output, now); err != nil {
			return err
		}
		shown = &now
	}
	return nil
}

// watchOurs returns a function that lists one of our kinds, which the hub may lack.
func watchOurs[T any](ctx context.Context, s *session, untyped dynamic.Interface, resource string) func() []*T {
	mirror := kube.NewMirror(untyped.Resource(fleet.GroupVersion.WithResource(resource)), &unstructured.Unstructured{}, kube.Selection{})
	if _, err := s.RESTMapper().KindFor(fleet.GroupVersion.WithResource(resource)); err == nil {
		go mirror.Run(ctx)
		mirror.WaitSynced(ctx)
	}
	return func() (all []*T) {
		for _, object := range mirror.List() {
			if typed := new(T); runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed) == nil {
				all = append(all, typed)
			}
		}
		return all
	}
}

func sameButForHeartbeats(a, b overview.Fleet) bool {
	return reflect.DeepEqual(a.Bundles, b.Bundles) && slices.EqualFunc(a.Clusters, b.Clusters, func(x, y overview.Cluster) bool {
		x.LastHeartbeat = y.LastHeartbeat
		return reflect.DeepEqual(x, y)
	})
}

func printFleet(out io.Writer, output *format, f overview.Fleet) error {
	return output.print(out, f, func() error {
		if len(f.Clusters) == 0 {
			_, err := fmt.Fprintln(out, `No cluster has joined yet. "espalier token create --cluster NAME" prints a join command.`)
			return err
		}
		const maxMessage = 300
		rows := [][]string{{"NAME", "STATE", "HEARTBEAT", "VERSION", "MESSAGE"}}
		for _, c := range f.Clusters {
			heartbeat := "never"
			if !c.LastHeartbeat.IsZero() {
				heartbeat = duration.HumanDuration(max(0, time.Since(c.LastHeartbeat))) + " ago"
			}
			rows = append(rows, []string{c.Name, string(c.State), heartbeat, kube.Shorten(cmp.Or(c.KubernetesVersion, "-"), 40), kube.Shorten(c.Message, maxMessage)})
			var undelivered []fleet.MemberStatus
			for _, b := range c.Bundles {
				rows = append(rows, []string{"  bundle/" + b.Name, string(b.State), "", cmp.Or(b.Release, "-"), kube.Shorten(b.Message, maxMessage)})
				undelivered = append(undelivered, b.Members...)
			}
			for _, a := range c.AddOns {
				undelivered = slices.DeleteFunc(undelivered, func(m fleet.MemberStatus) bool { return m.Name == a.Name })
				rows = append(rows, []string{"  " + a.Name, string(a.State), "", "", kube.Shorten(a.Message, maxMessage)})
			}
			for _, m := range undelivered {
				rows = append(rows, []string{"  " + m.Name, string(m.Phase), "", "", kube.Shorten(m.Message, maxMessage)})
			}
		}
		if err := printTable(out, rows); err != nil || len(f.Bundles) == 0 {
			return err
		}
		rows = [][]string{{"BUNDLE", "STATE", "READY", "SLOWEST", "MESSAGE"}}
		for _, b := range f.Bundles {
			var slowest []string
			for _, slow := range b.Slowest {
				slowest = append(slowest, slow.Cluster)
			}
			rows = append(rows, []string{b.Namespace + "/" + b.Name, string(b.State), fmt.Sprintf("%d/%d", b.Clusters.Ready, b.Clusters.Total), cmp.Or(strings.Join(slowest, ","), "-"), kube.Shorten(b.Message, maxMessage)})
		}
		_, _ = fmt.Fprintln(out)
		return printTable(out, rows)
	})
}
