package dashboard

import (
	"slices"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// The letters of cells, which states.js gives their names and looks.
const (
	cellAbsent       = '.'
	cellAvailable    = 'A'
	cellWarning      = 'N'
	cellDeletionHeld = 'H'
	cellProgressing  = 'P'
	cellRemoving     = 'R'
	cellWaiting      = 'W'
	cellUnknown      = '?'
	cellStale        = 'S'
	cellStuck        = 'B'
	cellDegraded     = 'D'
	cellUnavailable  = 'U'
	cellHalted       = 'L'
	cellRolledBack   = 'O'
	// cellBlocked is of a bundle's member that waits for one which needs a person.
	cellBlocked = 'X'
)

// cellOf only gives a verdict its letter, so that the grid cannot disagree with "espalier why".
func cellOf(c summary.Cluster, name string) byte {
	var addOn summary.AddOn
	if at := slices.IndexFunc(c.AddOns, func(a summary.AddOn) bool { return a.Name == name }); at >= 0 {
		addOn = c.AddOns[at]
	}
	switch found := c.Judge(name); {
	case found.Verdict == summary.Absent:
		return cellAbsent
	case addOn.State == summary.DeletionHeld:
		return cellDeletionHeld
	case found.Verdict.NeedsPerson():
		return troubledCell(found.Reason, addOn.State)
	case found.Verdict == summary.Waiting:
		return waitingCell(found.Reason)
	case addOn.Message != "" || found.Reason != "":
		return cellWarning
	}
	return cellAvailable
}

func troubledCell(r reason.Reason, state summary.State) byte {
	switch {
	case r == reason.ClusterLost:
		return cellStale
	case state == summary.Degraded || r == reason.MemberFailed || r == reason.OwnerConflict:
		return cellDegraded
	case state == summary.Unavailable:
		return cellUnavailable
	case r == reason.RolledBack:
		return cellRolledBack
	case r == reason.Halted:
		return cellHalted
	case r == reason.DependencyPending:
		return cellBlocked
	}
	return cellStuck
}

func waitingCell(r reason.Reason) byte {
	switch r {
	case reason.Reason(summary.Progressing):
		return cellProgressing
	case reason.Reason(summary.Unknown):
		return cellUnknown
	case fleet.ReasonDeleting:
		return cellRemoving
	}
	return cellWaiting
}
