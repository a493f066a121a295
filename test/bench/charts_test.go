//go:build bench

package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/lab"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	. "github.com/espalier-fleet/espalier/test/harness"
)

var largeFleetCharts = flag.String("charts", "external-dns,cert-manager,kueue", "the charts in CHARTS that the large fleet gets")

const everywhere = "installStrategy: {type: Placements, placements: [{namespace: default, name: everywhere}]}"

// chartFile skips the test if there is no folder of charts.
func chartFile(t *testing.T, name string) string {
	folder := os.Getenv("CHARTS")
	if folder == "" {
		t.Skip("skipping, because it needs charts: set CHARTS to a folder as CONTRIBUTING.md describes")
	}
	return filepath.Join(folder, name)
}

// valuesOf are empty for a chart without a file of values.
func valuesOf(t *testing.T, chart string) common.Values {
	values, err := common.ReadValuesFile(chartFile(t, chart+".values.yaml"))
	if os.IsNotExist(err) {
		return common.Values{}
	}
	Must(t, err)
	return values
}

// chartChange is one install or update of a chart on a whole swarm.
type chartChange struct {
	column, what string
	chart        string
	values       common.Values
	// generation is the one that it gives the works: 1 for an install.
	generation int64
}

// TestARealChartOn200 compares cert-manager with the small add-on, in one run and on one hub.
func TestARealChartOn200(t *testing.T) {
	chartFile(t, "")
	results := newTable(t)
	program := BuildSwarm(t)
	for _, variant := range []struct{ column, cluster string }{{"Equal values", "any"}, {"A value differs", "{{CLUSTER_NAME}}"}} {
		t.Run(variant.column, func(t *testing.T) {
			column := variant.column
			hub := espalier.install(t)
			swarm := NewSwarm(hub.Cluster, program, hub.token)
			swarm.GrowTo(200)
			hub.Await(hub.Has("placements/default/everywhere", ".status.numberOfSelectedClusters", "200"))
			hub.Meter().Settled(quiet)
			results.add(column, "Before: etcd, MB", etcdMB(t, hub.Cluster))
			memoryBefore := hub.Usage(lab.APIServer, lab.Etcd).AnonymousMiB

			steps := []string{"An install", "An update"}
			var written []time.Duration
			for i, what := range steps {
				values := valuesOf(t, certManager)
				values["podLabels"] = map[string]any{"cluster": variant.cluster, "version": fmt.Sprint(i + 1)}
				written = append(written, hub.rollOutChart(t, results, swarm, chartChange{column, what, certManager, values, int64(i + 1)}))
				results.add(column, what+": API server and etcd have grown by, MiB", hub.Usage(lab.APIServer, lab.Etcd).AnonymousMiB-memoryBefore)
			}
			for i, what := range steps {
				var small []time.Duration
				for run := range runs {
					small = append(small, hub.rollOut(results, column, what+" of the small add-on", swarm, fmt.Sprint("typical-", run), i+1))
				}
				slices.Sort(small)
				results.add(column, what+": all works written, as a multiple of the small add-on", float64(written[i])/float64(small[runs/2]))
			}
		})
	}
}

// TestALargeFleetWithCharts installs one real chart after another, each on all clusters at once.
func TestALargeFleetWithCharts(t *testing.T) {
	chartFile(t, "")
	results := newTable(t)
	metrics := NewMetrics(t)
	hub := contender{flags: []string{fmt.Sprint("--lease-duration=", *lease), metrics.Flag()}}.install(t)
	swarm := NewSwarm(hub.Cluster, BuildSwarm(t), hub.token)
	swarm.GrowTo(*largest)
	hub.Meter().Settled(quiet)
	const whole = "The whole fleet"
	results.add(whole, "Before: etcd, MB", etcdMB(t, hub.Cluster))
	results.add(whole, "Before: live data in etcd, MB", float64(liveBytesByResource(t, hub.Cluster).total())/1e6)
	charts := strings.Split(*largeFleetCharts, ",")
	for _, chart := range charts {
		hub.rollOutChart(t, results, swarm, chartChange{chart, "An install", chart, valuesOf(t, chart), 1})
		results.add(chart, "The hub's peak so far, with its program's file, MiB", peakMiB(t, hub.Cluster, lab.Espalier))
		results.add(chart, "Clusters ever called Unknown", float64(swarm.Losses()))
		results.print() // The next chart takes long.
	}

	own := hub.Usage(lab.Espalier)
	server := hub.Usage(lab.APIServer, lab.Etcd)
	timing.Pause(t.Context(), *idle)
	results.add(whole, "Idle: hub, cores", float64(hub.Usage(lab.Espalier).CPU-own.CPU)/float64(*idle))
	results.add(whole, "Idle: API server and etcd, cores", float64(hub.Usage(lab.APIServer, lab.Etcd).CPU-server.CPU)/float64(*idle))
	for _, part := range []lab.Part{lab.Espalier, lab.APIServer, lab.Etcd} {
		results.add(whole, fmt.Sprintf("Idle: %s, MiB", part), hub.Usage(part).AnonymousMiB)
	}
	hub.restart(t, results, whole, swarm, metrics.From(hub.Cluster), len(charts))
	results.add(whole, "At the end: etcd, MB", etcdMB(t, hub.Cluster))
	results.add(whole, "At the end: live data in etcd, MB", float64(liveBytesByResource(t, hub.Cluster).total())/1e6)
}

// rollOutChart is rollOut for a chart.
func (s site) rollOutChart(t *testing.T, results *table, swarm *Swarm, change chartChange) time.Duration {
	archive, err := os.ReadFile(chartFile(t, change.chart+".tgz"))
	Must(t, err)
	values, err := json.Marshal(change.values)
	Must(t, err)
	add := func(row string, sample float64) { results.add(change.column, change.what+": "+row, sample) }
	rollout := swarm.Follow(change.chart)
	meter := s.Meter()
	agents := s.Audit(AnyAgentUser)
	etcdBefore := etcdMB(t, s.Cluster)
	hubBefore := cpuWithEndedChildren(t, s.Cluster, s.parts...)
	serverBefore := s.Usage(lab.APIServer, lab.Etcd).CPU
	swarmBefore := s.Usage(swarm.Parts...).CPU

	started := time.Now()
	addOnPackage := Package("default", change.chart, fmt.Sprintf("%s, valuesFrom: [{inline: %s}]", HeldChart(change.chart), values))
	if change.generation == 1 {
		s.Apply(ChartHolder(change.chart, archive), addOnPackage, PackageDefinition(change.chart, everywhere))
	} else {
		s.Apply(addOnPackage)
	}
	rollout.AwaitGeneration(change.generation)
	written := time.Since(started)
	add("all works written, s", written.Seconds())
	rollout.AwaitCompleted()
	add("running everywhere, s", time.Since(started).Seconds())

	results.addRequests(change.column, change.what, meter.Settled(quiet), swarm.Size)
	add("hub CPU with its renderers, s", (cpuWithEndedChildren(t, s.Cluster, s.parts...) - hubBefore).Seconds())
	add("API server and etcd CPU, s", (s.Usage(lab.APIServer, lab.Etcd).CPU - serverBefore).Seconds())
	add("CPU of the agents and their simulated clusters, s", (s.Usage(swarm.Parts...).CPU - swarmBefore).Seconds())
	add("hub, MiB", s.Usage(s.parts...).AnonymousMiB)
	add("etcd afterwards, MB", etcdMB(t, s.Cluster))
	add("etcd has grown by, MB", etcdMB(t, s.Cluster)-etcdBefore)

	ofChart := client.MatchingLabels{addonv1beta1.AddonLabelKey: change.chart}
	lastCluster := fmt.Sprintf("manifestworks/sim-%05d", swarm.Size)
	add("one cluster's works with their status, KB", jsonKB(t, s.List(lastCluster, ofChart)...))
	stored := s.List(fleet.SharedContentResource, ofChart)
	add("shared content, KB", jsonKB(t, stored...))
	add("content that an agent reads, KB", contentReadKB(t, agents(), stored)/float64(swarm.Size))
	return written
}

func jsonKB(t *testing.T, objects ...unstructured.Unstructured) float64 {
	size := 0
	for i := range objects {
		encoded, err := objects[i].MarshalJSON()
		Must(t, err)
		size += len(encoded)
	}
	return float64(size) / 1e3
}

// contentReadKB adds up the answers to the requests for content.
func contentReadKB(t *testing.T, requests []Request, stored []unstructured.Unstructured) (total float64) {
	sizes := map[string]float64{}
	for _, object := range stored {
		sizes[object.GetName()] = jsonKB(t, object)
	}
	for _, request := range requests {
		if request.ObjectRef.Resource == fleet.SharedContentResource {
			total += sizes[request.ObjectRef.Name]
		}
	}
	return total
}
