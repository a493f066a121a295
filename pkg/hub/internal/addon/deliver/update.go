package deliver

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/renderers"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
)

// renderVersion is raised whenever the same input renders differently, so that works are brought up to date.
const renderVersion = 2

// update is one pass's effort to bring an add-on's works to its admitted revision.
type update struct {
	reconciler
	subject
	// These are the deploy works, the hook works and the rest, as cached or last written.
	deployed, hooks, sides []*workv1.ManifestWork

	recipient recipient
	// facts go into the gardenlet's render, and approve may refuse its output.
	facts   render.GardenletFacts
	approve func(*render.Output) error

	// These are set by prepare.
	input     render.Input
	inputHash string
	release   release

	output   render.Output
	exposure exposure
	// retention is the data that output drops, and that stays in the works for now.
	retention deletion.Retention
	// generated says where the output's Secrets hold what its chart made up.
	generated []credential.Value
}

func (r reconciler) newUpdate(s subject) *update {
	u := &update{reconciler: r, subject: s}
	if s.cluster != nil {
		u.recipient = recipientOf(s.cluster, r.RequireSealing)
	}
	for _, work := range s.works {
		if _, deploys := deployWorkNumber(s.addOn.Name, work.Name); deploys {
			u.deployed = append(u.deployed, work)
		} else if receiptOf(work).Hook.Phase != "" {
			u.hooks = append(u.hooks, work)
		} else {
			u.sides = append(u.sides, work)
		}
	}
	return u
}

// prepare gathers all that a render depends on.
func (u *update) prepare(ctx context.Context, content revision.Content) (err error) {
	u.input = render.NewInput(u.addOn.Name, u.cluster, content)
	u.input.Facts = u.facts
	stamp := ""
	if u.input.Values, err = values.Gather(ctx, u.references.Hub(), content.ValuesFrom()); err != nil {
		return err
	}
	if content.Package != nil || len(u.input.Values) > 0 {
		stamp = u.key.sum(u.admitted.Hashes(), u.input.Values)
	}
	if content.Chart != nil && u.input.KubeVersion == "" {
		return reason.Waitf(reason.KubernetesVersionPending, "waits for the cluster's agent to report its Kubernetes version")
	}
	in := stamped{stamp: stamp, key: u.key.id()}
	for _, work := range u.deployed {
		in.sameConfigs = work.Annotations[workv1.ManifestConfigSpecHashAnnotationKey] == u.admitted.Hashes()
		in.keyIsNewer = in.keyIsNewer || u.key.made.After(work.CreationTimestamp.Time)
	}
	u.release = deliveredRelease(u.deployed).next(in)
	u.inputHash = u.key.sum(renderVersion, u.admitted.Hashes(), u.input.ClusterRegistries, u.MaxWorkBytes, stamp, u.input.KubeVersion, u.facts)
	if content.Template != nil && content.Template.AgentSpec.DeleteOption != nil {
		// A work that lacks its template's option would delete what is meant to stay.
		u.inputHash = u.key.sum(u.inputHash, content.Template.AgentSpec.DeleteOption)
	}
	return nil
}

func (u *update) render(ctx context.Context) (err error) {
	chart := u.charts.For(u.addOn, u.input.Chart)
	u.input.Release = u.release.Release
	u.input.HadValue = u.variablesSoFar(ctx)
	u.input.Helm = func(request sandbox.Request) (sandbox.Result, error) { return chart.Render(ctx, request) }
	defer chart.Done()
	if u.output, err = renderers.AddOn(u.input); errors.As(err, new(renderqueue.PassingError)) {
		return err
	} else if err != nil {
		return renderFault(err)
	}
	u.generated = chart.Credentials()
	u.exposure = u.recipient.exposureOf(&u.output)
	u.output.Exposed = u.exposure.plain
	if err := u.recipient.admit(u.exposure, u.output.Confidential); err != nil {
		return err
	}
	if u.approve != nil {
		if err := u.approve(&u.output); err != nil {
			return err
		}
	}
	// A database that outlasts the add-on still needs its password when that comes back.
	owner := ocm.AddOnOwner(u.addOn)
	if len(u.output.Generated) > 0 && u.output.LeavesData() {
		owner = ocm.ClusterOwner(u.cluster)
	}
	return chart.Remember(ctx, u.output.Generated, owner)
}

// variablesSoFar names those that had a value in what was delivered, or in the last revision that ran.
func (u *update) variablesSoFar(ctx context.Context) (names []string) {
	if len(u.deployed) > 0 {
		names = receiptOf(u.deployed[0]).Defined
	}
	if lastGood := revision.Of(u.addOn, fleet.AnnotationLastGoodRevision); lastGood != nil && lastGood.Stored {
		// A snapshot that is lost has nothing to say.
		content, _ := u.Store.Load(ctx, u.addOn.Name, lastGood)
		for _, variable := range content.Config.CustomizedVariables {
			names = append(names, variable.Name)
		}
	}
	return names
}

// run takes the release as far as it can go now. What it then waits for is a *reason.Outcome, unless the deploy works show it.
func (u *update) run(ctx context.Context, content revision.Content) error {
	if err := u.prepare(ctx, content); err != nil {
		return err
	}
	current := u.upToDate() && u.waitIsSettled()
	switch {
	case content.Chart != nil && slices.ContainsFunc(u.deployed, func(w *workv1.ManifestWork) bool {
		return w.DeletionTimestamp != nil && !metav1.IsControlledBy(w, u.addOn)
	}):
		// Those works speak of a release that is on its way out.
		return reason.Waitf(reason.RemovalPending, "waits for the cluster's agent to remove the add-on's earlier installation")
	case current && u.release.Awaits == "":
		return errors.Join(u.clearHooks(ctx, "", nil), u.holdForHooks(ctx, u.addOn, receiptOf(u.deployed[0]).Hooks))
	case !u.cluster.Spec.HubAcceptsClient:
		// A watch that its agent opened earlier would still show the new content.
		return reason.Faultf(reason.ClusterNotAccepted, `nothing new is delivered to a cluster that is not accepted: run "espalier accept %s"`, u.cluster.Name)
	case current && !assess(u.deployed).allApplied():
		return nil
	}
	if err := u.runningHook(u.release.Awaits); err != nil && (current || u.release.Awaits == before) {
		return err
	}
	if err := u.render(ctx); err != nil {
		return err
	}
	var err error
	if u.retention, err = u.retain(ctx); err != nil {
		return err
	}
	return u.runRemainingSteps(ctx)
}

// runRemainingSteps delivers the render between its hooks, from where the release stands.
func (u *update) runRemainingSteps(ctx context.Context) error {
	if u.release.Awaits == before {
		if err := u.runSteps(ctx, before, u.output.Before); err != nil {
			return err
		}
		u.release.Awaits = after
	}
	if len(u.output.Removal) > 0 {
		if err := u.holdForHooks(ctx, u.addOn, true); err != nil {
			return err
		}
	}
	if u.release.Awaits == after && len(u.output.After) > 0 {
		// Like Helm, this does not wait for pods, which may need the hooks to get ready.
		if err := u.deliver(ctx); err != nil || !assess(u.deployed).allApplied() {
			return err
		}
		if err := u.runSteps(ctx, after, u.output.After); err != nil {
			return err
		}
	}
	u.release.Awaits = ""
	return u.deliver(ctx)
}

// upToDate reports whether the deploy works are all of one render of the input, and untouched since.
func (u *update) upToDate() bool {
	return len(u.deployed) > 0 && !slices.ContainsFunc(u.deployed, func(work *workv1.ManifestWork) bool {
		r := receiptOf(work)
		return r.Input != u.inputHash || r.Release != u.release || !u.recipient.fits(r) ||
			r.Works != len(u.deployed) || r.Generation != work.Generation || work.DeletionTimestamp != nil || !metav1.IsControlledBy(work, u.addOn)
	})
}
