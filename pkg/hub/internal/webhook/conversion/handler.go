// Package conversion converts add-ons between v1alpha1 and the stored v1beta1.
//
// What v1beta1 has no field for travels in annotations, so a round trip loses nothing.
package conversion

import (
	"encoding/json"
	"fmt"
	"net/http"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	alpha "open-cluster-management.io/api/addon/v1alpha1"
	beta "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/salvage"
)

// maxReviewBytes has room for a list of every add-on of a large fleet.
const maxReviewBytes = 256 << 20

// Handler answers the API server's ConversionReviews.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review apiextensionsv1.ConversionReview
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxReviewBytes)).Decode(&review); err != nil || review.Request == nil {
			http.Error(w, "expected a ConversionReview", http.StatusBadRequest)
			return
		}
		review.Request, review.Response = nil, respond(review.Request)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(review) // Fails only if the caller has gone.
	})
}

func respond(request *apiextensionsv1.ConversionRequest) *apiextensionsv1.ConversionResponse {
	response := &apiextensionsv1.ConversionResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
	for _, object := range request.Objects {
		converted, err := convert(object.Raw, request.DesiredAPIVersion)
		if err != nil {
			return &apiextensionsv1.ConversionResponse{UID: request.UID, Result: metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}}
		}
		response.ConvertedObjects = append(response.ConvertedObjects, runtime.RawExtension{Raw: converted})
	}
	return response
}

func convert(raw []byte, apiVersion string) ([]byte, error) {
	var from metav1.TypeMeta
	if err := json.Unmarshal(raw, &from); err != nil {
		return nil, err
	}
	to := schema.FromAPIVersionAndKind(apiVersion, from.Kind)
	up := from.APIVersion == alpha.GroupVersion.String() && apiVersion == beta.GroupVersion.String()
	down := from.APIVersion == beta.GroupVersion.String() && apiVersion == alpha.GroupVersion.String()
	switch {
	case from.APIVersion == apiVersion:
		return raw, nil
	case from.Kind == "ManagedClusterAddOn" && up:
		return recode(raw, to, addOnUp)
	case from.Kind == "ManagedClusterAddOn" && down:
		return recode(raw, to, addOnDown)
	case from.Kind == "ClusterManagementAddOn" && up:
		return recode(raw, to, definitionUp)
	case from.Kind == "ClusterManagementAddOn" && down:
		return recode(raw, to, definitionDown)
	}
	return nil, fmt.Errorf("cannot convert %s from %s to %s", from.Kind, from.APIVersion, apiVersion)
}

func recode[In any, Out runtime.Object](raw []byte, to schema.GroupVersionKind, step func(*In) (Out, error)) ([]byte, error) {
	// One failure would fail the list of every add-on. What cannot be read stays in the stored version, where it is reported.
	raw, _ = salvage.Object[In](raw)
	var in In
	if err := json.Unmarshal(raw, &in); err != nil {
		return nil, err
	}
	out, err := step(&in)
	if err != nil {
		return nil, err
	}
	out.GetObjectKind().SetGroupVersionKind(to)
	return json.Marshal(out)
}
