package deliver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// retain finds the data that the output drops, and records the wait for it. It fails with a *reason.Outcome while the whole update must wait.
func (r reconciler) retain(ctx context.Context, p product) (deletion.Retention, error) {
	if !state.Pruning.Recorded(p.addOn) && !deletion.MayDrop(manifestWorks(p.works.deploy), p.output.Objects) {
		return deletion.Retention{}, nil
	}
	works, err := r.liveWorks(ctx, p.works.deploy)
	if err != nil {
		return deletion.Retention{}, err
	}
	lost, err := r.expand(ctx, works)
	if err != nil {
		return deletion.Retention{}, err
	}
	change := deletion.Update{Works: works, Wanted: p.output.Objects, Cause: causeOfChange(p), Answers: p.answers()}
	// A damaged record answers nothing, and is written anew.
	if recorded, err := state.Pruning.Read(p.addOn); err == nil {
		change.Recorded = recorded
	}
	retention := deletion.Retain(change, r.hub.Clock.Now())
	if err := write.Change(ctx, r.hub, p.addOn, func() { state.Pruning.Write(p.addOn, retention.Record) }); err != nil {
		return retention, err
	}
	if retention.Blocked {
		return retention, reason.Waitf(reason.DeletionHeld, "nothing of the new version is delivered until a person answers: %s", retention.Record)
	}
	for _, object := range retention.Objects {
		if id := manifest.IDOf(object); lost.Has(id) {
			return retention, reason.Waitf(reason.ContentMissing,
				"nothing of the new version is delivered, because %s is to stay and its shared content is lost: undo the change, or confirm its deletion", id)
		}
	}
	return retention, nil
}

// retains is what the works' receipts say of a wait, which may be nil.
func retains(key hashKey, wait *state.DeletionWait) string {
	if wait == nil {
		return ""
	}
	return key.sum(wait.Objects)
}

// waitIsSettled reports whether the deploy works agree with the wait for pruning.
// A wait is recorded before the hooks run, so it may be for a version that was undone before it reached the works.
func waitIsSettled(j job, key hashKey) bool {
	wait, err := state.Pruning.Read(j.addOn)
	if err != nil || j.works.deploy[0].receipt.Retains != retains(key, wait) {
		return false
	}
	return deletion.Settled(j.addOn, j.answers(), manifestWorks(j.works.deploy)...)
}

// causeOfChange names what is new since the works were written.
func causeOfChange(p product) string {
	if len(p.works.deploy) == 0 {
		return "its configs changed"
	}
	cause := changedConfigs(p.job)
	moved := p.output.Namespace != p.works.deploy[0].receipt.Namespace
	if moved && p.input.Config.AgentInstallNamespace == p.output.Namespace && !p.input.NamesNamespace() {
		cause += fmt.Sprintf(`, and its AddOnDeploymentConfig moves it to the namespace %s (agentInstallNamespace: "" moves nothing)`, p.output.Namespace)
	}
	return cause
}

func changedConfigs(j job) string {
	switch {
	case configsOf(j.works.deploy[0]) == j.Admitted.Hashes():
		return changedValues(j)
	case j.LastGood.Same(j.Admitted):
		return "it was rolled back to revision " + j.Admitted.ID()
	}
	var changed []string
	for _, c := range j.Admitted.Configs {
		if j.LastGood == nil || !slices.Contains(j.LastGood.Configs, c) {
			changed = append(changed, revision.Describe(c.AddOnConfig))
		}
	}
	if len(changed) == 0 {
		return "a config was taken away (revision " + j.Admitted.ID() + ")"
	}
	return fmt.Sprintf("%s changed (revision %s)", wording.FirstFew(changed, ", "), j.Admitted.ID())
}

func changedValues(j job) string {
	var secrets []string
	for _, layer := range j.input.Values {
		if layer.Secret != "" {
			secrets = append(secrets, layer.Secret)
		}
	}
	if len(secrets) == 0 || j.release.Release == deliveredRelease(j.works.deploy).Release {
		return "it was rendered again after its cluster changed"
	}
	return "the values in " + strings.Join(slices.Compact(secrets), " or ") + " changed"
}
