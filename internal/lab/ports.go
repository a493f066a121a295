package lab

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

const loopback = "127.0.0.1"

var handedOut sync.Map

// FreeAddress returns an unused loopback HOST:PORT. It is below the range that
// the kernel gives to outgoing connections, so a stopped server finds its port free.
func FreeAddress(ctx context.Context) (string, error) {
	const lowest, count = 12000, 20000
	for range 200 {
		address := net.JoinHostPort(loopback, strconv.Itoa(lowest+rand.N(count)))
		if _, taken := handedOut.LoadOrStore(address, true); taken {
			continue
		}
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address); err == nil {
			return address, listener.Close()
		}
	}
	return "", errors.New("found no free port on " + loopback)
}
