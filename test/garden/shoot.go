package garden

import "fmt"

// Shoot describes one in the namespace "garden".
type Shoot struct {
	Name string
	// Seed hosts the control plane. Without one, the Shoot is not scheduled.
	Seed       string
	Workerless bool
	// SelfHosted runs the control plane on the Shoot's workers, so it goes with neither Seed nor Workerless.
	SelfHosted bool
}

// AddShoot creates a Shoot that may be deleted without further confirmation,
// and returns its name as a harness.Cluster takes it.
func (g Garden) AddShoot(shoot Shoot) string {
	g.t.Helper()
	if shoot.SelfHosted && (shoot.Seed != "" || shoot.Workerless) {
		g.t.Fatalf("the self-hosted Shoot %s must have workers and no Seed", shoot.Name)
	}
	// Admission looks up what a Shoot refers to in caches, which may lag.
	g.Await(func() error { return g.TryApply(shoot.manifest()) })
	name := "shoots.core.gardener.cloud/" + gardenNamespace + "/" + shoot.Name
	if shoot.Seed != "" {
		g.Patch(name, fmt.Sprintf("status: {seedName: %q}", shoot.Seed))
	}
	return name
}

func (s Shoot) manifest() string {
	const pool = `minimum: 1, maximum: 1, machine: {type: local, architecture: amd64, image: {name: local, version: 1.0.0}}`
	labels := ""
	pools := `{name: workers, ` + pool + `}`
	if s.SelfHosted {
		labels = `shoot.gardener.cloud/self-hosted: "true"`
		pools += `, {name: control, controlPlane: {}, ` + pool + `}`
	}
	spec := `provider: {type: local}, networking: {services: 100.64.0.0/13}`
	if !s.Workerless {
		spec = fmt.Sprintf(`credentialsBindingName: local, networking: {type: local, nodes: 10.250.0.0/16, pods: 100.96.0.0/11, services: 100.64.0.0/13},
 provider: {type: local, workers: [%s]}`, pools)
	}
	if s.Seed != "" {
		spec += fmt.Sprintf(", seedName: %q", s.Seed)
	}
	return fmt.Sprintf(`{apiVersion: core.gardener.cloud/v1beta1, kind: Shoot,
 metadata: {namespace: %s, name: %q, labels: {%s}, annotations: {confirmation.gardener.cloud/deletion: "true"}},
 spec: {cloudProfile: {kind: CloudProfile, name: local}, region: local, kubernetes: {version: 1.34.3}, %s}}`, gardenNamespace, s.Name, labels, spec)
}
