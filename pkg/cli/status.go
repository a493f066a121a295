package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/duration"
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
)

func newStatusCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show every cluster and its add-ons",
		Long: `Show every cluster with its state, the age of its last heartbeat and its Kubernetes
version, and below it its add-ons. The add-ons of a cluster that is not reporting are Stale.`,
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
	err := s.List(ctx, &clusters)
	if err == nil {
		err = errors.Join(s.List(ctx, &leases, client.MatchingFields{"metadata.name": ocm.ClusterLease}), s.List(ctx, &addOns))
	}
	if err != nil {
		return overview.Objects{}, fmt.Errorf("read the fleet: %w", err)
	}
	return overview.Objects{Clusters: pointers(clusters.Items), Leases: pointers(leases.Items), AddOns: pointers(addOns.Items)}, nil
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
	if err := errors.Join(clusterErr, leaseErr, addOnErr); err != nil {
		return err
	}
	clusters := kube.NewMirror(clusterAPI.ManagedClusters(), &clusterv1.ManagedCluster{}, kube.Selection{})
	leases := kube.NewMirror(leaseAPI.Leases(""), &coordinationv1.Lease{}, kube.Selection{Name: ocm.ClusterLease}).Trim(func(*coordinationv1.Lease) {})
	addOns := kube.NewMirror(addOnAPI.ManagedClusterAddOns(""), &addonv1beta1.ManagedClusterAddOn{}, kube.Selection{})
	go clusters.Run(ctx)
	go leases.Run(ctx)
	go addOns.Run(ctx)

	file, isFile := s.out.(*os.File)
	redraw := *output == "" && isFile && term.IsTerminal(int(file.Fd()))
	var shown *overview.Fleet
	for running := clusters.WaitSynced(ctx) && leases.WaitSynced(ctx) && addOns.WaitSynced(ctx); running; running = kube.Pause(ctx, time.Second/2) {
		fleet := overview.Of(overview.Objects{Clusters: clusters.List(), Leases: leases.List(), AddOns: addOns.List()}, time.Now())
		separator := ""
		switch {
		case redraw:
			separator = "\x1b[H\x1b[2J"
		case shown == nil:
		case sameButForHeartbeats(*shown, fleet):
			continue
		case *output == "yaml":
			separator = "---\n"
		case *output == "":
			separator = "\n"
		}
		_, _ = io.WriteString(s.out, separator)
		if err := printFleet(s.out, output, fleet); err != nil {
			return err
		}
		shown = &fleet
	}
	return nil
}

func sameButForHeartbeats(a, b overview.Fleet) bool {
	return slices.EqualFunc(a.Clusters, b.Clusters, func(x, y overview.Cluster) bool {
		x.LastHeartbeat = y.LastHeartbeat
		return reflect.DeepEqual(x, y)
	})
}

func printFleet(out io.Writer, output *format, fleet overview.Fleet) error {
	return output.print(out, fleet, func() error {
		if len(fleet.Clusters) == 0 {
			_, err := fmt.Fprintln(out, `No cluster has joined yet. "espalier token create --cluster NAME" prints a join command.`)
			return err
		}
		const maxMessage = 300
		rows := [][]string{{"NAME", "STATE", "HEARTBEAT", "VERSION", "MESSAGE"}}
		for _, c := range fleet.Clusters {
			heartbeat := "never"
			if !c.LastHeartbeat.IsZero() {
				heartbeat = duration.HumanDuration(max(0, time.Since(c.LastHeartbeat))) + " ago"
			}
			rows = append(rows, []string{c.Name, string(c.State), heartbeat, kube.Shorten(cmp.Or(c.KubernetesVersion, "-"), 40), kube.Shorten(c.Message, maxMessage)})
			for _, a := range c.AddOns {
				rows = append(rows, []string{"  " + a.Name, string(a.State), "", "", kube.Shorten(a.Message, maxMessage)})
			}
		}
		return printTable(out, rows)
	})
}
