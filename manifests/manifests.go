// Package manifests embeds what "espalier init" and "espalier join" install.
package manifests

import "embed"

//go:generate go run ../internal/gencrds crds

// Files holds the folders crds/hub, crds/agent, hub and agent.
//
//go:embed crds hub agent
var Files embed.FS
