package reason

import (
	"testing"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
)

func TestAReasonThatOCMDefinesHasItsSpelling(t *testing.T) {
	for ocms, ours := range map[string]Reason{
		addonv1beta1.AddonManifestAppliedReasonManifestsApplyFailed: ManifestsApplyFailed,
		addonv1beta1.AddonManifestAppliedReasonWorkApplyFailed:      RenderFailed,
		addonv1beta1.ProgressingReasonConfigurationUnsupported:      ConfigurationUnsupported,
		addonv1beta1.RegistrationAppliedSetPermissionFailed:         SetPermissionFailed,
	} {
		t.Run(ocms, func(t *testing.T) {
			if string(ours) != ocms {
				t.Errorf("we spell it %s", ours)
			}
		})
	}
}
