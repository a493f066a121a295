package deletion

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// Unanswered returns the waits on a carrier that neither it nor its owners have an answer to.
func Unanswered(carrier metav1.Object, owners ...metav1.Object) ([]state.DeletionWait, error) {
	if carrier.GetDeletionTimestamp() != nil {
		return nil, nil
	}
	var waits []state.DeletionWait
	for _, scope := range []state.DeletionScope{state.Removal, state.Pruning} {
		wait, err := scope.Read(carrier)
		if err != nil {
			return nil, err
		}
		if wait != nil && AnswersOn(carrier, owners...).To(wait) == NoAnswer {
			waits = append(waits, *wait)
		}
	}
	return waits, nil
}
