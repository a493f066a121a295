package diff

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/protocol/deletion"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// markWaits says which of the changes would wait for a person. Each group is still of one cluster.
func (p *previewer) markWaits(single []Group) {
	going := map[string]int{}
	for _, g := range single {
		if g.Action == Removed {
			going[g.AddOn]++
		}
	}
	totals := map[string]int{}
	for key := range p.before.addOns {
		totals[key.Name]++
	}
	for i := range single {
		g := &single[i]
		losesData := slices.ContainsFunc(g.Objects, func(o Object) bool { return o.Data })
		switch {
		case !p.asks(client.ObjectKey{Namespace: g.Clusters[0], Name: g.AddOn}):
		case losesData:
			g.Waits = reason.DataWouldBeDeleted
		case g.Action == Removed && deletion.TooBroad(going[g.AddOn], totals[g.AddOn]):
			g.Waits = reason.TooManyClusters
		}
	}
}

// asks is false for an add-on whose deletions are never confirmed.
func (p *previewer) asks(key client.ObjectKey) bool {
	addOn := p.before.addOns[key]
	if addOn == nil {
		return false
	}
	var owners []metav1.Object
	if cma := p.after.cmas[key.Name]; cma != nil {
		owners = append(owners, cma)
	}
	if owner, _ := membership.Owner(addOn); p.fleet.bundles[owner] != nil {
		owners = append(owners, p.fleet.bundles[owner])
	}
	return !deletion.AnswersOn(addOn, owners...).Never
}
