package gardenlet

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	gardenletconfig "github.com/gardener/gardener/pkg/apis/config/gardenlet/v1alpha1"
	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// approve makes the checks with which this gardenlet would start, as far as the hub can.
func (d *Deployer) approve(ctx context.Context, setup *gardenlet.Setup, output *render.Output, found findings) error {
	gardenVersion, err := d.gardenVersion(ctx)
	if err != nil {
		return err
	}
	if fault := checkVersion(gardenlet.Image(output), d.Input.Chart.Version, gardenVersion); fault != nil {
		return fault
	}
	if err := d.trySeed(ctx, setup); err != nil {
		return err
	}
	if err := d.tryConfiguration(ctx, gardenlet.Configuration(output)); err != nil {
		return err
	}
	if fault := found.checkNetworks(setup.Config.SeedConfig.Spec.Networks); fault != nil {
		return fault
	}
	if d.mode() == fleet.BootstrapNone || found.kubeconfig.exists || setup.GardenAddress() != "" {
		return nil
	}
	return d.checkOwnAddress(ctx)
}

func (d *Deployer) gardenVersion(ctx context.Context) (string, error) {
	const name, key = "gardener-info", "gardenerAPIServer"
	info, err := d.published(ctx, gardencore.GardenerSystemPublicNamespace, name, key)
	if err != nil {
		return "", err
	}
	var server struct{ Version string }
	if err = yaml.Unmarshal([]byte(info), &server); err == nil {
		_, err = version.ParseGeneric(server.Version)
	}
	if err != nil {
		return "", reason.Faultf(reason.GardenIncomplete, "the garden's ConfigMap %s/%s has no version under %s, so no gardenlet would start: correct it",
			gardencore.GardenerSystemPublicNamespace, name, key)
	}
	return server.Version, nil
}

// trySeed registers the Seed as a dry run.
func (d *Deployer) trySeed(ctx context.Context, setup *gardenlet.Setup) error {
	want := setup.Seed()
	seed, err := d.liveSeed(ctx)
	switch {
	case err != nil:
		return err
	case seed == nil:
		err = d.garden.Create(ctx, want, client.DryRunAll)
	case seed.GetDeletionTimestamp() == nil:
		seed.Object["spec"] = want.Object["spec"]
		err = d.garden.Update(ctx, seed, client.DryRunAll)
	}
	switch {
	case apierrors.IsForbidden(err) && strings.Contains(err.Error(), `resource "seeds" in API group`):
		return nil // The hub may not ask, which says nothing about the Seed.
	case apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || apierrors.IsBadRequest(err):
		return reason.Faultf(reason.ConfigurationRefused, "the garden would refuse its Seed, so the gardenlet would not start: %v", err)
	}
	return client.IgnoreAlreadyExists(err)
}

// tryConfiguration has Gardener's own code validate the configuration, by a dry run of a Gardenlet resource that holds it.
func (d *Deployer) tryConfiguration(ctx context.Context, configuration []byte) error {
	var config gardenletconfig.GardenletConfiguration
	if err := yaml.Unmarshal(configuration, &config); err != nil || config.SeedConfig == nil {
		return reason.Faultf(reason.ConfigurationRefused, "the chart gives no GardenletConfiguration with a Seed: name Gardener's gardenlet chart")
	}
	gardenletconfig.SetObjectDefaults_GardenletConfiguration(&config)
	// Only that resource forbids these two.
	config.SeedConfig.Name = ""
	config.GardenClientConnection.Kubeconfig = ""
	const chart = "registry.example/gardenlet:dry-run"
	resource := manifest.New(seedManagement+"/v1alpha1", gardenletKind().Kind, gardenlet.GardenNamespace, d.Cluster.Name, map[string]any{"spec": map[string]any{
		"config":     render.AsJSON(config),
		"deployment": map[string]any{"helm": map[string]any{"ociRepository": map[string]any{"ref": chart}}},
	}})

	err := d.garden.Create(ctx, resource, client.DryRunAll)
	refusal, answered := errors.AsType[*apierrors.StatusError](err)
	if !answered && !meta.IsNoMatchError(err) {
		return err
	}
	if !apierrors.IsInvalid(err) || refusal.Status().Details == nil {
		return nil // No other answer says anything about the configuration.
	}
	var faults []string
	for _, cause := range refusal.Status().Details.Causes {
		if !strings.HasPrefix(cause.Field, "metadata") && !strings.HasPrefix(cause.Field, "spec.deployment") {
			faults = append(faults, strings.TrimPrefix(cause.Field, "spec.config.")+": "+cause.Message)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return reason.Faultf(reason.ConfigurationRefused, "the gardenlet would not start with this config: %s", wording.FirstFew(faults, "; "))
}

// checkOwnAddress refuses to give a gardenlet the hub's own way to the garden, if it could not use that.
func (d *Deployer) checkOwnAddress(ctx context.Context) error {
	const remedy = "set config.gardenClientConnection.gardenClusterAddress in the GardenletConfig"
	server := d.garden.Endpoint.Server
	if restconfig.IsOwnService(server) {
		return reason.Faultf(reason.GardenAddressUnknown, "the hub knows the garden only by its Service at %s, which no other cluster can reach: %s", server, remedy)
	}
	switch needed, err := d.garden.NeedsServerName(ctx); {
	case err != nil:
		return fmt.Errorf("try the garden's address without its tls-server-name: %w", err)
	case needed:
		return reason.Faultf(reason.GardenAddressUnknown, "the garden's address %s needs a tls-server-name, which a gardenlet does not keep: %s", server, remedy)
	}
	return nil
}

// checkVersion takes the gardenlet's version from its image's tag, or else from its chart. It is nil where either side is unknown.
func checkVersion(image, chart, garden string) *reason.Outcome {
	named, _, _ := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(path.Base(named), ":")
	own, err := version.ParseGeneric(tag)
	if err != nil {
		own, err = version.ParseGeneric(chart)
	}
	server, serverErr := version.ParseGeneric(garden)
	const oldest = 2
	switch {
	case err != nil || serverErr != nil || own.Major() == 0: // The chart in Gardener's source tree is always 0.1.0.
	case server.LessThan(own):
		return reason.Faultf(reason.ConfigurationRefused, "gardenlet %s is newer than the garden's %s, and would not start: upgrade the garden first", own, server)
	case own.Major() != server.Major() || own.Minor()+oldest < server.Minor():
		return reason.Faultf(
			reason.ConfigurationRefused,
			"gardenlet %s is more than %d minor versions behind the garden's %s, and would not start: choose a newer one",
			own,
			oldest,
			server,
		)
	}
	return nil //nolint:nilerr // A version that cannot be read is not judged.
}
