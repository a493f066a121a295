package e2e

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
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
	hub.Apply(Grant("watcher", "watcher", `{apiGroups: [cluster.open-cluster-management.io, addon.open-cluster-management.io, work.open-cluster-management.io, fleet.espalier.dev, coordination.k8s.io],
 resources: ["*"], verbs: [get, list, watch]}`))
	hub.Await(func() error { _, err := hub.AsUser("watcher").Get("managedclusters/edge-1"); return err })
	address, _ := hub.Dashboard("--kubeconfig", watcher)
	port, onLoopback := strings.CutPrefix(strings.TrimSuffix(address, "/"), "http://127.0.0.1:")
	Must(t, Equal("that "+address+" is on loopback", onLoopback, true))
	hub.EspalierFails([]string{"dashboard", "--port", port}, "in use", "--port")

	get := func(path, host string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+path, nil)
		Must(t, err)
		request.Host = host
		response, err := http.DefaultClient.Do(request)
		Must(t, err)
		body, err := io.ReadAll(response.Body)
		Must(t, errors.Join(err, response.Body.Close()))
		return string(body)
	}
	cell := func(want string) func() error {
		return func() error {
			var picture struct {
				AddOns   []struct{ Name string }
				Clusters []struct{ Name, Cells string }
			}
			Must(t, json.Unmarshal([]byte(get("api/fleet", "")), &picture))
			got, column := "", slices.Index(picture.AddOns, struct{ Name string }{"watched"})
			for _, cluster := range picture.Clusters {
				if cluster.Name == "edge-1" && column >= 0 {
					got = cluster.Cells[column : column+1]
				}
			}
			return Equal("the cell", got, want)
		}
	}
	Must(t, Mentions(get("", ""), "<title>Espalier</title>"))
	Must(t, Mentions(get("api/fleet", "elsewhere.example"), "only as localhost"))

	hub.Apply(Definition("watched", ""))
	hub.Await(cell("."))
	hub.Apply(enabled("edge-1", "watched", ""))
	hub.Await(cell("D"))
	Must(t, Mentions(get("api/why?cluster=edge-1&addon=watched", ""), `"cause":{"step":"config"`, "AddOnTemplate watched does not exist"))
	hub.Apply(Template("watched", "", ConfigMap("default", "watched", "v")))
	hub.Await(cell("A"))
	hub.Delete("clustermanagementaddons/watched")
}
