package deliver

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

func sized(apiVersion, kind, name string, size int) piece {
	return piece{object: manifest.New(apiVersion, kind, "n", name, nil), raw: []byte(strings.Repeat("x", size))}
}

func TestWhereAPieceGoes(t *testing.T) {
	const maxWorkBytes = 100 << 10
	for _, tc := range []struct {
		name                string
		size                int
		private, particular bool
		wantStored          bool
	}{
		{name: "a common piece is stored", size: 200, wantStored: true},
		{name: "a particular one stays", size: maxParticularBytes, particular: true},
		{name: "unless it would burden each write of the work", size: maxParticularBytes + 1, particular: true, wantStored: true},
		{name: "a sealed one stays however large", size: maxWorkBytes, private: true},
		{name: "unless no work could hold it", size: maxWorkBytes + 1, private: true, wantStored: true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p := sized("v1", "ConfigMap", "c", tc.size)
			p.private = tc.private
			if got := place([]piece{p}, func(piece) bool { return tc.particular }, maxWorkBytes)[0].stored; got != tc.wantStored {
				t.Errorf("stored is %v, want %v", got, tc.wantStored)
			}
		})
	}
}

func TestWhichPiecesShareAPart(t *testing.T) {
	const rbac = "rbac.authorization.k8s.io/v1"
	secret := sized("v1", "Secret", "sealed", 300)
	secret.private = true
	pieces := place([]piece{
		sized("v1", "ServiceAccount", "tiny", 200),
		sized(rbac, "Role", "small", 200),
		sized("apps/v1", "Deployment", "alone", 2000),
		secret,
		sized(rbac, "ClusterRole", "larger", 2000),
		sized("v1", "Service", "tiny", 300),
		sized(rbac, "ClusterRole", "huge", maxParticularBytes+1),
	}, noneIsParticular, 1<<20)
	if diff := cmp.Diff([][]int{{0, 5}, {1, 4}, {2}, {6}}, partsOf(pieces)); diff != "" {
		t.Errorf("the parts differ (-want +got):\n%s", diff)
	}
}

func TestANewPieceChangesOnlyOnePack(t *testing.T) {
	var pieces []piece
	for i := range 300 {
		pieces = append(pieces, sized("v1", "ConfigMap", fmt.Sprint("c", i), 500))
	}
	before := partsOf(place(pieces, noneIsParticular, 1<<20))
	after := partsOf(place(append(pieces, sized("v1", "ConfigMap", "new", 500)), noneIsParticular, 1<<20))
	changed := slices.DeleteFunc(after, func(part []int) bool {
		return slices.ContainsFunc(before, func(old []int) bool { return slices.Equal(old, part) })
	})
	if len(before) < 4 || len(changed) != 1 {
		t.Errorf("%d of %d packs changed, want one of at least four", len(changed), len(before))
	}
}

func TestWhenAnObjectCountsAsParticular(t *testing.T) {
	type render struct{ cluster, value string }
	for _, tc := range []struct {
		name    string
		renders []render
		want    bool
	}{
		{"not when a new version reaches its first cluster", []render{{"a", "1"}, {"b", "1"}, {"c", "2"}}, false},
		{"not when one cluster gets version after version", []render{{"a", "1"}, {"a", "2"}, {"a", "3"}, {"a", "4"}}, false},
		{"when three clusters in a row differ", []render{{"a", "1"}, {"b", "2"}, {"c", "3"}}, true},
		{"still when the last is rendered again", []render{{"a", "1"}, {"b", "2"}, {"c", "3"}, {"c", "3"}}, true},
		{"no longer once two agree", []render{{"a", "1"}, {"b", "2"}, {"c", "3"}, {"a", "3"}}, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			v := newVariety()
			var got bool
			for _, r := range tc.renders {
				got = v.isParticular("add-on", r.cluster, piece{object: manifest.New("v1", "ConfigMap", "n", "c", nil), raw: []byte(r.value)})
			}
			if got != tc.want {
				t.Errorf("particular is %v, want %v", got, tc.want)
			}
		})
	}
}

func TestAnObjectThatIsNamedAfterItsClusterIsParticular(t *testing.T) {
	v := newVariety()
	for _, cluster := range []string{"first", "second", "third"} {
		common := v.isParticular("add-on", cluster, sized("v1", "ConfigMap", "common", 1))
		named := v.isParticular("add-on", cluster, sized("v1", "ConfigMap", cluster, 1))
		if common || named != (cluster != "first") {
			t.Errorf("on the %s cluster, the common object is particular: %v, and the named one: %v", cluster, common, named)
		}
	}
}
