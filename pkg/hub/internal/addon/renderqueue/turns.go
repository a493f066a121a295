package renderqueue

import (
	"slices"
	"sync"

	ctrl "sigs.k8s.io/controller-runtime"
)

// Add-ons whose last render broke a limit share one slot, so however many there are, they leave the others' slots and some workers free.
const suspectSlots = 1

// soundSlots is two for each processor, since a turn is spent partly in waiting, and one that is left for other add-ons.
// It stays below a controller's eight workers.
func soundSlots(processors int) int {
	const most = 5
	return min(2*processors+1, most)
}

// verdict is how an add-on's last render went.
type verdict int

const (
	untried verdict = iota
	sound
	suspect
)

// turns decides who may render. A pass that may not is woken when it may, and holds no worker meanwhile.
type turns struct {
	mu    sync.Mutex
	slots int
	wake  func(ctrl.Request)
	// verdicts are by the add-on's name.
	verdicts map[string]verdict
	holders  []ctrl.Request
	waiting  []waiter
}

// waiter is a pass, with the render that it waits for.
type waiter struct {
	ctrl.Request
	render digest
}

func newTurns(slots int, wake func(ctrl.Request)) *turns {
	return &turns{slots: slots, wake: wake, verdicts: map[string]verdict{}}
}

// take reports whether it is the request's turn, and otherwise whether its add-on is a suspect.
func (t *turns) take(request ctrl.Request, render digest) (granted, isSuspect bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if slices.Contains(t.holders, request) {
		return true, false
	}
	at := slices.IndexFunc(t.waiting, func(w waiter) bool { return w.Request == request })
	granted = t.grant(request)
	switch {
	case granted && at >= 0:
		t.waiting = slices.Delete(t.waiting, at, at+1)
	case at >= 0:
		t.waiting[at].render = render
	case !granted:
		t.waiting = append(t.waiting, waiter{request, render})
	}
	return granted, !granted && t.verdicts[request.Name] == suspect
}

// grant lets an add-on render for several clusters at once only after a render has gone well, and never in all slots.
func (t *turns) grant(request ctrl.Request) bool {
	standing := t.verdicts[request.Name]
	free := t.slots
	share := 1
	switch standing {
	case suspect:
		free = suspectSlots
	case sound:
		share = t.slots - 1
	case untried:
	}
	for _, holder := range t.holders {
		if (t.verdicts[holder.Name] == suspect) == (standing == suspect) {
			free--
		}
		if holder.Name == request.Name {
			share--
		}
	}
	if free <= 0 || share <= 0 {
		return false
	}
	t.holders = append(t.holders, request)
	return true
}

// judge notes how an add-on's render went.
func (t *turns) judge(addOn string, brokeLimit bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.verdicts[addOn] = sound
	if brokeLimit {
		t.verdicts[addOn] = suspect
	}
}

// yield ends the request's turn, if it has one.
func (t *turns) yield(request ctrl.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.Index(t.holders, request)
	if at < 0 {
		return
	}
	t.holders = slices.Delete(t.holders, at, at+1)
	// Other add-ons go first, or one with many clusters would keep its slots to the end.
	for _, others := range []bool{true, false} {
		t.waiting = slices.DeleteFunc(t.waiting, func(next waiter) bool {
			granted := (next.Name != request.Name) == others && t.grant(next.Request)
			if granted {
				t.wake(next.Request)
			}
			return granted
		})
	}
	// The next burst may be of another version, which must prove itself anew.
	rendering := slices.ContainsFunc(t.holders, func(other ctrl.Request) bool { return other.Name == request.Name })
	waiting := slices.ContainsFunc(t.waiting, func(other waiter) bool { return other.Name == request.Name })
	if t.verdicts[request.Name] == sound && !rendering && !waiting {
		delete(t.verdicts, request.Name)
	}
}

// share wakes all that wait for a render whose outcome is now known. They need no turn.
func (t *turns) share(render digest) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting = slices.DeleteFunc(t.waiting, func(next waiter) bool {
		if next.render == render {
			t.wake(next.Request)
		}
		return next.render == render
	})
}

func (t *turns) queues(addOn string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.verdicts[addOn] == sound && slices.ContainsFunc(t.waiting, func(w waiter) bool { return w.Name == addOn })
}
