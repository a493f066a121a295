//go:build nodes && linux

package nodes

import (
	"context"
	"os"
	"testing"

	"github.com/espalier-fleet/espalier/test/harness"
)

// Image is built, and ready to Load.
type Image struct {
	// Name is what a pod calls it.
	Name    string
	archive string
}

// Program has a Dockerfile in the checkout.
type Program struct{ repository, dockerfile string }

// The programs that Build knows.
var (
	Hub    = Program{"localhost/espalier-hub", "Dockerfile.hub"}
	Agent  = Program{"localhost/espalier-agent", "Dockerfile.agent"}
	Beacon = Program{"localhost/beacon", "deploy/examples/beacon/Dockerfile"}
)

// Build builds a program's Dockerfile, once in a run. The version is the image's tag, and what --version prints.
func Build(t testing.TB, program Program, version string) Image {
	t.Helper()
	builder := builderImage(t)
	return provide(t, program.repository+":"+version, func(ctx context.Context, name string) error {
		args := []string{"--file=" + program.dockerfile, "--build-arg=BUILDER_IMAGE=" + builder.Name, "--build-arg=VERSION=" + version}
		for _, variable := range goFolders {
			volume := "--volume=" + os.Getenv(variable) + ":/host/" + variable
			if variable != "GOCACHE" {
				volume += ":ro"
			}
			args = append(args, volume)
		}
		return build(ctx, name, harness.Root, args...)
	})
}

// Tag returns the same image under another full name, which is quicker than to Build another version.
func (i Image) Tag(t testing.TB, name string) Image {
	t.Helper()
	return provide(t, name, func(ctx context.Context, name string) error { return buildah(ctx, "", "tag", i.Name, name) })
}

// Busybox has a shell and the usual small programs. It has no entrypoint, and does not run as root.
func Busybox(t testing.TB) Image {
	t.Helper()
	return homeMade(t, "localhost/busybox:test", "USER 65532:65532")
}

// BadMessage is what the Bad image prints.
const BadMessage = "this image crashes at start"

// Bad exits with an error at once, whatever its arguments.
func Bad(t testing.TB) Image {
	t.Helper()
	return homeMade(t, "localhost/bad:test", "USER 65532:65532", `ENTRYPOINT ["sh", "-c", "echo `+BadMessage+` >&2; exit 1", "bad"]`)
}

// sandboxImage holds a pod's namespaces open.
func sandboxImage(t testing.TB) Image {
	t.Helper()
	return homeMade(t, "localhost/sandbox:test", "USER 65535:65535", `ENTRYPOINT ["sleep", "3650d"]`)
}

// goFolders name the host's toolchain and caches, which builds mount instead of copying or fetching.
var goFolders = []string{"GOROOT", "GOMODCACHE", "GOCACHE"}

// builderImage stands in for the golang image.
func builderImage(t testing.TB) Image {
	t.Helper()
	lines := []string{"COPY roots " + caRoots, "ENV PATH=/host/GOROOT/bin:/bin GOPROXY=off GOTOOLCHAIN=local"}
	for _, variable := range goFolders {
		lines = append(lines, "ENV "+variable+"=/host/"+variable)
	}
	return homeMade(t, "localhost/builder:test", lines...)
}
