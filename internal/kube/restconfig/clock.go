package restconfig

import (
	"context"
	"net/http"
	"time"

	"k8s.io/client-go/rest"
)

// ServerClock returns the time as an API server tells it, so that a wrong clock on the
// user's machine ages no heartbeat. It is the local time if the server does not say.
func ServerClock(ctx context.Context, config *rest.Config) func() time.Time {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	httpClient, clientErr := rest.HTTPClientFor(config)
	server, _, serverErr := rest.DefaultServerUrlFor(config)
	if clientErr != nil || serverErr != nil {
		return time.Now
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.JoinPath("version").String(), nil)
	if err != nil {
		return time.Now
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return time.Now
	}
	_ = response.Body.Close()
	told, err := http.ParseTime(response.Header.Get("Date"))
	// The header has whole seconds, and took its time to arrive.
	const noise = 3 * time.Second
	skew := time.Until(told)
	if err != nil || skew.Abs() < noise {
		return time.Now
	}
	return func() time.Time { return time.Now().Add(skew) }
}
