package garden

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	gardenletconfig "github.com/gardener/gardener/pkg/apis/config/gardenlet/v1alpha1"
	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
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
	// id is new with each run, as a container's is.
	id string
	// reconciled and upgraded are the last generations of the Seed and of the Gardenlet resource that it has acted on.
	reconciled, upgraded int64
}

// start is all that the program does before its controllers run.
func (p *process) start(ctx context.Context) error {
	for _, step := range []struct {
		name string
		do   func(context.Context) error
	}{
		{"read the configuration", p.configure},
		{"validate the configuration", p.validate},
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
	return nil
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

// validate runs Gardener's own validation, where that was built.
func (p *process) validate(ctx context.Context) error {
	programs := os.Getenv("GARDENER_BIN")
	if programs == "" {
		return nil
	}
	check := exec.CommandContext(ctx, filepath.Join(programs, "checkconfig")) //nolint:gosec // The folder is the test's own.
	check.Stdin = bytes.NewReader(p.files[configPath])
	if output, err := check.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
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

func (p *process) readGardenIdentity(ctx context.Context) error {
	const name = "cluster-identity"
	var identity corev1.ConfigMap
	if err := p.self.garden.Get(ctx, client.ObjectKey{Namespace: "kube-system", Name: name}, &identity); err != nil {
		return err
	}
	if identity.Data[name] == "" {
		return errors.New("its ConfigMap lacks the key " + name)
	}
	return nil
}
