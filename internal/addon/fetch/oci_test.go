package fetch

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/process/egress"
)

// hidden stands for all that an error must not show.
const hidden = "hunter2"

// anywhere lets the tests reach their own servers.
var anywhere = egress.Anywhere()

func login(password string) map[string][]byte {
	return map[string][]byte{"username": []byte("ann"), "password": []byte(password)}
}

func expectFailure(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), hidden) {
		t.Errorf("got %q, want %q with %q and no secret", err, kind, says)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestFromOCI(t *testing.T) {
	registry := registrytest.Start(t, registrytest.Options{Username: "ann", Password: hidden})
	archive := registrytest.Archive(t, "app", "1.0.0+b", nil)
	digest := registry.Push(t, "charts/app", "1.0.0+b", archive)
	registry.Push(t, "charts/app", "2.0.0", registrytest.Archive(t, "app", "2.0.0", nil))
	if got := registry.Requests(); got != 0 {
		t.Errorf("pushes counted as %d requests", got)
	}
	pair := base64.StdEncoding.EncodeToString([]byte("ann:" + hidden))
	for _, tc := range []struct {
		name, suffix string
		secret       map[string][]byte
	}{
		{"a tag with a plus", ":1.0.0+b", login(hidden)},
		{"a digest", "@" + digest, login(hidden + "\n")},
		{"a digest wins over a tag", ":2.0.0@" + digest, login(hidden)},
		{"a Docker configuration", ":1.0.0_b", map[string][]byte{".dockerconfigjson": fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, registry.Host, pair)}},
		{"the old Docker configuration", ":1.0.0_b", map[string][]byte{".dockercfg": fmt.Appendf(nil, `{"https://%s/v1/":{"auth":%q}}`, registry.Host, pair)}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := FromOCI(t.Context(), "oci://"+registry.Host+"/charts/app"+tc.suffix, Access{Guard: anywhere, Secret: tc.secret, CA: registry.CA})
			if err != nil || got.Digest != digest || !bytes.Equal(got.Archive, archive) {
				t.Errorf("got digest %s (%v), want %s and its archive", got.Digest, err, digest)
			}
		})
	}
}

func TestFromOCIFailures(t *testing.T) {
	registry := registrytest.Start(t, registrytest.Options{Username: "ann", Password: hidden})
	registry.Push(t, "app", "1", registrytest.Archive(t, "app", "1.0.0", nil))
	registry.Push(t, "app", "text", []byte(hidden))
	registry.Push(t, "app", "large", make([]byte, sandbox.MaxArchiveBytes+1))
	app, good := "oci://"+registry.Host+"/app", Access{Guard: anywhere, Secret: login(hidden), CA: registry.CA}
	plain, closed := serve(t, http.NotFound), serve(t, http.NotFound)
	closed.Close()
	for _, tc := range []struct {
		name, ref string
		access    Access
		kind      error
		says      string
	}{
		{"no CA", app + ":1", Access{Guard: anywhere}, ErrUntrusted, "caSecretRef"},
		{"another registry's CA", app + ":1", Access{Guard: anywhere, CA: registrytest.Start(t, registrytest.Options{}).CA}, ErrUntrusted, "caSecretRef"},
		{"a CA that is not PEM", app + ":1", Access{Guard: anywhere, CA: []byte(hidden)}, ErrInvalid, "caSecretRef"},
		{"no credentials", app + ":1", Access{Guard: anywhere, CA: registry.CA}, ErrRefused, "pullSecretRef"},
		{"wrong credentials", app + ":1", Access{Guard: anywhere, Secret: login(hidden + "x"), CA: registry.CA}, ErrRefused, "pullSecretRef"},
		{"a Secret of another kind", app + ":1", Access{Guard: anywhere, Secret: map[string][]byte{"token": []byte(hidden)}}, ErrInvalid, ".dockerconfigjson"},
		{"a broken Docker configuration", app + ":1", Access{Guard: anywhere, Secret: map[string][]byte{".dockerconfigjson": []byte(hidden)}}, ErrInvalid, "cannot be read"},
		{"an unknown tag", app + ":9", good, ErrNotFound, "version"},
		{"a layer that is no archive", app + ":text", good, ErrNotChart, ".tgz"},
		{"a large archive", app + ":large", good, ErrTooLarge, "5 MiB"},
		{"no tag", app, good, ErrInvalid, "oci://HOST"},
		{"a password in the address", "oci://ann:" + hidden + "@" + registry.Host + "/app:1", good, ErrInvalid, "without credentials"},
		{"a server without TLS", "oci://" + plain.Listener.Addr().String() + "/app:1", good, ErrUnreachable, "does not speak TLS"},
		{"nothing listening", "oci://" + closed.Listener.Addr().String() + "/app:1", good, ErrUnreachable, "refused"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := FromOCI(t.Context(), tc.ref, tc.access)
			expectFailure(t, err, tc.kind, tc.says)
		})
	}
	t.Run("an outage", func(t *testing.T) {
		registry.SetDown(true)
		before := registry.Requests()
		_, err := FromOCI(t.Context(), app+":1", good)
		expectFailure(t, err, ErrUnreachable, "503")
		if got := registry.Requests() - before; got != 1 {
			t.Errorf("made %d requests, want 1: retrying is the caller's choice", got)
		}
	})
	t.Run("an ended context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := FromOCI(ctx, app+":1", good)
		expectFailure(t, err, context.Canceled, "")
	})
}

// Public registries hand out tokens, and keep blobs on another host.
func TestARegistryWithTokens(t *testing.T) {
	archive := registrytest.Archive(t, "app", "1.0.0", nil)
	storage := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect to another port")
		}
		_, _ = w.Write(archive)
	})
	registry := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		mediaType, digest := layerType, digestOf(archive)
		switch {
		case r.URL.Path == "/token" && password == hidden:
			_, _ = fmt.Fprint(w, `{"token":"t"}`)
			return
		case r.Header.Get("Authorization") != "Bearer t":
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			http.Error(w, `{"errors":[{"code":"DENIED","message":"`+hidden+`"}]}`, http.StatusUnauthorized)
			return
		case strings.Contains(r.URL.Path, "/blobs/"):
			http.Redirect(w, r, storage.URL, http.StatusTemporaryRedirect)
			return
		case strings.HasSuffix(r.URL.Path, "/image"):
			mediaType = "application/vnd.oci.image.layer.v1.tar+gzip"
		case strings.HasSuffix(r.URL.Path, "/swapped"):
			digest = digestOf(nil)
		case strings.HasSuffix(r.URL.Path, digestOf(nil)):
			w.Header().Set("Docker-Content-Digest", digestOf(nil))
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		_, _ = fmt.Fprintf(w, `{"layers":[{"mediaType":%q,"digest":%q,"size":%d}]}`, mediaType, digest, len(archive))
	})
	fetch := func(suffix, password string) (Fetched, error) {
		return FromOCI(t.Context(), "oci://"+registry.Listener.Addr().String()+"/app"+suffix, Access{Guard: anywhere, Secret: login(password), PlainHTTP: true})
	}
	if got, err := fetch(":1", hidden); err != nil || !bytes.Equal(got.Archive, archive) {
		t.Errorf("got %d bytes (%v), want the archive", len(got.Archive), err)
	}
	_, err := fetch(":1", "wrong")
	expectFailure(t, err, ErrRefused, "pullSecretRef")
	_, err = fetch(":image", hidden)
	expectFailure(t, err, ErrNotChart, "image")
	_, err = fetch(":swapped", hidden)
	expectFailure(t, err, ErrCorrupt, "push the chart again")
	_, err = fetch("@"+digestOf(nil), hidden)
	expectFailure(t, err, ErrCorrupt, "another manifest")
}

func TestCredentialFor(t *testing.T) {
	secret := map[string][]byte{".dockerconfigjson": []byte(`{"auths":{
		"https://index.docker.io/v1/":{"username":"hub"}, "r.example":{"username":"host"}, "r.example/team":{"username":"team"}}}`)}
	for _, tc := range []struct{ host, path, want string }{
		{"docker.io", "a/b", "hub"},
		{"registry-1.docker.io", "a/b", "hub"},
		{"r.example", "team/app", "team"},
		{"r.example", "teams/app", "host"},
		{"r.example:5000", "app", ""},
		{"r.example.org", "app", ""},
	} {
		if got, err := credentialFor(secret, tc.host, tc.path); err != nil || got.Username != tc.want {
			t.Errorf("%s/%s gets %q (%v), want %q", tc.host, tc.path, got.Username, err, tc.want)
		}
	}
}

func FuzzReference(f *testing.F) {
	f.Add("oci://r.example:5000/a/b:1.0+x@" + digestOf(nil))
	f.Add("oci://ann:pass@r.example/a:1")
	f.Fuzz(func(t *testing.T, ref string) {
		reference, err := parseReference(ref)
		if err != nil {
			return
		}
		if again, err := parseReference("oci://" + reference.String()); err != nil || again != reference || strings.Contains(reference.Registry, "@") {
			t.Errorf("%q reads as %v, and then as %v (%v)", ref, reference, again, err)
		}
	})
}
