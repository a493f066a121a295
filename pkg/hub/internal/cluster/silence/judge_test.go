package silence

import (
	"testing"
	"time"
)

func at(seconds int) time.Time {
	return time.Unix(1_000_000+int64(seconds), 0)
}

func TestJudge(t *testing.T) {
	for _, tc := range []struct {
		name               string
		period, pulse, now int
		want               Verdict
	}{
		{"a live agent is rechecked when its grace ends", 10, 9, 10, Verdict{RecheckIn: 20 * time.Second}},
		{"silence of exactly the grace counts as lost", 10, 29, 30, Verdict{Silent: true}},
		{"an hour later it is still lost", 10, 3599, 3600, Verdict{Silent: true}},
		{"a hub that cannot see its own lease judges nobody", 10, 23, 30, Verdict{RecheckIn: PulseEvery}},
		{"nor does one that went blind within a short grace", 1, 0, 3, Verdict{RecheckIn: PulseEvery}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			period := time.Duration(tc.period) * time.Second
			if got := Judge(Hearing{Last: at(0), pulse: at(tc.pulse)}, period, 3*period, at(tc.now)); got != tc.want {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestAGapInThePulseRestartsEveryTimer(t *testing.T) {
	e := NewListener()
	e.NotePulse(at(0))
	e.NoteHeartbeat("c", at(-600), at(1))
	e.NotePulse(at(2))
	if heard, skew := e.Hearing("c", at(3)); !heard.Last.Equal(at(1)) || ClockStateOf(*skew) != behind {
		t.Errorf("heard at %s with skew %s, want the hub's time of the heartbeat", heard.Last, skew)
	}
	e.NotePulse(at(100))
	if heard, _ := e.Hearing("c", at(101)); !heard.Last.Equal(at(100)) {
		t.Errorf("the timer runs from %s, want the end of the gap", heard.Last)
	}
}
