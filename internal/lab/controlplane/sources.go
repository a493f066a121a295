package controlplane

import (
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
)

// modules holds the go.mod and go.sum of two modules that exist only to pin a
// build. They have other names because a nested module is not shipped with ours.
//
//go:embed modules
var modules embed.FS

// fetchKubernetes takes programs from the server package, or from the node package that it depends on.
func fetchKubernetes(programs ...string) maker {
	return func(ctx context.Context, scratch, out string) error {
		prefix := filepath.Join(scratch, "env")
		if err := run(
			ctx,
			scratch,
			"micromamba",
			"create",
			"--yes",
			"--quiet",
			"--always-copy",
			"--prefix",
			prefix,
			"--override-channels",
			"--channel",
			"conda-forge",
			"kubernetes-server="+condaVersion,
		); err != nil {
			return err
		}
		for _, program := range programs {
			if err := os.Rename(filepath.Join(prefix, "bin", program), filepath.Join(out, program)); err != nil {
				return err
			}
		}
		return nil
	}
}

func buildEtcd(ctx context.Context, scratch, out string) error {
	return build(ctx, scratch, "etcd", "", filepath.Join(out, "etcd"), "go.etcd.io/etcd/server/v3")
}

func buildEtcdutl(ctx context.Context, scratch, out string) error {
	return build(ctx, scratch, "etcd", "", filepath.Join(out, "etcdutl"), "go.etcd.io/etcd/etcdutl/v3")
}

func buildKubernetes(ctx context.Context, scratch, out string) error {
	const version = " -X k8s.io/component-base/version."
	parts := strings.Split(moduleVersion, ".")
	stamp := version + "gitVersion=v" + moduleVersion + version + "gitMajor=" + parts[0] + version + "gitMinor=" + parts[1]
	return build(ctx, scratch, "kubernetes", stamp, out, "k8s.io/kubernetes/cmd/"+apiServer, "k8s.io/kubernetes/cmd/"+controllerManager)
}

func build(ctx context.Context, scratch, module, linkerFlags, out string, packages ...string) error {
	for _, file := range []string{"go.mod", "go.sum"} {
		data, err := modules.ReadFile("modules/" + module + "." + file + ".txt")
		if err == nil {
			err = os.WriteFile(filepath.Join(scratch, file), data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return run(
		ctx,
		scratch,
		"go",
		append([]string{"build", "-mod=readonly", "-buildvcs=false", "-trimpath", "-ldflags", "-s -w" + linkerFlags, "-o", out}, packages...)...)
}

func run(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s failed: %w\n%s", program, err, wording.Shorten(string(output), 2000))
	}
	return nil
}
