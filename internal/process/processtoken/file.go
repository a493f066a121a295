package processtoken

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
)

// WithToken returns a kubeconfig in which token has taken the place of its predecessor.
func WithToken(kubeconfig []byte, token string) ([]byte, error) {
	config, err := clientcmd.Load(kubeconfig)
	if err != nil {
		// The parser's error may quote a credential.
		return nil, errors.New("the kubeconfig is no longer valid")
	}
	for _, user := range config.AuthInfos {
		if SameLine(token, user.Token) {
			user.Token = token
		}
	}
	return clientcmd.Write(*config)
}

// LoadConfig is kube.LoadConfig for a process, which keeps the token in its kubeconfig file new until ctx ends.
func LoadConfig(ctx context.Context, path, contextName string) (*rest.Config, error) {
	config, err := restconfig.Load(path, contextName)
	if err != nil {
		return nil, err
	}
	path = restconfig.Kubeconfig(path, contextName).ConfigAccess().GetDefaultFilename()
	return config, Keep(ctx, config, func(_ context.Context, token string) error {
		kubeconfig, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if kubeconfig, err = WithToken(kubeconfig, token); err != nil {
			return err
		}
		return WritePrivate(path, kubeconfig)
	})
}

// WritePrivate replaces a file at once, with one that only its owner can read.
func WritePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".espalier-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	// An empty file after a power cut would lock the process out.
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
