package renderqueue

import (
	"fmt"
	"slices"
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func on(cluster, addOn string) ctrl.Request {
	return ctrl.Request{NamespacedName: client.ObjectKey{Namespace: cluster, Name: addOn}}
}

func TestSuspectsLeaveTheOtherSlotsFree(t *testing.T) {
	turns := newTurns(3, func(ctrl.Request) {})
	running := 0
	for i := range 10 {
		turns.judge(fmt.Sprint("bad-", i), true)
		if granted, _ := turns.take(on("a", fmt.Sprint("bad-", i)), digest{}); granted {
			running++
		}
	}
	if granted, _ := turns.take(on("a", "sound"), digest{}); !granted || running != suspectSlots {
		t.Errorf("%d suspects run, and a sound chart may run: %v", running, granted)
	}
}

func TestEveryoneIsWokenAndNoAddOnKeepsItsSlot(t *testing.T) {
	var woken []ctrl.Request
	turns := newTurns(3, func(request ctrl.Request) { woken = append(woken, request) })
	for _, request := range []ctrl.Request{on("a", "x"), on("a", "y"), on("a", "z"), on("b", "x"), on("b", "x"), on("a", "late")} {
		turns.take(request, digest{})
	}
	turns.yield(on("b", "x")) // It has no turn to give up.
	turns.yield(on("a", "x"))
	turns.yield(on("a", "late"))
	if want := []ctrl.Request{on("a", "late"), on("b", "x")}; !slices.Equal(woken, want) || len(turns.waiting) > 0 {
		t.Errorf("woke %v, want %v; %v wait", woken, want, turns.waiting)
	}
}

func TestAnAddOnRendersInParallelOnceARenderHasGoneWell(t *testing.T) {
	var woken []ctrl.Request
	turns := newTurns(3, func(request ctrl.Request) { woken = append(woken, request) })
	for _, cluster := range []string{"a", "b", "c", "d"} {
		if granted, _ := turns.take(on(cluster, "x"), digest{}); granted != (cluster == "a") {
			t.Errorf("cluster %s may render before the first render has ended: %v", cluster, granted)
		}
	}
	turns.judge("x", false)
	turns.yield(on("a", "x"))
	if want := []ctrl.Request{on("b", "x"), on("c", "x")}; !slices.Equal(woken, want) {
		t.Errorf("woke %v, want %v", woken, want)
	}
	if granted, _ := turns.take(on("a", "other"), digest{}); !granted {
		t.Error("no slot is left for another add-on")
	}
}

func TestThoseWhoWaitForAKnownRenderNeedNoTurn(t *testing.T) {
	var woken []ctrl.Request
	turns := newTurns(3, func(request ctrl.Request) { woken = append(woken, request) })
	same, other := digest{1}, digest{2}
	turns.take(on("a", "x"), same)
	turns.take(on("b", "x"), same)
	turns.take(on("c", "x"), other)
	turns.take(on("d", "x"), same)
	turns.share(same)
	if want := []ctrl.Request{on("b", "x"), on("d", "x")}; !slices.Equal(woken, want) || len(turns.waiting) != 1 {
		t.Errorf("woke %v, want %v; %v wait", woken, want, turns.waiting)
	}
}
