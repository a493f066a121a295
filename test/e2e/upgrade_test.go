package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func TestAnUpgradeLeavesNoObjectInADroppedVersion(t *testing.T) {
	t.Parallel()
	hub := NewLab(t, lab.Options{}).Add("hub")[0]
	const name = "placements.cluster.open-cluster-management.io"
	const crd, object = "customresourcedefinitions/" + name, "placements/default/old"
	// An earlier release, which stores placements in that version.
	earlier := func(stored string, versions ...string) {
		list := ""
		for _, version := range versions {
			list += fmt.Sprintf(
				`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}, `,
				version,
				version == stored,
			)
		}
		hub.Apply(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s},
 spec: {group: cluster.open-cluster-management.io, scope: Namespaced, names: {kind: Placement, plural: placements}, versions: [%s]}}`, name, list))
	}
	place := func(version, name string) func() error {
		return func() error {
			return hub.TryApply(
				fmt.Sprintf(
					`{apiVersion: cluster.open-cluster-management.io/%s, kind: Placement, metadata: {namespace: default, name: %s}, spec: {numberOfClusters: 7}}`,
					version,
					name,
				),
			)
		}
	}
	upgrade := []string{"init", "--image", "hub:1"}
	earlier("v1alpha1", "v1alpha1")
	hub.Await(place("v1alpha1", "old"))
	untouched := All(
		hub.Unchanged(crd, ".spec"),
		hub.Gone("namespaces/open-cluster-management-hub"),
		hub.Gone("customresourcedefinitions/manifestworks.work.open-cluster-management.io"),
	)
	hub.EspalierFails(upgrade, "nothing was upgraded", name, "stored as v1alpha1", "upgrade first")
	hub.Expect(untouched)

	earlier("v1beta1", "v1alpha1", "v1beta1")
	hub = hub.As(hub.Config)
	hub.Await(place("v1beta1", "new"), hub.Says(crd, ".status.storedVersions", "v1alpha1", "v1beta1"))
	hub = hub.As(hub.Config)
	written := hub.Field(object, ".metadata.resourceVersion")
	hub.Espalier(upgrade...)
	hub.Expect(
		hub.Has(crd, ".status.storedVersions", `["v1beta1"]`),
		hub.Has(crd, ".spec.versions[*].name", "v1beta1"),
		hub.Has(object, ".spec.numberOfClusters", "7"),
	)
	Must(t, Equal("the object was stored anew", hub.Field(object, ".metadata.resourceVersion") != written, true))
}

func TestTheWebhooksCAIsReplacedWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	hub := NewLab(t, lab.Options{}).Add("hub")[0]
	Must(t, hub.InstallHub(t.Context()))
	const configuration = "validatingwebhookconfigurations/espalier-hub"
	address := strings.Split(hub.Field(configuration, ".webhooks[0].clientConfig.url"), "/")[2]
	// served is what an API server that connects now would meet, with what it was told to trust.
	served := func() string {
		bundle, err := base64.StdEncoding.DecodeString(hub.Field(configuration, ".webhooks[0].clientConfig.caBundle"))
		Must(t, err)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(bundle)
		connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}).DialContext(t.Context(), "tcp", address)
		Must(t, err)
		defer func() { _ = connection.Close() }()
		return string(connection.(*tls.Conn).ConnectionState().PeerCertificates[0].Raw)
	}
	old := served()
	hub.Delete("secrets/open-cluster-management-hub/espalier-hub-webhook")
	hub.Await(func() error {
		replaced := served() != old
		Must(t, hub.API.Create(t.Context(), &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: "probe"}}, client.DryRunAll))
		return Equal("the certificate is replaced", replaced, true)
	})
}
