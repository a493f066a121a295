package garden

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/x509"
	"embed"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	authorizationv1 "k8s.io/api/authorization/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/test/harness"
)

//go:embed all:chart
var smallChart embed.FS

// Simulated makes a garden without Gardener's programs. It approves gardenlets' certificates and
// gives Seeds their namespaces, but neither defaults nor validates, and takes no strategic merge patch.
func Simulated(t testing.TB, cluster harness.Cluster) Garden {
	t.Helper()
	var chart bytes.Buffer
	compressor := gzip.NewWriter(&chart)
	archive := tar.NewWriter(compressor)
	harness.Must(t, errors.Join(archive.AddFS(smallChart), archive.Close(), compressor.Close()))

	g := furnish(t, cluster, chart.Bytes())
	g.define("core.gardener.cloud", "v1beta1", "Seed", "Cluster", "")
	g.define("core.gardener.cloud", "v1beta1", "Shoot", "Namespaced", "selectableFields: [{jsonPath: .spec.seedName}, {jsonPath: .status.seedName}]")
	g.define("seedmanagement.gardener.cloud", "v1alpha1", "Gardenlet", "Namespaced", "")
	g.define("seedmanagement.gardener.cloud", "v1alpha1", "ManagedSeed", "Namespaced", "")
	api, err := connect(g.Config)
	harness.Must(t, err)
	// Tests stop API servers, so a failed pass is left to the next.
	repeat(t, func(ctx context.Context) { _ = approveRequests(ctx, api) })
	repeat(t, func(ctx context.Context) { _ = makeSeedNamespaces(ctx, api) })
	return g
}

// define serves a kind with any content. The schema names only what can be selected by.
func (g Garden) define(group, version, kind, scope, versionFields string) {
	g.t.Helper()
	const part = `{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {seedName: {type: string}}}`
	plural := strings.ToLower(kind) + "s"
	g.Apply(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[1]s.%[2]s},
 spec: {group: %[2]s, scope: %s, names: {kind: %s, plural: %[1]s}, versions: [{name: %[5]s, served: true, storage: true, subresources: {status: {}},
 schema: {openAPIV3Schema: {type: object, properties: {spec: %[6]s, status: %[6]s}}}, %s}]}}`, plural, group, scope, kind, version, part, versionFields))
	g.Await(g.Gone(plural + "." + group + "/default/any")) // The answer is another error until the kind is served.
}

func makeSeedNamespaces(ctx context.Context, api client.Client) error {
	var seeds gardencore.SeedList
	failed := api.List(ctx, &seeds)
	for _, seed := range seeds.Items {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: seedNamespace(seed.Name), OwnerReferences: ownedBy(&seed)}}
		if api.Get(ctx, client.ObjectKeyFromObject(namespace), &corev1.Namespace{}) != nil {
			failed = errors.Join(failed, api.Create(ctx, namespace))
		}
	}
	return failed
}

func approveRequests(ctx context.Context, api client.Client) error {
	var requests certificatesv1.CertificateSigningRequestList
	failed := api.List(ctx, &requests)
	for _, request := range requests.Items {
		if len(request.Status.Conditions) == 0 && len(request.Status.Certificate) == 0 && forSeed(request.Spec) {
			failed = errors.Join(failed, approveIfEntitled(ctx, api, &request))
		}
	}
	return failed
}

// forSeed, like Gardener, looks neither at the signer nor at which Seed is named.
func forSeed(spec certificatesv1.CertificateSigningRequestSpec) bool {
	block, _ := pem.Decode(spec.Request)
	if block == nil {
		return false
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	return err == nil &&
		slices.Equal(request.Subject.Organization, []string{constants.SeedsGroup}) &&
		strings.HasPrefix(request.Subject.CommonName, constants.SeedUserNamePrefix) &&
		len(request.DNSNames)+len(request.IPAddresses)+len(request.EmailAddresses) == 0 &&
		sets.New(spec.Usages...).Equal(sets.New(seedUsages...))
}

func approveIfEntitled(ctx context.Context, api client.Client, request *certificatesv1.CertificateSigningRequest) error {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: request.Spec.Username, UID: request.Spec.UID, Groups: request.Spec.Groups,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: "create", Group: certificatesv1.GroupName, Resource: "certificatesigningrequests", Subresource: "seedclient",
		},
	}}
	if err := api.Create(ctx, review); err != nil || !review.Status.Allowed {
		return err
	}
	request.Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{{
		Type: certificatesv1.CertificateApproved, Status: corev1.ConditionTrue, Reason: "AutoApproved", Message: "The requester may act as a gardenlet.",
	}}
	return api.SubResource("approval").Update(ctx, request)
}
