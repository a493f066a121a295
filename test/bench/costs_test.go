//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// cpuWithEndedChildren is the CPU time of parts and of the processes that they started, such as those in which Espalier's hub renders charts.
// It waits for those to end, because the kernel adds their time to their parent's only then.
func cpuWithEndedChildren(t *testing.T, on Cluster, parts ...lab.Part) time.Duration {
	t.Helper()
	// Linux reports CPU time in hundredths of a second.
	const tick = 10 * time.Millisecond
	var children time.Duration
	for _, part := range parts {
		on.Await(func() error { return hasNoChildProcess(on.PID(part)) })
		process, err := procfs.NewProc(on.PID(part))
		Must(t, err)
		stat, err := process.Stat()
		Must(t, err)
		children += time.Duration(stat.CUTime+stat.CSTime) * tick
	}
	return on.Usage(parts...).CPU + children
}

// peakMiB is the most that a part has had in memory at once.
func peakMiB(t *testing.T, on Cluster, part lab.Part) float64 {
	t.Helper()
	process, err := procfs.NewProc(on.PID(part))
	Must(t, err)
	status, err := process.NewStatus()
	Must(t, err)
	return float64(status.VmHWM) / (1 << 20)
}

func hasNoChildProcess(parent int) error {
	processes, err := procfs.AllProcs()
	if err != nil {
		return err
	}
	for _, process := range processes {
		// A process that cannot be read has just ended.
		if stat, err := process.Stat(); err == nil && stat.PPID == parent {
			return fmt.Errorf("process %d still has the child %d", parent, stat.PID)
		}
	}
	return nil
}

// bytesByResource has a size for each resource, by the name under which the API server stores it.
type bytesByResource map[string]int

// minus leaves out the resources whose size is the same.
func (b bytesByResource) minus(earlier bytesByResource) bytesByResource {
	difference := maps.Clone(b)
	for resource, size := range earlier {
		difference[resource] -= size
	}
	maps.DeleteFunc(difference, func(_ string, size int) bool { return size == 0 })
	return difference
}

func (b bytesByResource) total() int {
	sum := 0
	for _, size := range b {
		sum += size
	}
	return sum
}

// liveBytesByResource adds up the current keys and values in a cluster's etcd. Unlike the size of etcd's file, that does not depend on compaction.
// Events are left out, as in a Tally, because they expire.
func liveBytesByResource(t *testing.T, on Cluster) bytesByResource {
	t.Helper()
	const prefix = "/registry/"
	// A range ends before the first key that lacks the prefix, and "0" follows "/".
	query, err := json.Marshal(map[string][]byte{"key": []byte(prefix), "range_end": []byte("/registry0")})
	Must(t, err)
	var answer struct {
		KVs []struct{ Key, Value []byte }
	}
	askEtcd(t, on, "/v3/kv/range", query, &answer)

	sizes := bytesByResource{}
	for _, pair := range answer.KVs {
		path := strings.Split(strings.TrimPrefix(string(pair.Key), prefix), "/")
		resource := path[0]
		// A custom resource is stored below its group.
		if strings.Contains(resource, ".") {
			resource = path[1] + "." + path[0]
		}
		sizes[resource] += len(pair.Key) + len(pair.Value)
	}
	delete(sizes, "events")
	return sizes
}

// etcdMB is the size of etcd's file, which is what counts against its quota. It holds old versions until they are compacted, and never shrinks.
func etcdMB(t *testing.T, on Cluster) float64 {
	t.Helper()
	var status struct {
		DBSize int64 `json:"dbSize,string"`
	}
	askEtcd(t, on, "/v3/maintenance/status", []byte("{}"), &status)
	return float64(status.DBSize) / 1e6
}

func askEtcd[Answer any](t *testing.T, on Cluster, path string, query []byte, answer *Answer) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, on.EtcdURL()+path, bytes.NewReader(query))
	Must(t, err)
	response, err := http.DefaultClient.Do(request)
	Must(t, err)
	defer func() { _ = response.Body.Close() }()
	Must(t, Equal("the status of etcd's answer", response.StatusCode, http.StatusOK))
	Must(t, json.NewDecoder(response.Body).Decode(answer))
}
