package sandbox

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestInspect(t *testing.T) {
	if got, err := shared.Inspect(t.Context(), requestFor(t, nil).Archive); err != nil || got != (Metadata{"app", "1.0.0"}) {
		t.Errorf("got %v, %v", got, err)
	}
	for want, archive := range map[string][]byte{
		"not a valid chart":   []byte("<html>"),
		"library chart":       requestFor(t, files{"Chart.yaml": chartYAML + "type: library"}).Archive,
		"depends on db":       requestFor(t, files{"Chart.yaml": chartYAML + "dependencies: [{name: db, version: 1.0.0}]"}).Archive,
		"apiVersion v1 or v2": requestFor(t, files{"Chart.yaml": "{apiVersion: v9, name: app, version: 1.0.0}"}).Archive,
		"parent directory":    requestFor(t, files{"../../x": ""}).Archive,
	} {
		t.Run(want, func(t *testing.T) {
			_, err := shared.Inspect(t.Context(), archive)
			expectFault(t, err, Error{Detail: want})
		})
	}
}

func TestPackDependsOnContentAlone(t *testing.T) {
	pack := func(modified time.Time, ignored string) []byte {
		folder := t.TempDir()
		for name, content := range (files{"Chart.yaml": chartYAML, ".helmignore": "*.bak", "templates/a.yaml": configMap("a"), "templates/b.bak": configMap(ignored)}) {
			path := filepath.Join(folder, name)
			for _, err := range []error{os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600), os.Chtimes(path, modified, modified)} {
				if err != nil {
					t.Fatal(err)
				}
			}
		}
		archive, err := Pack(folder)
		if err != nil {
			t.Fatal(err)
		}
		return archive
	}
	request := requestFor(t, nil)
	request.Archive = pack(time.Unix(1e9, 0), "b")
	if !bytes.Equal(request.Archive, pack(time.Unix(2e9, 0), "c")) {
		t.Error("the archives differ")
	}
	if got := listed(t, mustRender(t, request).Manifests); got != "ConfigMap/a" {
		t.Errorf("the archive renders %q", got)
	}
	if _, err := Pack(t.TempDir()); err == nil {
		t.Error("packed a folder that holds no chart")
	}
}
