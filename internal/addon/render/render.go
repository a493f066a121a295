// Package render turns an add-on's configs into the manifests for one cluster.
// It reads nothing but its input, so the same input always gives the same output.
package render

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

// Input is all that an add-on's manifests depend on.
type Input struct {
	AddOn   string
	Cluster string
	revision.Content
	// ClusterRegistries is the cluster's image-registries annotation.
	ClusterRegistries string

	// HadValue names the variables that had a value when the add-on was last delivered to the cluster.
	HadValue []string
	// Values are what Content.ValuesFrom holds now.
	Values []values.Layer
	// The rest is for packages and the gardenlet.
	KubeVersion string
	Release     Release
	Facts       GardenletFacts
	// Helm renders the chart, which it adds to the request.
	Helm func(sandbox.Request) (sandbox.Result, error)
}

// NewInput returns the input as far as a cluster and its configs give it.
func NewInput(addOn string, cluster *clusterv1.ManagedCluster, content revision.Content) Input {
	in := Input{AddOn: addOn, Cluster: cluster.Name, Content: content, ClusterRegistries: cluster.Annotations[clusterv1.ClusterImageRegistriesAnnotationKey]}
	if content.Chart != nil {
		in.KubeVersion = cluster.Status.Version.Kubernetes
	}
	return in
}

// Release is one installation or upgrade of a package on a cluster.
type Release struct {
	// Stamp is a keyed hash of its configs and values.
	Stamp string `json:"stamp"`
	// Number is 1 for the installation.
	Number int `json:"number"`
}

// Output is what is delivered to the cluster.
type Output struct {
	Objects []*unstructured.Unstructured
	// Before and After run around the delivery of Objects, and Removal before they go.
	Before, After, Removal []Step
	Configs                []workv1.ManifestConfigOption
	// Namespace is the install namespace, where the add-on's credentials and lease are.
	Namespace string
	// Kept, if set, are the Objects that outlast their works.
	Kept []workv1.OrphaningRule
	// DeleteOption and Executor are the source's own, and may be nil.
	DeleteOption *workv1.DeleteOption
	Executor     *workv1.ManifestWorkExecutor
	// Stamp names a gardenlet's configuration.
	Stamp string
	// Hide are secret texts that an object's status may quote.
	Hide []string
	// Generated is what the chart's next render on this cluster must be given.
	Generated sandbox.Generated
	Remarks

	// Confidential means that its secrets are readable nowhere else, unlike those that are written into a template.
	Confidential bool

	secrecy secrecy
}

// Remarks is what a render has to say about itself. Each list is sorted.
type Remarks struct {
	// Undefined are the variables that were replaced by nothing, and Defined those that were replaced by a value.
	Undefined []string `json:"undefined,omitempty"`
	Defined   []string `json:"defined,omitempty"`
	// Unsupported names what the chart does that cannot work in pull mode.
	Unsupported []string `json:"unsupported,omitempty"`
	// Exposed are the objects whose secrets travel unsealed. The hub fills it in.
	Exposed []string `json:"exposed,omitempty"`
}

// Brief returns as much of the remarks as fits an annotation.
func (r Remarks) Brief() Remarks {
	const most, longest = 12, 300
	cut := func(list []string) (brief []string) {
		for _, item := range list[:min(len(list), most)] {
			brief = append(brief, wording.Shorten(item, longest))
		}
		return brief
	}
	return Remarks{Undefined: r.Undefined, Defined: r.Defined, Unsupported: cut(r.Unsupported), Exposed: cut(r.Exposed)}
}

// Step is hooks that are delivered together.
type Step struct {
	Objects []*unstructured.Unstructured
	// Runs means that they are Jobs or Pods, which must succeed.
	Runs bool
	// Stays means that they are left there until the next release.
	Stays bool
	// Foundation means that they are among the Objects too, and are only made here, for hooks that need them.
	Foundation bool
}

// GardenletFacts are what the deployer has found out in the garden and on the cluster.
type GardenletFacts struct {
	// BackupChecksum follows the Seed's backup Secret.
	BackupChecksum string
	// VirtualGarden means that the cluster hosts the garden.
	VirtualGarden bool
	// Renewals counts the times that the gardenlet had to restart to bootstrap again.
	Renewals int
	// Kubeconfig is the gardenlet's in the bootstrap mode None.
	Kubeconfig []byte
	// HandOver makes the gardenlet take over its own upgrades.
	HandOver bool
}
