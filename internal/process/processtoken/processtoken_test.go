package processtoken

import (
	"encoding/base64"
	"fmt"
	"testing"
	"time"
)

func token(issued int64, secret, uid string) string {
	payload := fmt.Sprintf(
		`{"iat":%d,"exp":%d,"kubernetes.io":{"serviceaccount":{"name":"hub"},"secret":{"name":%q,"uid":%q}}}`,
		issued,
		issued+86400,
		secret,
		uid,
	)
	return "header." + base64.RawURLEncoding.EncodeToString([]byte(payload)) + ".signature"
}

func TestSameLine(t *testing.T) {
	for _, tc := range []struct {
		name, a, b string
		want       bool
	}{
		{"a renewal follows its predecessor", token(0, "hub-token", "1"), token(9, "hub-token", "1"), true},
		{"a token for a new anchor does not", token(0, "hub-token", "1"), token(9, "hub-token", "2"), false},
		{"somebody else's bound tokens are not ours to renew", token(0, "other", "1"), token(9, "other", "1"), false},
		{"any credential equals itself", "opaque", "opaque", true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := SameLine(tc.a, tc.b); got != tc.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestRenewIn(t *testing.T) {
	c, _ := claimsOf(token(0, "hub-token", "1"))
	for _, tc := range []struct {
		name      string
		age, want time.Duration
	}{
		{"a token is renewed after a 24th of its life", 20 * time.Minute, 40 * time.Minute},
		{"an older one is overdue", 3 * time.Hour, -2 * time.Hour},
		{"a clock that is behind delays nothing", -48 * time.Hour, time.Hour},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := c.renewIn(time.Unix(0, 0).Add(tc.age)); got != tc.want {
				t.Errorf("got %v, want %v", got, tc.want)
			}
		})
	}
}

func FuzzClaims(f *testing.F) {
	f.Add([]byte(`{"iat":1,"exp":601,"kubernetes.io":{"serviceaccount":{"name":"a"},"secret":{"name":"a-token"}}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		if c, ours := claimsOf("a." + base64.RawURLEncoding.EncodeToString(payload) + ".c"); ours && c.Expires <= c.Issued {
			t.Errorf("%+v would be renewed without a pause", c)
		}
	})
}
