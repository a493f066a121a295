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
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Renderer turns one kind of source into manifests. Each has a folder below this one, and stands in the list in renderers.
type Renderer interface {
	// Takes reports whether the configs name a source of its kind.
	Takes(content revision.Content) bool
	// Render reads nothing but its input. No error may quote a value from a Secret.
	Render(in Input) (Output, error)
}

// Input is all that an add-on's manifests depend on.
type Input struct {
	AddOn   string
	Cluster string
	revision.Content
	// ClusterRegistries is the cluster's image-registries annotation.
	ClusterRegistries string

	// HadValue names the variables that had a value when the add-on was last delivered to the cluster.
	HadValue []string
	// SilentStamp is the stamp of a delivered gardenlet whose exits are not quoted. It is not restarted just for that.
	SilentStamp string
	// Values are what Content.ValuesFrom holds now.
	Values []values.Layer
	// ClusterFacts is nil unless those values ask for some.
	ClusterFacts *values.ClusterFacts
	// The rest is for packages and the gardenlet.
	KubeVersion string
	Release     state.Release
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
	// Version is that of a source without a chart, if it has one.
	Version string
	// Stamp names a gardenlet's configuration.
	Stamp string
	// QuotesExits means that a gardenlet's pods let the agent quote why they exit.
	QuotesExits bool
	// Hide are secret texts that an object's status may quote.
	Hide []string
	// Generated is what the chart's next render on this cluster must be given.
	Generated sandbox.Generated
	state.Remarks

	// Confidential means that its secrets are readable nowhere else, unlike those that are written into a template.
	Confidential bool

	secrecy secrecy
}

// Step is hooks that are delivered together.
type Step struct {
	Objects []*unstructured.Unstructured
	// Work is the name of their work, if that must be a certain one.
	Work string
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
