package contentstore

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// scene is a store with one content, which the sweeps find unused unless they say otherwise.
type scene struct {
	*Store
	clock *clocktesting.FakePassiveClock
}

func (s scene) sweep() {
	s.noteUnused([]*fleet.SharedContent{{ObjectMeta: metav1.ObjectMeta{Name: "c"}}})
}

func (s scene) wait() {
	s.clock.SetTime(s.clock.Now().Add(unusedFor))
}

func (s scene) hold() *Hold {
	hold := s.Hold("add-on")
	hold.add("c")
	return hold
}

func TestWhenContentIsDue(t *testing.T) {
	for _, tc := range []struct {
		name string
		play func(s scene)
		want bool
	}{
		{"after it has been unused for long enough", func(s scene) { s.sweep(); s.wait(); s.sweep() }, true},
		{"not at the first sweep of a new hub, however old it is", func(s scene) { s.wait(); s.sweep() }, false},
		{"not if a work referred to it in between", func(s scene) { s.sweep(); s.wait(); s.noteUnused(nil); s.sweep() }, false},
		{"not while a pass holds it, however slow", func(s scene) { s.hold(); s.sweep(); s.wait(); s.sweep() }, false},
		{"not if a rollback took it up after the works were listed", func(s scene) { s.sweep(); s.wait(); s.sweep(); s.hold().Release() }, false},
		{"not while one of two passes still holds it", func(s scene) { s.hold(); s.hold().Release(); s.sweep(); s.wait(); s.sweep() }, false},
		{"after a pass that failed to write its work", func(s scene) { s.hold().Release(); s.sweep(); s.wait(); s.sweep() }, true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			clock := clocktesting.NewFakePassiveClock(time.Unix(1e9, 0))
			s := scene{New(&control.Hub{Clock: clock}, nil), clock}
			tc.play(s)
			if got := s.due("c"); got != tc.want {
				t.Errorf("due is %v, want %v", got, tc.want)
			}
		})
	}
}
