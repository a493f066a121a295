package restconfig

import "testing"

func TestIsOwnService(t *testing.T) {
	for _, tc := range []struct {
		name, host, server string
		want               bool
	}{
		{"a pod's own address is", "10.96.0.1", "https://10.96.0.1:443", true},
		{"with IPv6 too", "fd00::1", "https://[fd00::1]:443", true},
		{"another server is not", "10.96.0.1", "https://garden.example:443", false},
		{"nothing is outside a pod", "", "https://:443", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Setenv("KUBERNETES_SERVICE_HOST", tc.host)
			t.Setenv("KUBERNETES_SERVICE_PORT", "443")
			if got := IsOwnService(tc.server); got != tc.want {
				t.Errorf("got %v", got)
			}
		})
	}
}
