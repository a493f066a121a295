package hublink

import (
	"strings"
	"testing"
)

func kubeconfig(cluster, user string) string {
	return `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: hub, user: u}}],
 clusters: [{name: hub, cluster: {` + cluster + `}}], users: [{name: u, user: {` + user + `}}]}`
}

func TestFromSecret(t *testing.T) {
	const server, token = `server: "https://hub.example"`, "token: s3cret"
	for name, tc := range map[string]struct{ kubeconfig, want string }{
		"a token":                 {kubeconfig(server, token), ""},
		"a BOM and CRLF":          {"\ufeff" + strings.ReplaceAll("# saved on Windows\n"+kubeconfig(server, token), "\n", "\r\n"), ""},
		"the Secret's own keys":   {kubeconfig(server, "client-certificate: tls.crt, client-key: tls.key"), ""},
		"an exec plugin":          {kubeconfig(server, token+", exec: {command: sh}"), "plugin"},
		"an auth provider":        {kubeconfig(server, "auth-provider: {name: oidc}"), "plugin"},
		"a token file":            {kubeconfig(server, "tokenFile: /var/run/token"), "file path"},
		"a key outside":           {kubeconfig(server, "client-certificate: tls.crt, client-key: ../tls.key"), "file path"},
		"a CA file":               {kubeconfig(server+", certificate-authority: /ca.crt", token), "file path"},
		"no verification":         {kubeconfig(server+", insecure-skip-tls-verify: true", token), "skips TLS"},
		"no TLS":                  {kubeconfig(`server: "http://hub.example"`, token), "https://"},
		"no credential":           {kubeconfig(server, ""), "neither"},
		"a proxy of another kind": {kubeconfig(server+`, proxy-url: "ftp://u:s3cret@proxy"`, token), "proxy's address"},
		"nothing":                 {"", "no current context"},
		"not YAML":                {"token: s3cret: [", "not a valid kubeconfig"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := FromSecret(map[string][]byte{"kubeconfig": []byte(tc.kubeconfig), "tls.crt": []byte("c"), "tls.key": []byte("k")})
			if tc.want == "" && err != nil || tc.want != "" && (err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "s3cret")) {
				t.Errorf("got %v, want %q and no secret", err, tc.want)
			}
		})
	}
}

func FuzzFromSecret(f *testing.F) {
	f.Add(kubeconfig(`server: "https://hub.example"`, "token: t"))
	f.Fuzz(func(t *testing.T, text string) {
		if link, err := FromSecret(map[string][]byte{"kubeconfig": []byte(text)}); err == nil && !strings.HasPrefix(strings.ToLower(link.Config().Host), "https://") {
			t.Errorf("accepted the address %q", link.Server)
		}
	})
}

func TestParseWebhookURL(t *testing.T) {
	for raw, want := range map[string]string{
		"https://127.0.0.1:9443": "127.0.0.1:9443", "https://[::1]:1/": "[::1]:1", "https://hub.example": ":443",
		"http://127.0.0.1:1": "", "https://hub.example/path": "", "hub.example:1": "",
	} {
		t.Run(raw, func(t *testing.T) {
			if got, err := ParseWebhookURL(raw); got.Listen != want || (err == nil) != (want != "") {
				t.Errorf("%s listens on %q (%v), want %q", raw, got.Listen, err, want)
			}
		})
	}
}
