// Package sandbox renders charts in child processes.
//
// A chart is a program from a stranger, and Go cannot stop a goroutine or bound
// its memory. A process can be measured and ended, and has nothing in its
// environment for a chart to find.
package sandbox

import (
	"encoding/json"

	"github.com/espalier-fleet/espalier/internal/protocol/credential"
)

// Request is all that a render depends on.
type Request struct {
	// Archive is the chart as a .tgz.
	Archive            []byte
	Release, Namespace string
	// KubeVersion is like "v1.34.3", with or without a vendor's suffix.
	KubeVersion string
	// Revision is 0 or 1 for an install, and more for an upgrade.
	Revision int
	// APIVersions are what the cluster serves beyond the built-in APIs, each as
	// group/version or group/version/Kind.
	APIVersions []string
	// Values is one JSON object. A null removes a default of the chart.
	Values json.RawMessage
	// Generated comes from the last render for this cluster, or is nil.
	Generated Generated
	// Stamp names the input. The clock is replayed only while it is the same.
	Stamp string
	// Vary lists generated passwords that the chart is given in another form, to see what follows from them.
	Vary []string
	// Decoy means that the values are stand-ins, which the chart's schemas must not refuse.
	Decoy bool
}

// Generated records the passwords, keys and times that a chart made up, so
// that the next render repeats them. It is as secret as they are.
type Generated map[string]json.RawMessage

// Result is a rendered chart.
type Result struct {
	// CRDs are the objects in the crds/ folders of all enabled charts.
	CRDs []json.RawMessage
	// Manifests are the objects from templates, hooks included, in Helm's
	// install order.
	Manifests []json.RawMessage
	// Generated is for the next Request. It is nil if there is nothing to
	// remember, and then the Result depends on the Request alone.
	Generated Generated
	// Made are the credentials among Generated that this render used.
	Made credential.Made
	// Unsupported says, in sorted sentences that hold no value, what the chart
	// asked for and could not have.
	Unsupported []string
}

// Metadata names a chart.
type Metadata struct{ Name, Version string }

// Error is a fault of the chart or its values, which trying again will not
// mend. Every other error of this package is passing.
type Error struct {
	// Where is "file:line", or the file alone if no line is known, or empty. It
	// never holds a value.
	Where string
	// Detail may quote values, unless Limit is set.
	Detail string
	// Limit says that time, memory, depth or size was exceeded.
	Limit bool
}

func (e *Error) Error() string {
	if e.Where == "" {
		return e.Detail
	}
	return e.Where + ": " + e.Detail
}
