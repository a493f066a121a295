package write

import (
	"context"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// Approve lets a request be signed.
func Approve(ctx context.Context, h *control.Hub, csr *certificatesv1.CertificateSigningRequest) error {
	return answer(ctx, h, csr, certificatesv1.CertificateApproved, "AutoApprovedByHubCSRApprovingController", "it passed the hub's checks")
}

// Deny refuses a request for good.
func Deny(ctx context.Context, h *control.Hub, csr *certificatesv1.CertificateSigningRequest, cause error) error {
	return answer(ctx, h, csr, certificatesv1.CertificateDenied, "RefusedByHub", cause.Error())
}

func answer(
	ctx context.Context,
	h *control.Hub,
	csr *certificatesv1.CertificateSigningRequest,
	verdict certificatesv1.RequestConditionType,
	reason, message string,
) error {
	csr.Status.Conditions = append(csr.Status.Conditions, certificatesv1.CertificateSigningRequestCondition{
		Type: verdict, Status: corev1.ConditionTrue, Reason: reason, Message: message,
	})
	if err := h.SubResource("approval").Update(ctx, csr); err != nil {
		return describe("answer", csr, client.IgnoreNotFound(err))
	}
	klog.FromContext(ctx).Info("Answered a certificate request", "request", csr.Name, "verdict", verdict, "cause", message)
	return nil
}

// Fail refuses to sign a request that someone has approved.
func Fail(ctx context.Context, h *control.Hub, csr *certificatesv1.CertificateSigningRequest, cause error) error {
	return answer(ctx, h, csr, certificatesv1.CertificateFailed, "RefusedByHub", cause.Error())
}
