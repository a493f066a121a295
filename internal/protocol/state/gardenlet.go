package state

import "time"

// GardenletStep is a place in the renewal or the removal of a gardenlet.
type GardenletStep string

// The steps.
const (
	// StepRemoving means that the Seed was gone, and that the chart's objects are going.
	StepRemoving GardenletStep = "Removing"
	// StepAdopting means that a work takes hold of the stored kubeconfig.
	StepAdopting GardenletStep = "Adopting"
	// StepDeleting means that this work is going, and the kubeconfig with it.
	StepDeleting GardenletStep = "Deleting"
	// StepBootstrapping means that a new credential is on its way.
	StepBootstrapping GardenletStep = "Bootstrapping"
)

// Gardenlet is what cannot be read off works and garden.
type Gardenlet struct {
	// Garden is the cluster identity of the garden that the gardenlet was deployed for.
	Garden string `json:"garden,omitempty"`
	// Address is the gardenClusterAddress that was delivered, if any.
	Address string `json:"address,omitempty"`
	// Adopted means that the gardenlet was there before us.
	Adopted bool `json:"adopted,omitempty"`

	Renewal GardenletStep `json:"renewal,omitempty"`
	// Expiry is the end of the certificate that was last renewed for. The Seed goes on showing it for a while.
	Expiry time.Time `json:"expiry,omitzero"`
	// Retired is the UID of the kubeconfig that was deleted. The probe goes on showing it for a while.
	Retired  string `json:"retired,omitempty"`
	Renewals int    `json:"renewals,omitempty"`

	Removal     GardenletStep `json:"removal,omitempty"`
	HandingOver bool          `json:"handingOver,omitempty"`
	HandedOver  bool          `json:"handedOver,omitempty"`
}
