package harness

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Metrics is where a program is to serve its metrics.
type Metrics struct {
	t       *testing.T
	address string
	token   string
}

// NewMetrics picks a free address.
func NewMetrics(t *testing.T) Metrics {
	t.Helper()
	return Metrics{t: t, address: FreeAddress(t)}
}

// From returns the metrics as a scraper gets them that has the right to, on the program's cluster.
func (m Metrics) From(c Cluster) Metrics {
	m.t.Helper()
	c.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: scraper}, rules: [{nonResourceURLs: [/metrics], verbs: [get]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: scraper},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scraper}, subjects: [{kind: ServiceAccount, namespace: default, name: scraper}]}`)
	m.token = c.TokenOf("scraper")
	return m
}

// TokenOf makes a service account in the namespace default, and returns a token for it.
func (c Cluster) TokenOf(account string) string {
	c.t.Helper()
	c.Apply(`{apiVersion: v1, kind: ServiceAccount, metadata: {namespace: default, name: ` + account + `}}`)
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64((24 * time.Hour).Seconds()))}}
	Must(
		c.t,
		c.API.SubResource("token").Create(c.t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: account}}, request),
	)
	return request.Status.Token
}

// Get asks for the metrics with a token, which may be empty. The status is zero if the program is down.
func (m Metrics) Get(token string) (status int, text string) {
	request, err := http.NewRequestWithContext(m.t.Context(), http.MethodGet, "https://"+m.address+"/metrics", nil)
	Must(m.t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true} //nolint:gosec // The certificate is self-signed.
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	Must(m.t, err)
	return response.StatusCode, string(body)
}

// Flag makes a hub or an agent serve them.
func (m Metrics) Flag() string {
	return "--metrics-listen=" + m.address
}

// Scrape returns the value of each series. A program that is down has none.
func (m Metrics) Scrape() map[string]float64 {
	all := map[string]float64{}
	status, text := m.Get(m.token)
	if status != http.StatusOK {
		return all
	}
	for _, sample := range regexp.MustCompile(`(?m)^([a-z].*) (\S+)$`).FindAllStringSubmatch(text, -1) {
		value, err := strconv.ParseFloat(sample[2], 64)
		Must(m.t, err)
		all[sample[1]] = value
	}
	return all
}

// Shows is a check of one series.
func (m Metrics) Shows(series string, want float64) func() error {
	return func() error {
		got, served := m.Scrape()[series]
		return errors.Join(Equal(series+" is served", served, true), Equal(series, got, want))
	}
}

// CaughtUp is a check that a hub has, since its start, been over that many add-ons on that many clusters, and has none left to look at.
func (m Metrics) CaughtUp(addOns, clusters int) func() error {
	return func() error {
		all := m.Scrape()
		sum := func(metric, controller string) (total int) {
			for series, value := range all {
				if strings.HasPrefix(series, fmt.Sprintf("%s{controller=%q", metric, controller)) {
					total += int(value)
				}
			}
			return total
		}
		for controller, want := range map[string]int{"addonfleet": addOns, "addon": addOns * clusters, "cluster": clusters} {
			done := sum("controller_runtime_reconcile_total", controller)
			left := sum("workqueue_depth", controller) + sum("controller_runtime_active_workers", controller)
			if done < want || left > 0 {
				return fmt.Errorf("the %s controller has made %d passes of %d, and has %d before it", controller, done, want, left)
			}
		}
		return nil
	}
}
