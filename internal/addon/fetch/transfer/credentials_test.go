package transfer

import "testing"

func TestCredentialFor(t *testing.T) {
	secret := map[string][]byte{".dockerconfigjson": []byte(`{"auths":{
		"https://index.docker.io/v1/":{"username":"hub"}, "r.example":{"username":"host"}, "r.example/team":{"username":"team"}}}`)}
	for _, tc := range []struct{ host, path, want string }{
		{"docker.io", "a/b", "hub"},
		{"registry-1.docker.io", "a/b", "hub"},
		{"r.example", "team/app", "team"},
		{"r.example", "teams/app", "host"},
		{"r.example:5000", "app", ""},
		{"r.example.org", "app", ""},
	} {
		t.Run(tc.host+" "+tc.path, func(t *testing.T) {
			if got, err := CredentialFor(secret, tc.host, tc.path); err != nil || got.Username != tc.want {
				t.Errorf("%s/%s gets %q (%v), want %q", tc.host, tc.path, got.Username, err, tc.want)
			}
		})
	}
}
