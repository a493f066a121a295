package oci

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/espalier-fleet/espalier/internal/addon/fetch"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
)

const (
	maxManifestBytes = 4 << 20

	configType = "application/vnd.cncf.helm.config.v1+json"
	layerType  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	// oldLayerType is what Helm pushed before 3.7.
	oldLayerType = "application/tar+gzip"
)

// FromOCI fetches oci://host/path:tag, or @sha256:... instead of or after the
// tag. A digest wins over a tag.
func FromOCI(ctx context.Context, ref string, access transfer.Access) (fetch.Fetched, error) {
	reference, err := ParseReference(ref)
	if err != nil {
		return fetch.Fetched{}, err
	}
	bounded, cancel := context.WithTimeout(ctx, transfer.Timeout)
	defer cancel()
	fetched, err := Pull(bounded, reference, access, "pullSecretRef")
	if err != nil {
		return fetch.Fetched{}, fmt.Errorf("fetch oci://%s: %w", reference, transfer.Explain(ctx, err))
	}
	return fetched, nil
}

// ParseReference reads oci://HOST/PATH with a tag or a digest.
func ParseReference(ref string) (registry.Reference, error) {
	rest, isOCI := strings.CutPrefix(ref, "oci://")
	// A tag cannot hold the "+" of a version, so Helm pushes it as "_".
	if at := strings.LastIndex(rest, "/"); at >= 0 {
		rest = rest[:at] + strings.ReplaceAll(rest[at:], "+", "_")
	}
	reference, err := registry.ParseReference(rest)
	if !isOCI || err != nil || reference.Reference == "" || isDigest(reference) && !strings.HasPrefix(reference.Reference, "sha256:") {
		// Not quoted, since a password may be what is wrong with it.
		return registry.Reference{}, transfer.Failf(
			transfer.ErrInvalid,
			"write the chart as oci://HOST/PATH:TAG or oci://HOST/PATH@sha256:DIGEST, without credentials",
		)
	}
	return reference, nil
}

func isDigest(reference registry.Reference) bool { return strings.Contains(reference.Reference, ":") }

// Pull downloads a chart. secretField is where the user names credentials, for the errors.
func Pull(ctx context.Context, reference registry.Reference, access transfer.Access, secretField string) (fetch.Fetched, error) {
	credential, err := transfer.CredentialFor(access.Secret, reference.Registry, reference.Repository)
	if err != nil {
		return fetch.Fetched{}, err
	}
	client, err := transfer.NewClient(access)
	if err != nil {
		return fetch.Fetched{}, err
	}
	defer client.CloseIdleConnections()
	repository := &remote.Repository{
		Reference: reference,
		PlainHTTP: access.PlainHTTP,
		Client:    &auth.Client{Client: client, Cache: auth.NewCache(), Credential: auth.StaticCredential(reference.Registry, credential)},
	}
	fetched, err := download(ctx, repository)
	if response, answered := errors.AsType[*errcode.ErrorResponse](err); answered {
		return fetch.Fetched{}, transfer.StatusFailure(response.StatusCode, secretField)
	}
	switch {
	case errors.Is(err, errdef.ErrNotFound):
		return fetch.Fetched{}, transfer.StatusFailure(http.StatusNotFound, secretField)
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return fetch.Fetched{}, transfer.StatusFailure(http.StatusUnauthorized, secretField)
	}
	return fetched, err
}

func download(ctx context.Context, repository *remote.Repository) (fetch.Fetched, error) {
	reference := repository.Reference
	described, body, err := repository.FetchReference(ctx, reference.Reference)
	if err != nil {
		return fetch.Fetched{}, err
	}
	defer func() { _ = body.Close() }()
	manifest, err := transfer.ReadAtMost(body, described.Size, maxManifestBytes, "manifest")
	if err != nil {
		return fetch.Fetched{}, err
	}
	digest := transfer.DigestOf(manifest)
	if isDigest(reference) && digest != reference.Reference {
		return fetch.Fetched{}, transfer.Failf(
			transfer.ErrCorrupt,
			"the registry sent another manifest than the one asked for: check the registry, and any proxy before it",
		)
	}
	layer, err := chartLayer(manifest)
	if err != nil {
		return fetch.Fetched{}, err
	}
	blob, err := repository.Blobs().Fetch(ctx, layer)
	if err != nil {
		return fetch.Fetched{}, err
	}
	defer func() { _ = blob.Close() }()
	archive, err := transfer.ReadAtMost(blob, layer.Size, sandbox.MaxArchiveBytes, "archive")
	if err != nil {
		return fetch.Fetched{}, err
	}
	if layer.Digest.Algorithm().FromBytes(archive) != layer.Digest {
		return fetch.Fetched{}, transfer.Failf(transfer.ErrCorrupt, "the archive is not the one that its manifest names: push the chart again")
	}
	return fetch.Fetched{Archive: archive, Digest: digest}, transfer.CheckArchive(archive)
}

// chartLayer finds the archive in a manifest.
func chartLayer(raw []byte) (ocispec.Descriptor, error) {
	var manifest ocispec.Manifest
	err := json.Unmarshal(raw, &manifest)
	at := slices.IndexFunc(manifest.Layers, func(layer ocispec.Descriptor) bool {
		return layer.MediaType == layerType || layer.MediaType == oldLayerType && manifest.Config.MediaType == configType
	})
	switch {
	case err != nil || at < 0 || manifest.Layers[at].Digest.Validate() != nil:
		return ocispec.Descriptor{}, transfer.Failf(transfer.ErrNotChart, "it is an image or another kind of artifact: name what helm push has published")
	case manifest.Layers[at].Size > sandbox.MaxArchiveBytes:
		return ocispec.Descriptor{}, transfer.TooLarge("archive", sandbox.MaxArchiveBytes)
	}
	return manifest.Layers[at], nil
}
