package dashboard

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/podcause"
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
	Name    string `json:"name"`
	Rollout string `json:"rollout,omitempty"`
	Message string `json:"message,omitempty"`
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
	Bundle  string        `json:"bundle"`
	Release string        `json:"release"`
	State   summary.State `json:"state"`
	Message string        `json:"message,omitempty"`
	Members []member      `json:"members"`
}

type member struct {
	Name      string   `json:"name"`
	DependsOn []string `json:"dependsOn,omitempty"`
}

// The letters of cells, which states.js gives their names and looks.
const (
	cellAbsent  = '.'
	cellWarning = 'N'
	cellWaiting = 'W'
	cellStuck   = 'B'
)

var (
	stateCells = map[summary.State]byte{
		summary.Available: 'A', summary.Progressing: 'P', summary.Degraded: 'D', summary.Unavailable: 'U',
		summary.Unknown: '?', summary.Stale: 'S', summary.Removing: 'R', summary.DeletionHeld: 'H',
	}
	phaseCells = map[fleet.Phase]byte{
		fleet.PhaseReady: 'P', fleet.PhaseProgressing: 'P', fleet.PhaseWaiting: cellWaiting,
		fleet.PhaseFailed: 'D', fleet.PhaseConflict: 'D', fleet.PhaseRemoving: 'R', fleet.PhaseSkipped: cellAbsent,
	}
)

func pictureOf(objects summary.Objects, now time.Time) picture {
	f := summary.Of(objects, now)
	p := picture{Now: now.Unix(), AddOns: columnsOf(f, objects.Definitions), Clusters: make([]row, len(f.Clusters)), Orders: ordersOf(f, objects.Bundles)}
	place := map[string]int{}
	for i, c := range p.AddOns {
		place[c.Name] = i
	}
	behind := map[client.ObjectKey]bool{}
	for _, addOn := range objects.AddOns {
		if meta.IsStatusConditionFalse(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionConfigured) {
			behind[client.ObjectKeyFromObject(addOn)] = true
		}
	}
	setWaits := replicaSetWaits(f)
	for i, c := range f.Clusters {
		const room = 40
		r := row{Name: c.Name, State: c.State, Version: wording.Shorten(c.KubernetesVersion, room)}
		r.Warns = c.State == summary.Available && (c.Message != "" || setWaits[c.Name])
		if !c.LastHeartbeat.IsZero() {
			r.Heartbeat = c.LastHeartbeat.Unix()
		}
		cells := bytes.Repeat([]byte{cellAbsent}, len(p.AddOns))
		for _, a := range c.AddOns {
			cells[place[a.Name]] = cellOf(a, behind[client.ObjectKey{Namespace: c.Name, Name: a.Name}])
		}
		for _, b := range c.Bundles {
			if at := slices.IndexFunc(p.Orders, func(o order) bool { return o.Bundle == b.Name && o.Release == b.Release }); at >= 0 {
				r.Orders = append(r.Orders, at)
			}
			// A bundle's wait for its turn shows on no member.
			r.Warns = r.Warns || c.State == summary.Available && b.Message != "" && b.State != summary.Progressing && b.State != "MemberFailed"
			for _, m := range b.Members {
				cell := &cells[place[m.Name]]
				healthy := *cell == stateCells[summary.Available] && (m.Phase == fleet.PhaseWaiting || m.Phase == fleet.PhaseFailed || m.Phase == fleet.PhaseConflict)
				if letter, known := phaseCells[m.Phase]; known && (*cell == cellAbsent || healthy) {
					*cell = letter
				}
			}
		}
		r.Cells = string(cells)
		p.Clusters[i] = r
	}
	return p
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

func cellOf(a summary.AddOn, behind bool) byte {
	switch {
	case a.State == summary.Progressing && (podcause.FaultIn(a.Message) || strings.Contains(a.Message, "cannot make pods")):
		return cellStuck
	case behind && (a.State == summary.Available || a.State == summary.Progressing):
		return cellWaiting
	case a.State == summary.Available && a.Message != "":
		return cellWarning
	}
	return stateCells[a.State]
}

func columnsOf(f summary.Fleet, definitions []*addonv1beta1.ClusterManagementAddOn) []column {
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
	for _, definition := range definitions {
		c := column{Name: definition.Name}
		if state, message := summary.WorstRollout(definition); state != summary.RolloutCompleted {
			c.Rollout, c.Message = string(state), message
		}
		byName[c.Name] = c
	}
	columns := slices.AppendSeq([]column{}, maps.Values(byName))
	slices.SortFunc(columns, func(a, b column) int { return strings.Compare(a.Name, b.Name) })
	return columns
}

func ordersOf(f summary.Fleet, bundles []*fleet.Bundle) []order {
	orders := []order{}
	for _, b := range f.Bundles {
		bundle := bundles[slices.IndexFunc(bundles, func(o *fleet.Bundle) bool { return o.Namespace == b.Namespace && o.Name == b.Name })]
		for _, release := range bundle.Spec.Releases {
			o := order{Bundle: b.Name, Release: release.Name, State: b.State, Message: b.Message}
			for _, m := range release.AddOns {
				o.Members = append(o.Members, member{m.Name, m.DependsOn})
			}
			orders = append(orders, o)
		}
	}
	return orders
}
