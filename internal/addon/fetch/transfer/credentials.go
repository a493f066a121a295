package transfer

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
)

// dockerLogin is an entry of a Docker configuration.
type dockerLogin struct {
	Username      string `json:"username"`
	Password      string `json:"password"`
	Auth          string `json:"auth"`
	IdentityToken string `json:"identitytoken"`
	RegistryToken string `json:"registrytoken"`
}

// CredentialFor finds in a Secret's data the credential for a host and a path
// on it. It is empty if there is no Secret, or if a Docker configuration names
// only other hosts.
func CredentialFor(secret map[string][]byte, host, path string) (auth.Credential, error) {
	var config struct {
		Auths map[string]dockerLogin `json:"auths"`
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
	var best dockerLogin
	longest := 0
	target := scopeOf(host + "/" + strings.Trim(path, "/"))
	for _, key := range slices.Sorted(maps.Keys(config.Auths)) {
		if scope := scopeOf(key); strings.HasPrefix(target, scope) && len(scope) > longest {
			best = config.Auths[key]
			longest = len(scope)
		}
	}
	return best.credential()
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

func (l dockerLogin) credential() (auth.Credential, error) {
	credential := auth.Credential{Username: l.Username, Password: l.Password, RefreshToken: l.IdentityToken, AccessToken: l.RegistryToken}
	if l.Auth != "" {
		pair, err := base64.StdEncoding.DecodeString(l.Auth)
		var found bool
		credential.Username, credential.Password, found = strings.Cut(string(pair), ":")
		if err != nil || !found {
			return auth.EmptyCredential, Failf(ErrInvalid, "auth in the Secret's Docker configuration is not user:password in base64: make the Secret with kubectl create secret docker-registry")
		}
	}
	return credential, nil
}
