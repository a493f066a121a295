package revision

import (
	"encoding/json"
	"testing"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

func TestAnOverlayIsLaidOverItsPackage(t *testing.T) {
	for _, tc := range []struct{ name, base, over, want string }{
		{"values are appended, each with its own namespace", `{valuesFrom: [{secretRef: {name: a}}]}`, `{valuesFrom: [{secretRef: {name: b}}]}`,
			`{"valuesFrom":[{"secretRef":{"namespace":"fleet","name":"a"}},{"secretRef":{"namespace":"edge","name":"b"}}]}`},
		{"settings merge, and false wins too", `{installNamespace: a, helm: {releaseName: r, deleteCRDs: true}}`, `{helm: {deleteCRDs: false}}`,
			`{"installNamespace":"a","helm":{"releaseName":"r","deleteCRDs":false}}`},
		{"a chart is replaced whole", `{helm: {chart: {oci: {ref: a}}}}`, `{helm: {chart: {configMapRef: {name: b}}}}`, `{"helm":{"chart":{"configMapRef":{"namespace":"edge","name":"b"}}}}`},
		{"a version can be pinned", `{carvelPackage: {refName: a, version: "1"}}`, `{carvelPackage: {version: "2"}}`, `{"carvelPackage":{"refName":"a","version":"2"}}`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			in := func(namespace string) addonv1beta1.AddOnConfig {
				return addonv1beta1.AddOnConfig{ConfigGroupResource: Packages(), ConfigReferent: addonv1beta1.ConfigReferent{Namespace: namespace}}
			}
			content, err := Compose(
				[]state.PinnedConfig{{AddOnConfig: in("fleet")}, {AddOnConfig: in("shadowed")}, {AddOnConfig: in("edge"), Overlay: true}},
				func(c state.PinnedConfig) (Content, error) {
					spec, _ := yaml.YAMLToJSON([]byte(map[string]string{"fleet": tc.base, "shadowed": "{installNamespace: wrong}", "edge": tc.over}[c.Namespace]))
					return Decode(c, Snapshot{Spec: spec})
				},
			)
			if got, _ := json.Marshal(content.Package); err != nil || string(got) != tc.want {
				t.Errorf("got %s, %v", got, err)
			}
		})
	}
}
