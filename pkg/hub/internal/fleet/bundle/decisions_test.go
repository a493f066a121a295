package bundle

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func TestChoose(t *testing.T) {
	releases := []fleet.BundleRelease{
		{Name: "hotfix", KubernetesVersion: "1.34.7"},
		{Name: "autumn", KubernetesVersion: ">=1.34 <1.36"},
		{Name: "winter", KubernetesVersion: ">=1.36 <1.38"},
	}
	for _, tc := range []struct{ name, version, pin, current, want string }{
		{"the first that matches counts", "v1.34.7", "", "autumn", "hotfix"},
		{"a vendor's suffix is no prerelease", "v1.36.0-eks-1+a", "", "", "winter"},
		{"an upgrade moves on", "v1.36.1", "", "autumn", "winter"},
		{"an older version does not move back", "v1.35.9", "", "winter", "winter"},
		{"nor does one that nothing matches", "v1.33.0", "", "autumn", "autumn"},
		{"a pin moves ahead", "v1.34.0", "winter", "autumn", "winter"},
		{"and back", "v1.37.0", "autumn", "winter", "autumn"},
		{"and needs no version", "", "autumn", "", "autumn"},
		{"an unknown pin is named", "v1.34.0", "spring", "", "UnknownRelease"},
		{"a cluster beyond all releases keeps what it has", "v1.38.0", "", "winter", "NoMatchingRelease"},
		{"an unknown version is waited for", "", "", "", "KubernetesVersionPending"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			release, fault := choose(releases, releaseInput{kubernetes: tc.version, pin: tc.pin, current: tc.current})
			if got := release.Name + string(cmp.Or(fault, &reason.Outcome{}).Reason); got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestOverlappingReleasesDoNotFlipDuringAnUpgrade(t *testing.T) {
	releases := []fleet.BundleRelease{{Name: "autumn", KubernetesVersion: "<1.38"}, {Name: "winter", KubernetesVersion: ">=1.36"}}
	if release, _ := choose(
		releases,
		releaseInput{kubernetes: "v1.37.0", highest: higher(higher("", "v1.38.0-a"), "v1.37.0"), current: "winter"},
	); release.Name != "winter" {
		t.Errorf("got %q", release.Name)
	}
}

func TestWhatAReleaseDrops(t *testing.T) {
	key := client.ObjectKey{Namespace: "n", Name: "b"}
	for _, tc := range []struct {
		name    string
		member  state.Member
		works   []*workv1.ManifestWork
		leaving bool
		waits   bool
		want    action
	}{
		{name: "goes", want: remove},
		{name: "but not while the gate holds it", waits: true, want: leave},
		{name: "unless the bundle only adopted it", member: state.Member{Adopted: true}, want: release},
		{name: "which still goes with the whole bundle", member: state.Member{Adopted: true}, leaving: true, want: remove},
		{name: "after the works of what needed it", member: state.Member{NeededBy: []string{"top"}}, works: owned(), want: leave},
		{name: "but not after one that nobody will delete", member: state.Member{NeededBy: []string{"top"}}, works: []*workv1.ManifestWork{{}}, want: remove},
	} {
		t.Run(tc.name, func(t *testing.T) {
			addOn := &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Name: "a"}}
			membership.Own(&addOn.ObjectMeta, key)
			state.Membership.Write(addOn, tc.member)
			s := clusterView{
				bundle:  key,
				leaving: tc.leaving,
				addOns:  map[string]*addonv1beta1.ManagedClusterAddOn{},
				records: map[string]addOnRecord{},
				works:   map[string][]*workv1.ManifestWork{"top": tc.works},
			}
			mustAdd(t, s, addOn)
			if !tc.waits {
				s.fates = map[string]removal.Fate{"a": removal.Delete}
			}
			if got := s.retire("")[0].action; got != tc.want {
				t.Errorf("got action %d, want %d", got, tc.want)
			}
		})
	}
}

func mustAdd(t *testing.T, s clusterView, addOn *addonv1beta1.ManagedClusterAddOn) {
	t.Helper()
	if err := s.add(addOn, s.plan); err != nil {
		t.Fatal(err)
	}
}

func owned() []*workv1.ManifestWork {
	return []*workv1.ManifestWork{{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{}}}}}
}

func TestCheck(t *testing.T) {
	for spec, want := range map[string]string{
		`releases: [{name: a, addons: [{name: p}, {name: p-extra, dependsOn: [p]}]}]`:        "",
		`releases: [{name: a, addons: [{name: p, dependsOn: [p]}]}]`:                         "p -> p",
		`releases: [{name: a, addons: [{name: p-extra}, {name: q, dependsOn: [p]}]}]`:        `unknown add-on "p"`,
		`releases: [{name: a, addons: [{name: p}, {name: p}]}]`:                              "twice",
		`releases: [{name: a}, {name: a}]`:                                                   "two releases",
		`releases: [{name: a, kubernetesVersion: ">=1.38 <1.34"}]`:                           "matches no version",
		`rolloutStrategy: {type: Progressive, progressive: {progressDeadline: ten minutes}}`: "progressDeadline",
	} {
		t.Run(spec, func(t *testing.T) {
			var parsed fleet.BundleSpec
			if err := yaml.UnmarshalStrict([]byte(spec), &parsed); err != nil {
				t.Fatal(err)
			}
			if err := Check(&parsed); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

// TestRandomBundlesKeepTheirOrder installs and removes random graphs, with each add-on taking its own time.
func TestRandomBundlesKeepTheirOrder(t *testing.T) {
	key := client.ObjectKey{Namespace: "n", Name: "b"}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		declared := randomMembers(random)
		ordered, err := inOrder(declared)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		s := clusterView{
			bundle:  key,
			addOns:  map[string]*addonv1beta1.ManagedClusterAddOn{},
			records: map[string]addOnRecord{},
			works:   map[string][]*workv1.ManifestWork{},
		}
		s.plan = planOf(&state.Revision{Configs: []state.PinnedConfig{state.PartOf(key, state.Outline{Members: ordered})}})
		ready := map[string]bool{}
		for round := 0; len(ready) < len(declared); round++ {
			for _, st := range s.steps() {
				due := !slices.ContainsFunc(declared[indexOf(declared, st.Name)].DependsOn, func(name string) bool { return !ready[name] })
				switch addOn := s.addOns[st.Name]; {
				case round > 1000 || st.action == admit && !due:
					t.Fatalf("seed %d, round %d: %+v", seed, round, st)
				case st.action == admit:
					addOn = &addonv1beta1.ManagedClusterAddOn{}
					membership.Own(&addOn.ObjectMeta, key)
					state.Membership.Write(addOn, s.place(st.member))
					state.AdmittedRevision.Write(addOn, *s.plan.revisionOf(st.Name))
					addOn.Name = st.Name
					mustAdd(t, s, addOn)
					s.works[st.Name] = owned()
				case addOn != nil && random.IntN(3) == 0:
					addOn.Status.Conditions = []metav1.Condition{condition.True("Available", "", ""), condition.False("Progressing", "Completed", "")}
					ready[st.Name] = true
				}
			}
		}
		s.plan = plan{}
		s.leaving = true
		s.clusterFate = removal.Delete
		removeInOrder(t, seed, random, s, declared, ordered)
	}
}

func removeInOrder(t *testing.T, seed uint64, random *rand.Rand, s clusterView, declared, ordered []fleet.BundleMember) {
	for round, steps := 0, s.steps(); len(steps) > 0; round, steps = round+1, s.steps() {
		s.known = nil
		for _, st := range steps {
			needed := slices.ContainsFunc(ordered, func(m fleet.BundleMember) bool {
				return slices.Contains(m.DependsOn, st.Name) && m.DeletionPolicy == "" && len(s.works[m.Name]) > 0
			})
			s.known = append(s.known, st.MemberStatus)
			switch {
			case round > 1000 || st.action == remove && (needed || declared[indexOf(declared, st.Name)].DeletionPolicy != ""):
				t.Fatalf("seed %d, round %d: %+v", seed, round, st)
			case st.action == remove:
				delete(s.addOns, st.Name)
			case st.action == release:
				membership.Release(&s.addOns[st.Name].ObjectMeta, membership.Anyone)
			case s.addOns[st.Name] == nil && random.IntN(3) == 0:
				delete(s.works, st.Name)
			}
		}
	}
	for _, member := range nonempty.Slice(t, declared) {
		if stays := len(s.works[member.Name]) > 0; stays != (member.DeletionPolicy != "") {
			t.Fatalf("seed %d: %s stays: %v", seed, member.Name, stays)
		}
	}
}

func randomMembers(random *rand.Rand) []fleet.BundleMember {
	var declared []fleet.BundleMember
	for i := range 1 + random.IntN(8) {
		member := fleet.BundleMember{Name: fmt.Sprint("m", i), DeletionPolicy: []fleet.DeletionPolicy{"", "", "", fleet.DeletionPolicyOrphan}[random.IntN(4)]}
		for _, earlier := range random.Perm(i)[:random.IntN(min(i, 2)+1)] {
			member.DependsOn = append(member.DependsOn, fmt.Sprint("m", earlier))
		}
		declared = slices.Insert(declared, random.IntN(i+1), member)
	}
	return declared
}
