package garden

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/test/harness"
)

const crashBackOff = time.Second

// GardenletOptions are the stand-in's timings.
type GardenletOptions struct {
	// Heartbeat is the pause between renewals of the Lease; by default half a second, to allow short grace periods.
	Heartbeat time.Duration
	// Liveness is how long it lives without a renewal, as when its Seed is gone, until it is restarted and
	// registers again; by default 50 seconds, which is about what the real one's probe takes.
	Liveness time.Duration
	// ReconcileDelay is how long after each start it only sends heartbeats, while
	// the Seed's status still tells of the previous gardenlet and its certificate.
	ReconcileDelay time.Duration
	// Chart is what it pulls to upgrade itself. Without one it does not.
	Chart []byte
}

// Faults are what goes wrong under one version of the gardenlet. Each is a message, or empty.
type Faults struct {
	// Operation fails every reconciliation of the Seed, and Components makes the Seed's components unhealthy after one.
	Operation, Components string
}

// Gardenlet stands in for the leading gardenlet on a cluster, and for the kubelet that keeps it running.
// It serves a Seed, not a self-hosted Shoot, and does not renew its certificate.
type Gardenlet struct {
	t       testing.TB
	target  client.Client
	options GardenletOptions

	starts, bootstraps, selfUpgrades atomic.Int64
	// faults maps versions to their Faults.
	faults    sync.Map
	holdSeed  atomic.Bool
	lastError atomic.Pointer[error]
	// identity is the one that it last registered with.
	identity atomic.Pointer[identity]
	// expired holds the serial numbers of certificates that count as expired.
	expired sync.Map

	mu         sync.Mutex
	paused     bool
	pod        types.UID
	stop       func()
	lastExpiry time.Time
}

// RunGardenlet runs a gardenlet whenever the Deployment garden/gardenlet on target has a running pod, until the test ends.
// It knows of the garden only what is delivered to target.
func RunGardenlet(t testing.TB, target harness.Cluster, options GardenletOptions) *Gardenlet {
	t.Helper()
	api, err := connect(target.Config)
	harness.Must(t, err)
	options.Heartbeat = cmp.Or(options.Heartbeat, 500*time.Millisecond)
	options.Liveness = cmp.Or(options.Liveness, 50*time.Second)
	g := &Gardenlet{t: t, target: api, options: options, stop: func() {}}
	t.Cleanup(func() {
		g.Pause()
		if t.Failed() {
			t.Logf("the gardenlet on %s had %d starts and %d bootstraps; its last error: %v", target.Name, g.Starts(), g.Bootstraps(), g.LastError())
		}
	})
	repeat(t, g.follow)
	return g
}

// follow moves the program to the pod that should lead.
func (g *Gardenlet) follow(ctx context.Context) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.paused {
		return
	}
	pod, err := leadingPod(ctx, g.target, g.pod)
	if err != nil || pod != nil && pod.UID == g.pod {
		return // Containers outlive an outage of their API server.
	}
	g.halt()
	if pod == nil {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { g.supervise(ctx, pod) })
	g.pod = pod.UID
	g.stop = func() {
		cancel()
		running.Wait()
	}
}

func (g *Gardenlet) halt() {
	g.stop()
	g.pod = ""
}

func (g *Gardenlet) supervise(ctx context.Context, pod *corev1.Pod) {
	var mounted files
	// failedStarts are those in a row. The kubelet, too, restarts a container at once the first time.
	failedStarts := 0
	for again := true; again; again = timing.Pause(ctx, crashBackOff) {
		var err error
		if mounted == nil { // Volumes stay when a container restarts.
			mounted, err = mount(ctx, g.target, pod)
		}
		if err == nil {
			g.starts.Add(1)
			run := &process{Gardenlet: g, ownPod: pod, files: mounted, id: rand.Text()}
			if err = run.start(ctx); err == nil {
				failedStarts = 0
				reportContainer(ctx, g.target, pod, nil)
				err = run.serve(ctx)
			} else {
				failedStarts++
			}
			if failedStarts > 1 {
				reportContainer(ctx, g.target, pod, err)
			}
		}
		if ctx.Err() == nil {
			g.lastError.Store(&err)
		}
	}
}

// Break sets what goes wrong under a version from now on.
func (g *Gardenlet) Break(version string, faults Faults) {
	g.faults.Store(version, faults)
}

func (g *Gardenlet) faultsOf(version string) Faults {
	stored, _ := g.faults.Load(version)
	faults, _ := stored.(Faults)
	return faults
}

// SelfUpgrades counts the times that it has applied its own chart.
func (g *Gardenlet) SelfUpgrades() int {
	return int(g.selfUpgrades.Load())
}

// Pause ends the program, and leaves its pods ready. Nothing is written after it returns.
func (g *Gardenlet) Pause() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.paused = true
	g.halt()
}

// Resume lets the program start afresh.
func (g *Gardenlet) Resume() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.paused = false
}

// HoldSeed keeps the finalizer on a deleted Seed, as when something still refers to it.
func (g *Gardenlet) HoldSeed(hold bool) {
	g.holdSeed.Store(hold)
}

// ExpireCertificate makes the program crash until it has another certificate,
// and leaves a time in the Seed's status that has passed and is new with each call.
func (g *Gardenlet) ExpireCertificate() {
	g.t.Helper()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.halt()
	id := g.identity.Load()
	if id == nil {
		g.t.Fatal("the gardenlet has no certificate yet: wait for its Seed first")
		return
	}
	g.expired.Store(id.certificate.SerialNumber.String(), true)
	if g.lastExpiry.IsZero() {
		g.lastExpiry = time.Now().Add(-time.Hour)
	}
	g.lastExpiry = g.lastExpiry.Add(time.Second)
	seed := &gardencore.Seed{ObjectMeta: metav1.ObjectMeta{Name: id.seed}}
	patch := client.MergeFrom(seed.DeepCopy())
	seed.Status.ClientCertificateExpirationTimestamp = &metav1.Time{Time: g.lastExpiry}
	harness.Must(g.t, id.garden.Status().Patch(g.t.Context(), seed, patch))
}

// Starts counts the starts of the program, those after a crash too.
func (g *Gardenlet) Starts() int {
	return int(g.starts.Load())
}

// Bootstraps counts the certificates that it got with a bootstrap kubeconfig.
func (g *Gardenlet) Bootstraps() int {
	return int(g.bootstraps.Load())
}

// LastError is why it last crashed or could not start, even if it has recovered since.
func (g *Gardenlet) LastError() error {
	if err := g.lastError.Load(); err != nil {
		return *err
	}
	return nil
}
