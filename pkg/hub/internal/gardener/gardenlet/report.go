package gardenlet

import (
	"cmp"
	"fmt"
	"slices"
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
}

// HandedOver means that the hub has no works for the gardenlet, which upgrades itself.
func (r *Report) HandedOver() bool {
	return r.state.HandedOver
}

func (r *Report) heartbeat() (c gardencore.Condition) {
	if r.seed != nil {
		if at := slices.IndexFunc(r.seed.Status.Conditions, func(c gardencore.Condition) bool { return c.Type == gardencore.GardenletReady }); at >= 0 {
			return r.seed.Status.Conditions[at]
		}
	}
	return c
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
			"the gardenlet has no certificate yet: if that lasts, check its log, that it can reach the garden, and that the garden approves its request",
		)
	}
	return condition.False(registered, "NotRegistered", fmt.Sprintf("the garden has no Seed %s: if the gardenlet runs, its log says why", r.name))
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
			"the cluster is reachable, but the garden hears nothing from its gardenlet: check its pods and their log"+r.seedsReason(),
		)
	}
	return condition.False(ready, "SeedNotReady", "the Seed is registered, but not ready"+r.seedsReason())
}

func (r *Report) seedsReason() (text string) {
	if c := r.heartbeat(); c.Reason != "" {
		text = fmt.Sprintf("; the Seed says %s: %s", c.Reason, c.Message)
	}
	return text + r.failedOperation()
}

func (r *Report) failedOperation() string {
	if last := r.seed.Status.LastOperation; last != nil &&
		(last.State == gardencore.LastOperationStateError || last.State == gardencore.LastOperationStateFailed) {
		return "; the Seed's last operation failed: " + last.Description
	}
	return ""
}

// Pending is what a rollout waits for once the pods are new and ready, if anything.
func (r *Report) Pending() string {
	if ready := r.Ready(); ready.Status != metav1.ConditionTrue || r.failedOperation() != "" {
		return ready.Message // A gardenlet sends heartbeats however badly its Seed does.
	}
	// Heartbeats count for a while after their sender is gone.
	switch stamp := state.GardenletStamp.Of(r.seed); {
	case r.state.HandedOver:
	case r.state.Renewal != "" || r.bootstrapping:
		return cmp.Or(r.undelivered, "the gardenlet is bootstrapping")
	case stamp != r.stamp && (stamp != "" || r.state.Adopted):
		return "the new gardenlet has not registered its Seed yet: if that lasts, its log says why"
	case r.state.HandingOver:
		return "the gardenlet has not taken over its own upgrades yet"
	}
	return ""
}
