package identity

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/connection"
)

const (
	stepTimeout = 15 * time.Second
	firstRetry  = 500 * time.Millisecond
	// lastRetry is for what only a person can mend. A changed Secret ends any wait.
	lastRetry = 30 * time.Second
	// rejectionPatience keeps a hub that rejects what it signs from being flooded with requests.
	rejectionPatience = 5 * time.Minute
)

// Keeper maintains the credential Secret, and hands out the link that it holds.
type Keeper struct {
	// Changed is notified when Link has a new value.
	Changed timing.Signal
	// Describe fills in a ManagedCluster that the agent creates. It must be set before Run.
	Describe func(*clusterv1.ManagedCluster) (changed bool)

	// lifetime is what certificates are asked for, unless it is zero.
	lifetime time.Duration
	store    *store
	cluster  string
	key      ed25519.PrivateKey
	report   *connection.Report
	wake     timing.Signal
	doubted  atomic.Bool

	mu        sync.Mutex
	link      hublink.Link
	certified string
	condition metav1.Condition
	expires   time.Time
}

// NewKeeper loads the agent's identity key, which it makes on the first start.
func NewKeeper(ctx context.Context, secrets corev1client.SecretInterface, cluster string, lifetime time.Duration, report *connection.Report) (*Keeper, error) {
	k := &Keeper{Changed: timing.NewSignal(), cluster: cluster, lifetime: lifetime, report: report, wake: timing.NewSignal()}
	k.store = newStore(secrets, k.wake)
	var err error
	if k.key, err = k.store.identityKey(ctx); err != nil {
		return nil, fmt.Errorf("load Secret %s: %w", layout.IdentitySecret, err)
	}
	return k, nil
}

// AgentName stays the same for as long as the cluster is joined.
func (k *Keeper) AgentName() string {
	return join.AgentName(k.key)
}

// CertifiedName is the one in the current certificate. It is not AgentName if that was taken over from OCM's agent.
func (k *Keeper) CertifiedName() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.certified
}

// HashKey is a secret for hashes that must not give their input away.
func (k *Keeper) HashKey() []byte {
	sum := sha256.Sum256(append([]byte("hash key\n"), k.key.Seed()...))
	return sum[:]
}

// Link is the way to the hub under the current certificate.
func (k *Keeper) Link() hublink.Link {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.link
}

// Conditions tell the hub how rotation is doing, and when the certificate ends.
func (k *Keeper) Conditions() []metav1.Condition {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.expires.IsZero() {
		return nil
	}
	return []metav1.Condition{k.condition, state.CertificateExpiry(k.expires)}
}

// Doubt reports that the hub rejected the certificate.
func (k *Keeper) Doubt() {
	if !k.doubted.Swap(true) {
		k.wake.Notify()
	}
}

// stepResult is the end of one step.
type stepResult struct {
	// trouble is zero when there is none.
	trouble connection.State
	// wait is how long nothing is due; zero backs off.
	wait time.Duration
	// due, if positive, ends a back-off early.
	due time.Duration
	// await, if set, blocks until it is worth looking again.
	await func(context.Context)
}

func again() stepResult {
	return stepResult{wait: time.Nanosecond}
}

func troubled(reason, format string, args ...any) stepResult {
	return stepResult{trouble: connection.State{Reason: reason, Message: fmt.Sprintf(format, args...)}}
}

// Run works until ctx ends.
func (k *Keeper) Run(ctx context.Context) {
	if !k.store.sync(ctx) {
		return
	}
	for retry := firstRetry; ctx.Err() == nil; {
		stepping, cancel := context.WithTimeout(ctx, stepTimeout)
		o := k.step(stepping)
		cancel()
		switch {
		case o.await != nil:
			retry = firstRetry
			o.await(ctx)
		case o.wait > 0:
			retry = firstRetry
			k.wake.Wait(ctx, o.wait)
		default:
			k.wake.Wait(ctx, timing.Sooner(retry, o.due))
			retry = min(2*retry, lastRetry)
		}
	}
}

func (k *Keeper) step(ctx context.Context) stepResult {
	boot, bootErr := readBootstrap(k.store.get(ocm.BootstrapSecret))
	current, currentErr := readCredential(k.store.get(ocm.CredentialSecret), k.cluster)
	now := time.Now()
	next := nextStep(current, boot, k.doubted.Load(), now)
	if next != stepBootstrap {
		k.publish(current)
	}

	var o stepResult
	switch next {
	case stepKeep:
		k.setCondition(rotated(current))
		// Timers stand still while a machine is suspended, so look at the clock now and then.
		o.wait = min(current.renewAt().Sub(now), 10*time.Minute)
		if bootErr != nil && k.store.get(ocm.BootstrapSecret) != nil {
			o.trouble = connection.State{Reason: reasonBootstrapUnusable, Message: bootErr.Error() + "; the agent goes on with its certificate"}
		}
	case stepRenew:
		o = k.request(ctx, current.Link, current.agent, current.bootstrapMark)
		k.noteRenewal(current, &o, now)
	case stepVerify:
		o = k.verify(ctx, current, boot, bootErr)
		// A bootstrap Secret that leads nowhere must not let the certificate run out.
		o.due = time.Until(current.renewAt())
		if o.trouble.Reason != "" && o.await == nil && !k.doubted.Load() && o.due <= 0 {
			o.await = k.request(ctx, current.Link, current.agent, current.bootstrapMark).await
		}
	case stepBootstrap:
		if current != nil {
			currentErr = fmt.Errorf("the client certificate expired at %s", current.leaf.NotAfter.UTC().Format(time.RFC3339))
		}
		o = k.bootstrap(ctx, boot, bootErr, currentErr)
	}
	o.due = timing.Sooner(o.due, longestPause(current, o.trouble.Reason, now))
	if errors.Is(ctx.Err(), context.Canceled) || o.wait == again().wait {
		return o
	}
	joinID := ""
	if boot != nil {
		joinID = boot.joinID
	}
	k.report.Identity(joinID, o.trouble)
	return o
}

// longestPause bounds the back-off after a trouble, so that one which has passed costs neither the certificate nor a long absence.
func longestPause(current *credential, reason string, now time.Time) time.Duration {
	const attempts, outageRetry = 8, 5 * time.Second
	switch {
	case current != nil && now.Before(current.leaf.NotAfter):
		return min(max(current.leaf.NotAfter.Sub(now)/attempts, time.Second), lastRetry)
	case reason == hublink.ReasonUnreachable || reason == hublink.ReasonFailing || reason == reasonStoreFailed:
		return outageRetry
	}
	return lastRetry
}

func (k *Keeper) publish(current *credential) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.link.Equal(current.Endpoint) && bytes.Equal(k.link.Cert, current.Cert) {
		return
	}
	k.link = current.Link
	k.certified = current.agent.Name
	k.condition = rotated(current)
	k.expires = current.leaf.NotAfter
	k.report.Session(connection.Connecting(current.Server))
	k.Changed.Notify()
}

func rotated(current *credential) metav1.Condition {
	return condition.True(
		ocm.ConditionCertificateRotated,
		"ClientCertificateUpdated",
		"the client certificate is valid until "+current.leaf.NotAfter.UTC().Format(time.RFC3339),
	)
}

func (k *Keeper) setCondition(condition metav1.Condition) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.condition = condition
}

// noteRenewal keeps a renewal that is merely under way out of the reports.
func (k *Keeper) noteRenewal(current *credential, o *stepResult, now time.Time) {
	const patience = time.Minute
	if o.trouble.Reason == "" || o.await != nil && o.trouble.Reason != reasonRefused && now.Sub(current.renewAt()) < patience {
		o.trouble = connection.State{}
		return
	}
	o.trouble.Message = fmt.Sprintf(
		"cannot renew the client certificate, which expires at %s: %s",
		current.leaf.NotAfter.UTC().Format(time.RFC3339),
		o.trouble.Message,
	)
	k.setCondition(condition.False(ocm.ConditionCertificateRotated, "ClientCertificateUpdateFailed", o.trouble.Message))
}

// verify keeps the certificate if the hub honours it, which spares a new
// serving CA or a new address a new request. Until then the old link stays in use.
func (k *Keeper) verify(ctx context.Context, current *credential, boot *bootstrap, bootErr error) stepResult {
	candidate := *current
	rejoined := boot != nil && boot.mark != current.bootstrapMark
	if rejoined {
		candidate.Endpoint = boot.Endpoint
		candidate.bootstrapMark = boot.mark
	}
	clusters, err := clusterclient.NewForConfig(candidate.Config())
	if err == nil {
		asking, cancel := context.WithTimeout(ctx, stepTimeout/3)
		defer cancel()
		_, err = clusters.ManagedClusters().Get(asking, k.cluster, metav1.GetOptions{})
	}
	unknown := apierrors.IsForbidden(err) || apierrors.IsNotFound(err)
	switch {
	case apierrors.IsUnauthorized(err) && !rejoined && time.Since(current.obtained).Abs() < rejectionPatience:
		return troubled(
			hublink.ReasonRejected,
			"the hub rejects the client certificate that it has just issued: check that its API server trusts the CA that signs requests",
		)
	case apierrors.IsUnauthorized(err):
		return k.bootstrap(ctx, boot, bootErr, errors.New("the hub rejects the client certificate"))
	case unknown && rejoined:
		return k.bootstrap(ctx, boot, bootErr, nil)
	case err != nil && !unknown:
		return stepResult{trouble: connection.State(candidate.Diagnose(err))}
	}
	if rejoined {
		return k.save(ctx, candidate)
	}
	k.doubted.Store(false)
	return again()
}

func (k *Keeper) save(ctx context.Context, c credential) stepResult {
	secret, err := c.secret()
	if err == nil {
		err = k.store.update(ctx, secret.Name, func(stored *corev1.Secret) {
			stored.Data = secret.Data
			for key, value := range secret.Annotations {
				metav1.SetMetaDataAnnotation(&stored.ObjectMeta, key, value)
			}
		})
	}
	if err != nil {
		return troubled(reasonStoreFailed, "cannot write Secret %s: %v", ocm.CredentialSecret, err)
	}
	k.doubted.Store(false)
	return again()
}
