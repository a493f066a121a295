package values

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/capi"
)

// insertFacts puts the facts of one Cluster into a text, and returns the result as JSON.
func insertFacts(t *testing.T, text string) (string, error) {
	var cluster unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(`{kind: Cluster, spec: {controlPlaneEndpoint: {host: "fd00::1", port: 6443},
 clusterNetwork: {pods: {cidrBlocks: [10.1.0.0/16, "fd01::/56"]}, services: {cidrBlocks: [10.96.0.0/16]}},
 topology: {variables: [{name: proxy, value: {url: "{{cluster-api:podCIDR}}", enabled: false}}]}}}`), &cluster); err != nil {
		t.Fatal(err)
	}
	facts := &ClusterFacts{Cluster: "clusters/edge", Found: true, Asked: map[string]any{}}
	for _, match := range factVariable.FindAllStringSubmatch(text, -1) {
		facts.Asked[match[1]] = capi.Fact(&cluster, match[1])
	}
	inserted, err := facts.Insert(Tree{"key": text})
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(inserted["key"])
	return string(encoded), err
}

func TestFactsInValues(t *testing.T) {
	for _, tc := range []struct{ name, text, want, refusal string }{
		{name: "the first CIDR", text: "{{cluster-api:podCIDR}}", want: `"10.1.0.0/16"`},
		{name: "a whole value keeps its type", text: "{{cluster-api:podCIDRs}}", want: `["10.1.0.0/16","fd01::/56"]`},
		{name: "a port is a number", text: "{{cluster-api:controlPlanePort}}", want: `6443`},
		{name: "inside a text it is text", text: "https://{{cluster-api:controlPlaneEndpoint}}/", want: `"https://[fd00::1]:6443/"`},
		{name: "the service domain has Kubernetes' default", text: "{{cluster-api:serviceDomain}}", want: `"cluster.local"`},
		{name: "false is a value", text: "{{cluster-api:variables.proxy.enabled}}", want: `false`},
		{name: "a fact's own text is not searched for facts", text: "a {{cluster-api:variables.proxy.url}}", want: `"a {{cluster-api:podCIDR}}"`},
		{name: "a list cannot stand inside a text", text: "a {{cluster-api:podCIDRs}}", refusal: "whole value"},
		{name: "what the Cluster does not say is a fault", text: "{{cluster-api:variables.absent}}", refusal: `gives no fact "variables.absent"`},
		{name: "services have their own CIDR", text: "{{cluster-api:serviceCIDR}}", want: `"10.96.0.0/16"`},
		{name: "a misspelt name gets the list", text: "{{cluster-api:podCidr}}", refusal: "podCIDR, podCIDRs"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got, err := insertFacts(t, tc.text)
			if got != tc.want || (err != nil) != (tc.refusal != "") || err != nil && !strings.Contains(err.Error(), tc.refusal) {
				t.Errorf("got %s and %v, want %s and %q", got, err, tc.want, tc.refusal)
			}
		})
	}
}

func FuzzFacts(f *testing.F) {
	f.Add("{{cluster-api:variables.proxy.url.deeper}}")
	f.Add("{{{cluster-api:podCIDR}}}{{cluster-api:")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := insertFacts(t, text)
		unchanged, _ := json.Marshal(text)
		if named := factVariable.MatchString(text); !named && (err != nil || got != string(unchanged)) {
			t.Errorf("a text that names no fact became %s, with %v", got, err)
		} else if named && err == nil && got == string(unchanged) {
			t.Errorf("the fact in %q was neither inserted nor refused", text)
		}
	})
}
