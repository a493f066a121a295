package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const exampleAddOn, exampleBundle = "deploy/examples/hello/addon.yaml", "deploy/examples/platform/bundle.yaml"

type step struct {
	title string
	do    func(context.Context) error
}

type story struct {
	lab               *lab.Lab
	hub, edge1, edge2 *lab.Cluster
	onHub, onEdge1    client.Client
}

func (s *story) steps() []step {
	return []step{
		{"Start three empty clusters: hub, edge-1 and edge-2", s.start},
		{"Install the hub", func(ctx context.Context) error {
			show("espalier init --external --webhook-url https://127.0.0.1:...")
			return s.hub.InstallHub(ctx)
		}},
		{"Join both clusters", s.join},
		{"Install an add-on from an AddOnTemplate on both", s.installAddOn},
		{"Bring up a bundle of three add-ons, in order and one cluster at a time", s.installBundle},
		{"Delete an object of the first add-on on edge-1, and see it repaired", s.repair},
		{"Install an add-on with a volume on the clusters that a Placement selects", s.installNotes},
		{"Mistype that Placement, see the deletion wait, and undo the typo", s.mistype},
		{"Kill the agent of edge-2; the hub gives it three heartbeats of 10 s", func(ctx context.Context) error {
			return errors.Join(s.edge2.Stop(lab.Espalier), s.awaitEdge2(ctx, ocm.Lost), s.run(ctx, "status"))
		}},
		{"Start that agent again", func(ctx context.Context) error {
			return errors.Join(s.edge2.Start(ctx, lab.Espalier), s.awaitEdge2(ctx, ocm.Available), s.awaitTotals(ctx))
		}},
		{"Look at the fleet", func(ctx context.Context) error { return s.run(ctx, "status") }},
	}
}

func show(command string) {
	fmt.Println("      $", command)
}

// run shows a CLI command on the hub, and what it prints.
func (s *story) run(ctx context.Context, args ...string) error {
	show("espalier " + strings.Join(args, " "))
	out, err := s.hub.CLI(ctx, args...)
	for line := range strings.Lines(out) {
		fmt.Print("      ", line)
	}
	return err
}

func (s *story) start(ctx context.Context) error {
	clusters, err := s.lab.AddClusters(ctx, lab.Names(2)...)
	if err != nil {
		return err
	}
	s.hub = clusters[0]
	s.edge1 = clusters[1]
	s.edge2 = clusters[2]
	log.SetLogger(logr.Discard())
	var hubErr, edgeErr error
	s.onHub, hubErr = client.New(s.hub.Config, client.Options{Scheme: scheme.New()})
	s.onEdge1, edgeErr = client.New(s.edge1.Config, client.Options{})
	return errors.Join(hubErr, edgeErr)
}

func (s *story) join(ctx context.Context) error {
	for _, edge := range []*lab.Cluster{s.edge1, s.edge2} {
		show("espalier token create --cluster " + edge.Name)
		joinArgs, err := s.hub.JoinArgs(ctx, "--cluster", edge.Name)
		if err != nil {
			return err
		}
		show("espalier join ... --cluster-name " + edge.Name + "    # as printed, on " + edge.Name)
		if err := edge.AskToJoin(ctx, joinArgs); err != nil {
			return err
		}
	}
	return s.run(ctx, "accept", "edge-1", "edge-2", "--wait")
}

func (s *story) apply(ctx context.Context, path string) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	objects, err := manifest.DecodeAll(file)
	if err != nil {
		return err
	}
	fmt.Println("      Applying", path)
	return steps.Apply(ctx, s.onHub, objects...)
}

func (s *story) installAddOn(ctx context.Context) error {
	if err := s.apply(ctx, exampleAddOn); err != nil {
		return err
	}
	return s.run(ctx, "addon", "enable", "hello", "edge-1", "edge-2", "--wait")
}

func (s *story) installBundle(ctx context.Context) error {
	if err := s.apply(ctx, exampleBundle); err != nil {
		return err
	}
	shown := map[string]string{}
	return until(ctx, func(ctx context.Context) (bool, error) {
		var shares fleet.ClusterBundleList
		err := s.onHub.List(ctx, &shares)
		ready := 0
		for _, share := range shares.Items {
			var phases []string
			for _, member := range share.Status.AddOns {
				phases = append(phases, fmt.Sprintf("%s %-11s", member.Name, member.Phase))
			}
			if line := strings.TrimSpace(strings.Join(phases, "  ")); line != shown[share.Namespace] {
				fmt.Printf("      %s: %s\n", share.Namespace, line)
				shown[share.Namespace] = line
			}
			if share.Status.Phase == fleet.PhaseReady {
				ready++
			}
		}
		return ready == 2, err
	})
}

func (s *story) repair(ctx context.Context) error {
	key := client.ObjectKey{Namespace: "hello", Name: "greeting"}
	var deleted, repaired corev1.ConfigMap
	if err := errors.Join(s.onEdge1.Get(ctx, key, &deleted), s.onEdge1.Delete(ctx, &deleted)); err != nil {
		return err
	}
	fmt.Printf("      Deleted ConfigMap %s (uid %s)\n", key, deleted.UID)
	if err := until(ctx, func(ctx context.Context) (bool, error) {
		err := s.onEdge1.Get(ctx, key, &repaired)
		return err == nil, client.IgnoreNotFound(err)
	}); err != nil {
		return fmt.Errorf("wait for the repair: %w", err)
	}
	fmt.Printf("      It is back (uid %s): %q\n", repaired.UID, repaired.Data["index.html"])
	return nil
}

func (s *story) awaitEdge2(ctx context.Context, wanted func(*clusterv1.ManagedCluster) bool) error {
	return until(ctx, func(ctx context.Context) (bool, error) {
		var cluster clusterv1.ManagedCluster
		err := s.onHub.Get(ctx, client.ObjectKey{Name: s.edge2.Name}, &cluster)
		return wanted(&cluster), err
	})
}

// awaitTotals waits for the bundle's totals, which follow its clusters after a lull.
func (s *story) awaitTotals(ctx context.Context) error {
	return until(ctx, func(ctx context.Context) (bool, error) {
		var bundles fleet.BundleList
		err := s.onHub.List(ctx, &bundles)
		return len(bundles.Items) == 1 && bundles.Items[0].Status.Clusters.Ready == 2, err
	})
}

func until(ctx context.Context, condition wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 2*time.Minute, true, condition)
}
