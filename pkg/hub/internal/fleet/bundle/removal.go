package bundle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/membership"
	"github.com/espalier-fleet/espalier/internal/fleet/rollout"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/removal"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/fleet/succession"
)

// departure is an add-on that its bundle no longer wants on a cluster. It has a successor or a removal.
type departure struct {
	successor succession.Successor
	removal   *removal.Removal
}

func (d departure) fate() removal.Fate {
	if d.removal == nil {
		return removal.HandOver
	}
	return d.removal.Fate
}

// judge finds the add-ons that would leave each cluster, and decides about them all at once. It returns how long that must wait for a lull.
func (r *fleetReconciler) judge(ctx context.Context, bundle *fleet.Bundle, f *following, h *rollout.History) (time.Duration, error) {
	search, err := succession.NewSearch(ctx, r.hub, r.placements)
	if err != nil {
		return 0, err
	}
	totals := map[string]int{}
	var removals []*removal.Removal
	for _, c := range f.clusters {
		c.departures = map[string]departure{}
		target := c.target(h)
		for _, addOn := range c.addOns {
			totals[addOn.Name]++
			cause := c.causeOfRemoval(bundle, target, addOn, h)
			if cause == "" {
				continue
			}
			var d departure
			if d.successor, err = search.Of(ctx, addOn, c.Cluster); err != nil {
				return 0, err
			}
			if !d.successor.Found && c.keeps(bundle, addOn) {
				continue
			}
			if !d.successor.Found {
				if d.removal, err = removal.OfAddOn(ctx, r.hub, addOn, cause); err != nil {
					return 0, err
				}
				d.removal.Member = addOn.Name
				d.removal.OwnerDeleted = bundle.DeletionTimestamp != nil
				removals = append(removals, d.removal)
			}
			c.departures[addOn.Name] = d
		}
	}
	for _, removal := range removals {
		removal.Total = totals[removal.Member]
	}
	return r.lulls.Judge(client.ObjectKeyFromObject(bundle).String(), removals, r.hub.Clock.Now()), nil
}

// target is the plan that the cluster is headed for, so that a release is counted whole though it reaches one cluster at a time.
func (c *cluster) target(h *rollout.History) plan {
	if c.Desired == nil || c.Held != nil || h.Rejects(&c.Member) {
		return planOf(cmp.Or(c.Next, c.Admitted))
	}
	return planOf(c.Desired)
}

// causeOfRemoval is empty for an add-on that is wanted, and for one that goes with its cluster, which is an order.
func (c *cluster) causeOfRemoval(bundle *fleet.Bundle, target plan, addOn *addonv1beta1.ManagedClusterAddOn, h *rollout.History) string {
	switch {
	case c.Cluster.DeletionTimestamp != nil || c.object.Status.ClusterDeleted || slices.Contains(c.object.Spec.Skip, addOn.Name):
		return ""
	case c.unwanted != "":
		return c.unwanted
	case target.revision == nil || indexOf(target.Members, addOn.Name) >= 0:
		return ""
	case h.Rejects(&c.Member):
		return fmt.Sprintf("Bundle %s was rolled back to a release without it", client.ObjectKeyFromObject(bundle))
	}
	return fmt.Sprintf("release %s of Bundle %s does not list it", target.Release, client.ObjectKeyFromObject(bundle))
}

// keeps reports whether the bundle would release an add-on, and not remove it.
func (c *cluster) keeps(bundle *fleet.Bundle, addOn *addonv1beta1.ManagedClusterAddOn) bool {
	place, unreadable := state.Membership.ReadOrZero(addOn)
	return unreadable != nil || place.Orphan || place.Adopted && c.unwanted == "" || slices.Contains(orphansOf(bundle, c.Admitted), addOn.Name)
}

// orphansOf names the members that the Bundle now says are to stay. That wish counts at once, though its turn in the rollout has not come.
func orphansOf(bundle *fleet.Bundle, admitted *state.Revision) (orphans []string) {
	current := planOf(admitted).Release
	for _, release := range bundle.Spec.Releases {
		for _, member := range release.AddOns {
			if release.Name == current && member.DeletionPolicy == fleet.DeletionPolicyOrphan {
				orphans = append(orphans, member.Name)
			}
		}
	}
	return orphans
}

// markAddOns records each add-on's wait or offer, and ends those whose cause is undone.
func (r *fleetReconciler) markAddOns(ctx context.Context, key client.ObjectKey, c *cluster) error {
	for i, cached := range c.addOns {
		d, departs := c.departures[cached.Name]
		if !departs && !state.Removal.Recorded(cached) && !membership.Offered(cached) {
			continue
		}
		addOn := cached.DeepCopy()
		// A Bundle of the same name needs this one's ClusterBundle, which goes only after its add-ons.
		if d.successor.Found && d.successor.Bundle.Name == key.Name {
			if err := r.release(ctx, addOn, membership.Successor, membership.Stays(addOn)); err != nil {
				return err
			}
			continue
		}
		err := write.Change(ctx, r.hub, addOn, func() {
			membership.Offer(&addOn.ObjectMeta, d.successor.Found)
			switch {
			case d.removal != nil:
				d.removal.Annotate(&addOn.ObjectMeta)
			case !c.inDoubt || removal.OwnerWasDeleted(addOn):
				state.Removal.Write(&addOn.ObjectMeta, nil)
			}
		})
		if err != nil {
			return err
		}
		c.addOns[i] = addOn
	}
	return nil
}

func (c *cluster) fates() map[string]removal.Fate {
	if len(c.departures) == 0 {
		return nil
	}
	fates := map[string]removal.Fate{}
	for name, d := range c.departures {
		fates[name] = d.fate()
	}
	return fates
}

// waitsOn gathers the deletions that wait on a bundle's add-ons.
func (r resolver) waitsOn(ctx context.Context, addOns []*addonv1beta1.ManagedClusterAddOn) (*removal.Summary, error) {
	waits := &removal.Summary{}
	for _, addOn := range addOns {
		if !state.Removal.Recorded(addOn) && !state.Pruning.Recorded(addOn) {
			continue
		}
		owners, err := removal.OwnersOf(ctx, r.hub, addOn)
		if err != nil {
			return nil, err
		}
		waits.Add(addOn.Name, addOn, owners...)
	}
	return waits, nil
}

// confirmTarget is how "espalier confirm" names a Bundle.
func confirmTarget(bundle client.ObjectKey) string {
	return "bundle/" + bundle.String()
}
