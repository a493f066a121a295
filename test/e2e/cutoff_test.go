package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// exported is a cluster's manifest as it is once somebody has saved it from the hub to Git, with the hub's annotations.
func exported(hub Cluster, name string) string {
	return WithMetadata(managedCluster(name, "hubAcceptsClient: true"), "annotations: "+hub.Field("managedclusters/"+name, ".metadata.annotations"))
}

func refusedTo(caller Cluster, name string) func() error {
	return func() error { return Refused(caller.Exists(name)(), "forbidden") }
}

func TestADenialHoldsAgainstAManifestFromGit(t *testing.T) {
	hub, _ := Shared(t)
	const cluster, lease = "managedclusters/git-denied", "leases/git-denied/managed-cluster-lease"
	agent := joinByHand(t, hub, "git-denied", "a")
	manifests := []string{managedCluster("git-denied", "hubAcceptsClient: true"), exported(hub, "git-denied")}
	hub.Espalier("deny", "git-denied")
	hub.Await(refusedTo(agent, lease))
	for _, text := range manifests {
		hub.Apply(text)
		hub.Expect(hub.Has(cluster, ".spec.hubAcceptsClient", "false"))
		// This is "kubectl replace", which drops what the manifest lacks.
		hub.Await(func() error {
			objects, err := manifest.DecodeAll([]byte(text))
			Must(t, err)
			objects[0].SetResourceVersion(hub.Field(cluster, Version))
			return hub.API.Update(t.Context(), objects[0])
		})
		hub.Expect(hub.Has(cluster, ".spec.hubAcceptsClient", "false"))
	}
	Throughout(t, time.Second, refusedTo(agent, lease))
	hub.Espalier("accept", "git-denied")
	hub.Await(agent.Exists(lease))
}

func TestADetachedAgentNeedsANewJoin(t *testing.T) {
	hub, _ := Shared(t)
	const cluster, lease = "managedclusters/git-detached", "leases/git-detached/managed-cluster-lease"
	old := joinByHand(t, hub, "git-detached", "old")
	for _, text := range []string{managedCluster("git-detached", "hubAcceptsClient: true"), exported(hub, "git-detached")} {
		hub.Espalier("detach", "git-detached", "--force", "--yes")
		hub.Await(hub.Gone(cluster), hub.Gone("namespaces/git-detached"))
		hub.Apply(text)
		hub.Await(hub.Condition(cluster, "HubAcceptedManagedCluster=True"), hub.Exists(lease))
		Throughout(t, time.Second, All(refusedTo(old, lease), refusedTo(old, cluster)))
	}
	request, key := submitRequest(t, newToken(t, hub, "--cluster", "git-detached").on(hub), "git-detached", agentSubject("git-detached", "new"))
	hub.Espalier("accept", "git-detached")
	hub.Await(hub.Says(request, ".status.certificate", "LS0t"))
	hub.Await(withCertificate(hub, decoded(t, hub.Field(request, ".status.certificate")), key).Exists(lease), refusedTo(old, lease))
}

func TestAReplacedAgentsAddOnsLoseTheHub(t *testing.T) {
	for _, driver := range []string{"csr", "token"} {
		t.Run(driver, func(t *testing.T) {
			name := "stolen-" + driver
			hub, stolen := SharedWithOwnSpoke(t, name, "--addon-auth", driver)
			secret := "secrets/default/" + name + "-hub-kubeconfig"
			note := "configmaps/" + name + "/note"
			hub.Apply(ConfigMapReader(name), ConfigMap(name, "note", "v"),
				Template(name, "registration: ["+KubeClient(name)+"]", Deployment("default", name, "web:1", 1)), CMA(name, ""))
			hub.Espalier("addon", "enable", name, name, "--wait")
			stolen.Await(stolen.Exists(secret))
			thief := hub.AsAddOn(stolen, secret)
			hub.Await(thief.Exists(note))
			if driver == "csr" {
				chain, err := cert.ParseCertsPEM(decoded(t, stolen.Field(secret, `.data.tls\.crt`)))
				Must(t, err)
				Must(t, Equal("that the certificate ends within a day", time.Until(chain[0].NotAfter) <= 24*time.Hour, true))
			}
			inGit := exported(hub, name)

			successor := NewSpoke(t, "after-"+name)
			Must(t, successor.AskToJoin(t.Context(), joinArgs(t, hub, "--cluster", name), "--addon-auth", driver))
			hub.Espalier("accept", name, "--replace", "--wait")
			cutOff := func() error { return Refused(thief.Exists(note)()) }
			hub.Await(cutOff, successor.Exists(secret), func() error { return hub.AsAddOn(successor, secret).Exists(note)() })

			agent := hub.Unchanged("managedclusters/"+name, `.metadata.annotations.fleet\.espalier\.dev/agent`)
			hub.Apply(inGit)
			Throughout(t, time.Second, All(agent, cutOff))
		})
	}
}

func TestAProcessRenewsItsTokenUntilItsAnchorIsDeleted(t *testing.T) {
	hub, _ := Shared(t)
	edge := NewSpoke(t, "renewing")
	path := filepath.Join(t.TempDir(), "agent.kubeconfig")
	join := append(joinArgs(t, hub, "--cluster", "renewing", "--auto-accept"), "--process-kubeconfig", path, "--token-lifetime", "10m")
	start := edge.Espalier(join...)
	first, err := os.ReadFile(path)
	Must(t, err)
	Must(t, edge.RunPrinted(t.Context(), start))
	hub.Await(func() error {
		now, err := os.ReadFile(path)
		Must(t, err)
		return Equal("that the kubeconfig is as it was written", string(now) == string(first), false)
	})
	edge.Kill(lab.Espalier)
	edge.Revive(lab.Espalier)
	hub.Apply(Work("renewing", "w", "", ConfigMap("default", "renewed", "v")))
	edge.Await(edge.Exists("configmaps/default/renewed"))

	config, err := clientcmd.BuildConfigFromFlags("", path)
	Must(t, err)
	copied := edge.As(config)
	edge.Expect(copied.Exists("namespaces/default"))
	edge.Delete("secrets/open-cluster-management-agent/espalier-agent-token")
	edge.Await(func() error { return Refused(copied.Exists("namespaces/default")(), "Unauthorized") })
}
