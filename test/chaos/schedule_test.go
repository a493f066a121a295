package chaos

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/test/nonempty"
)

type kind string

const (
	killHub       kind = "kill-hub"
	killAgent     kind = "kill-agent"
	restartHubAPI kind = "restart-hub-apiserver"
	restartAPI    kind = "restart-cluster-apiserver"
	restore       kind = "restore"
	cut           kind = "cut"
	stall         kind = "stall"
	delay         kind = "delay"
	unauthorized  kind = "401"
	forbidden     kind = "403"
	throttled     kind = "429"
	failing       kind = "500"
	// answerLost is a 500 for a request that was carried out.
	answerLost kind = "500-after-commit"
	skew       kind = "skew"

	// These are the operator's mistakes, each of which is undone.
	mistypePlacement kind = "mistype-placement"
	mistypeKind      kind = "mistype-apiversion"
	relabel          kind = "relabel"
	emptySecret      kind = "empty-secret"
	deleteNamespace  kind = "delete-namespace"
	deleteBinding    kind = "delete-binding"
	deleteOwner      kind = "delete-owners"
)

func (k kind) isMistake() bool {
	return slices.Contains([]kind{mistypePlacement, mistypeKind, relabel, emptySecret, deleteNamespace, deleteBinding, deleteOwner}, k)
}

// kinds gives each its share of a round. Restarts are few, because each takes seconds of CPU.
var kinds = []struct {
	kind
	share int
}{
	{killHub, 3}, {killAgent, 6}, {restartHubAPI, 1}, {restartAPI, 1}, {restore, 1}, {cut, 6}, {stall, 4},
	{delay, 5}, {unauthorized, 4}, {forbidden, 4}, {throttled, 4}, {failing, 3}, {answerLost, 4}, {skew, 4},
	{mistypePlacement, 2}, {mistypeKind, 1}, {relabel, 2}, {emptySecret, 2}, {deleteNamespace, 1}, {deleteBinding, 1}, {deleteOwner, 1},
}

// route is which link a fault is on.
type route string

const (
	hubToItsServer   route = "the hub's link"
	agentToHub       route = "uplink"
	agentToItsServer route = "local link"
)

// meanGap is the time between the starts of two faults, which overlap.
const meanGap = 900 * time.Millisecond

type fault struct {
	kind      kind
	at, lasts time.Duration
	edge      int
	route     route
	// amount is a delay, or how far a clock is ahead.
	amount time.Duration
	// everywhere skews all agents alike, which is what a wrong clock on the hub looks like.
	everywhere bool
	// bump moves etcd's revision on in a restore, and ancient takes the snapshot of the round before.
	bump, ancient bool
}

func (f fault) String() string {
	text := fmt.Sprintf("%s for %s", f.kind, f.lasts.Round(100*time.Millisecond))
	switch {
	case f.kind == restore:
		return fmt.Sprintf("%s (bump %t, ancient %t)", text, f.bump, f.ancient)
	case f.amount != 0:
		text += fmt.Sprint(" by ", f.amount)
	}
	switch {
	case f.kind == killHub || f.kind == restartHubAPI || f.everywhere || f.kind.isMistake():
		return text
	case f.route == hubToItsServer:
		return fmt.Sprint(text, " on ", f.route)
	}
	return fmt.Sprintf("%s on edge-%d %s", text, f.edge+1, f.route)
}

// schedule splits faults into rounds, after each of which the fleet must converge. A round that is long enough has every kind.
func schedule(seed uint64, count int) (rounds [][]fault) {
	random := rand.New(rand.NewPCG(seed, 0))
	var deck, further []kind
	for _, k := range kinds {
		deck = append(deck, k.kind)
		further = append(further, slices.Repeat([]kind{k.kind}, k.share-1)...)
	}
	for count > 0 {
		random.Shuffle(len(further), reflect.Swapper(further))
		hand := slices.Concat(deck, further)
		hand = hand[:min(count, len(hand))]
		random.Shuffle(len(hand), reflect.Swapper(hand))
		var round []fault
		var at time.Duration
		for _, k := range hand {
			at += between(random, 0, 2*meanGap)
			f := draw(random, k)
			f.at = at
			if k == restore {
				f.at = at / 2
				f.bump = (seed+uint64(len(rounds)))%2 == 1
				f.ancient = len(rounds)%3 == 2
			}
			round = append(round, f)
		}
		rounds = append(rounds, round)
		count -= len(hand)
	}
	return rounds
}

func draw(random *rand.Rand, k kind) fault {
	f := fault{kind: k, edge: random.IntN(edgeCount), lasts: between(random, 300*time.Millisecond, 5*time.Second)}
	// Some outlast the hub's leadership, and a cluster's grace.
	if random.IntN(14) == 0 {
		f.lasts = between(random, grace, grace+7*time.Second)
	}
	if k.isMistake() {
		// The hub judges a removal after 2 s.
		f.lasts += 2 * time.Second
		return f
	}
	switch k {
	case killHub, killAgent:
	case restartHubAPI, restartAPI:
		f.lasts /= 4
	case restore:
		f.lasts = between(random, 6*time.Second, 20*time.Second)
	case skew:
		f.amount = []time.Duration{-24 * time.Hour, -10 * time.Minute, -time.Minute, time.Minute, 10 * time.Minute, 24 * time.Hour}[random.IntN(6)]
		f.lasts += leaseDuration
		f.everywhere = random.IntN(3) == 0
	default:
		f.route = []route{hubToItsServer, agentToHub, agentToHub, agentToHub, agentToItsServer}[random.IntN(5)]
		if k == delay {
			f.amount = between(random, 50*time.Millisecond, time.Second).Round(time.Millisecond)
		}
	}
	return f
}

func between(random *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(random.Int64N(int64(most-least)))
}

func TestASeedFixesTheFaults(t *testing.T) {
	rounds := schedule(7, 150)
	if !reflect.DeepEqual(rounds, schedule(7, 150)) || reflect.DeepEqual(rounds, schedule(8, 150)) {
		t.Error("the schedule does not follow from the seed alone")
	}
	if count := len(slices.Concat(rounds...)); count != 150 {
		t.Errorf("it has %d faults, want 150", count)
	}
	for i, round := range nonempty.Slice(t, rounds) {
		for _, k := range kinds {
			if !slices.ContainsFunc(round, func(f fault) bool { return f.kind == k.kind }) {
				t.Errorf("round %d lacks %s", i+1, k.kind)
			}
		}
	}
}
