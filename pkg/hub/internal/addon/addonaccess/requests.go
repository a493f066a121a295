package addonaccess

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/caller"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/snapshot"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// SetUp adds the controller for template add-ons' certificate requests.
func SetUp(ctx context.Context, hub *control.Hub, store *snapshot.Store) (*Service, error) {
	const requestsAtOnce = 100
	s := &Service{hub: hub, store: store, findings: cache.NewExpiring(), requests: timing.NewPacer[string](requestsAtOnce, time.Second)}
	if err := control.Index(
		ctx,
		hub,
		&rbacv1.RoleBinding{},
		byCluster,
		func(b *rbacv1.RoleBinding) []string { return []string{AddOnOf(b).Namespace} },
	); err != nil {
		return nil, err
	}
	return s, hub.Controller("addoncsr").For(&certificatesv1.CertificateSigningRequest{}).Complete(control.Quietly(s.answer))
}

func (s *Service) answer(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	csr, err := control.Find[certificatesv1.CertificateSigningRequest](ctx, s.hub, "", request.Name)
	if csr == nil || csr.Labels[addonv1beta1.AddonLabelKey] == "" {
		return ctrl.Result{}, err
	}
	stage, _ := join.StateOf(csr)
	if stage == join.Issued || stage == join.Refused || stage == join.Approved && csr.Spec.SignerName == certificatesv1.KubeAPIServerClientSignerName {
		return ctrl.Result{}, nil
	}
	clusterName := csr.Labels[clusterv1.ClusterNameLabelKey]
	cluster, clusterErr := control.Find[clusterv1.ManagedCluster](ctx, s.hub, "", clusterName)
	addOn, addOnErr := control.Find[addonv1beta1.ManagedClusterAddOn](ctx, s.hub, clusterName, csr.Labels[addonv1beta1.AddonLabelKey])
	if err := errors.Join(clusterErr, addOnErr); err != nil || cluster == nil || addOn == nil {
		return ctrl.Result{}, err
	}
	later := ctrl.Result{RequeueAfter: RecheckEvery}
	admitted, err := state.AdmittedRevision.Read(addOn)
	if err != nil {
		return later, nil //nolint:nilerr // The add-on's own status reports the unreadable revision.
	}
	if admitted == nil || !admitted.Stored || !cluster.Spec.HubAcceptsClient {
		return later, nil // An external manager's to answer, or not yet ours.
	}
	if turnIn := s.requests.Take(csr.Spec.Username, s.hub.Clock.Now()); turnIn > 0 {
		return ctrl.Result{RequeueAfter: wait.Jitter(RecheckEvery, 1)}, nil
	}
	content, err := s.store.Load(ctx, addOn.Name, admitted)
	if err != nil {
		return ctrl.Result{}, err
	}

	// Signing checks again, for someone else may have approved the request.
	parsed, signer, refusal := checkRequest(csr, cluster, addOn, content.Access())
	switch {
	case refusal != nil && stage == join.Pending:
		return ctrl.Result{}, write.Deny(ctx, s.hub, csr, refusal)
	case refusal != nil:
		return ctrl.Result{}, write.Fail(ctx, s.hub, csr, refusal)
	case stage == join.Pending:
		return ctrl.Result{}, write.Approve(ctx, s.hub, csr)
	}
	ca, err := s.loadCA(ctx, CAOf(signer))
	if errors.As(err, new(*reason.Outcome)) {
		return later, nil // The add-on's conditions say so.
	} else if err != nil {
		return ctrl.Result{}, err
	}
	if csr.Status.Certificate, err = ca.sign(parsed, csr.Spec.ExpirationSeconds, s.hub.Clock.Now()); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, client.IgnoreNotFound(s.hub.Status().Update(ctx, csr))
}

// checkRequest returns the custom signer that the request is for, or nil for Kubernetes' own.
func checkRequest(
	csr *certificatesv1.CertificateSigningRequest,
	cluster *clusterv1.ManagedCluster,
	addOn *addonv1beta1.ManagedClusterAddOn,
	template *addonv1beta1.AddOnTemplateSpec,
) (*x509.CertificateRequest, *addonv1beta1.CustomSignerRegistrationConfig, error) {
	requester, err := caller.OfRequest(csr)
	if err != nil {
		return nil, nil, err
	}
	onRecord := state.Agent.Of(cluster)
	if requester.Kind != caller.Agent || requester.Agent.Cluster != cluster.Name || onRecord != "" && requester.Agent.Name != onRecord {
		return nil, nil, fmt.Errorf("its requester %q is not the agent of cluster %q", csr.Spec.Username, cluster.Name)
	}
	parsed, err := join.ParseRequest(csr)
	if err != nil {
		return nil, nil, err
	}
	if name := ocm.AddOnDNSName(
		addOn.Name,
	); len(parsed.IPAddresses)+len(parsed.EmailAddresses)+len(parsed.URIs) > 0 ||
		len(parsed.DNSNames) > 0 && !slices.Equal(parsed.DNSNames, []string{name}) {
		return nil, nil, fmt.Errorf("it asks for an alternative name other than %s", name)
	}

	groups := sets.New(parsed.Subject.Organization...)
	for _, spec := range template.Registration {
		var want addonv1beta1.Subject
		var signer *addonv1beta1.CustomSignerRegistrationConfig
		switch {
		case spec.Type == addonv1beta1.RegistrationTypeKubeClient && csr.Spec.SignerName == certificatesv1.KubeAPIServerClientSignerName:
			want.BaseSubject = hubSubject(addOn, cluster)
			groups.Delete("system:authenticated")
		case spec.Type == addonv1beta1.RegistrationTypeCustomSigner && spec.CustomSigner != nil && spec.CustomSigner.SignerName == csr.Spec.SignerName && !ReservedSigner(csr.Spec.SignerName):
			want = customSubject(addOn, spec.CustomSigner)
			signer = spec.CustomSigner
		default:
			continue
		}
		if parsed.Subject.CommonName != want.User || !groups.Equal(sets.New(want.Groups...)) ||
			!sets.New(parsed.Subject.OrganizationalUnit...).Equal(sets.New(want.OrganizationUnits...)) {
			return nil, nil, fmt.Errorf("its subject is not the one that the template gives: %s in %v", want.User, want.Groups)
		}
		return parsed, signer, nil
	}
	return nil, nil, fmt.Errorf("the add-on's template has no registration for the signer %q", csr.Spec.SignerName)
}

// ReservedSigner reports whether Kubernetes itself would sign for that name, with whatever subject.
func ReservedSigner(name string) bool {
	return strings.HasPrefix(name, "kubernetes.io/")
}
