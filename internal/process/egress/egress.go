// Package egress keeps the addresses in users' configs from reaching what only the hub's own machine can reach.
package egress

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"
)

// Guard refuses loopback, link-local and unspecified addresses, except for those in Allowed.
type Guard struct {
	Allowed []netip.Prefix
}

// Anywhere is the guard for a person's own machine.
func Anywhere() Guard {
	return Guard{Allowed: []netip.Prefix{netip.MustParsePrefix("0.0.0.0/0"), netip.MustParsePrefix("::/0")}}
}

// ErrRefused is the error for such an address.
var ErrRefused = errors.New(
	"the hub contacts no loopback or link-local address: use another, or have its administrator allow this one with espalier-hub --allow-address",
)

// Check returns ErrRefused for an address that is not to be contacted.
func (g Guard) Check(address netip.Addr) error {
	address = address.Unmap().WithZone("")
	// Linux takes a connection to an unspecified address for one to loopback.
	local := address.IsLoopback() || address.IsUnspecified() || address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast()
	if local && !slices.ContainsFunc(g.Allowed, func(prefix netip.Prefix) bool { return prefix.Contains(address) }) {
		return ErrRefused
	}
	return nil
}

// Dial checks the address that a name has resolved to, so that neither DNS nor a redirect gets past the guard.
func (g Guard) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 20 * time.Second, Control: func(_, resolved string, _ syscall.RawConn) error {
		target, err := netip.ParseAddrPort(resolved)
		if err != nil {
			return err
		}
		return g.Check(target.Addr())
	}}
	return dialer.DialContext(ctx, network, address)
}

// Proxy is http.ProxyFromEnvironment, but sends no refused address to the proxy. A name is the proxy's to resolve and to judge.
func (g Guard) Proxy(request *http.Request) (*url.URL, error) {
	if address, err := netip.ParseAddr(request.URL.Hostname()); err == nil && g.Check(address) != nil {
		return nil, ErrRefused
	}
	return http.ProxyFromEnvironment(request)
}
