package gardenlet

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	gardenletconfig "github.com/gardener/gardener/pkg/apis/config/gardenlet/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	strictjson "sigs.k8s.io/json"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// What a gardenlet has on its cluster.
const (
	GardenNamespace           = "garden"
	GardenletName             = "gardenlet"
	GardenletKubeconfigSecret = "gardenlet-kubeconfig"
	GardenletBootstrapSecret  = "gardenlet-kubeconfig-bootstrap"
)

// Setup is a GardenletConfig for one cluster, with its variables replaced and checked.
type Setup struct {
	// Config is for reading. What is delivered is the tree, since a typed copy would add zero values that beat the chart's defaults.
	Config gardenletconfig.GardenletConfiguration

	config, deployment values.Tree
	domain             string
	variables          *render.Variables
}

// SetUpGardenlet refuses what would crash the gardenlet, as far as that can be told without its garden.
func SetUpGardenlet(in render.Input) (*Setup, error) {
	spec := in.Gardenlet
	switch {
	case in.AddOn != fleet.GardenletAddOn:
		return nil, fmt.Errorf("only the add-on %q takes a GardenletConfig: rename this one", fleet.GardenletAddOn)
	case spec.Chart == nil:
		return nil, errors.New("its GardenletConfig has no chart: name Gardener's gardenlet chart")
	case (spec.Bootstrap == fleet.BootstrapNone) != (spec.GardenletKubeconfigSecretRef != nil):
		return nil, errors.New("the bootstrap mode None and gardenletKubeconfigSecretRef go together: give both or neither")
	case spec.HandOver != nil && *spec.HandOver && spec.Chart.OCI == nil:
		return nil, errors.New("a gardenlet upgrades itself only from an OCI chart: name one, or do not set handOver")
	case spec.HandOver != nil && *spec.HandOver && spec.Bootstrap == fleet.BootstrapNone:
		return nil, errors.New(
			"the garden refuses a self-upgrading gardenlet with a mounted kubeconfig: choose another bootstrap mode than None, or do not set handOver",
		)
	case spec.HandOver != nil && *spec.HandOver && in.Config.NodePlacement != nil && len(in.Config.NodePlacement.NodeSelector) > 0:
		return nil, errors.New("a gardenlet that upgrades itself would lose its node selector: remove that from the AddOnDeploymentConfig, or do not set handOver")
	}
	in.Config.AgentInstallNamespace = GardenNamespace
	v, err := render.NewVariables(in)
	if err != nil {
		return nil, err
	}
	s := &Setup{config: asTree(spec.Config), deployment: asTree(spec.Deployment), domain: v.InText(spec.Domain), variables: v}
	if err := errors.Join(v.Substitute(s.config), v.Substitute(s.deployment), v.Check()); err != nil {
		return nil, err
	}
	if s.config["seedConfig"] != nil {
		s.config = values.Merge(s.config, values.Tree{"seedConfig": values.Tree{"metadata": values.Tree{"name": in.Cluster}}})
	}
	encoded, _ := json.Marshal(s.config) // Decoded JSON always encodes.
	unknown, err := strictjson.UnmarshalStrict(encoded, &s.Config)
	if err = cmp.Or(append(unknown, err, checkGardenletConfig(&s.Config))...); err != nil {
		return nil, fmt.Errorf("the gardenlet would not start with this config: %w", err)
	}
	return s, nil
}

func asTree(value any) values.Tree {
	if tree, ok := render.AsJSON(value).(values.Tree); ok {
		return tree
	}
	return values.Tree{}
}

func checkGardenletConfig(c *gardenletconfig.GardenletConfiguration) error {
	version := gardenletconfig.SchemeGroupVersion.String()
	switch seed := c.SeedConfig; {
	case cmp.Or(c.APIVersion, version) != version || c.Kind != "" && c.Kind != "GardenletConfiguration":
		return fmt.Errorf("it must be a GardenletConfiguration of %s", version)
	case !slices.Contains([]string{"", "debug", "info", "error"}, c.LogLevel):
		return errors.New("logLevel must be debug, info or error")
	case !slices.Contains([]string{"", "json", "text"}, c.LogFormat):
		return errors.New("logFormat must be json or text")
	case seed == nil:
		return errors.New("it has no seedConfig: give one in a GardenletConfig named gardenlet in the cluster's namespace")
	case seed.Spec.Provider.Type == "" || seed.Spec.Provider.Region == "":
		return errors.New("seedConfig.spec.provider needs a type and a region")
	case seed.Spec.Ingress == nil:
		return errors.New("seedConfig.spec.ingress is missing, which every Seed needs")
	case c.SeedClientConnection != nil && c.SeedClientConnection.Kubeconfig != "":
		return errors.New("seedClientConnection.kubeconfig would put a credential for the cluster on the hub: remove it")
	}
	return checkGardenConnection(cmp.Or(c.GardenClientConnection, &gardenletconfig.GardenClientConnection{}))
}

func checkGardenConnection(c *gardenletconfig.GardenClientConnection) error {
	other := func(given *corev1.SecretReference, name string) bool {
		return given != nil && *given != corev1.SecretReference{Namespace: GardenNamespace, Name: name}
	}
	switch validity := c.KubeconfigValidity; {
	case c.Kubeconfig != "":
		return errors.New("gardenClientConnection.kubeconfig names a file, and the hub reads none: use gardenletKubeconfigSecretRef")
	case other(c.KubeconfigSecret, GardenletKubeconfigSecret) || other(c.BootstrapKubeconfig, GardenletBootstrapSecret):
		return errors.New("the hub sets gardenClientConnection.kubeconfigSecret and bootstrapKubeconfig: remove them")
	case validity != nil && validity.Validity != nil && validity.Validity.Duration < 10*time.Minute:
		return errors.New("gardenClientConnection.kubeconfigValidity.validity must be at least 10m")
	}
	return nil
}

// Seed returns the Seed that the gardenlet will register.
func (s *Setup) Seed() *unstructured.Unstructured {
	seed := &unstructured.Unstructured{Object: asTree(s.config["seedConfig"])}
	seed.SetAPIVersion("core.gardener.cloud/v1beta1")
	seed.SetKind("Seed")
	return seed
}

// GardenAddress is where the gardenlet is told to find its garden, if anywhere else than the hub does.
func (s *Setup) GardenAddress() string {
	if connection := s.Config.GardenClientConnection; connection != nil && connection.GardenClusterAddress != nil {
		return *connection.GardenClusterAddress
	}
	return ""
}
