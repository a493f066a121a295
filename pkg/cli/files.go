package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/util/cert"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

const maxFileBytes = 8 << 20

func readAll(name string, from io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxFileBytes+1))
	if err == nil && len(data) > maxFileBytes {
		err = fmt.Errorf("%s has more than %d MiB, which is the limit for a file: split it, or name another", name, maxFileBytes>>20)
	}
	return data, err
}

func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return readAll(name, file)
}

// readCAFile keeps only the certificates, for such a file may hold a key too.
func readCAFile(path string) ([]byte, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if data, err = manifest.Text(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	certificates, err := cert.ParseCertsPEM(data)
	if err != nil {
		return nil, fmt.Errorf("%s holds no PEM certificate: give the file that starts with -----BEGIN CERTIFICATE-----", path)
	}
	return cert.EncodeCertificates(certificates...)
}

// eachFile reads what -f names: files, the YAML and JSON files in folders, and standard input for "-".
func eachFile(arguments []string, stdin io.Reader, use func(content []byte) error) error {
	var names []string
	for _, argument := range arguments {
		entries, notAFolder := os.ReadDir(argument)
		if notAFolder != nil {
			names = append(names, argument)
		}
		for _, entry := range entries {
			if name := entry.Name(); !strings.HasPrefix(name, ".") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
				names = append(names, filepath.Join(argument, name))
			}
		}
	}
	for _, name := range names {
		read := readFile
		if name == "-" {
			name, read = "standard input", func(name string) ([]byte, error) { return readAll(name, stdin) }
		}
		content, err := read(name)
		if err != nil {
			return err
		}
		if err := use(content); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
