package deliver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
)

func (s subject) answers() deletion.Answers {
	return deletion.AnswersOn(s.addOn, s.owners...)
}

// retain finds the data that the output drops, and records the wait for it. It fails with a *reason.Outcome while the whole update must wait.
func (u *update) retain(ctx context.Context) (deletion.Retention, error) {
	if !deletion.Pruning.Recorded(u.addOn) && !deletion.MayDrop(u.deployed, u.output.Objects) {
		return deletion.Retention{}, nil
	}
	works, err := u.wholeWorks(ctx)
	if err != nil {
		return deletion.Retention{}, err
	}
	change := deletion.Update{Works: works, Wanted: u.output.Objects, Cause: u.change(), Answers: u.answers()}
	// A damaged record answers nothing, and is written anew.
	if recorded, err := deletion.Pruning.Read(u.addOn); err == nil {
		change.Recorded = recorded
	}
	retention := deletion.Retain(change, u.hub.Clock.Now())
	if err := write.Change(ctx, u.hub, u.addOn, func() { deletion.Pruning.Write(&u.addOn.ObjectMeta, retention.Record) }); err != nil {
		return retention, err
	}
	if retention.Blocked {
		return retention, reason.Waitf(reason.DeletionHeld, "nothing of the new version is delivered until a person answers: %s", retention.Record)
	}
	return retention, nil
}

// retains is what the works' receipts say of a wait, which may be nil.
func (u *update) retains(wait *deletion.Wait) string {
	if wait == nil {
		return ""
	}
	return u.key.sum(wait.Objects)
}

// waitIsSettled reports whether the deploy works agree with the wait for pruning.
// A wait is recorded before the hooks run, so it may be for a version that was undone before it reached the works.
func (u *update) waitIsSettled() bool {
	wait, err := deletion.Pruning.Read(u.addOn)
	if err != nil || receiptOf(u.deployed[0]).Retains != u.retains(wait) {
		return false
	}
	return deletion.Settled(u.addOn, u.answers(), u.deployed...)
}

// wholeWorks reads the deploy works from the server, because the cache holds only their outlines.
func (u *update) wholeWorks(ctx context.Context) ([]*workv1.ManifestWork, error) {
	var works []*workv1.ManifestWork
	for _, cached := range u.deployed {
		work, err := control.Find[workv1.ManifestWork](ctx, u.hub.Live, cached.Namespace, cached.Name)
		if err != nil {
			return nil, fmt.Errorf("read work %q: %w", cached.Name, err)
		}
		if work != nil {
			works = append(works, work)
		}
	}
	return works, nil
}

// change names what is new since the works were written.
func (u *update) change() string {
	if len(u.deployed) == 0 {
		return "its configs changed"
	}
	cause := u.changedConfigs()
	moved := u.output.Namespace != receiptOf(u.deployed[0]).Namespace
	configured := u.input.Config.AgentInstallNamespace == u.output.Namespace && (u.input.Package == nil || u.input.Package.InstallNamespace == "")
	if moved && configured {
		cause += fmt.Sprintf(`, and its AddOnDeploymentConfig moves it to the namespace %s (agentInstallNamespace: "" moves nothing)`, u.output.Namespace)
	}
	return cause
}

func (u *update) changedConfigs() string {
	delivered := u.deployed[0].Annotations[workv1.ManifestConfigSpecHashAnnotationKey]
	lastGood := revision.Of(u.addOn, fleet.AnnotationLastGoodRevision)
	switch {
	case delivered == u.admitted.Hashes():
		return u.changedValues()
	case lastGood.Same(u.admitted):
		return "it was rolled back to revision " + u.admitted.ID()
	}
	var changed []string
	for _, c := range u.admitted.Configs {
		if lastGood == nil || !slices.Contains(lastGood.Configs, c) {
			changed = append(changed, describeConfig(c))
		}
	}
	if len(changed) == 0 {
		return "a config was taken away (revision " + u.admitted.ID() + ")"
	}
	return fmt.Sprintf("%s changed (revision %s)", wording.FirstFew(changed, ", "), u.admitted.ID())
}

func (u *update) changedValues() string {
	var secrets []string
	for _, layer := range u.input.Values {
		if layer.Secret != "" {
			secrets = append(secrets, layer.Secret)
		}
	}
	if len(secrets) == 0 || u.release.Release == deliveredRelease(u.deployed).Release {
		return "it was rendered again after its cluster changed"
	}
	return "the values in " + strings.Join(slices.Compact(secrets), " or ") + " changed"
}

func describeConfig(c revision.Config) string {
	if c.ConfigGroupResource == ocm.Templates() {
		return "AddOnTemplate " + c.Name
	}
	kind, known := revision.Kinds()[c.ConfigGroupResource]
	if !known {
		kind.Kind = "Bundle"
	}
	return wording.Describe(kind.Kind, c.Namespace, c.Name)
}

// reportWaits keeps the condition DeletionHeld. It is apart from the other conditions, because a wait outlasts the add-on's definition.
func (r reconciler) reportWaits(ctx context.Context, s subject) error {
	var waits removal.Summary
	waits.Add("", s.addOn, s.owners...)
	target := s.addOn.Name + " --clusters " + s.addOn.Namespace
	var news []metav1.Condition
	err := r.report(ctx, s.addOn, func() { news = waits.Report(&s.addOn.Status.Conditions, s.addOn.Generation, target) })
	if err == nil {
		r.hub.Raise(s.addOn, news)
	}
	return err
}
