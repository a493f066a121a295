package fetch

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
)

// FromRepository fetches a chart through the index.yaml at address. version is
// exact, a semver range, or empty for the newest that is not a pre-release.
func FromRepository(ctx context.Context, address, name, version string, access Access) (Fetched, error) {
	base, err := url.Parse(address)
	if err != nil || !isWeb(base) || base.User != nil {
		// Not quoted, since a password may be what is wrong with it.
		return Fetched{}, failf(ErrInvalid, "write the repository as https://HOST/PATH or http://HOST/PATH, and name a Secret with any credentials in secretRef")
	}
	bounded, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	fetched, err := fromIndex(bounded, base, name, version, access)
	if err != nil {
		shown := url.URL{Scheme: base.Scheme, Host: base.Host, Path: base.Path} // A query may hold a token.
		return Fetched{}, fmt.Errorf("fetch chart %s from %s: %w", name, &shown, explain(ctx, err))
	}
	return fetched, nil
}

// repository is a Helm repository during one fetch.
type repository struct {
	base       *url.URL
	access     Access
	client     *http.Client
	credential auth.Credential
}

func fromIndex(ctx context.Context, base *url.URL, name, version string, access Access) (Fetched, error) {
	credential, err := credentialFor(access.Secret, base.Host, base.Path)
	if err != nil {
		return Fetched{}, err
	}
	access.PlainHTTP = access.PlainHTTP || base.Scheme == "http" && credential == auth.EmptyCredential
	client, err := newClient(access)
	if err != nil {
		return Fetched{}, err
	}
	defer client.CloseIdleConnections()
	r := repository{base: base, access: access, client: client, credential: credential}

	indexURL := base.JoinPath("index.yaml")
	index, err := r.get(ctx, indexURL, MaxIndexBytes, "index")
	if err != nil {
		return Fetched{}, err
	}
	releases, err := releasesOf(index, name)
	if err != nil {
		return Fetched{}, err
	}
	chosen, err := choose(releases, version)
	if err != nil {
		return Fetched{}, err
	}
	location, err := indexURL.Parse(chosen.URLs[0])
	var archive []byte
	switch {
	case err != nil || !isWeb(location) && location.Scheme != "oci":
		return Fetched{}, failf(ErrNotChart, "the index gives an address that is not http, https or oci: correct the index")
	case location.Scheme == "oci":
		return r.pull(ctx, location, chosen)
	case sameOrigin(location, base) && location.RawQuery == "":
		location.RawQuery = base.RawQuery // A signed repository needs its token for each file.
	}
	if archive, err = r.get(ctx, location, sandbox.MaxArchiveBytes, "archive"); err != nil {
		return Fetched{}, err
	}
	if err := checkArchive(archive); err != nil {
		return Fetched{}, err
	}
	digest := digestOf(archive)
	return Fetched{Archive: archive, Digest: digest}, chosen.check(digest)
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
	if r.credential.Username != "" && sameOrigin(location, r.base) {
		request.SetBasicAuth(r.credential.Username, r.credential.Password)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
		return readAtMost(response.Body, response.ContentLength, limit, what)
	case http.StatusNotFound:
		return nil, failf(ErrNotFound, "the server has no such %s: check the repository's address, and that its index.yaml is up to date", what)
	}
	return nil, statusFailure(response.StatusCode, "secretRef")
}

// pull follows an index into a registry.
func (r repository) pull(ctx context.Context, location *url.URL, chosen release) (Fetched, error) {
	ref := "oci://" + location.Host + location.Path
	if !strings.ContainsAny(location.Path, ":@") {
		ref += ":" + chosen.Version
	}
	reference, err := parseReference(ref)
	if err != nil {
		return Fetched{}, failf(ErrNotChart, "the index gives an oci address that is not valid: correct the index")
	}
	access := Access{CA: r.access.CA, Guard: r.access.Guard}
	if sameOrigin(&url.URL{Scheme: r.base.Scheme, Host: location.Host}, r.base) {
		access.Secret, access.PlainHTTP = r.access.Secret, r.base.Scheme == "http"
	}
	pulled, err := pull(ctx, reference, access, "secretRef")
	if err != nil {
		return Fetched{}, err
	}
	digest := digestOf(pulled.Archive)
	// Indexes differ in which of the two they give.
	return Fetched{Archive: pulled.Archive, Digest: digest}, chosen.check(digest, pulled.Digest)
}
