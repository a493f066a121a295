// Package chaos injects faults into a fleet that is joining, rolling out,
// rotating and removing, and whose operator makes mistakes and undoes them.
// It checks what must hold whatever happens.
//
// The seed fixes the faults, their order and their times. What each one hits
// still depends on the machine, so a failure may take a few runs to return.
package chaos

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

var (
	seed       = flag.Uint64("chaos.seed", 1, "chooses the faults")
	faultCount = flag.Int("chaos.faults", len(kinds), "how many faults to inject; by default one of each kind")
)

// convergence is how long after the last fault everything must be as wanted.
const convergence = time.Minute

func TestMain(m *testing.M) {
	Main(m)
}

func TestChaos(t *testing.T) {
	if *faultCount < 1 {
		t.Fatal("-chaos.faults must be at least 1")
	}
	rounds := schedule(*seed, *faultCount)
	// Certificates run out about once a round, so that faults meet rotations.
	f := newFleet(t, min(time.Duration(len(rounds))*40*time.Second, 90*time.Second))
	o := newOperator(f)
	checks := watchInvariants(f, o)
	Eventually(t, func() error { return o.reconcile(t.Context()) })

	_ = t.Run("nothing is lost under faults", func(t *testing.T) { runFaults(t, o, checks, rounds) }) &&
		t.Run("each check can fail", func(t *testing.T) { breakEachInvariant(t, o, checks) }) &&
		t.Run("a restored hub deletes nothing", func(t *testing.T) { restoreByHand(t, f) })
}

func runFaults(t *testing.T, o *operator, checks *invariants, rounds [][]fault) {
	in := newInjector(t, o)
	counts := map[kind]int{}
	var times []time.Duration
	defer func() {
		var byKind []string
		total := 0
		for _, k := range slices.Sorted(maps.Keys(counts)) {
			byKind = append(byKind, fmt.Sprint(k, " ", counts[k]))
			total += counts[k]
		}
		t.Logf("seed %d, %d faults: %s", *seed, total, strings.Join(byKind, ", "))
		t.Logf("meanwhile: %s; %s", o, checks)
		t.Logf("converged after %v", times)
	}()
	for i, round := range nonempty.Slice(t, rounds) {
		stop := o.keepBusy(t.Context())
		err := in.run(t.Context(), round)
		calm := time.Now()
		stop()
		Must(t, err)
		for _, f := range round {
			counts[f.kind]++
		}

		// A further change shows that nobody has merely gone blind in a good state.
		o.changeEverywhere()
		var awaited error
		Within(t, convergence-time.Since(calm), func() error {
			err := o.reconcile(t.Context())
			awaited = cmp.Or(err, awaited)
			return err
		})
		times = append(times, time.Since(calm).Round(100*time.Millisecond))
		t.Logf("round %d of %d converged after %s; it last waited for: %.300v", i+1, len(rounds), times[i], awaited)
		Must(t, checks.violations())
	}
}

// breakEachInvariant does to the fleet what Espalier must not, and expects the watches to tell.
func breakEachInvariant(t *testing.T, o *operator, checks *invariants) {
	hub := o.hub.In(t)
	edge := o.edges[0].In(t)
	reports := func(parts ...string) func() error {
		return func() error { return Refused(checks.violations(), parts...) }
	}

	edge.Delete("deployments/default/web")
	hub.Await(reports("Deployment web on edge-1 was deleted"))

	edge.Patch("secrets/shop/login", "stringData: {password: other}")
	edge.Delete("persistentvolumeclaims/cache/data")
	edge.Apply(Job("shop", "backup", "hook:1"))
	hub.Await(reports("Secret shop/login on edge-1 has changed", "claim cache/data on edge-1 was deleted", "pre-delete hook ran"))

	hub.Apply(webDefinition(len(o.edges)))
	o.web.advance()
	hub.Await(func() error { return o.reconcile(t.Context()) }, reports("at once"))
	hub.Apply(webDefinition(concurrency))

	// A fault just before would excuse it, so it is done until it counts.
	hub.Await(func() error {
		_ = hub.TryPatch(
			"managedclusters/edge-2",
			fmt.Sprintf(`status: {conditions: [{type: %s, status: Unknown, reason: ManagedClusterLeaseUpdateStopped, message: "", lastTransitionTime: %q}]}`,
				Available, time.Now().UTC().Format(time.RFC3339)),
		)
		return reports("edge-2 was marked lost")()
	})
}
