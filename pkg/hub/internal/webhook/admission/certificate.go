package admission

import (
	"gomodules.xyz/jsonpatch/v2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// shortenCertificate holds an add-on's certificate to a day, whichever agent asks and whoever approves.
// The webhook's matchConditions send only the requests that ask for longer.
func shortenCertificate() admission.Response {
	return admission.Patched("", jsonpatch.NewOperation("add", "/spec/expirationSeconds", int32(ocm.AddOnCredentialLifetime.Seconds())))
}
