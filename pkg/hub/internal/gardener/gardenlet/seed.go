package gardenlet

import (
	"fmt"
	"strings"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// conditionOf is zero for a condition that the Seed lacks.
func conditionOf(seed *gardencore.Seed, kind gardencore.ConditionType) gardencore.Condition {
	if seed != nil {
		for _, c := range seed.Status.Conditions {
			if c.Type == kind {
				return c
			}
		}
	}
	return gardencore.Condition{}
}

// hasParent reads the labels in which the garden names a Seed, and the Seed that its ManagedSeed runs on.
func hasParent(seed *gardencore.Seed) bool {
	if seed == nil {
		return false
	}
	for key := range seed.Labels {
		if name, isSeedName := strings.CutPrefix(key, constants.LabelPrefixSeedName); isSeedName && name != seed.Name {
			return true
		}
	}
	return false
}

// unready is what keeps a Seed from being ready, if anything. That is Gardener's own test for the Seeds
// of a ManagedSeedSet, and an operation that has succeeded: until then the conditions may be the last gardenlet's.
func unready(seed *gardencore.Seed) string {
	last := seed.Status.LastOperation
	switch {
	case seed.DeletionTimestamp != nil:
		return "the Seed is being deleted"
	case seed.Status.ObservedGeneration != seed.Generation || last == nil || last.State != gardencore.LastOperationStateSucceeded:
		return "the gardenlet has not finished reconciling its Seed"
	}
	for _, kind := range []gardencore.ConditionType{gardencore.GardenletReady, gardencore.SeedSystemComponentsHealthy, gardencore.SeedBackupBucketsReady} {
		switch c := conditionOf(seed, kind); {
		case c.Status == gardencore.ConditionTrue || c.Type == "" && kind == gardencore.SeedBackupBucketsReady:
		case c.Status == gardencore.ConditionFalse:
			return fmt.Sprintf("the Seed's condition %s is False: %s", kind, c.Message)
		default:
			return fmt.Sprintf("the Seed's condition %s is not True yet", kind)
		}
	}
	return ""
}

// followReconciler notes which configuration the Seed's status speaks of. A gardenlet stamps its Seed before any of its
// controllers starts, so a new stamp can stand beside the last gardenlet's status. A new writer of the status has the stamp that it comes with.
func followReconciler(known state.SeedReconciler, seed *gardencore.Seed) state.SeedReconciler {
	if seed == nil || seed.Status.Gardener == nil {
		return state.SeedReconciler{}
	}
	stamp := state.GardenletStamp.Of(seed)
	if id := seed.Status.Gardener.Name + "/" + seed.Status.Gardener.ID; id != known.ID {
		if stamp != known.Stamp {
			known = state.SeedReconciler{Stamp: stamp}
		}
		known.ID = id
	}

	if last := seed.Status.LastOperation; last != nil {
		switch last.State {
		case gardencore.LastOperationStateError, gardencore.LastOperationStateFailed:
			const room = 500
			known.Failure = wording.Shorten(last.Description, room)
			known.Proven = false
		case gardencore.LastOperationStateSucceeded:
			known.Failure = ""
		default:
		}
	}
	// Each periodic reconciliation makes a Seed unready for a while, so only a failure takes the proof away.
	if unready(seed) == "" {
		known.Proven = true
	}
	for _, kind := range []gardencore.ConditionType{gardencore.SeedSystemComponentsHealthy, gardencore.SeedBackupBucketsReady} {
		if conditionOf(seed, kind).Status == gardencore.ConditionFalse {
			known.Proven = false
		}
	}
	return known
}
