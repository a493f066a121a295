package identity

import (
	"crypto/x509"
	"math/big"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
)

func TestNextStep(t *testing.T) {
	day := func(n int) time.Time { return time.Unix(0, 0).AddDate(0, 0, n) }
	current := &credential{bootstrapMark: "m", obtained: day(0), leaf: &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: day(-400), NotAfter: day(100)}}
	same := &bootstrap{mark: "m"}
	changed := &bootstrap{mark: "new"}
	for _, tc := range []struct {
		name    string
		current *credential
		boot    *bootstrap
		doubted bool
		day     int
		want    step
	}{
		{"without a certificate it bootstraps", nil, same, false, 0, stepBootstrap},
		{"backdating does not hasten renewal", current, same, false, 74, stepKeep},
		{"a fifth left is time to renew", current, same, false, 80, stepRenew},
		{"renewal needs no bootstrap Secret", current, nil, false, 80, stepRenew},
		{"after expiry it bootstraps", current, same, false, 100, stepBootstrap},
		{"a new join is tried with the certificate first", current, changed, false, 1, stepVerify},
		{"so is a rejection", current, same, true, 1, stepVerify},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := nextStep(tc.current, tc.boot, tc.doubted, day(tc.day)); got != tc.want {
				t.Errorf("got step %d, want %d", got, tc.want)
			}
		})
	}
}

func TestLongestPause(t *testing.T) {
	now := time.Unix(0, 0)
	left := func(d time.Duration) *credential { return &credential{leaf: &x509.Certificate{NotAfter: now.Add(d)}} }
	for name, tc := range map[string]struct {
		current *credential
		reason  string
		want    time.Duration
	}{
		"a passing rejection must not outlast the certificate": {left(32 * time.Second), hublink.ReasonRejected, 4 * time.Second},
		"nor flood the hub at its very end":                    {left(time.Millisecond), hublink.ReasonRejected, time.Second},
		"with time to spare there is no hurry":                 {left(time.Hour), hublink.ReasonUnreachable, lastRetry},
		"without a certificate an outage is watched closely":   {left(-time.Second), hublink.ReasonUnreachable, 5 * time.Second},
		"but not what only a person can mend":                  {nil, hublink.ReasonRejected, lastRetry},
	} {
		t.Run(name, func(t *testing.T) {
			if got := longestPause(tc.current, tc.reason, now); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}
