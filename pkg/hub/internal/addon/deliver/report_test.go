package deliver

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
)

func TestMayWait(t *testing.T) {
	done := condition.False(progressing, "Completed", "")
	underWay := condition.True(progressing, "Progressing", "")
	up := condition.True(available, "", "")
	down := condition.False(available, "", "")
	type conditions = []metav1.Condition
	for _, tc := range []struct {
		name         string
		stored, next conditions
		age, want    time.Duration
	}{
		{"mere progress waits out the patience", conditions{done, up}, conditions{underWay, up}, time.Second, progressPatience - time.Second},
		{"and no longer", conditions{done, up}, conditions{underWay, up}, time.Minute, 0},
		{"an outcome does not wait", conditions{done, up}, conditions{done, up}, 0, 0},
		{"nor does a change of health", conditions{done, up}, conditions{underWay, down}, 0, 0},
		{"nor the first report", nil, conditions{underWay}, 0, 0},
		{"the last revision's failure does not stand for the next", conditions{condition.False(progressing, "Failed", "")}, conditions{underWay}, 0, 0},
		{"a time in the future holds nothing up", conditions{done}, conditions{underWay}, -time.Hour, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			now := time.Unix(1e9, 0)
			if got := mayWait(tc.stored, tc.next, now.Add(-tc.age), now); got != tc.want {
				t.Errorf("may wait %v, want %v", got, tc.want)
			}
		})
	}
}
