package gardenlet

import (
	"context"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// step is a place in a renewal or a removal.
type step string

const (
	// removing: the Seed was gone, and the chart's objects are going.
	removing step = "Removing"
	// adopting, deleting: a work takes hold of the stored kubeconfig, and then goes with it.
	adopting step = "Adopting"
	deleting step = "Deleting"
	// bootstrapping: a new credential is on its way.
	bootstrapping step = "Bootstrapping"
)

// state is what cannot be read off works and garden. This is a stored format.
type state struct {
	// Garden is the cluster identity of the garden that the gardenlet was deployed for.
	Garden string `json:"garden,omitempty"`
	// Address is the gardenClusterAddress that was delivered, if any.
	Address string `json:"address,omitempty"`
	// Adopted means that the gardenlet was there before us.
	Adopted bool `json:"adopted,omitempty"`

	Renewal step `json:"renewal,omitempty"`
	// Expiry is the end of the certificate that was last renewed for. The Seed goes on showing it for a while.
	Expiry time.Time `json:"expiry,omitzero"`
	// Retired is the UID of the kubeconfig that was deleted. The probe goes on showing it for a while.
	Retired  string `json:"retired,omitempty"`
	Renewals int    `json:"renewals,omitempty"`

	Removal     step `json:"removal,omitempty"`
	HandingOver bool `json:"handingOver,omitempty"`
	HandedOver  bool `json:"handedOver,omitempty"`
}

func stateOf(addOn metav1.Object) (s state) {
	_ = json.Unmarshal([]byte(addOn.GetAnnotations()[fleet.AnnotationGardenletState]), &s) // None is a fresh start.
	return s
}

// save writes what change does to the state and to the add-on's metadata, in one patch.
func (d *Deployer) save(ctx context.Context, change func(*state)) error {
	return write.Change(ctx, d.Hub, d.AddOn, func() {
		before := d.state
		if change(&d.state); d.state != before {
			encoded, _ := json.Marshal(d.state) // It holds only strings, numbers and a time.
			metav1.SetMetaDataAnnotation(&d.AddOn.ObjectMeta, fleet.AnnotationGardenletState, string(encoded))
		}
	})
}
