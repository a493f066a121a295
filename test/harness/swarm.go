package harness

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	addonclient "open-cluster-management.io/api/client/addon/clientset/versioned/typed/addon/v1beta1"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// Swarm is many agents on one hub, each with its own identity and a cluster that exists only in memory.
type Swarm struct {
	// Size is the number of clusters so far, and Parts the processes that their agents run in.
	Size  int
	Parts []lab.Part
	// Others is how many further clusters the hub has that are available.
	Others int

	hub                Cluster
	program, bootstrap string
	clusters           *watchcache.Mirror[*clusterv1.ManagedCluster]
	losses             atomic.Int64
}

// swarmPatience bounds a wait for a whole fleet.
const swarmPatience = 30 * time.Minute

// BuildSwarm compiles the program that NewSwarm takes.
func BuildSwarm(t testing.TB) string {
	t.Helper()
	return Build(t, "pkg/agent/internal/swarm")
}

// AutoAcceptToken makes a join token on Espalier's hub.
func (c Cluster) AutoAcceptToken() string {
	c.t.Helper()
	args, err := c.JoinArgs(c.t.Context(), "--auto-accept", "--ttl", "2h")
	Must(c.t, err)
	return args[slices.Index(args, "--hub-token")+1]
}

// NewSwarm returns one with no clusters. The hub must accept those that come with the token.
func NewSwarm(hub Cluster, program, token string) *Swarm {
	t := hub.t
	t.Helper()
	kubeconfig, err := hublink.Endpoint{Name: hub.Name, Server: hub.Config.Host, CA: hub.Config.CAData}.Kubeconfig(clientcmdapi.AuthInfo{Token: token})
	Must(t, err)
	s := &Swarm{hub: hub, program: program, bootstrap: File(t, "bootstrap", string(kubeconfig))}
	s.clusters = watchcache.NewMirror(clusterclient.NewForConfigOrDie(hub.Config).ManagedClusters(), &clusterv1.ManagedCluster{}, watchcache.Selection{})
	lost := map[string]bool{} // A mirror calls its handler from one goroutine.
	s.clusters.OnChange(func(cluster *clusterv1.ManagedCluster) {
		if ocm.Lost(cluster) && !lost[cluster.Name] {
			s.losses.Add(1)
		}
		lost[cluster.Name] = ocm.Lost(cluster)
	})
	go s.clusters.Run(t.Context())
	return s
}

// GrowTo returns when that many clusters are available and free of taints.
func (s *Swarm) GrowTo(size int) {
	t := s.hub.t
	t.Helper()
	part := lab.Part(fmt.Sprint("swarm-", size))
	Must(t, s.hub.Run(t.Context(), part, s.program, "-bootstrap", s.bootstrap, "-from", fmt.Sprint(s.Size+1), "-to", fmt.Sprint(size)))
	s.Size = size
	s.Parts = append(s.Parts, part)
	awaitAll(t, "clusters that have joined", s.clusters, size+s.Others, func(cluster *clusterv1.ManagedCluster) bool {
		return ocm.Available(cluster) && len(cluster.Spec.Taints) == 0
	})
}

// Losses counts the times that the hub has called a cluster Unknown.
func (s *Swarm) Losses() int {
	return int(s.losses.Load())
}

// Rollout follows one add-on across a Swarm.
type Rollout struct {
	swarm  *Swarm
	works  *watchcache.Mirror[*workv1.ManifestWork]
	addOns *watchcache.Mirror[*addonv1beta1.ManagedClusterAddOn]
}

// Follow watches an add-on, which need not exist yet, until the test ends.
func (s *Swarm) Follow(addOn string) Rollout {
	ctx := s.hub.t.Context()
	config := s.hub.Config
	r := Rollout{
		swarm: s,
		works: watchcache.NewMirror(
			workclient.NewForConfigOrDie(config).ManifestWorks(""),
			&workv1.ManifestWork{},
			watchcache.Selection{Labels: addonv1beta1.AddonLabelKey + "=" + addOn},
		),
		addOns: watchcache.NewMirror(
			addonclient.NewForConfigOrDie(config).ManagedClusterAddOns(""),
			&addonv1beta1.ManagedClusterAddOn{},
			watchcache.Selection{Name: addOn},
		),
	}
	go r.works.Run(ctx)
	go r.addOns.Run(ctx)
	r.works.WaitSynced(ctx)
	r.addOns.WaitSynced(ctx)
	return r
}

// AwaitWorks returns when every cluster has a work that runs the image.
func (r Rollout) AwaitWorks(image string) {
	r.swarm.hub.t.Helper()
	awaitAll(r.swarm.hub.t, "works with "+image, r.works, r.swarm.Size, func(work *workv1.ManifestWork) bool {
		return slices.ContainsFunc(work.Spec.Workload.Manifests, func(m workv1.Manifest) bool { return bytes.Contains(m.Raw, []byte(image)) })
	})
}

// AwaitRunning returns when every work is applied as it now is, and every add-on is available and has its certificate.
func (r Rollout) AwaitRunning() {
	t := r.swarm.hub.t
	size := r.swarm.Size
	t.Helper()
	awaitAll(t, "works that are applied", r.works, size, func(work *workv1.ManifestWork) bool {
		return condition.CurrentlyTrue(work.Status.Conditions, workv1.WorkAvailable, work.Generation)
	})
	awaitAll(t, "add-ons that are available", r.addOns, size, func(addOn *addonv1beta1.ManagedClusterAddOn) bool {
		return meta.IsStatusConditionTrue(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable) &&
			meta.IsStatusConditionTrue(addOn.Status.Conditions, ocm.ConditionCertificateRotated)
	})
}

// AwaitGeneration returns when every cluster's first deploy work has that generation.
func (r Rollout) AwaitGeneration(generation int64) {
	r.swarm.hub.t.Helper()
	awaitAll(r.swarm.hub.t, fmt.Sprint("works of generation ", generation), r.works, r.swarm.Size, func(work *workv1.ManifestWork) bool {
		return work.Generation == generation && strings.HasSuffix(work.Name, "-deploy-0")
	})
}

// AwaitCompleted returns when every add-on says that it runs the configs which its first deploy work has.
func (r Rollout) AwaitCompleted() {
	r.swarm.hub.t.Helper()
	awaitAll(r.swarm.hub.t, "add-ons that have completed", r.addOns, r.swarm.Size, func(addOn *addonv1beta1.ManagedClusterAddOn) bool {
		work, exists := r.works.Get(addOn.Namespace, "addon-"+addOn.Name+"-deploy-0")
		lags := func(config addonv1beta1.ConfigReference) bool {
			applied := config.LastAppliedConfig
			return applied == nil || !strings.Contains(work.Annotations[workv1.ManifestConfigSpecHashAnnotationKey], applied.SpecHash)
		}
		available := meta.IsStatusConditionTrue(addOn.Status.Conditions, addonv1beta1.ManagedClusterAddOnConditionAvailable)
		return exists && available && !slices.ContainsFunc(addOn.Status.ConfigReferences, lags)
	})
}

func awaitAll[T watchcache.Object](t testing.TB, what string, mirror *watchcache.Mirror[T], want int, done func(T) bool) {
	t.Helper()
	Within(t, min(Patience+time.Duration(want)*10*time.Second, swarmPatience), func() error {
		return Equal("the number of "+what, len(slices.DeleteFunc(mirror.List(), func(object T) bool { return !done(object) })), want)
	})
}

// TypicalAddOn is a Deployment, a ServiceAccount and a ConfigMap with a credential for the hub, in the versions that OCM serves too.
// It needs TypicalConfig. With a Placement "default/everywhere" it installs itself.
func TypicalAddOn(name string, placed bool) string {
	const namespace, group = "open-cluster-management-agent-addon", "addon.open-cluster-management.io"
	template := Template(name, "registration: ["+KubeClient("typical")+"]",
		Deployment(namespace, name, "web:{{VERSION}}", 1), ConfigMap(namespace, name, "{{VERSION}}"),
		fmt.Sprintf(`{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: %s, name: %s}}`, namespace, name))
	strategy := "{type: Manual}"
	if placed {
		strategy = "{type: Placements, placements: [{namespace: default, name: everywhere}]}"
	}
	return strings.Join([]string{ConfigMapReader("typical"), strings.Replace(template, "v1beta1", "v1alpha1", 1),
		fmt.Sprintf(`{apiVersion: %[2]s/v1beta1, kind: ClusterManagementAddOn, metadata: {name: %[1]s}, spec: {installStrategy: %[3]s,
 defaultConfigs: [{group: %[2]s, resource: addontemplates, name: %[1]s}, {group: %[2]s, resource: addondeploymentconfigs, namespace: default, name: %[1]s}]}}`, name, group, strategy),
	}, "\n---\n")
}

// TypicalConfig makes a TypicalAddOn run the image "web:VERSION".
func TypicalConfig(name string, version int) string {
	return strings.Replace(
		DeploymentConfig("default", name, fmt.Sprintf(`customizedVariables: [{name: VERSION, value: "%d"}]`, version)),
		"v1beta1",
		"v1alpha1",
		1,
	)
}
