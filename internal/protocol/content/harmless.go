package content

import (
	"encoding/json"
	"slices"
	"strings"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// harmlessSettings are for an agent that reads no references, and sees the work before the hub has made it whole again.
// It must never write a stub. It must not update a whole manifest either, for it lacks the true settings, nor let go of that object, as ReadOnly would have it do.
func harmlessSettings(manifests []workv1.Manifest) []workv1.ManifestConfigOption {
	var ofWhole, ofStubs []workv1.ManifestConfigOption
	for _, m := range manifests {
		if read, _, isStub := readStub(m.Raw); isStub {
			read.Metadata = metadata{Namespace: "*", Name: "*"}
			ofStubs = withSetting(ofStubs, read, workv1.UpdateStrategyTypeReadOnly)
			continue
		}
		var head stub
		_ = json.Unmarshal(m.Raw, &head) // No agent applies a manifest without a kind and a name.
		if head.Metadata.Namespace == "" {
			head.Metadata.Namespace = "*"
		}
		ofWhole = withSetting(ofWhole, head, workv1.UpdateStrategyTypeCreateOnly)
	}
	// The first entry that matches counts.
	return slices.Concat(ofWhole, ofStubs)
}

// withSetting adds an entry for each name that the object's resource may have, unless that is there.
func withSetting(configs []workv1.ManifestConfigOption, object stub, strategy workv1.UpdateStrategyType) []workv1.ManifestConfigOption {
	id := manifest.GuessResource(manifest.New(object.APIVersion, object.Kind, object.Metadata.Namespace, object.Metadata.Name, nil))
	resources := []string{id.Resource}
	// The usual guess is wrong for kinds such as Gateway, Elasticsearch and Redis.
	if kind := strings.ToLower(object.Kind); strings.TrimRight(kind, "hsxyz") != kind {
		resources = append(resources, kind, kind+"s", kind+"es")
	}
	for _, id.Resource = range resources {
		if !slices.ContainsFunc(configs, func(c workv1.ManifestConfigOption) bool { return c.ResourceIdentifier == id }) {
			configs = append(configs, workv1.ManifestConfigOption{ResourceIdentifier: id, UpdateStrategy: &workv1.UpdateStrategy{Type: strategy}})
		}
	}
	return configs
}
