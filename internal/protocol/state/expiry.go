package state

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// A condition has no field for a number, and its message is for people. So the time is a part of the reason.
const expiryLayout = "Until20060102T150405Z"

// CertificateExpiry is the condition in which an agent reports the end of a cluster's or an add-on's certificate.
func CertificateExpiry(notAfter time.Time) metav1.Condition {
	return condition.True(fleet.ConditionCertificateExpires, notAfter.UTC().Format(expiryLayout), "")
}

// CertificateExpiryIn returns nil if the agent reports none.
func CertificateExpiryIn(conditions []metav1.Condition) (*time.Time, error) {
	c := meta.FindStatusCondition(conditions, fleet.ConditionCertificateExpires)
	if c == nil {
		return nil, nil
	}
	notAfter, err := time.Parse(expiryLayout, c.Reason)
	if err != nil {
		return nil, reason.Faultf(reason.StateUnreadable, "the reason of the condition %s is no time", c.Type)
	}
	return &notAfter, nil
}
