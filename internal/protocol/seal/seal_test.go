package seal

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

func key(t testing.TB, seed byte) PrivateKey {
	t.Helper()
	k, err := ParseKey([]byte(strings.Repeat(string(seed), 32)))
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func secret(fields map[string]any) *unstructured.Unstructured {
	fields["apiVersion"] = "v1"
	fields["kind"] = "Secret"
	fields["metadata"] = map[string]any{"namespace": "n", "name": "s"}
	return &unstructured.Unstructured{Object: fields}
}

func envelope(text string) *unstructured.Unstructured {
	return secret(map[string]any{"data": map[string]any{dataKey: text}})
}

// Every later version must open this envelope.
const stored = "ASFGnlLs7mnKb55Z3hRttb+o5yAePQnuapDHp0ZelCK3DTpA+3jFx122kmPpHiiLnDNgOlEtoexhzpou1Gp1pG7aDLVfrkoW9vLJUA3ETJXyH2ksCKBGx8LPiHiGTw=="

func TestAStoredEnvelopeOpensOnlyWhereItBelongs(t *testing.T) {
	keys := []PrivateKey{key(t, 'b'), key(t, 'a')}
	opened := envelope(stored)
	notes, err := Open(opened, "c", keys)
	if want := secret(
		map[string]any{"stringData": map[string]any{"k": "v"}},
	); err != nil || !reflect.DeepEqual(opened, want) ||
		!reflect.DeepEqual(notes.Hide, []string{"h"}) {
		t.Fatalf("got %v, %v, %v", opened, notes.Hide, err)
	}
	if _, err := Open(envelope(stored), "another", keys); err == nil || !strings.Contains(err.Error(), "another cluster") {
		t.Errorf("on another cluster with the same key: got %v", err)
	}
	raw, _ := base64.StdEncoding.DecodeString(stored)
	random := rand.New(rand.NewPCG(1, 0))
	for i := range nonempty.Slice(t, raw) {
		changed := []byte(string(raw))
		changed[i] ^= 1 << random.IntN(7)
		if _, err := Open(envelope(base64.StdEncoding.EncodeToString(changed)), "c", keys); err == nil {
			t.Errorf("it opens with byte %d changed", i)
		}
	}
}

func TestSealLeavesNoCopyOfTheData(t *testing.T) {
	plain := secret(map[string]any{"data": map[string]any{"a": "c2VjcmV0"}, "stringData": map[string]any{"b": "secret"}})
	want := plain.DeepCopy()
	plain.SetAnnotations(map[string]string{"kubectl.kubernetes.io/last-applied-configuration": "secret"})
	sealed, err := Seal(plain, "c", key(t, 'a').Public(), Notes{Hide: []string{"secret"}})
	if text, _ := json.Marshal(sealed); err != nil || strings.Contains(string(text), "secret") || strings.Contains(string(text), "c2VjcmV0") || !IsSealed(sealed) {
		t.Fatalf("got %s, %v", text, err)
	}
	sealed.SetAnnotations(nil)
	if _, err := Open(sealed, "c", []PrivateKey{key(t, 'a')}); err != nil || !reflect.DeepEqual(sealed, want) {
		t.Errorf("got %v, %v", sealed, err)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(stored)
	keys := []PrivateKey{key(f, 'b')}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := Open(envelope(text), "c", keys); err == nil {
			t.Error("it opens, though nobody sealed it for this key")
		}
		if parsed := parseOffer(text, "agent"); parsed != nil && !strings.HasPrefix(text, "agent:") {
			t.Error("it passes for an offer of that agent")
		}
	})
}

func TestTrustOf(t *testing.T) {
	const ours, other = "0123456789abcdef0123456789abcdef", "fedcba9876543210fedcba9876543210"
	a := key(t, 'a').Public()
	b := key(t, 'b').Public()
	for _, tc := range []struct {
		name, agent, pin, rekey, offer string
		joined                         bool
		want                           Trust
	}{
		{name: "the first key is pinned", agent: ours, offer: Offer(ours, a), want: Trust{Offered: &a, Pin: Offer(ours, a)}},
		{name: "a second is not", agent: ours, pin: Offer(ours, a), offer: Offer(ours, b), want: Trust{Pinned: &a, Offered: &b}},
		{name: "unless the pinned one is to be replaced", agent: ours, pin: Offer(ours, a), rekey: a.ID(), offer: Offer(ours, b), want: Trust{Pinned: &a, Offered: &b, Pin: Offer(ours, b)}},
		{name: "an old request authorises nothing", agent: ours, pin: Offer(ours, b), rekey: a.ID(), offer: Offer(ours, a), want: Trust{Pinned: &b, Offered: &a}},
		{name: "withdrawing the offer gets no plain Secrets", agent: "stock", pin: Offer("stock", a), joined: true, want: Trust{Pinned: &a}},
		{name: "a replaced agent's key and status count for nothing", agent: other, pin: Offer(ours, a), offer: Offer(ours, a), joined: true},
		{name: "an agent that has not reported may yet have a key", agent: "stock"},
		{name: "one that has, without a key, is unable", agent: "stock", joined: true, want: Trust{Unable: true}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			cluster := &clusterv1.ManagedCluster{}
			cluster.Annotations = map[string]string{state.Agent.Name: tc.agent, state.SealingKey.Name: tc.pin, state.Rekey.Name: tc.rekey}
			cluster.Status.ClusterClaims = []clusterv1.ManagedClusterClaim{{Name: fleet.ClaimSealingKey, Value: tc.offer}}
			if tc.joined {
				cluster.Status.Conditions = []metav1.Condition{{Type: clusterv1.ManagedClusterConditionJoined, Status: metav1.ConditionTrue}}
			}
			if got := TrustOf(cluster); !reflect.DeepEqual(got, tc.want) {
				t.Errorf("got %+v, want %+v", got, tc.want)
			}
		})
	}
}

func TestRedact(t *testing.T) {
	secrets := []string{"pass", "password", "line one\nline \"two\"", "no"}
	for message, want := range map[string]string{
		"password is no pass":          "[hidden] is no [hidden]",
		"cGFzc3dvcmQ=":                 "[hidden]",
		`got "line one\nline \"two\""`: `got "[hidden]\n[hidden]"`,
	} {
		t.Run(message, func(t *testing.T) {
			if got := Redact(message, secrets); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
