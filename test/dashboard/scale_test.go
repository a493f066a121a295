//go:build dashboard

package dashboard

import (
	"flag"
	"fmt"
	"io/fs"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/manifests"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

const clusters = 2000

var addOns = flag.Int("addons", 5, "how many add-ons each cluster of the large fleet has")

// largeFleet is an API server with a fleet's objects, and no hub or agent to change them.
func largeFleet(t *testing.T) Cluster {
	hub := NewLab(t, lab.Options{}).Add(lab.HubName)[0]
	hub.Kill(lab.ControllerManager)
	files, err := fs.Glob(manifests.Files, "crds/hub/*")
	Must(t, err)
	for _, file := range nonempty.Slice(t, files) {
		text, err := manifests.Files.ReadFile(file)
		Must(t, err)
		var crd apiextensionsv1.CustomResourceDefinition
		Must(t, yaml.Unmarshal(text, &crd))
		// So one write makes an object with its status.
		for i := range crd.Spec.Versions {
			crd.Spec.Versions[i].Subresources = nil
		}
		crd.Spec.Conversion = nil
		Must(t, hub.API.Create(t.Context(), &crd))
		hub.Await(hub.Condition("customresourcedefinitions/"+crd.Name, "Established=True"))
	}
	for j := range *addOns {
		hub.Apply(CMA(fmt.Sprint("web-", j), ""))
	}
	writers, ctx := errgroup.WithContext(t.Context())
	writers.SetLimit(8)
	for i := range clusters {
		writers.Go(func() error {
			for _, object := range objectsOf(i) {
				if err := hub.API.Create(ctx, object); err != nil {
					return err
				}
			}
			return nil
		})
	}
	Must(t, writers.Wait())
	return hub
}

// objectsOf gives every hundredth cluster a degraded add-on.
func objectsOf(i int) []client.Object {
	name := fmt.Sprintf("edge-%04d", i)
	cluster := &clusterv1.ManagedCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       clusterv1.ManagedClusterSpec{HubAcceptsClient: true, LeaseDurationSeconds: 3600},
	}
	cluster.Status.Version.Kubernetes = "v1.34.3"
	for _, kind := range []string{clusterv1.ManagedClusterConditionHubAccepted, clusterv1.ManagedClusterConditionJoined, Available} {
		condition.Set(&cluster.Status.Conditions, 1, condition.True(kind, "Staged", ""))
	}
	objects := []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		cluster,
		&coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: ocm.ClusterLease},
			Spec:       coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro())},
		},
	}
	for j := range *addOns {
		addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: name, Name: fmt.Sprint("web-", j)}}
		condition.Set(
			&addOn.Status.Conditions,
			1,
			condition.True("Configured", "Staged", ""),
			condition.True("ManifestApplied", "Staged", ""),
			condition.True("Available", "Staged", ""),
		)
		if i%100 == 99 && j == 1 {
			condition.Set(&addOn.Status.Conditions, 1, condition.True("Degraded", "WorkloadFailed", "it is past its progress deadline"))
		}
		objects = append(objects, addOn)
	}
	return objects
}

// measure reports the median time of a statement with the layout that follows, and bounds the
// page's CPU time for it, which a busy machine hardly changes. i counts its runs.
func (b *browser) measure(what, statement string) {
	b.t.Helper()
	before := b.busy()
	median, err := strconv.ParseFloat(b.eval(`(async () => {
  const times = [], grid = document.getElementById('grid'), filter = document.getElementById('filter');
  for (let i = 0; i < 21; i++) {
    await new Promise(requestAnimationFrame);
    const started = performance.now();
    `+statement+`;
    grid.offsetHeight;
    times.push(performance.now() - started);
  }
  return times.sort((a, b) => a - b)[10];
})()`), 64)
	Must(b.t, err)
	cpu := (b.busy() - before) / 21
	fmt.Printf("%-44s median %6.1f ms   page's CPU %5.1f ms   n=21\n", what, median, cpu.Seconds()*1000)
	if limit := 100 * time.Millisecond; cpu > limit {
		b.t.Errorf("%s took %s of CPU, want at most %s", what, cpu, limit)
	}
}

func TestThePageStaysQuickAt2000Clusters(t *testing.T) {
	hub := largeFleet(t)
	b := newBrowser(t)
	started := time.Now()
	address, _ := hub.Dashboard()
	fmt.Printf("%-44s %13.0f ms\n", "Command started to address printed", time.Since(started).Seconds()*1000)
	started = time.Now()
	b.open(address)
	b.shows("#totals", "2,000 of 2,000 clusters available", "20 clusters to look at")
	fmt.Printf("%-44s %13.0f ms\n", "Page opened to grid shown", time.Since(started).Seconds()*1000)

	b.measure("The fleet fetched", `await (await fetch('api/fleet')).json()`)
	b.measure("A cell diagnosed", `await (await fetch('api/why?cluster=edge-0099&addon=web-1')).json()`)
	b.measure("A jump to other rows", `grid.scrollTop = 3000 * i; grid.dispatchEvent(new Event('scroll'))`)
	b.measure("A change of the filter", `filter.value = i % 2 ? 'degraded' : ''; filter.dispatchEvent(new Event('input'))`)
	b.holds(`document.querySelectorAll('#rows .row').length < 60`, "true")

	b.filter("")
	b.press("n", "n")
	b.shows("#why", "edge-0199 / web-1", "past its progress deadline")
	b.holds(
		`((r) => document.elementFromPoint(r.x + 5, r.y + 5).closest('[data-cluster]').dataset.cluster)(document.getElementById('cursor').getBoundingClientRect())`,
		"edge-0199",
	)
	b.screenshot("large")
	b.click("#troubled")
	b.shows("#shown", "20 of 2,000 clusters")

	for _, args := range [][]string{{"why", "edge-0099/web-1"}, {"why"}} {
		started = time.Now()
		out := hub.Espalier(args...)
		fmt.Printf("%-44s %13.0f ms\n", fmt.Sprint("espalier ", args), time.Since(started).Seconds()*1000)
		Must(t, Mentions(out, "edge-0099/web-1 is stuck"))
		if len(args) == 1 {
			Must(t, Mentions(out, "Likewise on edge-0199", "and 14 more"))
		}
	}
}
