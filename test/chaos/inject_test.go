package chaos

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// unattended is how long a restored hub has the fleet to itself, before the operator mends anything.
const unattended = 7 * time.Second

type injector struct {
	*operator
	t *testing.T
	// slots maps what a fault changes to a mutex: two faults on one thing take turns.
	slots     sync.Map
	snapshots []snapshot
}

type snapshot struct {
	path  string
	taken time.Time
}

func newInjector(t *testing.T, o *operator) *injector {
	return &injector{operator: o, t: t}
}

// run returns when every fault has ended.
func (in *injector) run(ctx context.Context, round []fault) error {
	var faults errgroup.Group
	for _, f := range round {
		faults.Go(func() error {
			timing.Pause(ctx, f.at)
			if err := in.inject(ctx, f); err != nil {
				return fmt.Errorf("%s: %w", f, err)
			}
			return nil
		})
	}
	return faults.Wait()
}

func (in *injector) inject(ctx context.Context, f fault) error {
	if f.kind.isMistake() {
		defer in.begin(f, string(f.kind))()
		in.store.err(ctx, f)
		return nil
	}
	edge := in.edges[f.edge]
	switch f.kind {
	case killHub:
		return in.kill(ctx, f, in.hub, lab.Espalier)
	case restartHubAPI:
		return in.kill(ctx, f, in.hub, lab.APIServer, in.edges...)
	case killAgent:
		return in.kill(ctx, f, edge.Cluster, lab.Espalier, edge)
	case restartAPI:
		return in.kill(ctx, f, edge.Cluster, lab.APIServer, edge)
	case restore:
		return in.restore(ctx, f)
	case skew:
		in.skew(ctx, f)
	default:
		in.disturb(ctx, f)
	}
	return nil
}

// begin waits for a slot, and excuses the clusters that the fault may silence until end is called.
func (in *injector) begin(f fault, slot string, silenced ...*edge) (end func()) {
	stored, _ := in.slots.LoadOrStore(slot, &sync.Mutex{})
	turn, _ := stored.(*sync.Mutex)
	turn.Lock()
	in.t.Log(time.Now().Format("15:04:05.000"), f)
	var ends []func()
	for _, e := range silenced {
		ends = append(ends, e.impaired.open())
	}
	return func() {
		for _, end := range ends {
			end()
		}
		turn.Unlock()
	}
}

func (in *injector) kill(ctx context.Context, f fault, cluster Cluster, part lab.Part, silenced ...*edge) error {
	defer in.begin(f, cluster.Name+string(part), silenced...)()
	err := cluster.Stop(part)
	timing.Pause(ctx, f.lasts)
	return errors.Join(err, cluster.Start(ctx, part))
}

// restore takes a snapshot, lets the fleet move on for the fault's time, and goes back.
func (in *injector) restore(ctx context.Context, f fault) error {
	s := snapshot{filepath.Join(in.t.TempDir(), "snapshot.db"), time.Now()}
	if err := in.hub.Snapshot(ctx, s.path); err != nil {
		return err
	}
	in.snapshots = append(in.snapshots, s)
	if f.ancient {
		s = in.snapshots[len(in.snapshots)-2]
	}
	var flags []string
	if f.bump {
		flags = []string{"--bump-revision=1000000000", "--mark-compacted"}
	}
	timing.Pause(ctx, f.lasts)

	defer in.sendAway(s.taken)()
	end := in.begin(f, in.hub.Name+string(lab.APIServer), in.edges...)
	err := in.hub.Restore(ctx, s.path, flags...)
	end()
	timing.Pause(ctx, unattended)
	return err
}

func (in *injector) skew(ctx context.Context, f fault) {
	defer in.begin(f, "clocks")()
	for i, e := range in.edges {
		if f.everywhere || i == f.edge {
			e.uplink.skew.Store(int64(f.amount))
			defer e.uplink.skew.Store(0)
		}
	}
	timing.Pause(ctx, f.lasts)
}

func (in *injector) disturb(ctx context.Context, f fault) {
	l := in.hubLink
	silenced := []*edge(nil)
	if e := in.edges[f.edge]; f.route == agentToHub {
		l = e.uplink
		silenced = []*edge{e}
	} else if f.route == agentToItsServer {
		l = e.local
		silenced = []*edge{e}
	}
	switch f.kind {
	case delay:
		defer in.begin(f, l.url+" delay")() // A slow link is no excuse.
		l.delay.Store(int64(f.amount))
		defer l.delay.Store(0)
	case cut:
		defer in.begin(f, l.url+" wire", silenced...)()
		defer l.wire.cut()()
	case stall:
		defer in.begin(f, l.url+" wire", silenced...)()
		defer l.wire.stall()()
	default:
		defer in.begin(f, l.url+" refusal", silenced...)()
		l.refusal.Store(&refusal{afterCommit: f.kind == answerLost, code: map[kind]int{
			unauthorized: http.StatusUnauthorized, forbidden: http.StatusForbidden, throttled: http.StatusTooManyRequests,
			failing: http.StatusInternalServerError, answerLost: http.StatusInternalServerError,
		}[f.kind]})
		defer l.refusal.Store(nil)
		// Open watches outlive a refusal, so every other time they are made to ask again.
		if f.lasts%2 == 0 {
			l.wire.drop()
		}
	}
	timing.Pause(ctx, f.lasts)
}
