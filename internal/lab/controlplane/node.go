package controlplane

import (
	"context"
	"io"
	"path/filepath"
)

// NodeVersion is that of the NodePrograms. As the value of VersionVariable, it gives a control plane to match.
const NodeVersion = condaVersion

// NodePrograms are the paths of what a cluster with a real node needs beside its Programs.
type NodePrograms struct {
	Kubelet, Proxy, Scheduler string
}

// FindNode is Find for the NodePrograms, which only conda-forge supplies.
func FindNode(ctx context.Context, progress io.Writer) (NodePrograms, error) {
	const kubelet, proxy, scheduler = "kubelet", "kube-proxy", "kube-scheduler"
	f, err := newFinder(progress)
	if err != nil {
		return NodePrograms{}, err
	}
	folder, err := f.cached(
		ctx,
		"kubernetes-node-"+NodeVersion,
		"the node programs of Kubernetes "+NodeVersion+" from conda-forge",
		"some seconds",
		fetchKubernetes(kubelet, proxy, scheduler),
	)
	if err != nil {
		return NodePrograms{}, err
	}
	return NodePrograms{Kubelet: filepath.Join(folder, kubelet), Proxy: filepath.Join(folder, proxy), Scheduler: filepath.Join(folder, scheduler)}, nil
}
