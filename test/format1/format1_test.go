package format1

import (
	"strings"
	"testing"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	"k8s.io/apimachinery/pkg/types"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// The formats whose readers are private are tested beside those, also in files named format1_test.go.

func TestTodaysTypesHoldEveryStoredField(t *testing.T) {
	kinds := scheme.New()
	for _, recording := range []Recording{Hub, Edge, Joining, BeforeRekey} {
		t.Run(string(recording), func(t *testing.T) {
			for _, object := range recording.Objects(t) {
				typed, err := kinds.New(object.GroupVersionKind())
				if err == nil {
					err = decode(object, typed)
				}
				if err != nil {
					t.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
				}
			}
		})
	}
}

func TestAStoredRequestProvesItsAgent(t *testing.T) {
	csr := Get[certificatesv1.CertificateSigningRequest](t, Joining, "")
	made := csr.CreationTimestamp.Time
	request, err := join.Check(csr, &join.Token{UID: types.UID(csr.Spec.UID), Expires: made.Add(time.Hour)}, made)
	Must(t, err)
	Equal(t, "the agent", request.Agent.Name, Agent)
	Equal(t, "whether it is proven", request.Proven, true)
}

func TestAPinnedSealingKeyIsStillTrusted(t *testing.T) {
	trust := seal.TrustOf(Get[clusterv1.ManagedCluster](t, Hub, "/edge-1"))
	if trust.Pinned == nil || trust.Offered == nil {
		t.Fatalf("a key is missing in %+v", trust)
	}
	Equal(t, "the pinned key", trust.Pinned.ID(), SealingKey)
	Equal(t, "the offered key", trust.Offered.ID(), SealingKey)
	Equal(t, "the key to pin anew", trust.Pin, "")
}

// contentOf follows a revision on an add-on of edge-1 to its snapshots.
func contentOf(t *testing.T, addOn string, annotation state.Value[state.Revision]) revision.Content {
	t.Helper()
	stored := Read(t, annotation, Get[addonv1beta1.ManagedClusterAddOn](t, Hub, "edge-1/"+addOn))
	content, err := revision.Compose(stored.Configs, func(c state.PinnedConfig) (revision.Content, error) {
		snapshot, err := revision.ReadSnapshot(t.Context(), Hub.Client(t), addOn, c)
		if err != nil {
			return revision.Content{}, err
		}
		return revision.Decode(c, snapshot)
	})
	Must(t, err)
	return content
}

func TestAStoredRevisionIsRead(t *testing.T) {
	got := Read(t, state.AdmittedRevision, Get[addonv1beta1.ManagedClusterAddOn](t, Hub, "edge-1/shop"))
	config := addonv1beta1.AddOnConfig{ConfigGroupResource: revision.Packages(), ConfigReferent: addonv1beta1.ConfigReferent{Namespace: "default", Name: "shop"}}
	Equal(t, "the revision", got, &state.Revision{
		Configs: []state.PinnedConfig{{AddOnConfig: config, SpecHash: "7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3"}},
		Stored:  true, From: "fleet/edge", Since: time.Date(2026, 12, 29, 20, 10, 11, 0, time.UTC),
	})
	Equal(t, "its ID", got.ID(), "13d7e5ac7f")
}

// A config whose hash changed with an upgrade would be rolled out again.
func TestAStoredConfigKeepsItsHash(t *testing.T) {
	for _, addOn := range []string{"database", "shop", "gardenlet"} {
		t.Run(addOn, func(t *testing.T) {
			stored := Read(t, state.AdmittedRevision, Get[addonv1beta1.ManagedClusterAddOn](t, Hub, "edge-1/"+addOn)).Configs[0]
			config, err := revision.ReadConfig(t.Context(), Hub.Client(t), stored.AddOnConfig)
			Must(t, err)
			_, hash, err := revision.Take(config)
			Must(t, err)
			Equal(t, "the hash of "+addOn, hash, stored.SpecHash)
		})
	}
}

func TestStoredSnapshotsOfTemplatesOpen(t *testing.T) {
	for image, annotation := range map[string]state.Value[state.Revision]{"public/gateway:2": state.AdmittedRevision, "public/gateway:1": state.LastGoodRevision} {
		t.Run(image, func(t *testing.T) {
			content := contentOf(t, "gateway", annotation)
			manifests := content.Template.AgentSpec.Workload.Manifests
			if len(manifests) != 2 || !strings.Contains(string(manifests[1].Raw), image) {
				t.Errorf("%s does not lead to a claim and a Deployment of %s: %v", annotation, image, manifests)
			}
			Equal(t, "the bundle's mirrors", content.Mirrors, []addonv1beta1.ImageMirror{{Source: "public", Mirror: "mirror"}})
		})
	}
}

func TestStoredSnapshotsLeadToTheirCharts(t *testing.T) {
	for version, annotation := range map[string]state.Value[state.Revision]{"1.1.0": state.AdmittedRevision, "1.0.0": state.LastGoodRevision} {
		t.Run(version, func(t *testing.T) {
			content := contentOf(t, "shop", annotation)
			Equal(t, "the chart's version", content.Chart.Version, version)
			Equal(t, "the install namespace", content.Package.InstallNamespace, "shop")
			archive, err := chartstore.Get(t.Context(), Hub.Client(t), content.Chart)
			Must(t, err)
			Equal(t, "the archive's sum", chartstore.Sum(archive), content.Chart.Archive)
		})
	}
}

func TestAStoredMembershipIsRead(t *testing.T) {
	addOn := Get[addonv1beta1.ManagedClusterAddOn](t, Hub, "edge-1/network")
	bundle, _ := membership.Owner(addOn)
	Equal(t, "the owner", bundle, client.ObjectKey{Namespace: "fleet", Name: "platform"})
	member := Read(t, state.Membership, addOn)
	Equal(t, "who needs it", member.NeededBy, []string{"gateway"})
	Equal(t, "whether it is an orphan", member.Orphan, true)
	Equal(t, "the bundle's configs", member.Configs, addOn.Spec.Configs)
	Equal(t, "their number", len(member.Configs), 1)
}

func TestTheStoredAgentImageIsRead(t *testing.T) {
	flags, err := steps.AgentFlags(t.Context(), Hub.Client(t))
	Must(t, err)
	Equal(t, "the flags of a join command", flags, []string{"--image", "registry.example/espalier-agent:1"})
}
