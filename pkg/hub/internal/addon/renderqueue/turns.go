package renderqueue

import (
	"slices"
	"sync"

	ctrl "sigs.k8s.io/controller-runtime"
)

// An add-on renders for one cluster at a time. Those whose last render broke a limit share
// one slot, so however many there are, they leave the others' slots and most workers free.
const soundSlots, suspectSlots = 3, 1

// turns decides who may render. A pass that may not is woken when it may, and holds no worker meanwhile.
type turns struct {
	mu   sync.Mutex
	wake func(ctrl.Request)
	// holders and suspects are by the add-on's name.
	holders  map[string]ctrl.Request
	suspects map[string]bool
	waiting  []ctrl.Request
}

func newTurns(wake func(ctrl.Request)) *turns {
	return &turns{wake: wake, holders: map[string]ctrl.Request{}, suspects: map[string]bool{}}
}

// take reports whether it is the request's turn, and otherwise whether its add-on is a suspect.
func (t *turns) take(request ctrl.Request) (granted, suspect bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holders[request.Name] == request || t.grant(request) {
		return true, false
	}
	if !slices.Contains(t.waiting, request) {
		t.waiting = append(t.waiting, request)
	}
	return false, t.suspects[request.Name]
}

func (t *turns) grant(request ctrl.Request) bool {
	if _, busy := t.holders[request.Name]; busy {
		return false
	}
	suspect := t.suspects[request.Name]
	free := soundSlots
	if suspect {
		free = suspectSlots
	}
	for addOn := range t.holders {
		if t.suspects[addOn] == suspect {
			free--
		}
	}
	if free > 0 {
		t.holders[request.Name] = request
	}
	return free > 0
}

// judge notes how an add-on's render went.
func (t *turns) judge(addOn string, brokeLimit bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.suspects[addOn] = true
	if !brokeLimit {
		delete(t.suspects, addOn)
	}
}

// yield ends the request's turn, if it has one.
func (t *turns) yield(request ctrl.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holders[request.Name] != request {
		return
	}
	delete(t.holders, request.Name)
	// Other add-ons go first, or one with many clusters would keep its slot to the end.
	for _, others := range []bool{true, false} {
		t.waiting = slices.DeleteFunc(t.waiting, func(next ctrl.Request) bool {
			granted := (next.Name != request.Name) == others && t.grant(next)
			if granted {
				t.wake(next)
			}
			return granted
		})
	}
}
