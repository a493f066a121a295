// Package why says why a cluster or an add-on is not ready. Its types are the JSON of "espalier why".
//
// A Source gathers Facts, and a pure function follows the chain from the join
// token to the add-on's credential. Messages may come from a cluster, which is
// not trusted, so no command is ever taken from one: each is built here, of quoted words.
package why

import (
	"slices"
	"time"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

// Step names a link.
type Step string

// The steps of a cluster, and then those of an add-on, in the order of the chain.
const (
	StepHub        Step = "hub"
	StepToken      Step = "token"
	StepRequest    Step = "request"
	StepAcceptance Step = "acceptance"
	StepHeartbeat  Step = "heartbeat"

	StepDeletion   Step = "deletion"
	StepPlacement  Step = "placement"
	StepRollout    Step = "rollout"
	StepBundle     Step = "bundle"
	StepConfig     Step = "config"
	StepRender     Step = "render"
	StepWork       Step = "work"
	StepWorkload   Step = "workload"
	StepCredential Step = "credential"
	StepGarden     Step = "garden"
	StepRemoval    Step = "removal"
)

// The further steps that are seen from a managed cluster.
const (
	StepAgent      Step = "agent"
	StepConnection Step = "connection"
)

// State is how a link, or a whole chain, is doing.
type State = summary.Verdict

// The states.
const (
	OK      = summary.OK
	Waiting = summary.Waiting
	Broken  = summary.Broken
	Held    = summary.Held
	Absent  = summary.Absent
	// Unknown is of a link that cannot be seen just now. It is never a cause.
	Unknown State = "Unknown"
)

// Place is where a command is to be run.
type Place string

// The places.
const (
	OnHub     Place = "hub"
	OnCluster Place = "cluster"
)

// Remedy is one thing to do. Words in capitals are for the reader to fill in.
type Remedy struct {
	Purpose string `json:"purpose"`
	On      Place  `json:"on"`
	Command string `json:"command"`
}

func onHub(purpose string, words ...string) Remedy {
	return Remedy{purpose, OnHub, program.ShellCommand(words...)}
}

func onCluster(purpose string, words ...string) Remedy {
	return Remedy{purpose, OnCluster, program.ShellCommand(words...)}
}

// Link is how one step has fared.
type Link struct {
	Step     Step      `json:"step"`
	State    State     `json:"state"`
	Message  string    `json:"message"`
	Since    time.Time `json:"since,omitzero"`
	Remedies []Remedy  `json:"remedies,omitempty"`
}

// Warning is what deserves a look, and holds nothing up.
type Warning struct {
	Message  string   `json:"message"`
	Remedies []Remedy `json:"remedies,omitempty"`
}

// Report is the diagnosis of a cluster or of one add-on on it. Without either it is that of a whole hub.
type Report struct {
	Cluster string `json:"cluster,omitempty"`
	AddOn   string `json:"addOn,omitempty"`
	// State is that of Cause, and OK without one. Parts have their own.
	State State `json:"state"`
	// Cause is the first link that is broken, held or absent, or else the first that waits.
	Cause    *Link     `json:"cause,omitempty"`
	Chain    []Link    `json:"chain"`
	Warnings []Warning `json:"warnings,omitempty"`
	// Deletions are those that wait for an answer, each with all its clusters.
	Deletions []summary.Deletion `json:"deletions,omitempty"`
	// Parts are a cluster's add-ons, or all that is not well on a hub.
	Parts []Report `json:"parts,omitempty"`
	// Likewise are the other clusters with the same symptom, in a hub's report.
	Likewise []string `json:"likewise,omitempty"`
}

// add appends those links that apply, which are all but the zero ones.
func (r *Report) add(links ...Link) {
	for _, link := range links {
		if link.Step != "" {
			r.Chain = append(r.Chain, link)
		}
	}
}

func (r *Report) warn(message string, remedies ...Remedy) {
	if message != "" {
		r.Warnings = append(r.Warnings, Warning{message, remedies})
	}
}

// conclude picks the cause. Links work side by side, so a wait often stems from a break further on.
func (r Report) conclude() Report {
	r.State = OK
	r.Cause = nil
	for _, states := range [][]State{{Broken, Held, Absent}, {Waiting}} {
		if at := slices.IndexFunc(r.Chain, func(l Link) bool { return slices.Contains(states, l.State) }); at >= 0 {
			r.State = r.Chain[at].State
			r.Cause = &r.Chain[at]
			break
		}
	}
	return r
}

// Subject is what "espalier why" is asked about.
func (r Report) Subject() string {
	if r.AddOn == "" {
		return r.Cluster
	}
	return r.Cluster + "/" + r.AddOn
}

// aim appends flags to the commands for one place.
func (r *Report) aim(at Place, flags []string) {
	aimed := func(remedies []Remedy) []Remedy {
		remedies = slices.Clone(remedies) // Links may share them.
		for i := range remedies {
			if remedies[i].On == at && len(flags) > 0 {
				remedies[i].Command += " " + program.ShellCommand(flags...)
			}
		}
		return remedies
	}
	for i := range r.Chain {
		r.Chain[i].Remedies = aimed(r.Chain[i].Remedies)
	}
	for i := range r.Warnings {
		r.Warnings[i].Remedies = aimed(r.Warnings[i].Remedies)
	}
	for i := range r.Parts {
		r.Parts[i].aim(at, flags)
	}
}
