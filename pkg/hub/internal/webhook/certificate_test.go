package webhook

import (
	"bytes"
	"crypto/x509"
	"maps"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"
)

func TestRenewKeepsEveryServedCertificateTrusted(t *testing.T) {
	renewed := func(data map[string][]byte, host string, in time.Duration) map[string][]byte {
		data, err := renew(data, host, time.Now().Add(in))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	trusted := func(served, published map[string][]byte, host string) bool {
		chain, _ := cert.ParseCertsPEM(served["tls.crt"])
		roots, _ := cert.NewPoolFromBytes(published[bundleKey])
		_, err := chain[0].Verify(x509.VerifyOptions{DNSName: host, Roots: roots})
		return err == nil
	}
	first := renewed(nil, "127.0.0.1", 0)
	if !trusted(first, first, "127.0.0.1") || !maps.EqualFunc(first, renewed(first, "127.0.0.1", time.Hour), bytes.Equal) {
		t.Error("a fresh certificate is untrusted, or was replaced")
	}
	if moved := renewed(first, "hub.example", 0); !trusted(moved, first, "hub.example") || !trusted(moved, first, "127.0.0.1") {
		t.Error("a new host is not served beside the old one")
	}
	if worn := renewed(first, "127.0.0.1", servingLifetime*9/10); bytes.Equal(worn["tls.crt"], first["tls.crt"]) || !trusted(worn, first, "127.0.0.1") {
		t.Error("a worn certificate was not replaced under the same CA")
	}
	if next := renewed(
		first,
		"127.0.0.1",
		caLifetime*9/10,
	); bytes.Equal(next[caCertKey], first[caCertKey]) || !trusted(next, next, "127.0.0.1") ||
		!trusted(first, next, "127.0.0.1") {
		t.Error("a worn CA was not replaced, or its successor's bundle drops it")
	}
}
