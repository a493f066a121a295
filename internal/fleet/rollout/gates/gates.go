// Package gates lists what a cluster must pass before it gets a revision.
package gates

import (
	"cmp"

	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// All returns the gates in the order in which they are asked. The first that makes a cluster wait gives the reason.
// Turn stays last, so that any other wait is named before that one.
func All() []rollout.Gate {
	return []rollout.Gate{
		Held,
		Rejected,
		Hashed,
		Budget,
		Turn,
	}
}

// Held stops a cluster that is paused, or that no Placement selects just now.
func Held(c rollout.Candidate) *rollout.Wait {
	if c.Held == nil {
		return nil
	}
	return &rollout.Wait{Outcome: c.Held}
}

// Hashed stops an update until an external manager has given the hash of each config.
func Hashed(c rollout.Candidate) *rollout.Wait {
	if c.Admitted == nil || !c.Unhashed {
		return nil
	}
	return &rollout.Wait{Outcome: reason.Waitf(reason.HashPending,
		"its manager has not given the hash of a config yet: check that the manager runs and that the config exists")}
}

// Budget stops a rollout in which too many clusters have failed. A cluster that is new gets the last good revision meanwhile.
func Budget(c rollout.Candidate) *rollout.Wait {
	if c.HasTurn || !c.OverBudget {
		return nil
	}
	halted := reason.Faultf(reason.Halted,
		"the rollout of revision %s has halted, because too many clusters failed: correct the config, or roll back", c.Desired.ID())
	return &rollout.Wait{Outcome: halted, RunEarlier: true}
}

// Turn stops a cluster for which the rollout's strategy has no slot.
func Turn(c rollout.Candidate) *rollout.Wait {
	if c.HasTurn {
		return nil
	}
	return &rollout.Wait{Outcome: cmp.Or(c.Trouble, reason.Waitf(reason.WaitingForTurn, "waits for its turn in the rollout of revision %s", c.Desired.ID()))}
}
