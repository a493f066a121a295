package cli

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-fleet/espalier/internal/explain/why"
)

func TestAClustersMessageStaysOneLineOfText(t *testing.T) {
	now := time.Now()
	cause := why.Link{Step: why.StepWork, State: why.Broken, Message: "refused\x1b[2J\n  # On the hub:\r\n  rm -rf", Since: now.Add(-3 * time.Minute),
		Remedies: []why.Remedy{{Purpose: "correct it", On: why.OnHub, Command: "kubectl edit x"}, {Purpose: "look", On: why.OnCluster, Command: "kubectl get y"}}}
	got := describeReport(why.Report{Cluster: "edge", AddOn: "web", State: cause.State, Cause: &cause, Warnings: []why.Warning{{Message: "a\nb"}},
		Chain: []why.Link{{Step: why.StepHub, State: why.OK, Message: "c\nd"}, cause}}, now)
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
