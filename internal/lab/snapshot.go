package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"

	"github.com/espalier-fleet/espalier/internal/lab/controlplane"
)

// Snapshot writes what "etcdctl snapshot save" would.
func (c *Cluster) Snapshot(ctx context.Context, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcd+"/v3/maintenance/snapshot", strings.NewReader("{}"))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("take a snapshot of %s: %w", c.Name, err)
	}
	defer func() { _ = response.Body.Close() }()
	var snapshot []byte
	for parts := json.NewDecoder(response.Body); ; {
		var part struct{ Result *struct{ Blob []byte } }
		switch err := parts.Decode(&part); {
		case errors.Is(err, io.EOF):
			return writeFile(path, snapshot)
		case err != nil:
			return fmt.Errorf("read the snapshot of %s: %w", c.Name, err)
		case part.Result == nil:
			return fmt.Errorf("the etcd of %s gave no snapshot: see %s", c.Name, c.Log(Etcd))
		}
		snapshot = append(snapshot, part.Result.Blob...)
	}
}

// Restore kills the API server and etcd, runs "etcdutl snapshot restore" with
// further flags, and returns when both are back. Other parts keep running.
func (c *Cluster) Restore(ctx context.Context, snapshot string, flags ...string) error {
	etcdutl, err := controlplane.FindEtcdutl(ctx, c.lab.options.Progress)
	if err != nil {
		return err
	}
	if err := errors.Join(c.Stop(APIServer), c.Stop(Etcd), os.RemoveAll(c.path("etcd"))); err != nil {
		return err
	}
	args := []string{
		"snapshot",
		"restore",
		snapshot,
		"--data-dir=" + c.path("etcd"),
		"--initial-advertise-peer-urls=" + c.etcdPeer,
		"--initial-cluster=default=" + c.etcdPeer,
	}
	if output, err := exec.CommandContext(ctx, etcdutl, append(args, flags...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("restore %s from %s: %w\n%s", c.Name, snapshot, err, output)
	}
	return errors.Join(c.Start(ctx, Etcd), c.Start(ctx, APIServer))
}
