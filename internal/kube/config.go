// Package kube is how Espalier's programs talk to a Kubernetes API server:
// connecting, mirroring objects and wording conditions.
package kube

import (
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Kubeconfig finds a kubeconfig as kubectl would. Either argument may be empty.
func Kubeconfig(path, contextName string) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = path
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: contextName})
}

// LoadConfig reads a kubeconfig as kubectl would, and falls back to the pod's
// service account.
func LoadConfig(kubeconfig, contextName string) (*rest.Config, error) {
	config, err := Kubeconfig(kubeconfig, contextName).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("load the kubeconfig: %w: name a valid one with --kubeconfig", err)
	}
	return Unthrottled(config), nil
}

// IsOwnService reports whether server is the address that a pod is given for its own cluster.
func IsOwnService(server string) bool {
	host := os.Getenv("KUBERNETES_SERVICE_HOST")
	return host != "" && server == "https://"+net.JoinHostPort(host, os.Getenv("KUBERNETES_SERVICE_PORT"))
}

// Unthrottled lifts the client's rate limit, which is the job of the server's
// priority and fairness.
func Unthrottled(config *rest.Config) *rest.Config {
	config.QPS = -1
	return config
}

// Pause waits for d, and reports false if ctx ended first.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}

// Signal wakes one loop. Any number of wake-ups before the loop looks count as one.
type Signal chan struct{}

// NewSignal returns a Signal with nothing pending.
func NewSignal() Signal {
	return make(Signal, 1)
}

// Notify never blocks.
func (s Signal) Notify() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Wait returns at the next wake-up or after timeout, of which zero means never.
// It reports false if ctx ended first.
func (s Signal) Wait(ctx context.Context, timeout time.Duration) bool {
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	select {
	case <-ctx.Done():
	case <-s:
	case <-expired:
	}
	return ctx.Err() == nil
}

// Sooner returns the shorter of two waits, where zero means no wait is wanted.
func Sooner(a, b time.Duration) time.Duration {
	if a <= 0 || b > 0 && b < a {
		return b
	}
	return a
}
