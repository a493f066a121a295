package repository

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
)

func TestFromRepository(t *testing.T) {
	archive := registrytest.Archive(t, "app", "1.0.0", nil)
	elsewhere := registrytest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || strings.Contains(r.Referer()+r.URL.RawQuery, registrytest.Hidden) {
			t.Error("credentials reached another server")
		}
		_, _ = w.Write(archive)
	})
	open := registrytest.Start(t, registrytest.Options{})
	open.Push(t, "app", "1.0.0", archive)
	private := registrytest.Start(t, registrytest.Options{Username: "ann", Password: registrytest.Hidden})
	private.Push(t, "app", "1.0.0", archive)

	index := "entries:\n"
	for name, location := range map[string]string{
		"relative": "app.tgz", "rooted": "/charts/app.tgz", "encoded": "encoded.tgz", "elsewhere": elsewhere.URL, "redirected": "away.tgz",
		"oci": "oci://" + open.Host + "/app:1.0.0", "untagged": "oci://" + open.Host + "/app", "private": "oci://" + private.Host + "/app",
		"file": "file:///app.tgz", "missing": "missing.tgz", "page": "page.tgz", "endless": "endless.tgz", "changed": "changed.tgz", "circle": "circle.tgz",
	} {
		index += fmt.Sprintf("  %s: [{version: 1.0.0, urls: [%q], digest: %q}]\n", name, location, strings.TrimPrefix(transfer.DigestOf(archive), "sha256:"))
	}
	server := registrytest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != registrytest.Hidden || r.URL.Query().Get("token") != registrytest.Hidden {
			http.Error(w, registrytest.Hidden, http.StatusUnauthorized)
			return
		}
		switch r.URL.Path {
		case "/charts/index.yaml":
			_, _ = fmt.Fprint(w, index)
		case "/charts/encoded.tgz":
			w.Header().Set("Content-Encoding", "gzip")
			fallthrough
		case "/charts/app.tgz":
			_, _ = w.Write(archive)
		case "/charts/changed.tgz":
			_, _ = w.Write(archive[:20])
		case "/charts/away.tgz":
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		case "/charts/circle.tgz":
			http.Redirect(w, r, "circle.tgz?token="+registrytest.Hidden, http.StatusFound)
		case "/charts/endless.tgz":
			_, _ = w.Write(make([]byte, sandbox.MaxArchiveBytes+1))
		case "/charts/page.tgz", "/site/index.yaml":
			_, _ = fmt.Fprint(w, "<html>"+registrytest.Hidden)
		case "/huge/index.yaml":
			w.Header().Set("Content-Length", fmt.Sprint(transfer.MaxIndexBytes+1))
		default:
			http.Error(w, registrytest.Hidden, http.StatusNotFound)
		}
	})
	const query = "?token=" + registrytest.Hidden
	charts := server.URL + "/charts" + query
	access := transfer.Access{
		Guard:     registrytest.Anywhere,
		PlainHTTP: true,
		Secret:    registrytest.Login(registrytest.Hidden),
		CA:        bytes.Join([][]byte{open.CA, private.CA}, nil),
	}

	for _, name := range []string{"relative", "rooted", "encoded", "elsewhere", "redirected", "oci", "untagged"} {
		t.Run(name, func(t *testing.T) {
			got, err := FromRepository(t.Context(), charts, name, "", access)
			if err != nil || got.Digest != transfer.DigestOf(archive) || !bytes.Equal(got.Archive, archive) {
				t.Errorf("got digest %s (%v), want the archive and its digest", got.Digest, err)
			}
		})
	}
	for _, tc := range []struct {
		name, address, chart string
		kind                 error
		says                 string
	}{
		{"another host's registry gets no credentials", charts, "private", transfer.ErrRefused, "secretRef"},
		{"a file in the index", charts, "file", transfer.ErrNotChart, "not http, https or oci"},
		{"a missing archive", charts, "missing", transfer.ErrNotFound, "no such archive"},
		{"a page for an archive", charts, "page", transfer.ErrNotChart, ".tgz"},
		{"a large archive of undeclared size", charts, "endless", transfer.ErrTooLarge, "5 MiB"},
		{"a changed archive", charts, "changed", transfer.ErrCorrupt, "index"},
		{"redirects without end", charts, "circle", transfer.ErrUnreachable, "redirected 10 times"},
		{"an unknown chart", charts, "unknown", transfer.ErrNotFound, "no chart of that name"},
		{"no index", server.URL + query, "app", transfer.ErrNotFound, "no such index"},
		{"a page for an index", server.URL + "/site/" + query, "app", transfer.ErrNotChart, "helm repo index"},
		{"a large index", server.URL + "/huge" + query, "app", transfer.ErrTooLarge, "64 MiB"},
		{"refused credentials", server.URL, "app", transfer.ErrRefused, " secretRef"},
		{"a folder", "file://" + t.TempDir(), "app", transfer.ErrInvalid, "https://"},
		{"a password in the address", "http://ann:" + registrytest.Hidden + "@" + server.Listener.Addr().String(), "app", transfer.ErrInvalid, "secretRef"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := FromRepository(t.Context(), tc.address, tc.chart, "", access)
			registrytest.ExpectFailure(t, err, tc.kind, tc.says)
		})
	}
}

func TestARedirectMayNotLeaveTLS(t *testing.T) {
	plain := registrytest.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("followed the redirect") })
	secure := httptest.NewTLSServer(http.RedirectHandler(plain.URL, http.StatusFound))
	defer secure.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	_, err := FromRepository(t.Context(), secure.URL, "app", "", transfer.Access{Guard: registrytest.Anywhere, CA: ca})
	registrytest.ExpectFailure(t, err, transfer.ErrUntrusted, "from https to http")
}
