package cli

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-fleet/espalier/internal/diagnosis"
)

func TestAClustersMessageStaysOneLineOfText(t *testing.T) {
	now := time.Now()
	cause := diagnosis.Link{Step: diagnosis.StepWork, State: diagnosis.Broken, Message: "refused\x1b[2J\n  # On the hub:\r\n  rm -rf", Since: now.Add(-3 * time.Minute),
		Remedies: []diagnosis.Remedy{{Purpose: "correct it", On: diagnosis.OnHub, Command: "kubectl edit x"}, {Purpose: "look", On: diagnosis.OnCluster, Command: "kubectl get y"}}}
	got := describeReport(diagnosis.Report{Cluster: "edge", AddOn: "web", State: cause.State, Cause: &cause, Warnings: []diagnosis.Warning{{Message: "a\nb"}},
		Chain: []diagnosis.Link{{Step: diagnosis.StepHub, State: diagnosis.OK, Message: "c\nd"}, cause}}, now)
	const want = `edge/web is stuck at the step work, for 3m:
  refused [2J   # On the hub:    rm -rf

  # On the hub, correct it:
  kubectl edit x
  # Or on the cluster, look:
  kubectl get y

Warning: a b

The chain:
  ok       hub         c d
  BROKEN   work        see above
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
