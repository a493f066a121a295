// Package hublink describes a cluster's connection to its hub: the kubeconfig
// that holds it, and what to tell a person when it does not work.
package hublink

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
)

// Endpoint is where a hub is and how to recognise it.
type Endpoint struct {
	// Name is the kubeconfig's name for the hub.
	Name   string
	Server string
	// CA is empty when the system's roots vouch for the hub. It also holds a proxy's CA.
	CA         []byte
	ServerName string
	ProxyURL   string
}

// Credential is a token or a client certificate.
type Credential struct {
	Token     string
	Cert, Key []byte
}

// Link is an endpoint with a credential for it.
type Link struct {
	Endpoint
	Credential
}

// Equal reports whether two endpoints are reached and verified in the same way.
func (e Endpoint) Equal(other Endpoint) bool {
	return e.Server == other.Server && bytes.Equal(e.CA, other.CA) && e.ServerName == other.ServerName && e.ProxyURL == other.ProxyURL
}

// Check refuses an endpoint that cannot be verified or cannot work.
func (e Endpoint) Check() error {
	if server, err := url.Parse(e.Server); err != nil || server.Scheme != "https" || server.Hostname() == "" || server.User != nil {
		return errors.New("the hub's address must look like https://HOST:PORT")
	}
	if len(e.CA) > 0 {
		if _, err := cert.ParseCertsPEM(e.CA); err != nil {
			return fmt.Errorf("the CA must be PEM certificates: %w", err)
		}
	}
	if e.ProxyURL != "" {
		// The address is not quoted, for it may hold a password.
		proxy, err := url.Parse(e.ProxyURL)
		if err != nil || proxy.Hostname() == "" || proxy.Scheme != "http" && proxy.Scheme != "https" && proxy.Scheme != "socks5" {
			return errors.New("the proxy's address must look like https://HOST:PORT, http://HOST:PORT or socks5://HOST:PORT")
		}
	}
	return nil
}

// Kubeconfig writes the endpoint with user as its only identity.
func (e Endpoint) Kubeconfig(user clientcmdapi.AuthInfo) ([]byte, error) {
	const contextName, userName = "default-context", "default-auth"
	return clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			e.Name: {Server: e.Server, CertificateAuthorityData: e.CA, TLSServerName: e.ServerName, ProxyURL: e.ProxyURL},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{userName: &user},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: e.Name, AuthInfo: userName}},
		CurrentContext: contextName,
	})
}

// Config returns the settings for clients of the hub.
func (l Link) Config() *rest.Config {
	config := &rest.Config{
		Host:            l.Server,
		BearerToken:     l.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: l.CA, ServerName: l.ServerName, CertData: l.Cert, KeyData: l.Key},
	}
	if proxy, err := url.Parse(l.ProxyURL); err == nil && l.ProxyURL != "" {
		config.Proxy = http.ProxyURL(proxy)
	}
	return restconfig.Tuned(config)
}

// FromSecret reads the kubeconfig in a Secret's data. Whoever can write that
// Secret must not gain this process's files or run its programs, so the only
// paths allowed are the Secret's own keys tls.crt and tls.key.
func FromSecret(data map[string][]byte) (Link, error) {
	config, err := clientcmd.Load(data["kubeconfig"])
	if err != nil {
		// The parser's error may quote a credential.
		return Link{}, errors.New(`its key "kubeconfig" is not a valid kubeconfig`)
	}
	current := config.Contexts[config.CurrentContext]
	if current == nil || config.Clusters[current.Cluster] == nil || config.AuthInfos[current.AuthInfo] == nil {
		return Link{}, errors.New(`its key "kubeconfig" has no current context with a cluster and a user`)
	}
	cluster := config.Clusters[current.Cluster]
	user := config.AuthInfos[current.AuthInfo]
	link := Link{
		Endpoint{Name: current.Cluster, Server: cluster.Server, CA: cluster.CertificateAuthorityData, ServerName: cluster.TLSServerName, ProxyURL: cluster.ProxyURL},
		Credential{Token: user.Token, Cert: user.ClientCertificateData, Key: user.ClientKeyData},
	}
	if user.ClientCertificate == "tls.crt" && user.ClientKey == "tls.key" {
		user.ClientCertificate = ""
		user.ClientKey = ""
		link.Cert = data["tls.crt"]
		link.Key = data["tls.key"]
	}
	switch {
	case user.Exec != nil || user.AuthProvider != nil:
		return Link{}, errors.New("its kubeconfig runs a plugin, which is refused: give it a token or a client certificate")
	case cluster.CertificateAuthority != "" || user.ClientCertificate != "" || user.ClientKey != "" || user.TokenFile != "":
		return Link{}, errors.New("its kubeconfig names a file path, which is refused: embed the data, as \"kubectl config view --flatten\" does")
	case cluster.InsecureSkipTLSVerify:
		return Link{}, errors.New("its kubeconfig skips TLS verification, which is refused: give it the server's CA")
	case link.Token == "" && (len(link.Cert) == 0 || len(link.Key) == 0):
		return Link{}, errors.New("its kubeconfig has neither a token nor a client certificate and key")
	}
	return link, link.Check()
}
