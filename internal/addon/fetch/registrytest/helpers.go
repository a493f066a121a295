package registrytest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/process/egress"
)

// Login is the data of a Secret for the user ann.
func Login(password string) map[string][]byte {
	return map[string][]byte{"username": []byte("ann"), "password": []byte(password)}
}

// ExpectFailure checks an error's kind and text, and that it does not show Hidden.
func ExpectFailure(t *testing.T, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), Hidden) {
		t.Errorf("got %q, want %q with %q and no secret", err, kind, says)
	}
}

// Serve starts a server that ends with the test.
func Serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// Hidden stands for all that an error must not show.
const Hidden = "hunter2"

// Anywhere lets the tests reach their own servers.
var Anywhere = egress.Anywhere()
