// Package content is the format in which works refer to manifests that the hub stores once for all clusters.
//
// Such a work has a stub in place of each of those manifests, and an index as its last manifest. This is a stored format.
package content

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

const (
	// ChunkBytes is the most that one SharedContent holds before compression. Text that does not compress at all then still fits in etcd.
	ChunkBytes = 960 << 10
	// MaxExpandedBytes bounds the content that one work refers to.
	MaxExpandedBytes = 64 << 20
)

// ErrMissing and ErrDamaged are why a stub has no manifest.
var (
	ErrMissing = errors.New("is missing")
	ErrDamaged = errors.New("is damaged")
)

// Ref names one SharedContent.
type Ref struct {
	// Name is all that another cluster would need to read the content, so it appears in no message.
	Name string `json:"name"`
	// SHA256 is the Digest of the content before compression.
	SHA256 string `json:"sha256"`
}

// Part is the chunks that, put together, give one or more manifests.
type Part []Ref

// Describe words an error of the API server's without the content's name.
func (r Ref) Describe(err error) string {
	return strings.ReplaceAll(err.Error(), r.Name, "...")
}

// Digest is the SHA-256 of some bytes, as a Ref has it.
func Digest(plain []byte) string {
	sum := sha256.Sum256(plain)
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// Join puts manifests together as a part holds them. JSON needs no line break of its own.
func Join(manifests [][]byte) []byte {
	if len(manifests) == 1 {
		return manifests[0] // This spares copying a large one.
	}
	return bytes.Join(manifests, []byte("\n"))
}

// A compressor has a megabyte of tables.
var compressors = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Compress gives the data of a SharedContent.
func Compress(plain []byte) []byte {
	var compressed bytes.Buffer
	compressor, _ := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&compressed)
	// Writing to memory cannot fail.
	_, _ = compressor.Write(plain)
	_ = compressor.Close()
	return compressed.Bytes()
}

// Decompress is the inverse of Compress, for at most ChunkBytes.
func Decompress(compressed []byte) ([]byte, error) {
	return decompress(compressed, ChunkBytes)
}

func decompress(compressed []byte, limit int) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	plain, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	case len(plain) > limit:
		return nil, fmt.Errorf("%w (it holds more than %d bytes)", ErrDamaged, limit)
	}
	return plain, nil
}

// Open decompresses the data of a SharedContent, and verifies its hash.
func (r Ref) Open(compressed []byte) ([]byte, error) {
	plain, err := Decompress(compressed)
	if err == nil && Digest(plain) != r.SHA256 {
		return nil, fmt.Errorf("%w (its hash is not the one in the work)", ErrDamaged)
	}
	return plain, err
}
