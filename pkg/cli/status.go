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
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newStatusCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show every cluster and its add-ons",
		Long: `Show every cluster with its state, the age of its last heartbeat and its Kubernetes
version, and below it its bundles and add-ons. The add-ons of a cluster that is not reporting are Stale.
Deletions that wait for an answer are listed last.`,
		Args: cobra.NoArgs,
	}
	watch := cmd.Flags().BoolP("watch", "w", false, "keep showing the fleet as it changes")
	output := addFormatFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, _ []string) error {
		clock := restconfig.ServerClock(ctx, s.config)
		if *watch {
			return s.watchFleet(ctx, output, clock)
		}
		objects, err := summary.NewReader(s).Read(ctx)
		if err != nil {
			return err
		}
		return printFleet(s.out, output, summary.Of(objects, clock()), clock())
	})
}

// watchFleet redraws a terminal, and elsewhere prints the fleet again whenever more than a heartbeat has changed.
func (s *session) watchFleet(ctx context.Context, output *format, clock func() time.Time) error {
	objects, err := summary.Watch(ctx, s.config)
	if err != nil {
		return err
	}
	redraw := *output == "" && s.out.Live()
	var shown *summary.Fleet
	for running := true; running; running = timing.Pause(ctx, time.Second/2) {
		now := summary.Of(objects(), clock())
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
		if err := printFleet(s.out, output, now, clock()); err != nil {
			return err
		}
		shown = &now
	}
	return nil
}

func sameButForHeartbeats(a, b summary.Fleet) bool {
	sameTotals := reflect.DeepEqual(a.Bundles, b.Bundles) && reflect.DeepEqual(a.Rollouts, b.Rollouts) && reflect.DeepEqual(a.Deletions, b.Deletions)
	return sameTotals && slices.EqualFunc(a.Clusters, b.Clusters, func(x, y summary.Cluster) bool {
		x.LastHeartbeat = y.LastHeartbeat
		return reflect.DeepEqual(x, y)
	})
}

// maxMessage is the room for a message in a table.
const maxMessage = 300

func printFleet(out io.Writer, output *format, f summary.Fleet, now time.Time) error {
	return output.print(out, f, func() error {
		if len(f.Clusters) == 0 {
			_, err := fmt.Fprintln(out, `No cluster has joined yet. "espalier token create --cluster NAME" prints a join command.`)
			return err
		}
		rows := [][]string{{"NAME", "STATE", "HEARTBEAT", "VERSION", "MESSAGE"}}
		for _, c := range f.Clusters {
			heartbeat := "never"
			if !c.LastHeartbeat.IsZero() {
				heartbeat = duration.HumanDuration(max(0, now.Sub(c.LastHeartbeat))) + " ago"
			}
			rows = append(
				rows,
				[]string{c.Name, string(c.State), heartbeat, wording.Shorten(cmp.Or(c.KubernetesVersion, "-"), 40), wording.Shorten(c.Message, maxMessage)},
			)
			if c.AddOnsHidden {
				rows = append(rows, []string{"  (add-ons)", "Hidden", "", "", `to see them, you need the verb "list" on managedclusteraddons in namespace ` + c.Name})
			}
			var undelivered []fleet.MemberStatus
			for _, b := range c.Bundles {
				rows = append(rows, []string{"  bundle/" + b.Name, string(b.State), "", cmp.Or(b.Release, "-"), wording.Shorten(b.Message, maxMessage)})
				undelivered = append(undelivered, b.Members...)
			}
			for _, a := range c.AddOns {
				undelivered = slices.DeleteFunc(undelivered, func(m fleet.MemberStatus) bool { return m.Name == a.Name })
				rows = append(rows, []string{"  " + a.Name, string(a.State), "", "", wording.Shorten(a.Message, maxMessage)})
			}
			for _, m := range undelivered {
				rows = append(rows, []string{"  " + m.Name, string(m.Phase), "", "", wording.Shorten(m.Message, maxMessage)})
			}
		}
		return errors.Join(printTable(out, rows), printStoppedRollouts(out, f.Rollouts), printBundleTotals(out, f.Bundles), printHeldDeletions(out, f.Deletions))
	})
}

func printStoppedRollouts(out io.Writer, rollouts []summary.Rollout) error {
	rows := [][]string{{"ROLLOUT", "STATE", "UPDATED", "MESSAGE"}}
	for _, r := range rollouts {
		if r.Stopped() {
			rows = append(rows, []string{r.AddOn, string(r.State), fmt.Sprintf("%d/%d", r.Updated, r.Total), wording.Shorten(r.Message, maxMessage)})
		}
	}
	if len(rows) == 1 {
		return nil
	}
	_, _ = fmt.Fprintln(out)
	return printTable(out, rows)
}

func printBundleTotals(out io.Writer, bundles []summary.Bundle) error {
	if len(bundles) == 0 {
		return nil
	}
	rows := [][]string{{"BUNDLE", "STATE", "READY", "SLOWEST", "MESSAGE"}}
	for _, b := range bundles {
		var slowest []string
		for _, slow := range b.Slowest {
			slowest = append(slowest, slow.Cluster)
		}
		ready := fmt.Sprintf("%d/%d", b.Clusters.Ready, b.Clusters.Total)
		rows = append(
			rows,
			[]string{b.Namespace + "/" + b.Name, string(b.State), ready, cmp.Or(strings.Join(slowest, ","), "-"), wording.Shorten(b.Message, maxMessage)},
		)
	}
	_, _ = fmt.Fprintln(out)
	return printTable(out, rows)
}

func printHeldDeletions(out io.Writer, deletions []summary.Deletion) error {
	if len(deletions) == 0 {
		return nil
	}
	rows := [][]string{{"DELETION HELD FOR", "ADD-ON", "CLUSTERS", "MESSAGE"}}
	for _, d := range deletions {
		rows = append(rows, []string{d.Owner.String(), cmp.Or(d.AddOn, "-"), wording.FirstFew(d.Clusters, ", "), wording.Shorten(d.Effect(), maxMessage)})
	}
	_, _ = fmt.Fprintln(out)
	if err := printTable(out, rows); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, `These wait for an answer. "espalier why" says how to undo, confirm or keep each.`)
	return err
}
