package harness

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Metrics is where a program is to serve its metrics.
type Metrics struct {
	t       *testing.T
	address string
}

// NewMetrics picks a free address.
func NewMetrics(t *testing.T) Metrics {
	t.Helper()
	return Metrics{t, FreeAddress(t)}
}

// Flag makes a hub or an agent serve them.
func (m Metrics) Flag() string {
	return "--metrics-listen=" + m.address
}

// Scrape returns the value of each series. A program that is down has none.
func (m Metrics) Scrape() map[string]float64 {
	request, err := http.NewRequestWithContext(m.t.Context(), http.MethodGet, "http://"+m.address+"/metrics", nil)
	Must(m.t, err)
	all := map[string]float64{}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return all
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	Must(m.t, errors.Join(err, Equal("the status of a scrape", response.StatusCode, http.StatusOK)))
	for _, sample := range regexp.MustCompile(`(?m)^([a-z].*) (\S+)$`).FindAllStringSubmatch(string(text), -1) {
		all[sample[1]], err = strconv.ParseFloat(sample[2], 64)
		Must(m.t, err)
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
			done, left := sum("controller_runtime_reconcile_total", controller), sum("workqueue_depth", controller)+sum("controller_runtime_active_workers", controller)
			if done < want || left > 0 {
				return fmt.Errorf("the %s controller has made %d passes of %d, and has %d before it", controller, done, want, left)
			}
		}
		return nil
	}
}
