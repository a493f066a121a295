package fleets

import (
	"slices"
	"testing"

	"github.com/espalier-fleet/espalier/internal/explain/why"
	"github.com/espalier-fleet/espalier/internal/fleet/summary"
)

// Attention is how much of it a cell, a cluster or a fleet calls for.
type Attention string

// The levels, from least to most.
const (
	Absent      Attention = "absent"
	Well        Attention = "well"
	Waits       Attention = "waits"
	Warns       Attention = "warns"
	NeedsPerson Attention = "needs a person"
)

func (a Attention) or(other Attention) Attention {
	order := []Attention{Absent, Well, Waits, Warns, NeedsPerson}
	return order[max(slices.Index(order, a), slices.Index(order, other))]
}

func attentionOf(r why.Report) Attention {
	switch {
	case r.State == why.Absent:
		return Absent
	case r.State.NeedsPerson():
		return NeedsPerson
	case r.State == why.Waiting:
		return Waits
	case len(r.Warnings) > 0:
		return Warns
	}
	return Well
}

// Diagnosis is what "espalier why" says of a fleet.
type Diagnosis struct {
	HubDown bool
	// AllWell means that it has nothing to say. Stopped are its warnings of rollouts and bundles.
	AllWell bool
	Stopped []why.Warning
	// Clusters has the most that a cluster or any of its add-ons calls for. Cells is by CLUSTER/ADDON, and lacks what is absent.
	Clusters, Cells map[string]Attention
}

// Why asks about the fleet, and about each cluster.
func (f Fleet) Why(t testing.TB) Diagnosis {
	t.Helper()
	whole, err := f.Source.OfFleet(t.Context(), summary.Of(f.Objects, Now))
	if err != nil {
		t.Fatal(err)
	}
	d := Diagnosis{
		HubDown: whole.State != why.OK, Stopped: whole.Warnings,
		AllWell:  whole.State == why.OK && len(whole.Parts)+len(whole.Warnings) == 0,
		Clusters: map[string]Attention{}, Cells: map[string]Attention{},
	}
	for _, cluster := range f.Objects.Clusters {
		r, err := f.Source.Diagnose(t.Context(), cluster.Name, "")
		if err != nil {
			t.Fatal(err)
		}
		most := attentionOf(r)
		for _, part := range r.Parts {
			skipped := slices.ContainsFunc(part.Chain, func(l why.Link) bool { return l.State == why.Absent })
			if !skipped {
				d.Cells[part.Subject()] = attentionOf(part)
				most = most.or(attentionOf(part))
			}
		}
		d.Clusters[cluster.Name] = most
		if d.AllWell && most != Well {
			t.Errorf("why finds nothing in the fleet, and says that %s %s", cluster.Name, most)
		}
	}
	return d
}
