//go:build nodes && linux

package nodes

import "testing"

func TestLeadsOut(t *testing.T) {
	for _, tc := range []struct {
		name, destination string
		want              bool
	}{
		{"a default route leads out", "default", true},
		{"so does half of one", "0.0.0.0/1", true},
		{"so does a range that only starts in the suite's", "10.76.0.0/8", true},
		{"so does a single foreign address", "192.0.2.1", true},
		{"so does a foreign IPv6 range", "2001:db8::/32", true},
		{"a machine is inside", slot(1).address().String(), false},
		{"the last machine's Services are inside", slot(lastSlot).services().String(), false},
		{"a link's own IPv6 range is inside", "fe80::/64", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := leadsOut(tc.destination); got != tc.want {
				t.Errorf("leadsOut(%q) = %v, want %v", tc.destination, got, tc.want)
			}
		})
	}
}
