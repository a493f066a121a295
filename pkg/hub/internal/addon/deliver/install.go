package deliver

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/pipeline"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/renderers"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/renderqueue"
)

// renderVersion is raised whenever the same input renders differently, so that works are brought up to date.
const renderVersion = 2

// installation is what install is asked for.
type installation struct {
	content revision.Content
	// facts go into a gardenlet's render. approve, if set, may refuse the output.
	facts   render.GardenletFacts
	approve func(*render.Output) error
}

// job is a target with all that its render depends on.
type job struct {
	target
	input render.Input
	// inputHash is the same for inputs that render the same.
	inputHash string
	release   state.ReleaseProgress
}

// product is a job with its render.
type product struct {
	job
	output   render.Output
	exposure exposure
	// generated says where the output's Secrets hold what its chart made up.
	generated []credential.Value
	// retention is the data that the output drops, and that stays in the works for now.
	retention deletion.Retention
	// pieces are what the deploy works are to hold: the output's objects, and then what is retained.
	pieces []piece
}

// install takes the release as far as it can go now, and returns the deploy works as they then are.
// What it waits for is a *reason.Outcome, unless those works show it.
func (r reconciler) install(ctx context.Context, t target, wanted installation) ([]work, error) {
	j, err := r.prepare(ctx, t, wanted)
	if err != nil {
		return t.works.deploy, err
	}
	switch next, outcome := nextStep(j, r.key); {
	case outcome != nil:
		return t.works.deploy, outcome
	case next == awaitAgent:
		return t.works.deploy, nil
	case next == tidyUp:
		works, err := r.moveToReferences(ctx, t)
		return works, errors.Join(err, r.clearHooks(ctx, j, "", nil), r.holdForHooks(ctx, t.addOn, works[0].receipt.Hooks))
	}
	p, err := r.render(ctx, j, wanted.approve)
	if err != nil {
		return t.works.deploy, err
	}
	if p.pieces, err = encodeRelease(p, r.MaxWorkBytes); err != nil {
		return t.works.deploy, unfit(p, r.MaxWorkBytes, err)
	}
	if p.retention, err = r.retain(ctx, p); err != nil {
		return t.works.deploy, err
	}
	retained, err := encodeRetained(p.retention)
	if err != nil {
		return t.works.deploy, renderFault(err)
	}
	p.pieces = append(p.pieces, retained...)
	return r.writeRelease(ctx, p)
}

// prepare gathers all that a render depends on.
func (r reconciler) prepare(ctx context.Context, t target, wanted installation) (job, error) {
	input, err := pipeline.Input(ctx, t.references.Hub(), t.addOn.Name, t.cluster, wanted.content)
	if err != nil {
		return job{}, err
	}
	input.Facts = wanted.facts
	return newJob(t, input, r.key, r.MaxWorkBytes), nil
}

func newJob(t target, input render.Input, key hashKey, maxWorkBytes int) job {
	configs := t.Admitted.Hashes()
	now := stamped{key: key.id()}
	if input.HasReleases() {
		now.stamp = key.sum(configs, input.Values)
	}
	if input.ClusterFacts != nil {
		now.stamp = key.sum(now.stamp, input.ClusterFacts.Asked)
	}
	for _, w := range t.works.deploy {
		now.sameConfigs = configsOf(w) == configs
		now.keyIsNewer = now.keyIsNewer || key.made.After(w.CreationTimestamp.Time)
	}
	hash := key.sum(renderVersion, configs, input.ClusterRegistries, maxWorkBytes, now.stamp, input.KubeVersion, input.Facts)
	if option := input.Access().AgentSpec.DeleteOption; option != nil {
		// A work that lacks its template's option would delete what is meant to stay.
		hash = key.sum(hash, option)
	}
	return job{target: t, input: input, inputHash: hash, release: nextRelease(deliveredRelease(t.works.deploy), now)}
}

// configsOf returns the hashes of the configs that a deploy work was rendered from.
func configsOf(w work) string {
	return w.Annotations[workv1.ManifestConfigSpecHashAnnotationKey]
}

// step is what a pass does about a job.
type step int

const (
	renderAndWrite step = iota
	// awaitAgent is for works that are current, and that the agent has yet to apply before the last hooks run.
	awaitAgent
	// tidyUp is for a release that is complete.
	tidyUp
)

// nextStep decides without a render. An outcome means that nothing is to be done now.
func nextStep(j job, key hashKey) (step, *reason.Outcome) {
	current := upToDate(j) && waitIsSettled(j, key)
	leaving := func(w work) bool { return w.DeletionTimestamp != nil && !metav1.IsControlledBy(w, j.addOn) }
	switch {
	case j.input.Chart != nil && slices.ContainsFunc(j.works.deploy, leaving):
		// Those works speak of a release that is on its way out.
		return 0, reason.Waitf(reason.RemovalPending, "waits for the cluster's agent to remove the add-on's earlier installation")
	case current && j.release.Awaits == "":
		return tidyUp, nil
	case !j.cluster.Spec.HubAcceptsClient:
		// A watch that its agent opened earlier would still show the new content.
		return 0, reason.Faultf(reason.ClusterNotAccepted, `nothing new is delivered to a cluster that is not accepted: run "espalier accept %s"`, j.cluster.Name)
	case current && !assess(j.works.deploy).allApplied():
		return awaitAgent, nil
	case current || j.release.Awaits == state.BeforeDelivery:
		return renderAndWrite, runningHook(j, j.release.Awaits)
	}
	return renderAndWrite, nil
}

// upToDate reports whether the deploy works are all of one render of the input, and untouched since.
func upToDate(j job) bool {
	outdated := func(w work) bool {
		sameRender := w.receipt.Input == j.inputHash && w.receipt.Release == j.release && w.receipt.Works == len(j.works.deploy)
		untouched := w.receipt.Generation == w.Generation && w.DeletionTimestamp == nil && metav1.IsControlledBy(w, j.addOn)
		readable := !w.lacksContent && (j.getsReferences() || !w.hasReferences())
		return !sameRender || !untouched || !readable || !j.recipient.fits(w.receipt)
	}
	return len(j.works.deploy) > 0 && !slices.ContainsFunc(j.works.deploy, outdated)
}

// render also stores what a chart has generated, which must come before that is delivered.
func (r reconciler) render(ctx context.Context, j job, approve func(*render.Output) error) (product, error) {
	chart := r.charts.For(j.addOn, j.input.Chart)
	defer chart.Done()
	input := j.input
	input.Release = j.release.Release
	input.HadValue = r.variablesSoFar(ctx, j.target)
	if deployed := j.works.deploy; len(deployed) > 0 && !deployed[0].receipt.QuotesExits {
		input.SilentStamp = deployed[0].receipt.Note
	}
	input.Helm = func(request sandbox.Request) (sandbox.Result, error) { return chart.Render(ctx, request) }
	output, err := renderers.AddOn(input)
	if errors.As(err, new(renderqueue.PassingError)) {
		return product{}, err
	}
	if err != nil {
		return product{}, renderFault(err)
	}

	p := product{job: j, output: output, exposure: j.recipient.exposureOf(&output), generated: chart.Credentials()}
	p.output.Exposed = p.exposure.plain
	if err := j.recipient.admit(p.exposure, output.Confidential); err != nil {
		return product{}, err
	}
	if approve != nil {
		if err := approve(&p.output); err != nil {
			return product{}, err
		}
	}

	// A database that outlasts the add-on still needs its password when that comes back.
	owner := ocm.AddOnOwner(j.addOn)
	if len(output.Generated) > 0 && output.LeavesData() {
		owner = ocm.ClusterOwner(j.cluster)
	}
	return p, chart.Remember(ctx, output.Generated, owner)
}

// unfit words why a release cannot be encoded. That is only a wait if the agent may yet say that it reads references.
func unfit(p product, maxWorkBytes int, cause error) error {
	if p.ability != content.Unheard {
		return renderFault(cause)
	}
	p.ability = content.ReadsReferences
	if _, err := encodeRelease(p, maxWorkBytes); err != nil {
		return renderFault(err)
	}
	return reason.Waitf(
		reason.WaitingForAgent,
		"waits for the cluster's agent to say whether it reads shared content, which this add-on is too large to do without",
	)
}

func renderFault(cause error) error {
	return reason.Faultf(reason.RenderFailed, "cannot render the add-on: %v", cause)
}

// variablesSoFar names those that had a value in what was delivered, or in the last revision that ran.
func (r reconciler) variablesSoFar(ctx context.Context, t target) []string {
	var names []string
	if len(t.works.deploy) > 0 {
		names = slices.Clone(t.works.deploy[0].receipt.Defined)
	}
	if t.LastGood != nil && t.LastGood.Stored {
		// A snapshot that is lost has nothing to say.
		content, _ := r.Store.Load(ctx, t.addOn.Name, t.LastGood)
		for _, variable := range content.Config.CustomizedVariables {
			names = append(names, variable.Name)
		}
	}
	return names
}

// writeRelease writes the deploy works between their hooks, from where the release stands.
func (r reconciler) writeRelease(ctx context.Context, p product) ([]work, error) {
	if p.release.Awaits == state.BeforeDelivery {
		if err := r.runHooks(ctx, p, state.BeforeDelivery, p.output.Before); err != nil {
			return p.works.deploy, err
		}
		p.release.Awaits = state.AfterDelivery
	}
	if len(p.output.Removal) > 0 {
		if err := r.holdForHooks(ctx, p.addOn, true); err != nil {
			return p.works.deploy, err
		}
	}
	if p.release.Awaits == state.AfterDelivery && len(p.output.After) > 0 {
		// Like Helm, this does not wait for pods, which may need the hooks to get ready.
		written, err := r.writeDeployWorks(ctx, p)
		if err != nil || !assess(written).allApplied() {
			return written, err
		}
		p.works.deploy = written
		if err := r.runHooks(ctx, p, state.AfterDelivery, p.output.After); err != nil {
			return written, err
		}
	}
	p.release.Awaits = ""
	return r.writeDeployWorks(ctx, p)
}
