package sandbox

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// shared serves the tests that change no limit.
var shared = New()

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == WorkerArgument {
		worker := WorkerCommand()
		worker.SetArgs([]string{})
		if worker.Execute() != nil {
			os.Exit(1)
		}
		return
	}
	m.Run()
	shared.Close()
}

type files = map[string]string

const chartYAML = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

func requestFor(t testing.TB, chart files) Request {
	t.Helper()
	return Request{Archive: registrytest.Archive(t, "app", "1.0.0", chart), Release: "web", Namespace: "shop", KubeVersion: "v1.34.3"}
}

func subchart(t testing.TB, name string, chart files) string {
	t.Helper()
	return string(registrytest.Archive(t, name, "1.0.0", chart))
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

// printing is a template for a ConfigMap whose data is the output of text,
// which starts on line 7.
func printing(name, text string) string {
	return configMap(name) + "data:\n  out: |-\n    " + text + "\n"
}

// printed returns by name what the templates from printing gave.
func printed(t testing.TB, result Result) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for _, raw := range result.Manifests {
		var object struct {
			Metadata struct{ Name string }
			Data     struct{ Out string }
		}
		if err := json.Unmarshal(raw, &object); err != nil {
			t.Fatal(err)
		}
		outputs[object.Metadata.Name] = object.Data.Out
	}
	return outputs
}

// listed gives objects as "Kind/name Kind/name".
func listed(t testing.TB, objects []json.RawMessage) string {
	t.Helper()
	var names []string
	for _, raw := range objects {
		object, err := manifest.Decode(raw)
		if err != nil {
			t.Fatalf("%s: %v", raw, err)
		}
		names = append(names, object.GetKind()+"/"+object.GetName())
	}
	return strings.Join(names, " ")
}

func mustRender(t testing.TB, request Request) Result {
	t.Helper()
	result, err := shared.Render(t.Context(), request)
	if err != nil {
		t.Fatalf("render: %v", err)
	}
	return result
}

// expectFault checks that err is want, whose Detail need only be a part.
func expectFault(t testing.TB, err error, want Error) {
	t.Helper()
	got, ok := errors.AsType[*Error](err)
	if !ok || got.Where != want.Where || got.Limit != want.Limit || !strings.Contains(got.Detail, want.Detail) {
		t.Fatalf("got %#v, want %#v", err, want)
	}
}
