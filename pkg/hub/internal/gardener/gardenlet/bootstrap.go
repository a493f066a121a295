package gardenlet

import (
	"cmp"
	"context"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// workState is how far a work beside the chart's is.
type workState int

const (
	absent workState = iota
	sent
	applied
	leaving
)

func workStateOf(work *workv1.ManifestWork) workState {
	switch {
	case work == nil:
		return absent
	case work.DeletionTimestamp != nil:
		return leaving
	case condition.CurrentlyTrue(work.Status.Conditions, workv1.WorkApplied, work.Generation):
		return applied
	}
	return sent
}

// situation is all that decides about a credential. Whether the token or the bootstrap Secret still
// exists is no part of it: the gardenlet deletes both, and minting for that would never end.
type situation struct {
	state state.Gardenlet
	mode  fleet.Bootstrap
	// requested is the operation renew-kubeconfig, and expiry the end of the certificate by the Seed.
	requested bool
	expiry    time.Time
	// kubeconfig is the probe's answer, which is outdated unless heard.
	kubeconfig sighting
	heard      bool

	credential, clearing workState
	// usable means that the credential is of this mode and address, and has time left.
	usable bool
	now    time.Time
}

type action string

const (
	rest          action = ""
	issue         action = "issue a credential"
	withdraw      action = "withdraw the credential"
	startRenewal  action = "start a renewal"
	clearStored   action = "delete the stored kubeconfig"
	startIssuing  action = "go on to issue a credential"
	finishRenewal action = "restart the gardenlet"
	dismiss       action = "drop the request"
)

func (s situation) expired() bool {
	return !s.expiry.IsZero() && !s.now.Before(s.expiry)
}

func (s situation) next() action {
	held := s.credential == sent || s.credential == applied
	switch renewal := s.state.Renewal; {
	case s.mode == fleet.BootstrapNone && held:
		return withdraw
	case s.mode == fleet.BootstrapNone && (s.requested || renewal != ""):
		return dismiss
	case s.mode == fleet.BootstrapNone:
		return rest
	case renewal == "" && (s.requested || s.expired() && !s.expiry.Equal(s.state.Expiry)):
		return startRenewal
	case renewal == state.StepAdopting || renewal == state.StepDeleting:
		return s.nextInClearing(held)
	case renewal == state.StepBootstrapping && s.credential == applied && s.usable:
		return finishRenewal
	}
	return s.nextForCredential(held)
}

func (s situation) nextInClearing(held bool) action {
	switch {
	case held:
		return withdraw // It may have been used.
	case s.state.Renewal == state.StepAdopting || s.clearing != absent:
		return clearStored
	case s.credential == absent:
		return startIssuing
	}
	return rest
}

func (s situation) nextForCredential(held bool) action {
	stored := s.kubeconfig.exists && s.kubeconfig.value() != s.state.Retired && s.state.Renewal == ""
	switch {
	case held && (stored || !s.usable && !s.heard):
		return withdraw
	case !stored && s.heard && s.credential != leaving && (!held || !s.usable):
		return issue
	}
	return rest
}

// bootstrap takes one step. Each ends in a write, whose event brings the next pass.
func (d *Deployer) bootstrap(ctx context.Context, kubeconfig sighting, report *Report, canRestart bool) error {
	work, note := d.Pipeline.Side(roleCredential)
	clearing, _ := d.Pipeline.Side(roleClear)
	issued, unreadable := parseIssued(note)
	s := situation{
		state:      d.state,
		mode:       d.mode(),
		requested:  d.renewalRequested() && (canRestart || d.state.Renewal != ""),
		expiry:     expiryOf(report.seed),
		kubeconfig: kubeconfig,
		heard:      d.agentHeard(),
		credential: workStateOf(
			work,
		),
		clearing: workStateOf(clearing),
		usable:   unreadable == nil && issued.Mode == d.mode() && issued.Address == d.state.Address && report.now.Before(issued.Until),
		now:      report.now,
	}
	for _, due := range []time.Time{s.expiry, issued.Until} {
		if left := due.Sub(s.now); left > 0 {
			report.RecheckIn = timing.Sooner(report.RecheckIn, left)
		}
	}
	report.bootstrapping = work != nil
	if work != nil && s.credential == sent {
		report.undelivered = refusal(work)
	}

	switch next := s.next(); next {
	case issue:
		return d.issueCredential(ctx)
	case withdraw:
		return d.withdrawCredential(ctx)
	case startRenewal:
		// The kubeconfig must not go on the word of a watch that is cut off, or while no credential can follow.
		seed, err := d.liveSeed(ctx)
		if err != nil {
			return err
		}
		if typed, err := asSeed(seed); err != nil || !expiryOf(typed).Equal(s.expiry) {
			return cmp.Or(err, control.ErrOvertaken)
		}
		return d.save(ctx, func(stored *state.Gardenlet) {
			stored.Renewal = state.StepAdopting
			stored.Expiry = s.expiry.UTC()
			stored.Retired = kubeconfig.value()
		})
	case clearStored:
		_, err := d.clear(ctx, func(stored *state.Gardenlet) *state.GardenletStep { return &stored.Renewal }, false)
		return err
	case startIssuing:
		return d.save(ctx, func(stored *state.Gardenlet) { stored.Renewal = state.StepBootstrapping })
	case finishRenewal, dismiss:
		return d.save(ctx, func(stored *state.Gardenlet) {
			stored.Renewal = ""
			if next == finishRenewal {
				stored.Renewals++
			}
			if s.requested {
				delete(d.AddOn.Annotations, constants.GardenerOperation)
			}
		})
	case rest:
	}
	return nil
}

func (d *Deployer) renewalRequested() bool {
	return d.AddOn.Annotations[constants.GardenerOperation] == constants.GardenerOperationRenewKubeconfig
}

func expiryOf(seed *gardencore.Seed) time.Time {
	if seed == nil || seed.Status.ClientCertificateExpirationTimestamp == nil {
		return time.Time{}
	}
	return seed.Status.ClientCertificateExpirationTimestamp.Time
}

// refusal is why the agent could not apply a work, if it has said so.
func refusal(work *workv1.ManifestWork) string {
	if c := condition.Current(work.Status.Conditions, workv1.WorkApplied, work.Generation); c != nil && c.Status != metav1.ConditionTrue {
		return c.Message
	}
	return ""
}

// clear takes one step in deleting the stored kubeconfig, and perhaps the namespace. A work has no
// verb for that, so one adopts them and is deleted. place is where the state keeps how far that is.
func (d *Deployer) clear(ctx context.Context, place func(*state.Gardenlet) *state.GardenletStep, namespaceToo bool) (done bool, err error) {
	work, _ := d.Pipeline.Side(roleClear)
	switch {
	case *place(&d.state) == state.StepDeleting:
		return work == nil, d.dropSide(ctx, roleClear)
	case workStateOf(work) == applied:
		return false, d.save(ctx, func(s *state.Gardenlet) { *place(s) = state.StepDeleting })
	}
	objects, configs := createdOnly(!namespaceToo, storedKubeconfig())
	return false, d.Pipeline.PutSide(ctx, roleClear, "", objects, configs)
}

// createdOnly returns the namespace and objects in it, with settings that leave what exists unchanged.
func createdOnly(namespaceStays bool, objects ...*unstructured.Unstructured) ([]*unstructured.Unstructured, []workv1.ManifestConfigOption) {
	all := append([]*unstructured.Unstructured{gardenlet.GardenNamespaceObject()}, objects...)
	if namespaceStays {
		manifest.Orphan(all[0])
	}
	return all, render.CreatedOnly(all)
}
