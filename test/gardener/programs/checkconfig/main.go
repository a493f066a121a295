// Checkconfig judges the GardenletConfiguration on its standard input with Gardener's own code, as a starting gardenlet does.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/gardener/gardener/pkg/api/config/gardenlet/v1alpha1/validation"
	gardenletconfig "github.com/gardener/gardener/pkg/apis/config/gardenlet/v1alpha1"
	"github.com/gardener/gardener/pkg/features"
	gardenletfeatures "github.com/gardener/gardener/pkg/gardenlet/features"
	"sigs.k8s.io/yaml"
)

func main() {
	if err := check(os.Stdin); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func check(input io.Reader) error {
	text, err := io.ReadAll(input)
	if err != nil {
		return err
	}
	var config gardenletconfig.GardenletConfiguration
	if err := yaml.Unmarshal(text, &config); err != nil {
		return err
	}
	gardenletconfig.SetObjectDefaults_GardenletConfiguration(&config)
	gardenletfeatures.RegisterFeatureGates()
	if err := features.DefaultFeatureGate.SetFromMap(config.FeatureGates); err != nil {
		return err
	}
	if faults := validation.ValidateGardenletConfiguration(&config, nil); len(faults) > 0 {
		return faults.ToAggregate()
	}
	return nil
}
