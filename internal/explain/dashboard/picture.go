package dashboard

import (
	"maps"
	"slices"
	"strings"
	"time"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// picture is all that the page shows but a diagnosis. It is sent whole every second, and so has one letter for each cell.
// Only the page of the same build reads it.
type picture struct {
	Hub      string   `json:"hub"`
	Trouble  string   `json:"trouble,omitempty"`
	Now      int64    `json:"now"`
	AddOns   []column `json:"addOns"`
	Clusters []row    `json:"clusters"`
	Orders   []order  `json:"orders"`
}

// column is an add-on, with the state of its rollout if that is not complete.
type column struct {
	Name    string        `json:"name"`
	Rollout rollout.Phase `json:"rollout,omitempty"`
	Stopped bool          `json:"stopped,omitempty"`
	Message string        `json:"message,omitempty"`
}

type row struct {
	Name    string        `json:"name"`
	State   summary.State `json:"state"`
	Warns   bool          `json:"warns,omitempty"`
	Version string        `json:"version"`
	// Heartbeat is in Unix seconds, and zero before the first.
	Heartbeat int64  `json:"heartbeat"`
	Cells     string `json:"cells"`
	// Orders are the positions in the picture of the releases that it has.
	Orders []int `json:"orders,omitempty"`
}

// order is one release of a bundle.
type order struct {
	// Bundle is its NAMESPACE/NAME. State, Stalled, Message and Totals are the whole bundle's too.
	Bundle  string             `json:"bundle"`
	State   summary.State      `json:"state"`
	Stalled bool               `json:"stalled,omitempty"`
	Message string             `json:"message,omitempty"`
	Totals  fleet.BundleTotals `json:"totals"`
	Release string             `json:"release"`
	Members []member           `json:"members"`
}

type member struct {
	Name      string   `json:"name"`
	DependsOn []string `json:"dependsOn,omitempty"`
}

func pictureOf(objects summary.Objects, now time.Time) picture {
	f := summary.Of(objects, now)
	p := picture{Now: now.Unix(), AddOns: columnsOf(f, objects.CMAs), Orders: ordersOf(f, objects.Bundles)}
	p.Clusters = make([]row, len(f.Clusters))
	setWaits := replicaSetWaits(f)
	for i, c := range f.Clusters {
		p.Clusters[i] = p.rowOf(c, setWaits[c.Name])
	}
	return p
}

func (p picture) rowOf(c summary.Cluster, replicaSetWaits bool) row {
	const room = 40
	r := row{Name: c.Name, State: c.State, Version: wording.Shorten(c.KubernetesVersion, room)}
	if c.State == summary.Available && c.Outdated {
		r.State = summary.Stale
	}
	if !c.LastHeartbeat.IsZero() {
		r.Heartbeat = c.LastHeartbeat.Unix()
	}

	cells := make([]byte, len(p.AddOns))
	for i, addOn := range p.AddOns {
		cells[i] = cellOf(c, addOn.Name)
	}
	r.Cells = string(cells)

	warns := c.Message != "" || replicaSetWaits
	for _, b := range c.Bundles {
		owner := b.Owner.String()
		if at := slices.IndexFunc(p.Orders, func(o order) bool { return o.Bundle == owner && o.Release == b.Release }); at >= 0 {
			r.Orders = append(r.Orders, at)
		}
		// A bundle without a release on the cluster has no cells to show a wait in.
		shownInCells := b.Reason == reason.WaitingForTurn && len(b.Members) > 0
		warns = warns || b.Verdict != summary.OK && !shownInCells
	}
	r.Warns = warns && r.State == summary.Available
	return r
}

// replicaSetWaits is by cluster. A replica set has no column, so its waiting deletions show on their clusters.
func replicaSetWaits(f summary.Fleet) map[string]bool {
	waits := map[string]bool{}
	for _, d := range f.Deletions {
		for _, cluster := range d.Clusters {
			waits[cluster] = waits[cluster] || d.Owner.Kind == summary.OwnerReplicaSet
		}
	}
	return waits
}

func columnsOf(f summary.Fleet, cmas []*addonv1beta1.ClusterManagementAddOn) []column {
	byName := map[string]column{}
	for _, c := range f.Clusters {
		for _, a := range c.AddOns {
			byName[a.Name] = column{Name: a.Name}
		}
		for _, b := range c.Bundles {
			for _, m := range b.Members {
				byName[m.Name] = column{Name: m.Name}
			}
		}
	}
	for _, cma := range cmas {
		byName[cma.Name] = column{Name: cma.Name}
	}
	for _, r := range f.Rollouts {
		byName[r.AddOn] = column{Name: r.AddOn, Rollout: r.State, Stopped: r.Stopped(), Message: r.Message}
	}
	columns := slices.AppendSeq([]column{}, maps.Values(byName))
	slices.SortFunc(columns, func(a, b column) int { return strings.Compare(a.Name, b.Name) })
	return columns
}

func ordersOf(f summary.Fleet, bundles []*fleet.Bundle) []order {
	releases := map[client.ObjectKey][]fleet.BundleRelease{}
	for _, bundle := range bundles {
		releases[client.ObjectKeyFromObject(bundle)] = bundle.Spec.Releases
	}
	orders := []order{}
	for _, b := range f.Bundles {
		key := client.ObjectKey{Namespace: b.Namespace, Name: b.Name}
		whole := order{Bundle: key.String(), State: b.State, Stalled: b.Stalled, Message: b.Message, Totals: b.Clusters, Members: []member{}}
		if len(releases[key]) == 0 {
			orders = append(orders, whole)
		}
		for _, release := range releases[key] {
			o := whole
			o.Release = release.Name
			for _, m := range release.AddOns {
				o.Members = append(o.Members, member{m.Name, m.DependsOn})
			}
			orders = append(orders, o)
		}
	}
	return orders
}
