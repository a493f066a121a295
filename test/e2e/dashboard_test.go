package e2e

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestDashboardFollowsTheFleetWithTheRightToRead(t *testing.T) {
	hub, _ := Shared(t)
	watcher := hub.KubeconfigOf("watcher")
	hub.EspalierFails([]string{"dashboard", "--port", "0", "--kubeconfig", watcher}, `"watcher" cannot list`)
	hub.Peer("edge-1").EspalierFails([]string{"dashboard", "--port", "0"}, "is not a hub")
	hub.Apply(
		Grant(
			"watcher",
			"watcher",
			`{apiGroups: [cluster.open-cluster-management.io, addon.open-cluster-management.io, work.open-cluster-management.io, fleet.espalier.dev, coordination.k8s.io],
 resources: ["*"], verbs: [get, list, watch]}`,
		),
	)
	hub.Await(func() error { _, err := hub.AsUser("watcher").Get("managedclusters/edge-1"); return err })
	address, _ := hub.Dashboard("--kubeconfig", watcher)
	rest, onLoopback := strings.CutPrefix(address, "http://127.0.0.1:")
	port, _, _ := strings.Cut(rest, "/")
	Must(t, Equal("that "+address+" is on loopback", onLoopback, true))
	hub.EspalierFails([]string{"dashboard", "--port", port}, "in use", "--port")

	Must(t, Mentions(fetch(t, "http://127.0.0.1:"+port+"/api/fleet", ""), "open the whole address"))
	cell := func(want string) func() error {
		return func() error {
			var picture struct {
				AddOns   []struct{ Name string }
				Clusters []struct{ Name, Cells string }
			}
			Must(t, json.Unmarshal([]byte(fetch(t, address+"api/fleet", "")), &picture))
			got := ""
			column := slices.Index(picture.AddOns, struct{ Name string }{"watched"})
			for _, cluster := range picture.Clusters {
				if cluster.Name == "edge-1" && column >= 0 {
					got = cluster.Cells[column : column+1]
				}
			}
			return Equal("the cell", got, want)
		}
	}
	Must(t, Mentions(fetch(t, address, ""), "<title>Espalier</title>"))
	Must(t, Mentions(fetch(t, address+"api/fleet", "elsewhere.example"), "only as localhost"))

	hub.Apply(CMA("watched", ""))
	hub.Await(cell("."))
	hub.Apply(enabled("edge-1", "watched", ""))
	hub.Await(cell("D"))
	Must(t, Mentions(fetch(t, address+"api/why?cluster=edge-1&addon=watched", ""), `"cause":{"step":"config"`, "AddOnTemplate watched does not exist"))
	hub.Apply(Template("watched", "", ConfigMap("default", "watched", "v")))
	hub.Await(cell("A"))
	hub.Delete("clustermanagementaddons/watched")
}
