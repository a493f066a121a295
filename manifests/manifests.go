// Package manifests embeds what "espalier init" and "espalier join" install.
package manifests

import "embed"

// Files holds, for hub and agent each, a folder with what the program always
// needs, one with what runs it as a pod, and its CRDs. The folders that end in
// -operator are for a pod that looks after its own installation.
//
//go:embed crds hub hub-pod hub-operator agent agent-pod agent-operator agent-hosted
var Files embed.FS
