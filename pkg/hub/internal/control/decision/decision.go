// Package decision writes one log line for each thing that the hub decides about a cluster.
//
// A line is written when a decision is stored, and not for each pass that comes to it again. So an idle fleet logs nothing.
package decision

import (
	"cmp"
	"reflect"

	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// Decision is what the hub did.
type Decision string

// The decisions.
const (
	// Admitted is of a cluster that is let in to a revision, or of an agent that is let in to the hub.
	Admitted Decision = "admitted"
	// Held is of a cluster that is kept from a revision, or of a deletion that waits.
	Held       Decision = "held"
	Halted     Decision = "halted"
	RolledBack Decision = "rolledBack"
	Deleted    Decision = "deleted"
	// CutOff is of a cluster whose agent loses its access to the hub.
	CutOff Decision = "cutOff"
)

// Log records a decision about an object. The cause is what its status says, and so holds no secret.
func Log(d Decision, object client.Object, cause string) {
	klog.InfoSDepth(1, "Decided", "decision", d, "kind", kindOf(object), "object", klog.KObj(object), "cause", cause)
}

// LogOutcome is Log for a wait or a fault, whose reason goes into the line too.
func LogOutcome(d Decision, object client.Object, r reason.Reason, cause string) {
	klog.InfoSDepth(1, "Decided", "decision", d, "kind", kindOf(object), "object", klog.KObj(object), "reason", r, "cause", cause)
}

// kindOf goes by the Go type, because a client clears the kind of a typed object.
func kindOf(object client.Object) string {
	return cmp.Or(object.GetObjectKind().GroupVersionKind().Kind, reflect.TypeOf(object).Elem().Name())
}
