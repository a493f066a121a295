package metrics

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/espalier-fleet/espalier/internal/kube/accessreview"
)

const (
	// verdictFresh is how long the cluster is not asked again about a token.
	verdictFresh = time.Minute
	// verdictKept is how long a verdict stands while the cluster cannot be asked, which is when metrics are needed most.
	verdictKept = time.Hour
)

type verdict struct {
	status int
	at     time.Time
}

// guard lets through the callers who may get /metrics.
type guard struct {
	cluster kubernetes.Interface
	// allowed and refused are by the token's hash. They are apart, so that strangers cannot push a scraper out.
	allowed, refused *cache.LRUExpireCache
	// reviews bounds what callers can make the API server do.
	reviews *rate.Limiter
}

func newGuard(config *rest.Config) (*guard, error) {
	const remembered, reviewsPerSecond = 256, 10
	cluster, err := kubernetes.NewForConfig(config)
	return &guard{
		cluster: cluster,
		allowed: cache.NewLRUExpireCache(remembered),
		refused: cache.NewLRUExpireCache(remembered),
		reviews: rate.NewLimiter(reviewsPerSecond, reviewsPerSecond),
	}, err
}

func (g *guard) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := http.StatusUnauthorized
		if token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); given {
			status = g.judge(r.Context(), token)
		}
		if status != http.StatusOK {
			http.Error(w, "send the token of an account that may get /metrics, as the ClusterRole espalier:metrics-reader allows", status)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g *guard) judge(ctx context.Context, token string) (status int) {
	key := sha256.Sum256([]byte(token))
	cached, wasAllowed := g.allowed.Get(key)
	if !wasAllowed {
		cached, _ = g.refused.Get(key)
	}
	last, _ := cached.(verdict)
	if time.Since(last.at) < verdictFresh || !g.reviews.Allow() {
		return cmp.Or(last.status, http.StatusTooManyRequests)
	}
	status, err := g.review(ctx, token)
	switch {
	case err != nil:
		return cmp.Or(last.status, http.StatusServiceUnavailable)
	case status == http.StatusOK:
		g.allowed.Add(key, verdict{status, time.Now()}, verdictKept)
	default:
		const retryAfter = 2 * time.Second
		g.allowed.Remove(key)
		g.refused.Add(key, verdict{status, time.Now()}, retryAfter)
	}
	return status
}

func (g *guard) review(ctx context.Context, token string) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	who, err := g.cluster.AuthenticationV1().TokenReviews().Create(
		ctx,
		&authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}},
		metav1.CreateOptions{},
	)
	if err != nil || !who.Status.Authenticated {
		return http.StatusUnauthorized, err
	}
	question := accessreview.For(who.Status.User)
	question.Spec.NonResourceAttributes = &authorizationv1.NonResourceAttributes{Verb: "get", Path: "/metrics"}
	answer, err := g.cluster.AuthorizationV1().SubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
	if err != nil || !answer.Status.Allowed {
		return http.StatusForbidden, err
	}
	return http.StatusOK, nil
}
