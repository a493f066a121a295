package work

import (
	"context"
	"fmt"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/dynamic"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// grantLifetime is how long a right that was taken away may still be used.
const grantLifetime = 30 * time.Second

// executors holds a work to what its executor may do. The writes themselves are the agent's.
type executors struct {
	spoke   *rest.Config
	reviews authorizationclient.SubjectAccessReviewInterface
	granted *cache.Expiring
}

type grant struct {
	user string
	verb string
	ref
}

// deniedError is a right that an executor lacks.
type deniedError struct {
	user, verb string
}

func (e deniedError) Error() string {
	return fmt.Sprintf("the executor %s may not %s it: give it that right on this cluster", e.user, e.verb)
}

func newExecutors(spoke *rest.Config) (*executors, error) {
	api, err := authorizationclient.NewForConfig(spoke)
	if err != nil {
		return nil, err
	}
	return &executors{spoke: spoke, reviews: api.SubjectAccessReviews(), granted: cache.NewExpiring()}, nil
}

// authorize comes before any read, because status feedback would carry what was read to the hub.
func (x *executors) authorize(ctx context.Context, spec *workv1.ManifestWorkSpec, t *target) error {
	if spec.Executor == nil {
		return nil
	}
	user := manifest.ExecutorUser(spec)
	if user == "" {
		return fmt.Errorf("the executor of type %q names no service account", spec.Executor.Subject.Type)
	}
	verbs := []string{"get"}
	if !t.readOnly() {
		verbs = append(verbs, "create", "update", "patch")
	}
	if t.owned {
		verbs = append(verbs, "delete")
	}
	for _, verb := range verbs {
		g := grant{user, verb, t.ref()}
		if _, known := x.granted.Get(g); known {
			continue
		}
		review, err := x.reviews.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:   user,
			Groups: []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + spec.Executor.Subject.ServiceAccount.Namespace},
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: verb, Group: g.Group, Version: t.meta.Version, Resource: g.Resource, Namespace: g.Namespace, Name: g.Name,
			},
		}}, metav1.CreateOptions{})
		if err != nil {
			return fmt.Errorf("check the executor's rights: %w", err)
		}
		if !review.Status.Allowed {
			return deniedError{user: user, verb: verb}
		}
		x.granted.Set(g, true, grantLifetime)
	}
	return nil
}

// checkEscalation refuses a role or binding that grants more than the executor holds.
func (x *executors) checkEscalation(ctx context.Context, spec *workv1.ManifestWorkSpec, t *target) error {
	user := manifest.ExecutorUser(spec)
	if user == "" || t.meta.Group != rbacGroup {
		return nil
	}
	config := rest.CopyConfig(x.spoke)
	config.Impersonate = rest.ImpersonationConfig{UserName: user}
	asExecutor, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	_, err = asExecutor.Resource(resourceOf(t.entry())).Namespace(t.meta.Namespace).Create(ctx, t.want, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("the executor could not create it: %w", err)
	}
	return nil
}
