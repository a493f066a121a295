package repository

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/oci"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
)

// FromRepository fetches a chart through the index.yaml at address. version is
// exact, a semver range, or empty for the newest that is not a pre-release.
func FromRepository(ctx context.Context, address, name, version string, access transfer.Access) (fetch.Fetched, error) {
	base, err := url.Parse(address)
	if err != nil || !transfer.IsWeb(base) || base.User != nil {
		// Not quoted, since a password may be what is wrong with it.
		return fetch.Fetched{}, transfer.Failf(
			transfer.ErrInvalid,
			"write the repository as https://HOST/PATH or http://HOST/PATH, and name a Secret with any credentials in secretRef",
		)
	}
	bounded, cancel := context.WithTimeout(ctx, transfer.Timeout)
	defer cancel()
	fetched, err := fromIndex(bounded, base, name, version, access)
	if err != nil {
		shown := url.URL{Scheme: base.Scheme, Host: base.Host, Path: base.Path} // A query may hold a token.
		return fetch.Fetched{}, fmt.Errorf("fetch chart %s from %s: %w", name, &shown, transfer.Explain(ctx, err))
	}
	return fetched, nil
}

// repository is a Helm repository during one fetch.
type repository struct {
	base       *url.URL
	access     transfer.Access
	client     *http.Client
	credential auth.Credential
}

func fromIndex(ctx context.Context, base *url.URL, name, version string, access transfer.Access) (fetch.Fetched, error) {
	credential, err := transfer.CredentialFor(access.Secret, base.Host, base.Path)
	if err != nil {
		return fetch.Fetched{}, err
	}
	access.PlainHTTP = access.PlainHTTP || base.Scheme == "http" && credential == auth.EmptyCredential
	client, err := transfer.NewClient(access)
	if err != nil {
		return fetch.Fetched{}, err
	}
	defer client.CloseIdleConnections()
	r := repository{base: base, access: access, client: client, credential: credential}

	indexURL := base.JoinPath("index.yaml")
	index, err := r.get(ctx, indexURL, transfer.MaxIndexBytes, "index")
	if err != nil {
		return fetch.Fetched{}, err
	}
	releases, err := releasesOf(index, name)
	if err != nil {
		return fetch.Fetched{}, err
	}
	chosen, err := choose(releases, version)
	if err != nil {
		return fetch.Fetched{}, err
	}
	location, err := indexURL.Parse(chosen.URLs[0])
	var archive []byte
	switch {
	case err != nil || !transfer.IsWeb(location) && location.Scheme != "oci":
		return fetch.Fetched{}, transfer.Failf(transfer.ErrNotChart, "the index gives an address that is not http, https or oci: correct the index")
	case location.Scheme == "oci":
		return r.pull(ctx, location, chosen)
	case transfer.SameOrigin(location, base) && location.RawQuery == "":
		location.RawQuery = base.RawQuery // A signed repository needs its token for each file.
	}
	if archive, err = r.get(ctx, location, sandbox.MaxArchiveBytes, "archive"); err != nil {
		return fetch.Fetched{}, err
	}
	if err := transfer.CheckArchive(archive); err != nil {
		return fetch.Fetched{}, err
	}
	digest := transfer.DigestOf(archive)
	return fetch.Fetched{Archive: archive, Digest: digest}, chosen.check(digest)
}

func (r repository) get(ctx context.Context, location *url.URL, limit int64, what string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return nil, err
	}
	if what == "archive" {
		// Some servers label a .tgz as gzip-encoded, and net/http would unpack it.
		request.Header.Set("Accept-Encoding", "identity")
	}
	if r.credential.Username != "" && transfer.SameOrigin(location, r.base) {
		request.SetBasicAuth(r.credential.Username, r.credential.Password)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
		return transfer.ReadAtMost(response.Body, response.ContentLength, limit, what)
	case http.StatusNotFound:
		return nil, transfer.Failf(transfer.ErrNotFound, "the server has no such %s: check the repository's address, and that its index.yaml is up to date", what)
	}
	return nil, transfer.StatusFailure(response.StatusCode, "secretRef")
}

// pull follows an index into a registry.
func (r repository) pull(ctx context.Context, location *url.URL, chosen release) (fetch.Fetched, error) {
	ref := "oci://" + location.Host + location.Path
	if !strings.ContainsAny(location.Path, ":@") {
		ref += ":" + chosen.Version
	}
	reference, err := oci.ParseReference(ref)
	if err != nil {
		return fetch.Fetched{}, transfer.Failf(transfer.ErrNotChart, "the index gives an oci address that is not valid: correct the index")
	}
	access := transfer.Access{CA: r.access.CA, Guard: r.access.Guard}
	if transfer.SameOrigin(&url.URL{Scheme: r.base.Scheme, Host: location.Host}, r.base) {
		access.Secret = r.access.Secret
		access.PlainHTTP = r.base.Scheme == "http"
	}
	pulled, err := oci.Pull(ctx, reference, access, "secretRef")
	if err != nil {
		return fetch.Fetched{}, err
	}
	digest := transfer.DigestOf(pulled.Archive)
	// Indexes differ in which of the two they give.
	return fetch.Fetched{Archive: pulled.Archive, Digest: digest}, chosen.check(digest, pulled.Digest)
}
