//go:build nodes && linux

package nodes

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/espalier-fleet/espalier/test/harness"
)

// store holds the images of this run by name.
var store struct {
	sync.Mutex
	images map[string]Image
}

func storePath(name string) string { return filepath.Join(os.TempDir(), "images", name) }

// provide returns the image of that name, after calling create if this run does not have it yet.
func provide(t testing.TB, name string, create func(ctx context.Context, name string) error) Image {
	t.Helper()
	store.Lock()
	defer store.Unlock()
	if image, found := store.images[name]; found {
		return image
	}
	if store.images == nil {
		// By default buildah keeps a lock among the host's network settings.
		harness.Must(t, writeFile(storePath("containers.conf"), fmt.Sprintf("network.network_config_dir = %q\n", storePath("networks"))))
		store.images = map[string]Image{}
	}
	image := Image{Name: name, archive: storePath(fmt.Sprint(len(store.images), ".tar"))}
	harness.Must(t, create(t.Context(), name))
	harness.Must(t, buildah(t.Context(), "", "push", "--quiet", name, "docker-archive:"+image.archive+":"+name))
	store.images[name] = image
	return image
}

// homeMade builds lines of a Dockerfile on the host's busybox. They may copy the file "roots".
func homeMade(t testing.TB, name string, lines ...string) Image {
	t.Helper()
	return provide(t, name, func(ctx context.Context, name string) error {
		folder := storePath("context")
		dockerfile := append([]string{
			"FROM scratch",
			"COPY --chmod=755 busybox /bin/",
			`RUN ["/bin/busybox", "sh", "-c", "/bin/busybox --install -s /bin && /bin/mkdir -p -m 1777 /tmp"]`,
		}, lines...)
		if err := errors.Join(
			copyFile(staticBusybox(), filepath.Join(folder, "busybox")),
			copyFile(caRoots, filepath.Join(folder, "roots")),
			writeFile(filepath.Join(folder, "Dockerfile"), strings.Join(dockerfile, "\n")),
		); err != nil {
			return err
		}
		return build(ctx, name, folder)
	})
}

func copyFile(from, to string) error {
	content, err := os.ReadFile(from)
	if err == nil {
		err = writeFile(to, string(content))
	}
	if err != nil {
		return err
	}
	return os.Chmod(to, 0o644) //nolint:gosec // The image's user must be able to read it.
}

func build(ctx context.Context, name, folder string, flags ...string) error {
	return buildah(ctx, folder, slices.Concat([]string{"build", "--isolation=chroot", "--pull-never", "--tag=" + name}, flags, []string{"."})...)
}

func buildah(ctx context.Context, folder string, args ...string) error {
	storage := []string{"--storage-driver=overlay", "--root=" + storePath("layers"), "--runroot=" + storePath("run")}
	cmd := exec.CommandContext(ctx, "buildah", slices.Concat(storage, args)...) //nolint:gosec // The arguments are the suite's own.
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "CONTAINERS_CONF="+storePath("containers.conf"))
	_, err := output(cmd)
	return err
}
