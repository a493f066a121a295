package work

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// A hub that was restored from a backup asks for the past, and cannot know it.
// So a work that went back is in doubt: until a person confirms it, or an
// eviction grace that was set ends, it changes and deletes nothing. The doubt outlasts a
// version that happens to match, for the hub may have further old plans.

// lastSighting leaves out another agent's, whose hashes have another key.
func (e *Engine) lastSighting(record *workv1.AppliedManifestWork) sighting {
	if record == nil || record.Spec.AgentID != e.AgentID {
		return sighting{}
	}
	return sightingOf(record)
}

// appraise returns the sighting to store for a work that the hub itself has just shown.
func (e *Engine) appraise(work *workv1.ManifestWork, before sighting) sighting {
	return sight(work, e.HashKey).after(before, work.CreationTimestamp.Time, time.Now(), e.EvictionGrace)
}

// admit decides whether a work from the mirror may be acted on. assembled is nil while content is lacking.
func (e *Engine) admit(
	ctx context.Context,
	work *workv1.ManifestWork,
	assembled *assembly,
	record *workv1.AppliedManifestWork,
) (seen sighting, held bool, err error) {
	before := e.lastSighting(record)
	seen = e.appraise(work, before)
	if seen.forgets(before) {
		// The mirror may only be behind.
		if live, err := e.works.confirm(ctx, work.Name); err != nil {
			return seen, false, err
		} else if live == nil || live.ResourceVersion != work.ResourceVersion {
			return seen, false, errMirrorBehind
		}
		klog.FromContext(ctx).Info("The hub has gone back on this work", "generation", seen.Generation, "had", before.Generation, "inDoubt", seen.doubted())
	}
	if record == nil {
		seen.DoubtedSince = e.addOnDoubtedSince(work.Labels[addonv1beta1.AddonLabelKey])
	}
	if !before.doubted() && seen.UID == before.UID && seen.Generation == before.Generation && seen.Manifests == before.Manifests {
		return seen, false, nil
	}
	if assembled == nil {
		return seen, seen.doubted(), nil
	}
	content, err := e.contentOf(assembled)
	if err != nil {
		return seen, false, err
	}
	held = seen.doubted() && content != seen.Content
	if !held {
		seen.Content = content
	}
	return seen, held, nil
}

// addOnDoubtedSince is for a new work, which shares the doubt about its add-on: it may be a hook that installs or removes what is running.
func (e *Engine) addOnDoubtedSince(addOn string) time.Time {
	for _, record := range e.recordsOf(addOn) {
		switch work, start := e.workOf(record.Name), record.Status.EvictionStartTime; {
		case record.Spec.HubHash != e.HubHash || work == nil && awaitsReturn(record):
		case work == nil && start != nil:
			return start.UTC()
		case work == nil:
			return time.Now().UTC()
		default:
			if seen := e.appraise(work, e.lastSighting(record)); seen.doubted() {
				return seen.DoubtedSince
			}
		}
	}
	return time.Time{}
}

// recordsOf leaves out those that are on their way out.
func (e *Engine) recordsOf(addOn string) (records []*workv1.AppliedManifestWork) {
	for _, listed := range e.records.mirror.List() {
		if addOn == "" || listed.Labels[addonv1beta1.AddonLabelKey] != addOn || listed.Spec.AgentID != e.AgentID {
			continue
		}
		if record, exists := e.records.mirror.Get("", listed.Name); exists && record.DeletionTimestamp == nil {
			records = append(records, record)
		}
	}
	return records
}

// contentOf is the same whether or not a work has references. It looks into envelopes, which differ each time that a Secret is sealed.
func (e *Engine) contentOf(assembled *assembly) (string, error) {
	spec, err := assembled.reader.Whole()
	if err != nil {
		return "", err
	}
	for i, m := range spec.Workload.Manifests {
		if !seal.MayHoldEnvelope(m.Raw) {
			continue
		}
		if object, err := manifest.Decode(m.Raw); err == nil && hasEnvelope(object) {
			if _, err := e.open(object); err == nil {
				spec.Workload.Manifests[i].Raw, _ = object.MarshalJSON() // It was decoded from JSON.
			}
		}
	}
	return keyedHash(e.HashKey, spec), nil
}

// hold leaves the cluster as it is, and says why.
func (e *Engine) hold(ctx context.Context, work *workv1.ManifestWork, record *workv1.AppliedManifestWork, seen sighting) error {
	e.forget(record.Name)
	if _, err := e.records.setStatus(ctx, record, ledgerOf(record), nil); err != nil {
		return err
	}
	status := withCondition(work, condition.Unknown(workv1.WorkApplied, fleet.ReasonHubWentBack, fmt.Sprintf(
		"the hub has forgotten what the cluster last got, as after a restore, so work %s changes nothing %s: bring it up to date, then run %s",
		work.Name, e.until(seen.DoubtedSince), e.confirmCommand(work.Name))))
	// These speak of the past, and would pass for a success.
	meta.RemoveStatusCondition(&status.Conditions, workv1.WorkAvailable)
	meta.RemoveStatusCondition(&status.Conditions, workv1.WorkProgressing)
	return e.works.setStatus(ctx, work, status)
}

func (e *Engine) until(start time.Time) string {
	if e.EvictionGrace >= evictNever {
		return "until a person acts"
	}
	return "until " + start.Add(e.EvictionGrace).UTC().Format(time.RFC3339)
}

// deadline follows a work's name in a list, and is empty if no grace was set.
func (e *Engine) deadline(start time.Time) string {
	if e.EvictionGrace >= evictNever {
		return ""
	}
	return " " + e.until(start)
}

func (e *Engine) confirmCommand(works string) string {
	return fmt.Sprintf(`"kubectl annotate --overwrite manifestworks -n %s %s %s=$(date -u +%%FT%%TZ)"`, e.Cluster, works, state.Confirmed.Name)
}

// doubtLeft is zero for a work that is not in doubt.
func (e *Engine) doubtLeft(seen sighting) time.Duration {
	if !seen.doubted() || e.EvictionGrace >= evictNever {
		return 0
	}
	return max(time.Until(seen.DoubtedSince.Add(e.EvictionGrace)), time.Millisecond)
}

// ReportDoubts keeps the ManagedCluster's condition about works that went back, or that are no longer there to have a condition.
func (e *Engine) ReportDoubts(conditions *[]metav1.Condition, generation int64) {
	if !e.works.mirror.Synced() || !e.records.mirror.Synced() {
		return
	}
	var missing, doubted []string
	for _, record := range e.records.mirror.List() {
		switch seen, work := e.lastSighting(record), e.workOf(record.Name); {
		case record.Spec.AgentID != e.AgentID || record.DeletionTimestamp != nil:
		case work != nil && seen.doubted():
			doubted = append(doubted, work.Name+e.deadline(seen.DoubtedSince))
		case work == nil && record.Status.EvictionStartTime != nil:
			missing = append(missing, record.Spec.ManifestWorkName+e.deadline(record.Status.EvictionStartTime.Time))
		}
	}
	var says []string
	slices.Sort(missing)
	if len(missing) > 0 {
		says = append(says, fmt.Sprintf("the hub lacks works whose objects the cluster keeps (%s): make them again; or on the cluster, "+
			"annotate their AppliedManifestWorks with %s=true to delete the objects, or delete those to leave the objects there",
			wording.FirstFew(missing, ", "), state.Evict.Name))
	}
	slices.Sort(doubted)
	if len(doubted) > 0 {
		says = append(
			says,
			fmt.Sprintf("works went back and may change nothing (%s): bring them up to date, then run %s", wording.FirstFew(doubted, ", "), e.confirmCommand("--all")),
		)
	}
	if len(says) == 0 {
		meta.RemoveStatusCondition(conditions, fleet.ConditionWorksInDoubt)
		return
	}
	condition.Set(conditions, generation, condition.True(fleet.ConditionWorksInDoubt, fleet.ReasonHubWentBack, strings.Join(says, "; ")))
}

// Spares reports whether objects of an add-on stay because the hub may have forgotten them. They still need their credentials.
func (e *Engine) Spares(ctx context.Context, addOn string) (bool, error) {
	if !e.records.mirror.WaitSynced(ctx) {
		return false, ctx.Err()
	}
	for _, record := range e.recordsOf(addOn) {
		before := e.lastSighting(record)
		if before.doubted() || record.Status.EvictionStartTime != nil {
			return true, nil
		}
		// The caller may have heard of a restore before the engine has.
		work, err := e.works.confirm(ctx, record.Spec.ManifestWorkName)
		if err != nil {
			return false, err
		}
		if now, exists := e.records.mirror.Get("", record.Name); exists && now.DeletionTimestamp == nil && (work == nil || e.appraise(work, before).doubted()) {
			return true, nil
		}
		if work == nil {
			continue
		}
		if lost, err := e.lostPart(ctx, work); lost != "" || err != nil {
			return err == nil, err
		}
	}
	return false, nil
}
