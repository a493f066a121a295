package sandbox

import (
	"crypto/sha256"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/espalier-fleet/espalier/internal/process/memory"
)

// A worker renders one chart for cluster after cluster, and most of that work does not depend on the values.
// It keeps those results by a hash of what they were made from, so no render can tell. They count towards MaxMemoryBytes.
var (
	unpacked = memory.Cache[digest, []*archive.BufferedFile]{Budget: 16 << 20}
	compiled = memory.Cache[digest, compiledSchema]{Budget: 8 << 20}
	parsed   = memory.Cache[renderedFile, []object]{Budget: 12 << 20}
)

type digest = [sha256.Size]byte

type compiledSchema struct {
	*jsonschema.Schema
	// outside says that it refers to other schemas, which were taken to allow everything.
	outside bool
}

type renderedFile struct {
	name string
	text digest
}
