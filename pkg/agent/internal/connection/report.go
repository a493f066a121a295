// Package connection tells people on the managed cluster how the agent's link
// to the hub is doing. When it is down, that is the only place left to say so.
package connection

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// State is a reason for programs and a message for people. The zero value has nothing to say.
type State struct {
	Reason  string
	Message string
}

// Connected is the state in which all is well.
func Connected(hub, cluster string) State {
	return State{layout.ReasonConnected, fmt.Sprintf("joined to the hub at %s as cluster %q", hub, cluster)}
}

// Connecting is the state before the first answer under a new certificate.
func Connecting(hub string) State {
	return State{"Connecting", "connecting to the hub at " + hub}
}

// AwaitingAcceptance is the state of a cluster that a person has yet to let in.
func AwaitingAcceptance(cluster string) State {
	return State{layout.ReasonAwaitingAcceptance, fmt.Sprintf("waiting to be accepted: run \"espalier accept %s\" on the hub", cluster)}
}

// Report keeps the status ConfigMap and the log up to date.
type Report struct {
	configMaps corev1client.ConfigMapInterface
	changed    timing.Signal

	mu                sync.Mutex
	joinID            string
	identity, session State
}

// NewReport returns a report that Run publishes.
func NewReport(configMaps corev1client.ConfigMapInterface) *Report {
	return &Report{configMaps: configMaps, changed: timing.NewSignal()}
}

// Identity sets the trouble with the agent's credentials, which outranks the
// session's state, as of the join that joinID names.
func (r *Report) Identity(joinID string, trouble State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.joinID = joinID
	r.identity = trouble
	r.changed.Notify()
}

// Session sets the state of the session with the hub.
func (r *Report) Session(state State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session = state
	r.changed.Notify()
}

type snapshot struct {
	joinID string
	State
}

func (r *Report) snapshot() snapshot {
	r.mu.Lock()
	defer r.mu.Unlock()
	return snapshot{r.joinID, cmp.Or(r.identity, r.session)}
}

// Run publishes each change until ctx ends.
func (r *Report) Run(ctx context.Context) {
	var logged, stored snapshot
	for retry := time.Duration(0); r.changed.Wait(ctx, retry); {
		now := r.snapshot()
		retry = 0
		if now == stored || now.Reason == "" {
			continue
		}
		if now != logged {
			klog.FromContext(ctx).Info("Connection to the hub", "reason", now.Reason, "message", now.Message)
			logged = now
		}
		status := corev1apply.ConfigMap(layout.StatusConfigMap, ocm.AgentNamespace).
			WithAnnotations(map[string]string{state.JoinID.Name: now.joinID}).
			WithData(map[string]string{
				layout.StatusReason:  now.Reason,
				layout.StatusMessage: now.Message,
				layout.StatusSince:   time.Now().UTC().Format(time.RFC3339),
			})
		if _, err := r.configMaps.Apply(ctx, status, metav1.ApplyOptions{FieldManager: layout.Agent, Force: true}); err != nil {
			retry = 5 * time.Second
			continue
		}
		stored = now
	}
}
