// Package transfer is how fetchers talk to a server: its client, its logins, its limits and its errors.
//
// It uses only the access that it is given, and keeps nothing on disk. Its
// errors end up in a status, so they hold no credential and nothing that a
// server said.
package transfer

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/espalier-fleet/espalier/internal/process/egress"
)

const (
	// MaxIndexBytes bounds a repository's index.yaml.
	MaxIndexBytes = 64 << 20
	// Timeout bounds a whole fetch.
	Timeout = 2 * time.Minute
)

// Access is what a source needs from its clients.
type Access struct {
	// Secret is a Kubernetes Secret's data: .dockerconfigjson, .dockercfg, or
	// username and password.
	Secret map[string][]byte
	// CA holds PEM certificates to trust on top of the system's.
	CA []byte
	// PlainHTTP allows requests without TLS. Only a repository whose own URL is http, and that gets no login, needs no such consent.
	PlainHTTP bool
	Guard     egress.Guard
}

// DigestOf returns "sha256:" and the hash of data.
func DigestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

// CheckArchive catches a login page or the like. Whether an archive holds a
// sound chart is for the renderer's sandbox to find out.
func CheckArchive(archive []byte) error {
	if !bytes.HasPrefix(archive, []byte("\x1f\x8b")) {
		return Failf(ErrNotChart, "the content is not a .tgz archive: publish what helm package makes")
	}
	return nil
}
