package steps

import (
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

func TestCheckOwners(t *testing.T) {
	owner := func(metadata, spec string) string {
		return "---\n{apiVersion: v1, kind: Klusterlet, metadata: {name: k, " + metadata + "}, spec: {" + spec + "}}\n"
	}
	for name, tc := range map[string]struct{ owners, want string }{
		"the defaults can be taken over": {owner("", "deployOption: {mode: Singleton}, registrationConfiguration: {registrationDrivers: [{authType: csr}]}"), ""},
		"a second one would be stranded": {owner("", "") + owner("", ""), "strand"},
		"a clean-up that has begun":      {owner(`deletionTimestamp: "2026-01-01T00:00:00Z"`, ""), "being deleted"},
		"a hosted mode":                  {owner("", "deployOption: {mode: SingletonHosted}"), "hosted"},
		"another namespace":              {owner("", "namespace: open-cluster-management-other"), "namespace"},
		"an agent's other driver":        {owner("", "registrationConfiguration: {registrationDriver: {authType: grpc}}"), "driver"},
		"a hub's other driver":           {owner("", "registrationConfiguration: {registrationDrivers: [{authType: csr}, {authType: awsirsa}]}"), "driver"},
	} {
		t.Run(name, func(t *testing.T) {
			owners, err := manifest.DecodeAll([]byte(tc.owners))
			if err != nil {
				t.Fatal(err)
			}
			if err := stockAgent.checkOwners(owners); (err == nil) != (tc.want == "") || err != nil && !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %q", err, tc.want)
			}
		})
	}
}
