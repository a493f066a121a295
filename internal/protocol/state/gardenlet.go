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

	Renewal GardenletStep `json:"renewal,omitempty"`
	// Expiry is the end of the certificate that was last renewed for. The Seed goes on showing it for a while.
	Expiry time.Time `json:"expiry,omitzero"`
	// Retired is the UID of the kubeconfig that was deleted. The probe goes on showing it for a while.
	Retired  string `json:"retired,omitempty"`
	Renewals int    `json:"renewals,omitempty"`

	Reconciler SeedReconciler `json:"reconciler,omitzero"`

	Removal     GardenletStep `json:"removal,omitempty"`
	HandingOver bool          `json:"handingOver,omitempty"`
	HandedOver  bool          `json:"handedOver,omitempty"`
}

// SeedReconciler is the run of the gardenlet that last wrote the Seed's status.
type SeedReconciler struct {
	// ID is its name and ID in that status.
	ID string `json:"id,omitempty"`
	// Stamp is that of the configuration with which it registered the Seed.
	Stamp string `json:"stamp,omitempty"`
	// Proven means that the Seed has been ready under that configuration, and has not failed since.
	Proven bool `json:"proven,omitempty"`
	// Failure is why the last operation failed. The Seed itself forgets that with each retry.
	Failure string `json:"failure,omitempty"`
}
