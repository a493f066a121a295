package identity

import (
	"crypto/x509"
	"math/big"
	"testing"
	"time"
)

func TestNextStep(t *testing.T) {
	day := func(n int) time.Time { return time.Unix(0, 0).AddDate(0, 0, n) }
	current := &credential{bootstrapMark: "m", obtained: day(0), leaf: &x509.Certificate{SerialNumber: big.NewInt(1), NotBefore: day(-400), NotAfter: day(100)}}
	same, changed := &bootstrap{mark: "m"}, &bootstrap{mark: "new"}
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
		if got := nextStep(tc.current, tc.boot, tc.doubted, day(tc.day)); got != tc.want {
			t.Errorf("%s: got step %d, want %d", tc.name, got, tc.want)
		}
	}
}
