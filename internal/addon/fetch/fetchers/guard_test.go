package fetchers

import (
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/oci"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/repository"
	"github.com/espalier-fleet/espalier/internal/addon/fetch/transfer"
	"github.com/espalier-fleet/espalier/internal/process/egress"
)

func neverReached(t *testing.T) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }
}

func indexWith(address string) string {
	return fmt.Sprintf("entries: {app: [{version: 1.0.0, urls: [%q]}]}", address)
}

func TestNoWayLeadsToARefusedAddress(t *testing.T) {
	refused := registrytest.Serve(t, neverReached(t))
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.2:0")
	if err != nil {
		t.Skipf("skipping, because this machine has no second loopback address: %v", err)
	}
	allowed := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch first, _, _ := strings.Cut(r.URL.Path[1:], "/"); first {
		case "redirect":
			http.Redirect(w, r, refused.URL, http.StatusFound)
		case "archive":
			_, _ = fmt.Fprint(w, indexWith(refused.URL+"/app.tgz"))
		case "oci":
			_, _ = fmt.Fprint(w, indexWith("oci://"+refused.Listener.Addr().String()+"/app"))
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+refused.URL+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	_ = allowed.Listener.Close()
	allowed.Listener = listener
	allowed.Start()
	defer allowed.Close()
	access := transfer.Access{PlainHTTP: true, Guard: egress.Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.2/32")}}}
	for way, address := range map[string]string{
		"the repository's address": refused.URL,
		"a redirect":               allowed.URL + "/redirect",
		"an archive in the index":  allowed.URL + "/archive",
		"a registry in the index":  allowed.URL + "/oci",
	} {
		t.Run(way, func(t *testing.T) {
			_, err := repository.FromRepository(t.Context(), address, "app", "", access)
			registrytest.ExpectFailure(t, err, transfer.ErrInvalid, "--allow-address")
		})
	}
	t.Run("a registry's token service", func(t *testing.T) {
		if _, err := oci.FromOCI(t.Context(), "oci://"+listener.Addr().String()+"/app:1", access); err == nil {
			t.Error("it was fetched")
		}
	})
}

func TestNothingTravelsWithoutTLSUnlessThatIsAskedFor(t *testing.T) {
	plain := registrytest.Serve(t, neverReached(t))
	secure := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, indexWith(plain.URL+"/app.tgz")) }))
	defer secure.Close()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})
	_, err := repository.FromRepository(t.Context(), secure.URL, "app", "", transfer.Access{Guard: registrytest.Anywhere, CA: ca})
	registrytest.ExpectFailure(t, err, transfer.ErrUntrusted, "plainHTTP")
	_, err = repository.FromRepository(
		t.Context(),
		plain.URL,
		"app",
		"",
		transfer.Access{Guard: registrytest.Anywhere, Secret: registrytest.Login(registrytest.Hidden)},
	)
	registrytest.ExpectFailure(t, err, transfer.ErrUntrusted, "plainHTTP")
}
