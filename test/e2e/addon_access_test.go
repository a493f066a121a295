package e2e

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func caSecret(namespace, name string, ca *lab.KeyPair) string {
	return fmt.Sprintf(
		`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: %s}, data: {tls.crt: %s, tls.key: %s}}`,
		namespace,
		name,
		encoded(ca.Cert),
		encoded(ca.Key),
	)
}

func customSigner(name, ca string) string {
	return fmt.Sprintf(
		`{type: CustomSigner, customSigner: {signerName: %s, subject: {user: signed-user, groups: [g], organizationUnit: [u]}, signingCA: {namespace: default, name: %s}}}`,
		name,
		ca,
	)
}

func TestAnAddOnReachesOnlyItsOwnClustersNamespace(t *testing.T) {
	for _, driver := range []string{"csr", "token"} {
		t.Run(driver, func(t *testing.T) {
			hub, edge := SharedWithOwnSpoke(t, "access-"+driver, "--addon-auth", driver)
			name := "caller-" + driver
			commons := "commons-" + driver
			secret := "secrets/default/" + name + "-hub-kubeconfig"
			own := "configmaps/" + edge.Name + "/note"
			registration := strings.Replace(
				KubeClient(name),
				"}}]",
				`}}, {type: SingleNamespace, singleNamespace: {namespace: `+commons+`, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: `+name+`}}}]`,
				1,
			)
			hub.Apply(ConfigMapReader(name), Namespace(commons), ConfigMap(commons, "note", "v"), ConfigMap(edge.Name, "note", "v"),
				Template(name, "registration: ["+registration+"]", Deployment("default", name, "web:1", 1)), CMA(name, ""))
			hub.Espalier("addon", "enable", name, edge.Name, "edge-1", "--wait")
			edge.Await(edge.Exists(secret))
			addOn := hub.AsAddOn(edge, secret)
			hub.Await(addOn.Exists(own), addOn.Exists("configmaps/"+commons+"/note"))
			Must(t, Refused(addOn.Exists("configmaps/edge-1/kube-root-ca.crt")(), "forbidden"))

			edge.Delete(secret)
			edge.Await(edge.Exists(secret))
			hub.Espalier("deny", edge.Name)
			hub.Await(func() error { return Refused(addOn.Exists(own)()) })
			hub.Espalier("accept", edge.Name, "--wait")
			hub.Await(func() error { return hub.AsAddOn(edge, secret).Exists(own)() })

			addOn = hub.AsAddOn(edge, secret)
			hub.Espalier("addon", "disable", name, edge.Name, "--wait")
			hub.Await(
				edge.Gone(secret),
				func() error { return Refused(addOn.Exists("configmaps/" + commons + "/note")()) },
				hub.Gone("serviceaccounts/"+edge.Name+"/"+name+"-agent"),
			)
		})
	}
}

func TestACustomSignerSignsOnlyWhatTheTemplateGives(t *testing.T) {
	hub, edge := Shared(t)
	const addOn, secret, signer = "managedclusteraddons/edge-1/signed", "secrets/default/signed-example.com-signed-client-cert", "example.com/signed"
	hub.Apply(
		Template("signed", "registration: ["+customSigner(signer, "signed-ca")+", {type: KubeClient}]", Deployment("default", "signed", "web:1", 1)),
		CMA("signed", ""),
	)
	hub.Espalier("addon", "enable", "signed", "edge-1")
	hub.Await(hub.Condition(addOn, "RegistrationApplied=False", "default/signed-ca"))
	ca, err := lab.NewCA("signed")
	Must(t, err)
	hub.Apply(caSecret("default", "signed-ca", ca))
	hub.Await(edge.Exists(secret), hub.Condition(addOn, "ClusterCertificateRotated=True"), hub.Condition(addOn, "Degraded=False"))
	chain, err := cert.ParseCertsPEM(decoded(t, edge.Field(secret, `.data.tls\.crt`)))
	Must(t, err)
	roots, _ := cert.NewPoolFromBytes(ca.Cert)
	_, err = chain[0].Verify(x509.VerifyOptions{Roots: roots, DNSName: "signed.addon.open-cluster-management.io"})
	Must(
		t,
		errors.Join(
			err,
			Equal("the subject", chain[0].Subject.String(), "CN=signed-user,OU=u,O=g"),
			Equal("within a day", time.Until(chain[0].NotAfter) <= 24*time.Hour, true),
		),
	)

	// The cluster writes what it likes into the status, and asks for it.
	agent := withCertificate(hub, decoded(t, edge.Field(Credential, `.data.tls\.crt`)), decoded(t, edge.Field(Credential, `.data.tls\.key`)))
	agent.Patch(addOn, `status: {registrations: [{type: customSigner, customSigner: {signerName: `+signer+`, subject: {user: auditor}}}]}`)
	right := pkix.Name{CommonName: "signed-user", Organization: []string{"g"}, OrganizationalUnit: []string{"u"}}
	const prefix = "system:open-cluster-management:"
	kubeClient := pkix.Name{
		CommonName:   prefix + "cluster:edge-1:addon:signed:agent:signed-agent",
		Organization: []string{prefix + "cluster:edge-1:addon:signed", prefix + "addon:signed", "auditors"},
	}
	for want, tc := range map[string]struct {
		as       Cluster
		signer   string
		subject  pkix.Name
		dnsNames []string
	}{
		"not the one that the template gives: signed-user": {agent, signer, pkix.Name{CommonName: "auditor"}, nil},
		"not the one that the template gives: system":      {agent, "kubernetes.io/kube-apiserver-client", kubeClient, nil},
		"alternative name": {agent, signer, right, []string{"example.com"}},
		"no registration":  {agent, "example.com/other", right, nil},
		"is not the agent": {joinByHand(t, hub, "edge-10", "a"), signer, right, nil},
	} {
		csr, _ := newRequest(t, "edge-1", tc.subject, tc.dnsNames...)
		csr.Spec.SignerName = tc.signer
		csr.Labels["open-cluster-management.io/addon-name"] = "signed"
		Must(t, tc.as.API.Create(t.Context(), csr))
		hub.Await(hub.Condition("certificatesigningrequests/"+csr.Name, "Denied=True", want))
	}
	hub.Await(hub.Has(addOn, ".status.registrations[0].customSigner.subject.user", "signed-user"))
}

func TestAnAuthorHandsOutOnlyWhatTheyHold(t *testing.T) {
	hub, _ := Shared(t)
	hub.Apply(ConfigMapReader("authors-reader"), Grant("author", "author",
		`{apiGroups: [addon.open-cluster-management.io], resources: [addontemplates], verbs: ["*"]}`,
		`{apiGroups: [""], resources: [configmaps], verbs: [get]}`,
		`{apiGroups: [""], resources: [secrets], resourceNames: [authors-ca], verbs: [get]}`))
	author := hub.AsUser("author")
	write := func(registration string) error {
		return author.TryApply(Template("authored", "registration: ["+registration+"]", ConfigMap("default", "c", "v")))
	}
	hub.Await(func() error {
		return write(KubeClient("authors-reader") + ", " + customSigner("example.com/mine", "authors-ca"))
	})
	Must(t, errors.Join(
		Refused(write(KubeClient("cluster-admin")), "hand out ClusterRole cluster-admin"),
		Refused(write(KubeClient("not-yet-made")), `"bind"`),
		Refused(write(customSigner("example.com/mine", "someone-elses")), "signed by this CA"),
		Refused(write(customSigner("kubernetes.io/kube-apiserver-client", "authors-ca")), "Kubernetes' own"),
	))
}

func TestAnExternalManagersAddOnRunsWithItsCredentialAndLease(t *testing.T) {
	t.Parallel()
	beacon := Build(t, "deploy/examples/beacon")
	clusters := NewLab(t, lab.Options{CertificateLifetime: 30 * time.Second}).Add(lab.Names(1)...)
	hub := clusters[0]
	edge := clusters[1]
	Must(t, errors.Join(hub.InstallHub(t.Context()), edge.Join(t.Context(), hub.Cluster)))
	manifests, err := os.ReadFile(Root + "/deploy/examples/beacon/addon.yaml")
	Must(t, err)
	hub.Apply(string(manifests))
	Must(t, hub.Run(t.Context(), "beacon", beacon, "-kubeconfig", hub.Kubeconfig, "-image", "beacon:1", "manager"))
	hub.Espalier("addon", "enable", "beacon", "edge-1")

	const addOn, namespace = "managedclusteraddons/edge-1/beacon", "open-cluster-management-agent-addon"
	const secret, deployment = "secrets/" + namespace + "/beacon-hub-kubeconfig", "deployments/" + namespace + "/beacon-agent"
	hub.Await(hub.Condition(addOn, "Progressing=False", "Completed"), hub.Condition(addOn, "Available=Unknown", "LeaseNotFound"), edge.Exists(secret))
	first := edge.Unchanged(secret, ".data")
	// The lab runs no pods, so the add-on's agent runs as a process with what its pod would mount.
	Must(
		t,
		edge.Run(
			t.Context(),
			"beacon",
			beacon,
			"-kubeconfig",
			edge.Kubeconfig,
			"-hub-kubeconfig",
			filepath.Join(edge.Mount(secret), "kubeconfig"),
			"-cluster",
			"edge-1",
			"-namespace",
			namespace,
			"agent",
		),
	)
	hub.Await(hub.Exists("configmaps/edge-1/beacon"), hub.Condition(addOn, "Available=True", "LeaseUpdated"),
		hub.Has("managedclusters/edge-1", `.metadata.labels.feature\.open-cluster-management\.io/addon-beacon`, "available"))

	hub.Patch("addondeploymentconfigs/default/beacon", `spec: {customizedVariables: [{name: MESSAGE, value: changed}]}`)
	edge.Await(edge.Has(deployment, ".spec.template.spec.containers[0].env[0].value", "changed"), hub.Condition(addOn, "Progressing=False", "Completed"))
	edge.Kill("beacon")
	edge.Patch("leases/"+namespace+"/beacon", `spec: {renewTime: "2020-01-01T00:00:00.000000Z"}`)
	hub.Await(hub.Condition(addOn, "Available=False", "LeaseUpdateStopped"), func() error { return Refused(first(), ".data") })
	hub.Await(func() error {
		return hub.AsAddOn(edge, secret).TryPatch("configmaps/edge-1/beacon", `data: {message: rotated}`)
	})
}
