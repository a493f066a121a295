// Package admission decides who may write what to the hub's API.
//
// Each rule is a pure function of the caller and the change. It refuses, or
// names the rights that the caller must hold; the handler asks the API server
// about those.
package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/espalier-fleet/espalier/internal/kube/accessreview"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/protocol/caller"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Limits are the hub's settings that admission applies.
type Limits struct {
	LeaseDuration time.Duration
	MaxWorkBytes  int
	// GuardAgentRights makes a work without an executor need a right too.
	GuardAgentRights bool
}

// right is a permission that a change needs, and what for.
type right struct {
	authorizationv1.ResourceAttributes
	purpose string
}

// refusalCode is the HTTP status for a caller without the right.
func (r right) refusalCode() int32 {
	if r.Verb == verbExecuteAs {
		return http.StatusBadRequest // OCM's clients expect that of an executor.
	}
	return http.StatusForbidden
}

// forbiddenError refuses an object that is sound, because of who writes it or when. Any other error of a rule is a bad request.
type forbiddenError struct {
	error
}

func forbiddenf(format string, args ...any) error {
	return forbiddenError{fmt.Errorf(format, args...)}
}

func refuse(code int32, message string) admission.Response {
	response := admission.Denied(message)
	if code == http.StatusBadRequest {
		response.Result.Code = code
		response.Result.Reason = metav1.StatusReasonBadRequest
	}
	return response
}

// change is a write under review. before is nil for a creation, and for a deletion both are the same.
type change[T any] struct {
	by            caller.Caller
	before, after *T
}

type handler struct {
	live   client.Client
	limits Limits
}

// Handler answers the API server's AdmissionReviews. It reads the server directly, never a cache.
func Handler(live client.Client, limits Limits) http.Handler {
	return &admission.Webhook{Handler: handler{live: live, limits: limits}}
}

func (h handler) Handle(ctx context.Context, request admission.Request) admission.Response {
	// Every kind may hold an answer to a deletion, or a setting for one.
	if response := review(ctx, h, request, checkDeletionSettings); !response.Allowed {
		return response
	}
	switch request.Kind.Kind {
	case "ManagedCluster":
		return h.admitCluster(ctx, request)
	case "ManagedClusterSet":
		return review(ctx, h, request, func(c change[clusterv1beta2.ManagedClusterSet]) ([]right, error) { return nil, checkSet(c.after) })
	case "ManagedClusterSetBinding":
		return review(ctx, h, request, checkBinding)
	case "ManifestWork":
		return review(ctx, h, request, func(c change[workv1.ManifestWork]) ([]right, error) { return checkWork(c, h.limits) })
	case "ManifestWorkReplicaSet":
		return review(ctx, h, request, func(c change[workv1alpha1.ManifestWorkReplicaSet]) ([]right, error) {
			return checkReplicaSet(c, h.limits)
		})
	case "AddOnTemplate":
		return review(ctx, h, request, func(c change[addonv1beta1.AddOnTemplate]) ([]right, error) { return h.checkTemplate(ctx, c) })
	case "AddOnPackage":
		return review(ctx, h, request, func(c change[fleet.AddOnPackage]) ([]right, error) { return h.checkPackage(ctx, c) })
	case "GardenletConfig":
		return review(ctx, h, request, func(c change[fleet.GardenletConfig]) ([]right, error) { return h.checkGardenletConfig(ctx, c) })
	case "ClusterManagementAddOn":
		return review(ctx, h, request, func(c change[addonv1beta1.ClusterManagementAddOn]) ([]right, error) { return h.checkCMA(ctx, c) })
	case "CertificateSigningRequest":
		return shortenCertificate()
	case "JoinPolicy":
		return review(ctx, h, request, checkJoinPolicy)
	case "Bundle":
		return review(ctx, h, request, checkBundle)
	case "ManagedClusterAddOn", "ClusterBundle":
		return h.admitAddOn(ctx, request)
	}
	return admission.Errored(http.StatusBadRequest, fmt.Errorf(`this hub has no rules for %s: run "espalier init" of the hub's version`, request.Kind.Kind))
}

func checkDeletionSettings(c change[metav1.PartialObjectMetadata]) ([]right, error) {
	var before map[string]string
	if c.before != nil {
		before = c.before.Annotations
	}
	return nil, deletion.CheckAnnotations(before, c.after.Annotations, time.Now())
}

func review[T any](ctx context.Context, h handler, request admission.Request, rule func(change[T]) ([]right, error)) admission.Response {
	by, err := caller.Identify(request.UserInfo)
	if err != nil {
		return admission.Denied(err.Error())
	}
	c := change[T]{by: by, after: new(T)}
	submitted := request.Object.Raw
	if request.Operation == admissionv1.Delete {
		submitted = request.OldObject.Raw
	}
	// The schema refuses a new value that cannot be read. One that is stored must not stand in the way of a denial or of its own repair.
	submitted, _ = salvage.Object[T](submitted)
	err = json.Unmarshal(submitted, c.after)
	if err == nil && request.Operation != admissionv1.Create {
		c.before = new(T)
		stored, _ := salvage.Object[T](request.OldObject.Raw)
		err = json.Unmarshal(stored, c.before)
	}
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	rights, err := rule(c)
	if errors.As(err, new(forbiddenError)) {
		return refuse(http.StatusForbidden, err.Error())
	}
	if err != nil {
		return refuse(http.StatusBadRequest, err.Error())
	}
	for _, needed := range rights {
		held, err := h.holds(ctx, request.UserInfo, needed)
		if err != nil {
			return admission.Errored(http.StatusInternalServerError, err)
		}
		if !held {
			return refuse(needed.refusalCode(), fmt.Sprintf("to %s, %q needs %s: ask an administrator for it", needed.purpose, request.UserInfo.Username, needed))
		}
	}
	return admission.Allowed("")
}

func (h handler) holds(ctx context.Context, user authenticationv1.UserInfo, needed right) (bool, error) {
	review := accessreview.For(user)
	review.Spec.ResourceAttributes = &needed.ResourceAttributes
	if err := h.live.Create(ctx, review); err != nil {
		return false, fmt.Errorf("check the caller's rights: %w", err)
	}
	return review.Status.Allowed, nil
}

func (r right) String() string {
	text := fmt.Sprintf("the verb %q on %s", r.Verb, r.Resource)
	if r.Subresource != "" {
		text += "/" + r.Subresource
	}
	if r.Name != "" {
		text += fmt.Sprintf(" named %q", r.Name)
	}
	if r.Group != "" {
		text += " in group " + r.Group
	}
	if r.Namespace != "" {
		return text + " in namespace " + r.Namespace
	}
	return text + ", cluster-wide"
}
