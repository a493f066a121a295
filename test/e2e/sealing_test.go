package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestSecretsTravelSealedThroughRotationAndALostKey(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "vault")
	const cluster, addOn, work, secret = "managedclusters/vault", "managedclusteraddons/vault/sealed", "manifestworks/vault/addon-sealed-deploy-0", "secrets/default/sealed"
	const pin, envelope = `.metadata.annotations.fleet\.espalier\.dev/sealing-key`, `.spec.workload.manifests[0].data.fleet\.espalier\.dev/sealed`
	// The template also asks for the data as feedback, which must not bring it back.
	define := func(suffix string) {
		hub.Apply(
			strings.Replace(
				Template(
					"sealed",
					"",
					`{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: sealed}, stringData: {key: "for-{{CLUSTER_NAME}}-`+suffix+`"}}`,
				),
				"agentSpec: {",
				"agentSpec: {manifestConfigs: [{resourceIdentifier: {resource: secrets, namespace: default, name: sealed}, feedbackRules: [{type: JSONPaths, jsonPaths: [{name: key, path: .data.key}]}]}], ",
				1,
			),
		)
	}
	define("1")
	hub.Apply(CMA("sealed", ""))
	hub.Espalier("addon", "enable", "sealed", "vault", "--wait")
	hub.Expect(edge.Holds(secret, "key", "for-vault-1"), hub.Condition(addOn, "SecretsSealed=True"), hub.NeverShows("for-vault-1"))

	t.Run("an envelope opens nowhere else", func(t *testing.T) {
		hub, sealed := hub.In(t), hub.Field(work, envelope)
		for name, to := range map[string]struct{ cluster, namespace, name, want string }{
			"renamed": {"vault", "default", "thief", "another cluster, namespace or name"},
			"moved":   {"vault", "kube-public", "sealed", "another cluster, namespace or name"},
			"abroad":  {"edge-1", "default", "sealed", "which this agent does not have"},
		} {
			hub.Apply(
				Work(
					to.cluster,
					name,
					"",
					`{apiVersion: v1, kind: Secret, metadata: {namespace: `+to.namespace+`, name: `+to.name+`}, data: {fleet.espalier.dev/sealed: "`+sealed+`"}}`,
				),
			)
			hub.Await(hub.Condition("manifestworks/"+to.cluster+"/"+name, "Applied=False", to.want), hub.Peer(to.cluster).Gone("secrets/"+to.namespace+"/"+to.name))
			hub.Delete("manifestworks/" + to.cluster + "/" + name)
		}
	})

	untouched := edge.Unchanged(secret, Version)
	key := strings.TrimSuffix(strings.Fields(hub.Espalier("rekey", "vault"))[8], ".")
	hub.Await(hub.Condition(addOn, "SecretsSealed=True", key), hub.Condition(addOn, "Progressing=False", "Completed"), untouched)

	pinned := hub.Unchanged(cluster, pin)
	edge.Kill(lab.Espalier)
	edge.Delete("secrets/open-cluster-management-agent/espalier-agent-sealing")
	edge.Revive(lab.Espalier)
	define("2")
	hub.Await(hub.Condition(cluster, "SealingKeyTrusted=False", "espalier rekey vault"), hub.Condition(addOn, "Degraded=True", "espalier rekey vault"))
	Throughout(t, time.Second, All(pinned, untouched))

	hub.Apply(Grant("labeller", "labeller", `{apiGroups: [cluster.open-cluster-management.io], resources: [managedclusters], verbs: [get, patch]}`))
	hub.Await(func() error {
		return Refused(hub.AsUser("labeller").TryPatch(cluster, `metadata: {annotations: {fleet.espalier.dev/sealing-key: other}}`), "managedclusters/accept")
	})
	hub.AsUser("labeller").Patch(cluster, `metadata: {annotations: {fleet.espalier.dev/sealing-key: null}}`)
	hub.Expect(pinned)
	hub.Espalier("rekey", "vault")
	hub.Await(
		edge.Holds(secret, "key", "for-vault-2"),
		hub.Condition(addOn, "Degraded=False"),
		hub.Has(cluster, `.status.conditions[?(@.type=="SealingKeyTrusted")].status`, ""),
		hub.NeverShows("for-vault-2"),
	)
}

func TestAnAgentWithoutAKeyGetsNoSecretUntilSomebodyConsents(t *testing.T) {
	t.Parallel()
	hub := NewLab(t, lab.Options{}).Add(lab.HubName)[0]
	Must(t, hub.InstallHub(t.Context(), "--require-sealing"))
	const addOn, work = "managedclusteraddons/stock/plain", "manifestworks/stock/addon-plain-deploy-0"
	hub.Apply(`{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: stock}, spec: {hubAcceptsClient: true}}`,
		Template("plain", "", Secret("default", "plain", "key", "value")), CMA("plain", ""))
	hub.Await(hub.Condition("managedclusters/stock", "HubAcceptedManagedCluster=True"))
	hub.Espalier("addon", "enable", "plain", "stock")
	hub.Patch(
		"managedclusters/stock",
		`status: {conditions: [{type: ManagedClusterConditionAvailable, status: "True", reason: A, message: a, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`,
	)
	hub.Await(hub.Condition(addOn, "Progressing=True", "to offer the key"), hub.Gone(work))

	hub.Patch(
		"managedclusters/stock",
		`status: {conditions: [{type: ManagedClusterJoined, status: "True", reason: A, message: a, lastTransitionTime: "2026-01-01T00:00:00Z"}]}`,
	)
	hub.Await(hub.Condition(addOn, "Degraded=True", "--require-sealing"), hub.Gone(work))
	hub.Kill(lab.Espalier)
	Must(t, hub.InstallHub(t.Context()))
	hub.Await(hub.Condition(addOn, "SecretsSealed=False", "AgentCannotUnseal"), hub.Has(work, ".spec.workload.manifests[0].data.key", "dmFsdWU="))

	// That Secret can be read in its template anyway. This one cannot.
	const private, privateWork = "managedclusteraddons/stock/private", "manifestworks/stock/addon-private-deploy-0"
	hub.Espalier("addon", "install", "private", "-f", File(t, "secret.yaml", Secret("default", "private", "key", "value")), "--clusters", "stock")
	hub.Await(hub.Condition(private, "Degraded=True", "Secret default/private", "allow-plain-secrets=true"), hub.Gone(privateWork))
	hub.Patch("managedclusters/stock", `metadata: {annotations: {fleet.espalier.dev/allow-plain-secrets: "true"}}`)
	hub.Await(hub.Condition(private, "SecretsSealed=False"), hub.Has(privateWork, ".spec.workload.manifests[0].data.key", "dmFsdWU="))
}
