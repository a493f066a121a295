package oci

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
)

func TestFromOCI(t *testing.T) {
	registry := registrytest.Start(t, registrytest.Options{Username: "ann", Password: registrytest.Hidden})
	archive := registrytest.Archive(t, "app", "1.0.0+b", nil)
	digest := registry.Push(t, "charts/app", "1.0.0+b", archive)
	registry.Push(t, "charts/app", "2.0.0", registrytest.Archive(t, "app", "2.0.0", nil))
	if got := registry.Requests(); got != 0 {
		t.Errorf("pushes counted as %d requests", got)
	}
	pair := base64.StdEncoding.EncodeToString([]byte("ann:" + registrytest.Hidden))
	for _, tc := range []struct {
		name, suffix string
		secret       map[string][]byte
	}{
		{"a tag with a plus", ":1.0.0+b", registrytest.Login(registrytest.Hidden)},
		{"a digest", "@" + digest, registrytest.Login(registrytest.Hidden + "\n")},
		{"a digest wins over a tag", ":2.0.0@" + digest, registrytest.Login(registrytest.Hidden)},
		{"a Docker configuration", ":1.0.0_b", map[string][]byte{".dockerconfigjson": fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, registry.Host, pair)}},
		{"the old Docker configuration", ":1.0.0_b", map[string][]byte{".dockercfg": fmt.Appendf(nil, `{"https://%s/v1/":{"auth":%q}}`, registry.Host, pair)}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := FromOCI(
				t.Context(),
				"oci://"+registry.Host+"/charts/app"+tc.suffix,
				transfer.Access{Guard: registrytest.Anywhere, Secret: tc.secret, CA: registry.CA},
			)
			if err != nil || got.Digest != digest || !bytes.Equal(got.Archive, archive) {
				t.Errorf("got digest %s (%v), want %s and its archive", got.Digest, err, digest)
			}
		})
	}
}

func TestFromOCIFailures(t *testing.T) {
	registry := registrytest.Start(t, registrytest.Options{Username: "ann", Password: registrytest.Hidden})
	registry.Push(t, "app", "1", registrytest.Archive(t, "app", "1.0.0", nil))
	registry.Push(t, "app", "text", []byte(registrytest.Hidden))
	registry.Push(t, "app", "large", make([]byte, sandbox.MaxArchiveBytes+1))
	app := "oci://" + registry.Host + "/app"
	good := transfer.Access{Guard: registrytest.Anywhere, Secret: registrytest.Login(registrytest.Hidden), CA: registry.CA}
	plain := registrytest.Serve(t, http.NotFound)
	closed := registrytest.Serve(t, http.NotFound)
	closed.Close()
	for _, tc := range []struct {
		name, ref string
		access    transfer.Access
		kind      error
		says      string
	}{
		{"no CA", app + ":1", transfer.Access{Guard: registrytest.Anywhere}, transfer.ErrUntrusted, "caSecretRef"},
		{"another registry's CA", app + ":1", transfer.Access{Guard: registrytest.Anywhere, CA: registrytest.Start(t, registrytest.Options{}).CA}, transfer.ErrUntrusted, "caSecretRef"},
		{"a CA that is not PEM", app + ":1", transfer.Access{Guard: registrytest.Anywhere, CA: []byte(registrytest.Hidden)}, transfer.ErrInvalid, "caSecretRef"},
		{"no credentials", app + ":1", transfer.Access{Guard: registrytest.Anywhere, CA: registry.CA}, transfer.ErrRefused, "pullSecretRef"},
		{"wrong credentials", app + ":1", transfer.Access{Guard: registrytest.Anywhere, Secret: registrytest.Login(registrytest.Hidden + "x"), CA: registry.CA}, transfer.ErrRefused, "pullSecretRef"},
		{"a Secret of another kind", app + ":1", transfer.Access{Guard: registrytest.Anywhere, Secret: map[string][]byte{"token": []byte(registrytest.Hidden)}}, transfer.ErrInvalid, ".dockerconfigjson"},
		{"a broken Docker configuration", app + ":1", transfer.Access{Guard: registrytest.Anywhere, Secret: map[string][]byte{".dockerconfigjson": []byte(registrytest.Hidden)}}, transfer.ErrInvalid, "cannot be read"},
		{"an unknown tag", app + ":9", good, transfer.ErrNotFound, "version"},
		{"a layer that is no archive", app + ":text", good, transfer.ErrNotChart, ".tgz"},
		{"a large archive", app + ":large", good, transfer.ErrTooLarge, "5 MiB"},
		{"no tag", app, good, transfer.ErrInvalid, "oci://HOST"},
		{"a password in the address", "oci://ann:" + registrytest.Hidden + "@" + registry.Host + "/app:1", good, transfer.ErrInvalid, "without credentials"},
		{"a server without TLS", "oci://" + plain.Listener.Addr().String() + "/app:1", good, transfer.ErrUnreachable, "does not speak TLS"},
		{"nothing listening", "oci://" + closed.Listener.Addr().String() + "/app:1", good, transfer.ErrUnreachable, "refused"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := FromOCI(t.Context(), tc.ref, tc.access)
			registrytest.ExpectFailure(t, err, tc.kind, tc.says)
		})
	}
	t.Run("an outage", func(t *testing.T) {
		registry.SetDown(true)
		before := registry.Requests()
		_, err := FromOCI(t.Context(), app+":1", good)
		registrytest.ExpectFailure(t, err, transfer.ErrUnreachable, "503")
		if got := registry.Requests() - before; got != 1 {
			t.Errorf("made %d requests, want 1: retrying is the caller's choice", got)
		}
	})
	t.Run("an ended context", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, err := FromOCI(ctx, app+":1", good)
		registrytest.ExpectFailure(t, err, context.Canceled, "")
	})
}

// Public registries hand out tokens, and keep blobs on another host.
func TestARegistryWithTokens(t *testing.T) {
	archive := registrytest.Archive(t, "app", "1.0.0", nil)
	storage := registrytest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect to another port")
		}
		_, _ = w.Write(archive)
	})
	registry := registrytest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		mediaType := layerType
		digest := transfer.DigestOf(archive)
		switch {
		case r.URL.Path == "/token" && password == registrytest.Hidden:
			_, _ = fmt.Fprint(w, `{"token":"t"}`)
			return
		case r.Header.Get("Authorization") != "Bearer t":
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token"`)
			http.Error(w, `{"errors":[{"code":"DENIED","message":"`+registrytest.Hidden+`"}]}`, http.StatusUnauthorized)
			return
		case strings.Contains(r.URL.Path, "/blobs/"):
			http.Redirect(w, r, storage.URL, http.StatusTemporaryRedirect)
			return
		case strings.HasSuffix(r.URL.Path, "/image"):
			mediaType = "application/vnd.oci.image.layer.v1.tar+gzip"
		case strings.HasSuffix(r.URL.Path, "/swapped"):
			digest = transfer.DigestOf(nil)
		case strings.HasSuffix(r.URL.Path, transfer.DigestOf(nil)):
			w.Header().Set("Docker-Content-Digest", transfer.DigestOf(nil))
		}
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		_, _ = fmt.Fprintf(w, `{"layers":[{"mediaType":%q,"digest":%q,"size":%d}]}`, mediaType, digest, len(archive))
	})
	fetch := func(suffix, password string) (fetch.Fetched, error) {
		return FromOCI(
			t.Context(),
			"oci://"+registry.Listener.Addr().String()+"/app"+suffix,
			transfer.Access{Guard: registrytest.Anywhere, Secret: registrytest.Login(password), PlainHTTP: true},
		)
	}
	if got, err := fetch(":1", registrytest.Hidden); err != nil || !bytes.Equal(got.Archive, archive) {
		t.Errorf("got %d bytes (%v), want the archive", len(got.Archive), err)
	}
	_, err := fetch(":1", "wrong")
	registrytest.ExpectFailure(t, err, transfer.ErrRefused, "pullSecretRef")
	_, err = fetch(":image", registrytest.Hidden)
	registrytest.ExpectFailure(t, err, transfer.ErrNotChart, "image")
	_, err = fetch(":swapped", registrytest.Hidden)
	registrytest.ExpectFailure(t, err, transfer.ErrCorrupt, "push the chart again")
	_, err = fetch("@"+transfer.DigestOf(nil), registrytest.Hidden)
	registrytest.ExpectFailure(t, err, transfer.ErrCorrupt, "another manifest")
}

func FuzzReference(f *testing.F) {
	f.Add("oci://r.example:5000/a/b:1.0+x@" + transfer.DigestOf(nil))
	f.Add("oci://ann:pass@r.example/a:1")
	f.Fuzz(func(t *testing.T, ref string) {
		reference, err := ParseReference(ref)
		if err != nil {
			return
		}
		if again, err := ParseReference("oci://" + reference.String()); err != nil || again != reference || strings.Contains(reference.Registry, "@") {
			t.Errorf("%q reads as %v, and then as %v (%v)", ref, reference, again, err)
		}
	})
}
