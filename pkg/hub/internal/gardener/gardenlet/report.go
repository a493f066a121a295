package gardenlet

import (
	"cmp"
	"fmt"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Report is what the garden has to say about a gardenlet. Ready pods say little: a standby never even bootstraps.
type Report struct {
	// RecheckIn is when a certificate or credential runs out.
	RecheckIn time.Duration
	// PodFault is why the gardenlet's pods do not run, if its agent has said so. The caller sets it.
	PodFault string

	name string
	now  time.Time
	// unheard is why the garden could not be asked, and seed nil if it has none.
	unheard *reason.Outcome
	seed    *gardencore.Seed
	state   state.Gardenlet
	// stamp is that of the configuration that was delivered.
	stamp string

	clusterLost, bootstrapping bool
	// undelivered is why the credential has not arrived.
	undelivered string
	// gardenFault is what the garden has left undone for the gardenlet.
	gardenFault string
}

// HandedOver means that the hub has no works for the gardenlet, which upgrades itself.
func (r *Report) HandedOver() bool {
	return r.state.HandedOver
}

func (r *Report) heartbeat() gardencore.Condition {
	return conditionOf(r.seed, gardencore.GardenletReady)
}

// knownCause is why the gardenlet is not heard, or else the guess.
func (r *Report) knownCause(guess string) string {
	return cmp.Or(r.gardenFault, r.PodFault, guess)
}

// heard takes Progressing for true, for a gardenlet sets that after each reconciliation, until its next heartbeat.
func (r *Report) heard() bool {
	status := r.heartbeat().Status
	return status == gardencore.ConditionTrue || status == gardencore.ConditionProgressing
}

// Registered is the condition SeedRegistered.
func (r *Report) Registered() metav1.Condition {
	const registered = fleet.ConditionSeedRegistered
	switch {
	case r.unheard != nil:
		return condition.Unknown(registered, "GardenUnavailable", r.unheard.Message)
	case r.seed != nil:
		return condition.True(registered, "Registered", "the garden has Seed "+r.name)
	case r.undelivered != "":
		return condition.False(registered, "CredentialNotDelivered", r.undelivered)
	case r.bootstrapping:
		return condition.False(
			registered,
			"Bootstrapping",
			"the gardenlet has no certificate yet: "+r.knownCause("if that lasts, check its log, and that it can reach the garden"),
		)
	}
	return condition.False(
		registered,
		"NotRegistered",
		fmt.Sprintf("the garden has no Seed %s: %s", r.name, r.knownCause("if the gardenlet runs, its log says why")),
	)
}

// Ready is the condition GardenletReady.
func (r *Report) Ready() metav1.Condition {
	const ready = fleet.ConditionGardenletReady
	heartbeat := r.heartbeat()
	expiry := expiryOf(r.seed)
	expired := !expiry.IsZero() && !r.now.Before(expiry)
	switch registered := r.Registered(); {
	case registered.Status != metav1.ConditionTrue:
		registered.Type = ready
		return registered
	case r.clusterLost && (expired || !r.heard()):
		return condition.Unknown(ready, "ClusterLost", "neither the cluster's agent nor its gardenlet is heard: check the cluster and its network")
	case expired && (r.state.Renewal != "" || r.bootstrapping || expiry.Equal(r.state.Expiry)):
		return condition.False(ready, "CertificateExpired", cmp.Or(r.undelivered, "its certificate has expired, and it is bootstrapping again"))
	case expired:
		return condition.False(
			ready,
			"CertificateExpired",
			"its certificate has expired, and nothing renews it in the bootstrap mode None or after a hand-over: give it a new kubeconfig",
		)
	case r.heard():
		return condition.True(ready, "GardenletReady", "the garden hears its heartbeats"+r.failedOperation())
	case heartbeat.Status == gardencore.ConditionUnknown:
		return condition.False(
			ready,
			"GardenletSilent",
			"the cluster is reachable, but the garden hears nothing from its gardenlet: "+r.knownCause("check its pods and their log")+r.seedsReason(),
		)
	}
	return condition.False(ready, "SeedNotReady", "the Seed is registered, but not ready: "+r.knownCause("it has no good heartbeat")+r.seedsReason())
}

func (r *Report) seedsReason() (text string) {
	if c := r.heartbeat(); c.Reason != "" {
		text = fmt.Sprintf("; the Seed says %s: %s", c.Reason, c.Message)
	}
	return text + r.failedOperation()
}

func (r *Report) failedOperation() string {
	failure := r.state.Reconciler.Failure
	if r.state.HandedOver {
		failure = followReconciler(state.SeedReconciler{}, r.seed).Failure
	}
	if failure == "" {
		return ""
	}
	return "; the Seed's last operation failed: " + failure
}

// Pending is what a rollout waits for once the pods are new and ready, if anything.
func (r *Report) Pending() string {
	if ready := r.Ready(); ready.Status != metav1.ConditionTrue || r.failedOperation() != "" {
		return ready.Message // A gardenlet sends heartbeats however badly its Seed does.
	}
	// Heartbeats count for a while after their sender is gone.
	switch reconciler := r.state.Reconciler; {
	case r.state.HandedOver:
	case r.state.Renewal != "" || r.bootstrapping:
		return cmp.Or(r.undelivered, "the gardenlet is bootstrapping")
	case state.GardenletStamp.Of(r.seed) != r.stamp:
		return "the new gardenlet has not registered its Seed yet: " + r.knownCause("if that lasts, its log says why")
	case reconciler.Stamp != r.stamp:
		return "the new gardenlet has not begun to reconcile its Seed: " + r.knownCause("if that lasts, its log says why")
	case !reconciler.Proven:
		return cmp.Or(unready(r.seed), "the Seed has only just become ready")
	case r.state.HandingOver:
		return "the gardenlet has not taken over its own upgrades yet"
	}
	return ""
}
