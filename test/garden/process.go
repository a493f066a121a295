package garden

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	gardenletconfig "github.com/gardener/gardener/pkg/apis/config/gardenlet/v1alpha1"
	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	seedmanagement "github.com/gardener/gardener/pkg/apis/seedmanagement/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"
	sigsjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

const configPath = "/etc/gardenlet/config/config.yaml"

// process is one run of the program, from a start to a crash.
type process struct {
	*Gardenlet
	ownPod *corev1.Pod
	files  files

	config gardenletconfig.GardenletConfiguration
	self   *identity
	// requester is the user that got this run a certificate, if one did.
	requester string
}

func (p *process) run(ctx context.Context) error {
	for _, step := range []struct {
		name string
		do   func(context.Context) error
	}{
		{"read the configuration", p.configure},
		{"check the Seed's networks", p.checkNetworks},
		{"connect to the garden", p.authenticate},
		{"withdraw the bootstrap credential", p.withdrawCredential},
		{"check the garden's version", p.checkVersion},
		{"register the Seed", p.register},
		{"hand over to self-upgrade", p.adoptSelfUpgrade},
		{"read the garden's identity", p.readGardenIdentity},
	} {
		if err := step.do(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return p.serve(ctx)
}

// configure is stricter than the real program about unknown fields, and checks only the values that are most often missing.
func (p *process) configure(context.Context) error {
	encoded, err := yaml.YAMLToJSONStrict(p.files[configPath])
	if err != nil {
		return err
	}
	unknown, err := sigsjson.UnmarshalStrict(encoded, &p.config)
	if err := errors.Join(append(unknown, err)...); err != nil {
		return err
	}
	gardenletconfig.SetObjectDefaults_GardenletConfiguration(&p.config)
	switch seed := p.config.SeedConfig; {
	case p.config.GroupVersionKind() != gardenletconfig.SchemeGroupVersion.WithKind("GardenletConfiguration"):
		return errors.New(configPath + " is not a GardenletConfiguration")
	case seed == nil || seed.Name == "":
		return errors.New("seedConfig.metadata.name is missing")
	case seed.Spec.Provider.Type == "" || seed.Spec.Provider.Region == "":
		return errors.New("seedConfig.spec.provider needs a type and a region")
	case seed.Spec.Ingress == nil:
		return errors.New("seedConfig.spec.ingress is missing")
	case seed.Spec.DNS.Provider == nil || seed.Spec.DNS.Internal == nil:
		return errors.New("seedConfig.spec.dns needs provider and internal")
	}
	return nil
}

// checkNetworks looks only at Services, as a lab's pods and nodes have no addresses.
func (p *process) checkNetworks(ctx context.Context) error {
	network, err := netip.ParsePrefix(p.config.SeedConfig.Spec.Networks.Services)
	if err != nil {
		return err
	}
	var services corev1.ServiceList
	if err := p.target.List(ctx, &services); err != nil {
		return err
	}
	for _, service := range services.Items {
		if address, err := netip.ParseAddr(service.Spec.ClusterIP); err == nil && !network.Contains(address) {
			return fmt.Errorf("the Service %s has the address %s, outside %s", service.Name, address, network)
		}
	}
	return nil
}

func (p *process) checkVersion(ctx context.Context) error {
	var info corev1.ConfigMap
	if err := p.self.garden.Get(ctx, client.ObjectKey{Namespace: gardencore.GardenerSystemPublicNamespace, Name: "gardener-info"}, &info); err != nil {
		return err
	}
	var server struct{ Version string }
	if err := yaml.Unmarshal([]byte(info.Data["gardenerAPIServer"]), &server); err != nil {
		return err
	}
	garden, err := version.ParseSemantic(server.Version)
	if err != nil {
		return err
	}
	own, err := version.ParseSemantic(versionOf(p.ownPod))
	if err != nil {
		own = version.MustParseSemantic(Version) // A tag such as "latest".
	}
	if garden.LessThan(own) || own.Major() != garden.Major() || own.Minor()+2 < garden.Minor() {
		return fmt.Errorf("gardenlet %s is newer than the garden's %s, or more than two minor versions older", own, garden)
	}
	return nil
}

func (p *process) adoptSelfUpgrade(ctx context.Context) error {
	var request corev1.ConfigMap
	if err := p.target.Get(ctx, client.ObjectKey{Namespace: gardenNamespace, Name: "gardenlet-selfupgrade-config"}, &request); err != nil {
		return client.IgnoreNotFound(err)
	}
	var gardenlet seedmanagement.Gardenlet
	if err := yaml.Unmarshal([]byte(request.Data["gardenlet.yaml"]), &gardenlet); err != nil {
		return err
	}
	if err := p.self.garden.Create(ctx, &gardenlet); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return client.IgnoreNotFound(p.target.Delete(ctx, &request))
}

func (p *process) readGardenIdentity(ctx context.Context) error {
	return p.self.garden.Get(ctx, client.ObjectKey{Namespace: "kube-system", Name: "cluster-identity"}, &corev1.ConfigMap{})
}
