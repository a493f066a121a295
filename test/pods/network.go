//go:build linux

package pods

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/espalier-fleet/espalier/test/harness"
)

const loopback = "127.0.0.1"

// Dialer opens a connection to where a route leads.
type Dialer func(context.Context) (net.Conn, error)

// Route is a way out of a pod. No two of a pod's routes and listeners may have the same port.
type Route struct {
	// Host is the name by which the pod calls, if it uses one.
	Host string
	Port int
	Dial Dialer
}

// APIServer leads to a cluster's API server, at the address that its kubeconfigs have.
func APIServer(cluster harness.Cluster) Route {
	address, _ := url.Parse(cluster.Config.Host)
	port, _ := strconv.Atoi(address.Port())
	return Route{Port: port, Dial: func(ctx context.Context) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address.Host)
	}}
}

// network is a network namespace, which has only loopback.
type network struct {
	namespace *os.File
}

// onOwnThread ends the thread afterwards, for do changes its namespaces.
func onOwnThread(do func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		result <- do()
	}()
	return <-result
}

// newNetwork serves the routes until the context ends.
func newNetwork(ctx context.Context, routes []Route) (*network, error) {
	made := &network{}
	return made, onOwnThread(func() (err error) {
		if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("make a network namespace: %w", err)
		}
		if made.namespace, err = os.Open("/proc/thread-self/ns/net"); err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = made.namespace.Close() })
		err = harness.RaiseLoopback()
		for _, route := range routes {
			_, listenErr := forward(ctx, net.JoinHostPort(loopback, strconv.Itoa(route.Port)), route.Dial)
			err = errors.Join(err, listenErr)
		}
		return err
	})
}

func (n *network) inside(do func() error) error {
	return onOwnThread(func() error {
		if err := unix.Setns(int(n.namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("enter a pod's network: %w", err)
		}
		return do()
	})
}

func (n *network) dial(ctx context.Context, port int) (connection net.Conn, err error) {
	err = n.inside(func() error {
		connection, err = new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
		return err
	})
	return connection, err
}

// forward listens in the calling thread's network, and returns the port.
func forward(ctx context.Context, address string, dial Dialer) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return 0, err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(ctx, caller, dial)
		}
	}()
	listening, _ := listener.Addr().(*net.TCPAddr)
	return listening.Port, nil
}

func relay(ctx context.Context, caller net.Conn, dial Dialer) {
	defer func() { _ = caller.Close() }()
	callee, err := dial(ctx)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(callee, caller)
		_ = callee.Close()
	}()
	_, _ = io.Copy(caller, callee)
}

// RunBehind runs a command in a network that has no way out but the routes, and returns all that it prints.
func RunBehind(t testing.TB, routes []Route, program string, args ...string) (output string, err error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	closed, err := newNetwork(ctx, routes)
	harness.Must(t, err)
	err = closed.inside(func() error {
		printed, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
		output = string(printed)
		return err
	})
	if err != nil {
		return output, fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return output, nil
}
