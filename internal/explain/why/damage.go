package why

import (
	"slices"
	"strings"

	"github.com/espalier-fleet/espalier/internal/kube/salvage"
)

// withDamage puts the cluster's own unreadable objects first in the chain, because the other links were judged without their values.
// Any other that was read on the way is a warning.
func (r Report) withDamage(damage []salvage.Damage) Report {
	var links []Link
	for _, d := range damage {
		words := []string{"kubectl", "edit", strings.ToLower(d.Object.Kind), asName(d.Object.Name)}
		if d.Object.Namespace != "" {
			words = append(words, "-n", d.Object.Namespace)
		}
		if d.InStatus {
			words = append(words, "--subresource", "status")
		}
		remedy := onHub("correct the value", words...)
		if name := d.Object.Name; d.Object.Namespace == r.Cluster || name == r.Cluster || name == r.AddOn {
			links = append(links, link(StepHub, Broken, d.String(), remedy))
		} else {
			r.warn(d.String(), remedy)
		}
	}
	if len(links) == 0 {
		return r
	}
	r.Chain = slices.Concat(links, r.Chain)
	return r.conclude()
}
