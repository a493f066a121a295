//go:build nodes && linux

package nodes

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

const bridge = "bridge0"

var (
	// private holds every address of the suite.
	private = netip.MustParsePrefix("10.76.0.0/14")
	// bridgeAddress is the tests' own.
	bridgeAddress = netip.MustParsePrefix("10.77.0.254/24")
)

// slot numbers a machine on the bridge, from 1 to lastSlot.
type slot uint8

const lastSlot = 253

func (s slot) address() netip.Addr { return netip.AddrFrom4([4]byte{10, 77, 0, byte(s)}) }

func (s slot) pods() netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 78, byte(s), 0}), 24)
}

func (s slot) services() netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 79, byte(s), 0}), 24)
}

// ip runs lines of ip(8) in the network namespace that enter leads to, or else in this one.
func ip(ctx context.Context, enter []string, lines ...string) error {
	for _, line := range lines {
		if _, err := run(ctx, slices.Concat(enter, []string{"ip"}, strings.Fields(line))...); err != nil {
			return err
		}
	}
	return nil
}

func makeBridge(ctx context.Context) error {
	return ip(ctx, nil,
		"link set lo up",
		// Without a hardware address of its own, a bridge changes it as machines come and go.
		"link add "+bridge+" address 02:00:00:00:00:01 up type bridge",
		fmt.Sprintf("address add %s dev %s", bridgeAddress, bridge))
}

// plugIn links a machine to the bridge, and lets the tests reach its pods and Services.
func (m *machine) plugIn(ctx context.Context) error {
	if err := ip(ctx, nil,
		fmt.Sprintf("link add machine%d up master %s type veth peer name eth0 netns %d", m.slot, bridge, m.pid()),
		fmt.Sprintf("route add %s via %s", m.slot.pods(), m.slot.address()),
		fmt.Sprintf("route add %s via %s", m.slot.services(), m.slot.address()),
	); err != nil {
		return err
	}
	return ip(ctx, m.enter("--net"),
		"link set lo up",
		"link set eth0 up",
		fmt.Sprintf("address add %s/%d dev eth0", m.slot.address(), bridgeAddress.Bits()),
		// A packet needs a route before kube-proxy's rules see it.
		fmt.Sprintf("route add %s dev eth0", m.slot.services()))
}

// checkNoWayOut refuses a network namespace with a route to anything but the suite.
func checkNoWayOut(ctx context.Context, enter []string) error {
	listed, err := run(ctx, slices.Concat(enter, []string{"ip", "-json", "route", "show", "table", "all"})...)
	if err != nil {
		return err
	}
	var routes []struct{ Dst string }
	if err := json.Unmarshal([]byte(listed), &routes); err != nil {
		return fmt.Errorf("read the routes: %w", err)
	}
	for _, route := range routes {
		if leadsOut(route.Dst) {
			return fmt.Errorf("refusing to start with a route to %s: real nodes must have no way out", route.Dst)
		}
	}
	return nil
}

// leadsOut judges a route's destination, as ip(8) prints it.
func leadsOut(destination string) bool {
	to, err := netip.ParsePrefix(destination)
	if address, notOne := netip.ParseAddr(destination); notOne == nil {
		to, err = address.Prefix(address.BitLen())
	}
	// The kernel gives every link routes in the last two.
	inside := []string{private.String(), "127.0.0.0/8", "::1/128", "fe80::/64", "ff00::/8"}
	return err != nil || !slices.ContainsFunc(inside, func(text string) bool {
		allowed := netip.MustParsePrefix(text)
		return allowed.Contains(to.Addr()) && allowed.Bits() <= to.Bits()
	})
}
