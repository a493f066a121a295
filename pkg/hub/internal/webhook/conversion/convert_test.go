package conversion

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	certificatesv1 "k8s.io/api/certificates/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	alpha "open-cluster-management.io/api/addon/v1alpha1"
	beta "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/randfill"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// filler makes objects that the CRDs' schemas would accept.
func filler(seed int64) *randfill.Filler {
	return randfill.NewWithSeed(seed).NilChance(0.3).NumElements(1, 3).Funcs(
		func(s *string, c randfill.Continue) { *s = []string{"a", "b", "c"}[c.Intn(3)] },
		func(*metav1.Time, randfill.Continue) {},
		func(*metav1.Duration, randfill.Continue) {},
		func(*intstr.IntOrString, randfill.Continue) {},
		func(m *metav1.ObjectMeta, c randfill.Continue) { c.Fill(&m.Annotations) },
		func(r *alpha.RegistrationConfig, c randfill.Continue) {
			c.FillNoCustom(r)
			if c.Bool() {
				r.SignerName = certificatesv1.KubeAPIServerClientSignerName
			}
		},
		func(r *beta.RegistrationConfig, c randfill.Continue) {
			*r = beta.RegistrationConfig{Type: beta.CustomSigner, CustomSigner: &beta.CustomSignerConfig{}}
			c.Fill(r.CustomSigner)
			if c.Bool() {
				*r = beta.RegistrationConfig{Type: beta.KubeClient, KubeClient: &beta.KubeClientConfig{Driver: "token"}}
				c.Fill(&r.KubeClient.Subject)
			}
		},
	)
}

func roundTrips[T any, P interface {
	*T
	runtime.Object
}](t *testing.T, kind string, from, via schema.GroupVersion) {
	t.Helper()
	for seed := range int64(500) {
		original := P(new(T))
		back := P(new(T))
		filler(seed).Fill(original)
		original.GetObjectKind().SetGroupVersionKind(from.WithKind(kind))
		raw, err := json.Marshal(original)
		for _, version := range []schema.GroupVersion{via, from} {
			if err == nil {
				raw, err = convert(raw, version.String())
			}
		}
		if err == nil {
			err = json.Unmarshal(raw, back)
		}
		if diff := cmp.Diff(original, back, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatalf("%s %s with seed %d: %v\n%s", from, kind, seed, err, diff)
		}
	}
}

func TestARoundTripLosesNoField(t *testing.T) {
	a := schema.GroupVersion(alpha.GroupVersion)
	b := schema.GroupVersion(beta.GroupVersion)
	roundTrips[alpha.ManagedClusterAddOn](t, "ManagedClusterAddOn", a, b)
	roundTrips[beta.ManagedClusterAddOn](t, "ManagedClusterAddOn", b, a)
	roundTrips[alpha.ClusterManagementAddOn](t, "ClusterManagementAddOn", a, b)
	roundTrips[beta.ClusterManagementAddOn](t, "ClusterManagementAddOn", b, a)
}

func FuzzAnyLeftoversAreReadable(f *testing.F) {
	f.Add(`{"units":{"0":["u"],"-1":[]},"referents":{"9":{"name":"n"}}}`)
	f.Fuzz(func(t *testing.T, annotation string) {
		var addOn beta.ManagedClusterAddOn
		filler(1).Fill(&addOn)
		addOn.Annotations = map[string]string{state.AlphaFields.Name: annotation}
		if out, err := addOnDown(&addOn); err != nil || len(out.Annotations) > 0 {
			t.Errorf("got %v, %v", out, err)
		}
	})
}
