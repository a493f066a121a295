package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const maxFileBytes = 8 << 20

func readAll(name string, from io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, maxFileBytes+1))
	if err == nil && len(data) > maxFileBytes {
		err = fmt.Errorf("%s has more than %d MiB, which is more than the hub could store", name, maxFileBytes>>20)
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
