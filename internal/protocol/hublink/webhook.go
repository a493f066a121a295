package hublink

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
)

// WebhookAddress is where the hub's API server reaches a hub that runs outside the cluster.
type WebhookAddress struct {
	// Base has no trailing slash.
	Base string
	Host string
	// Listen is where to serve, unless told otherwise: loopback for a loopback
	// host, and else every interface.
	Listen string
}

// ParseWebhookURL checks the value of --webhook-url.
func ParseWebhookURL(raw string) (WebhookAddress, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" || u.Path != "" && u.Path != "/" {
		return WebhookAddress{}, fmt.Errorf("--webhook-url %q must look like https://HOST:PORT, with no path", raw)
	}
	bind := ""
	if u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback() {
		bind = u.Hostname()
	}
	return WebhookAddress{Base: "https://" + u.Host, Host: u.Hostname(), Listen: net.JoinHostPort(bind, cmp.Or(u.Port(), "443"))}, nil
}
