package egress

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
)

func TestCheck(t *testing.T) {
	oneAllowed := Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.2/32")}}
	for _, tc := range []struct {
		name, address string
		want          error
	}{
		{"a public address passes", "192.0.2.1", nil},
		{"a private one passes, for that is where registries are", "10.1.2.3", nil},
		{"a private IPv6 address passes", "fd12::1", nil},
		{"loopback is refused", "127.0.0.1", ErrRefused},
		{"all of its range is", "127.9.9.9", ErrRefused},
		{"IPv6 loopback is", "::1", ErrRefused},
		{"loopback written as IPv6 is", "::ffff:127.0.0.1", ErrRefused},
		{"the unspecified address is", "0.0.0.0", ErrRefused},
		{"the unspecified IPv6 address is", "::", ErrRefused},
		{"a link-local address is", "169.254.1.1", ErrRefused},
		{"one with a zone is", "fe80::1%eth0", ErrRefused},
		{"an allowed address passes", "127.0.0.2", nil},
		{"however it is written", "::ffff:127.0.0.2", nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := oneAllowed.Check(netip.MustParseAddr(tc.address)); !errors.Is(got, tc.want) {
				t.Errorf("Check(%s) = %v, want %v", tc.address, got, tc.want)
			}
		})
	}
}

func TestANameIsJudgedByWhatItResolvesTo(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	if _, err := (Guard{}).Dial(t.Context(), "tcp4", "localhost:"+port); !errors.Is(err, ErrRefused) {
		t.Errorf("got %v, want a refusal", err)
	}
	connection, err := Anywhere().Dial(t.Context(), "tcp4", "localhost:"+port)
	if err != nil {
		t.Fatal(err)
	}
	_ = connection.Close()
}
