package transfer

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// CredentialFor finds in a Secret's data the credential for a host and a path
// on it. It is empty if there is no Secret, or if a Docker configuration names
// only other hosts.
func CredentialFor(secret map[string][]byte, host, path string) (auth.Credential, error) {
	var config struct {
		Auths map[string]json.RawMessage `json:"auths"`
	}
	var err error
	switch {
	case len(secret) == 0:
		return auth.EmptyCredential, nil
	case len(secret[".dockerconfigjson"]) > 0:
		err = json.Unmarshal(secret[".dockerconfigjson"], &config)
	case len(secret[".dockercfg"]) > 0:
		err = json.Unmarshal(secret[".dockercfg"], &config.Auths)
	case len(secret["username"]) > 0 && len(secret["password"]) > 0:
		// A Secret that was made from files ends in a newline.
		return auth.Credential{
			Username: strings.TrimRight(string(secret["username"]), "\r\n"),
			Password: strings.TrimRight(string(secret["password"]), "\r\n"),
		}, nil
	default:
		return auth.EmptyCredential, Failf(ErrInvalid, "the Secret holds no credentials: give it the key .dockerconfigjson, or username and password")
	}
	if err != nil {
		return auth.EmptyCredential, Failf(ErrInvalid, "the Secret's Docker configuration cannot be read: make it with kubectl create secret docker-registry")
	}
	// As for the kubelet, an entry may name a path, and the longest match wins.
	best := json.RawMessage("{}")
	longest := 0
	target := scopeOf(host + "/" + strings.Trim(path, "/"))
	for _, key := range slices.Sorted(maps.Keys(config.Auths)) {
		if scope := scopeOf(key); strings.HasPrefix(target, scope) && len(scope) > longest {
			best = config.Auths[key]
			longest = len(scope)
		}
	}
	return decodeLogin(best)
}

// scopeOf brings the ways to write a registry to the form "host/path/".
func scopeOf(address string) string {
	address = strings.TrimPrefix(strings.TrimPrefix(address, "https://"), "http://")
	host, path, _ := strings.Cut(strings.TrimRight(address, "/"), "/")
	host = strings.ToLower(host)
	if host == "index.docker.io" || host == "registry-1.docker.io" {
		host = "docker.io"
	}
	if path == "" || path == "v1" || path == "v2" {
		return host + "/"
	}
	return host + "/" + path + "/"
}

// decodeLogin hands oras a configuration of one entry, because its store knows no paths and would choose among a host's entries at random.
func decodeLogin(entry json.RawMessage) (auth.Credential, error) {
	const host = "registry"
	store, err := credentials.NewMemoryStoreFromDockerConfig(fmt.Appendf(nil, `{"auths":{%q:%s}}`, host, entry))
	if err != nil {
		// The library's error may quote the login.
		return auth.EmptyCredential, Failf(
			ErrInvalid,
			"auth in the Secret's Docker configuration is not user:password in base64: make the Secret with kubectl create secret docker-registry",
		)
	}
	return store.Get(context.Background(), host)
}
