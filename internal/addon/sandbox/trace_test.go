package sandbox

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

var login = types.NamespacedName{Namespace: "shop", Name: "login"}

// renderLogin renders a chart that has generated nothing before, and traces the Secret with those keys.
func renderLogin(t *testing.T, sandbox *Sandbox, keys string) credential.Secret {
	t.Helper()
	template := `{{ $password := randAlphaNum 16 }}{{ $ca := "" }}
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData:
  ` + keys
	request := Request{
		Archive:   registrytest.Archive(t, "shop", "1.0.0", map[string]string{"templates/login.yaml": template}),
		Namespace: login.Namespace, Release: "shop", KubeVersion: "v1.34.0", Revision: 1,
	}
	result, err := sandbox.Render(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	values, err := sandbox.Trace(t.Context(), request, result)
	if err != nil {
		t.Fatal(err)
	}
	objects, err := deliverable(result, login.Namespace)
	if err != nil {
		t.Fatal(err)
	}
	return credential.Secret{Name: login, Data: credential.DataOf(objects[0]), Values: credential.For(login, values)}
}

// TestAClusterKeepsWhatAnEarlierRenderGenerated renders each chart twice, with no memory in between.
func TestAClusterKeepsWhatAnEarlierRenderGenerated(t *testing.T) {
	sandbox := New()
	t.Cleanup(sandbox.Close)
	for _, tc := range []struct {
		name string
		// keys are those of the Secret. The second render has "new" in the place of "old".
		keys string
	}{
		{"a password", `password: "{{ $password }}"`},
		{"a password beside a value that the user changes", "password: \"{{ $password }}\"\n  user: old"},
		{"a password in a URL that changes", `url: "db://app:{{ $password }}@old:5432"`},
		{"a password in a file that changes", `config: "host: old\npassword: {{ $password }}\nport: 1\n"`},
		{"a password in base64", `encoded: "{{ b64enc $password }}"`},
		{"a password and its hash", "password: \"{{ $password }}\"\n  hash: \"{{ sha256sum $password }}\""},
		{"only a hash", `auth: "{{ htpasswd "admin" $password }}"`},
		{"a UUID", `id: "{{ uuidv4 }}"`},
		{"a private key", `key: {{ genPrivateKey "ecdsa" | quote }}`},
		{"a certificate with its key", "{{ $ca = genCAWithKey \"ca\" 365 (genPrivateKey \"ecdsa\") }}crt: {{ quote $ca.Cert }}\n  key: {{ quote $ca.Key }}"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			live := renderLogin(t, sandbox, tc.keys).Data
			next := renderLogin(t, sandbox, strings.ReplaceAll(tc.keys, "old", "new"))
			kept, err := next.Keep(credential.Cluster{Secrets: map[types.NamespacedName]map[string][]byte{login: live}, Now: time.Now()})
			if err != nil {
				t.Fatal(err)
			}
			for key, rendered := range nonempty.Map(t, next.Data) {
				got, replaced := kept.Data[key]
				if !replaced {
					got = rendered
				}
				want := string(live[key])
				if strings.Contains(tc.keys, "old") {
					want = strings.NewReplacer("@old", "@new", "host: old", "host: new").Replace(want)
				}
				if want == "old" {
					want = "new"
				}
				if string(got) != want {
					t.Errorf("key %s is %q, want %q", key, got, want)
				}
			}

			// A cluster without the Secret gets what was generated.
			if fresh, err := next.Keep(credential.Cluster{Now: time.Now()}); err != nil || len(fresh.Data) > 0 {
				t.Errorf("an empty cluster keeps %q: %v", fresh.Data, err)
			}
		})
	}
}
