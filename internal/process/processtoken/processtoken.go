// Package processtoken is the credential of a hub or an agent that runs outside its cluster.
//
// The token expires, and the process renews it. Each one is bound to a Secret, whose deletion ends them all.
package processtoken

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// DefaultLifetime is also how long a process may be off before it needs a new token from a person.
const DefaultLifetime = 24 * time.Hour

// renewalsPerLife makes a token nearly new whenever its process stops.
const renewalsPerLife = 24

// Anchor names the Secret that an account's tokens are bound to.
func Anchor(account string) string {
	return account + "-token"
}

// Request asks for a token that is bound to the anchor with that UID.
func Request(account string, anchor types.UID, lifetime time.Duration) *authenticationv1.TokenRequest {
	return &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
		ExpirationSeconds: new(int64(lifetime.Seconds())),
		BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Secret", Name: Anchor(account), UID: anchor},
	}}
}

type reference struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid"`
}

// claims is what a token says of itself. Only its server can verify that.
type claims struct {
	Issued  int64 `json:"iat"`
	Expires int64 `json:"exp"`
	Bound   struct {
		Namespace string    `json:"namespace"`
		Account   reference `json:"serviceaccount"`
		Secret    reference `json:"secret"`
	} `json:"kubernetes.io"`
}

// claimsOf reports false for any credential but a token of this package.
func claimsOf(token string) (c claims, ours bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return c, false
	}
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &c) != nil {
		return claims{}, false
	}
	return c, c.Expires > c.Issued && c.Bound.Secret.Name == Anchor(c.Bound.Account.Name)
}

func (c claims) lifetime() time.Duration {
	return time.Duration(c.Expires-c.Issued) * time.Second
}

// renewIn never exceeds one period, whatever the two clocks say.
func (c claims) renewIn(now time.Time) time.Duration {
	period := c.lifetime() / renewalsPerLife
	return min(period, time.Unix(c.Issued, 0).Add(period).Sub(now))
}

// SameLine reports whether two tokens are equal, or one may be a renewal of the other.
func SameLine(a, b string) bool {
	ofA, ours := claimsOf(a)
	ofB, _ := claimsOf(b)
	return a == b || ours && ofA.Bound == ofB.Bound
}

type bearer struct {
	next  http.RoundTripper
	token *atomic.Pointer[string]
}

func (b bearer) WrappedRoundTripper() http.RoundTripper {
	return b.next
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+*b.token.Load())
	return b.next.RoundTrip(request)
}

// Keep renews config's token until ctx ends, and has save store each new one for the next start. It leaves any other credential alone.
func Keep(ctx context.Context, config *rest.Config, save func(ctx context.Context, token string) error) error {
	c, ours := claimsOf(config.BearerToken)
	if !ours {
		return nil
	}
	var current atomic.Pointer[string]
	current.Store(new(config.BearerToken))
	config.BearerToken = ""
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return bearer{next, &current} })
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return err
	}
	renew := func() error {
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		account := c.Bound.Account.Name
		issued, err := core.ServiceAccounts(c.Bound.Namespace).CreateToken(ctx, account, Request(account, c.Bound.Secret.UID, c.lifetime()), metav1.CreateOptions{})
		if err != nil {
			return err
		}
		current.Store(&issued.Status.Token)
		return save(ctx, issued.Status.Token)
	}
	go func() {
		period := c.lifetime() / renewalsPerLife
		for pause := c.renewIn(time.Now()); timing.Pause(ctx, max(pause, time.Millisecond)); {
			pause = period
			if err := renew(); err != nil && ctx.Err() == nil {
				klog.FromContext(
					ctx,
				).Error(
					err,
					`Cannot renew and save this process's token, will retry; once that has expired, run "espalier init" or "espalier join" again`,
				)
				pause = min(period, time.Minute)
			}
		}
	}()
	return nil
}
