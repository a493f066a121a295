//go:build charts && linux

package charts

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// chart is an archive in $CHARTS. Its name is also its release and namespace.
type chart struct {
	sandbox.Metadata
	file    string
	archive []byte
	// valuesFile is empty if there is none.
	valuesFile string
}

func forEachChart(t *testing.T, test func(*testing.T, chart)) {
	files, err := filepath.Glob(filepath.Join(os.Getenv("CHARTS"), "*.tgz"))
	if err != nil || len(files) == 0 {
		t.Fatalf("$CHARTS holds no .tgz (%v): give it as an absolute path", err)
	}
	sandbox := sandbox.New()
	defer sandbox.Close()
	for _, file := range nonempty.Slice(t, files) {
		c := chart{file: file}
		c.archive, err = os.ReadFile(file)
		Must(t, err)
		c.Metadata, err = sandbox.Inspect(t.Context(), c.archive)
		Must(t, err)
		values := filepath.Join(filepath.Dir(file), c.Name+".values.yaml")
		if _, err := os.Stat(values); err == nil {
			c.valuesFile = values
		}
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

func (c chart) valuesFlags() []string {
	if c.valuesFile == "" {
		return nil
	}
	return []string{"-f", c.valuesFile}
}

// generated stands for a text that helm prints differently each time.
type generated struct{}

// expected returns the objects that helm prints, with generated texts marked.
func (c chart) expected(t *testing.T, kubeVersion string) []*unstructured.Unstructured {
	t.Helper()
	first := c.template(t, kubeVersion)
	second := c.template(t, kubeVersion)
	Must(t, Equal("the number of objects in helm's second run", len(second), len(first)))
	for i := range first {
		markGenerated(first[i].Object, second[i].Object)
	}
	return first
}

func markGenerated(first, second any) any {
	switch first := first.(type) {
	case map[string]any:
		other, _ := second.(map[string]any)
		for key := range first {
			first[key] = markGenerated(first[key], other[key])
		}
	case []any:
		other, _ := second.([]any)
		for i := range min(len(first), len(other)) {
			first[i] = markGenerated(first[i], other[i])
		}
	case string:
		if first != second {
			return generated{}
		}
	}
	return first
}

func (c chart) template(t *testing.T, kubeVersion string) []*unstructured.Unstructured {
	t.Helper()
	args := append([]string{"template", c.Name, c.file, "--namespace", c.Name, "--include-crds", "--kube-version", kubeVersion}, c.valuesFlags()...)
	cmd := exec.CommandContext(t.Context(), os.Getenv("HELM"), args...) //nolint:gosec // Whoever runs the test names the program.
	var stderr bytes.Buffer
	cmd.Env = []string{"HOME=" + t.TempDir()}
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("helm template: %v\n%s", err, &stderr)
	}
	var objects []*unstructured.Unstructured
	for documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(output))); ; {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects
		}
		Must(t, err)
		object := &unstructured.Unstructured{}
		Must(t, utilyaml.Unmarshal(document, &object.Object))
		if object.IsList() {
			Must(t, object.EachListItem(func(item runtime.Object) error {
				objects = append(objects, item.(*unstructured.Unstructured))
				return nil
			}))
		} else if len(object.Object) > 0 {
			objects = append(objects, object)
		}
	}
}

// splitHooks keeps the order within both lists.
func splitHooks(objects []*unstructured.Unstructured) (plain, hooks []*unstructured.Unstructured) {
	for _, object := range objects {
		if hookEvents(object) == "" {
			plain = append(plain, object)
		} else {
			hooks = append(hooks, object)
		}
	}
	return plain, hooks
}

func hookEvents(object *unstructured.Unstructured) string {
	events, _, _ := unstructured.NestedString(object.Object, "metadata", "annotations", "helm.sh/hook")
	return strings.ToLower(events)
}
