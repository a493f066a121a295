//go:build linux

// Package pods runs other projects' programs, unchanged, as the pods that a lab's cluster only simulates.
//
// A container gets its pod's arguments, environment, volumes and service account, and a root folder that holds nothing else.
// Each pod has a network of its own, with no way out but its routes. A suite that uses the package must run under IsolatedMain.
package pods

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/test/harness"
)

const syncEvery = 500 * time.Millisecond

// Image is what a container finds in its root folder. Its programs must be linked statically.
type Image struct {
	// Files has, for each path inside, the file outside.
	Files      map[string]string
	Entrypoint string
}

// Workload is a Deployment whose pods are to run.
type Workload struct {
	Deployment string
	Image      Image
	// Routes are its ways out, besides the one to its own API server.
	Routes []Route
}

// Node runs the pods of some workloads on one cluster.
type Node struct {
	t         testing.TB
	cluster   harness.Cluster
	workloads []Workload
	folder    string

	mu      sync.Mutex
	running map[types.UID]*sandbox
}

// Folder returns the folder that a variable names, after checking that it holds the files. Without them the suite cannot run.
func Folder(variable string, files ...string) string {
	folder := os.Getenv(variable)
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(folder, file)); folder == "" || err != nil {
			fmt.Fprintf(os.Stderr, "this suite needs %s: set %s to the folder with %s\n", file, variable, strings.Join(files, ", "))
			os.Exit(1)
		}
	}
	return folder
}

// Start runs the workloads' pods whenever the cluster has any, until the test ends. Their logs are beside the cluster's.
func Start(t testing.TB, cluster harness.Cluster, workloads ...Workload) *Node {
	n := &Node{t: t, cluster: cluster, workloads: workloads, folder: t.TempDir(), running: map[types.UID]*sandbox{}}
	var loop sync.WaitGroup
	loop.Go(func() { wait.UntilWithContext(t.Context(), n.sync, syncEvery) })
	t.Cleanup(func() {
		loop.Wait()
		n.stopAllBut(nil)
	})
	return n
}

func (n *Node) sync(ctx context.Context) {
	var list corev1.PodList
	if n.cluster.API.List(ctx, &list) != nil {
		return // The API server may be restarting.
	}
	wanted := map[types.UID]bool{}
	for _, pod := range list.Items {
		workload := n.workloadOf(&pod)
		if workload == nil || pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		wanted[pod.UID] = true
		// Like a kubelet, this waits for a pod's Secrets and keeps them current.
		if n.writeVolumes(ctx, &pod) != nil || n.sandboxOf(pod.UID) != nil {
			continue
		}
		started, err := n.start(ctx, &pod, workload)
		if err != nil {
			n.t.Errorf("start pod %s: %v", pod.Name, err)
			continue
		}
		n.mu.Lock()
		n.running[pod.UID] = started
		n.mu.Unlock()
	}
	n.stopAllBut(wanted)
}

func (n *Node) workloadOf(pod *corev1.Pod) *Workload {
	for i, workload := range n.workloads {
		if pod.GenerateName == workload.Deployment+"-"+pod.Labels["pod-template-hash"]+"-" {
			return &n.workloads[i]
		}
	}
	return nil
}

func (n *Node) sandboxOf(uid types.UID) *sandbox {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.running[uid]
}

func (n *Node) stopAllBut(wanted map[types.UID]bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for uid, running := range n.running {
		if !wanted[uid] {
			running.stop()
			delete(n.running, uid)
		}
	}
}

// Log is the path of a container's log.
func (n *Node) Log(deployment, container string) string {
	return n.cluster.Log(lab.Part(deployment + "-" + container))
}
