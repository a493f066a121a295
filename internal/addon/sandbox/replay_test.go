package sandbox

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

// renderAt renders in this process, which lets a test choose the time.
func renderAt(t *testing.T, request Request, now time.Time) Result {
	t.Helper()
	result, fault := render(t.Context(), request, now, func(string) {})
	if fault != nil {
		t.Fatal(fault)
	}
	return result
}

func TestEveryGeneratorIsReplayed(t *testing.T) {
	const key = `(genPrivateKey "ecdsa")`
	chart := files{}
	for i, call := range []string{
		"randAlpha 20", "randAlphaNum 20", "randAscii 20", "randBytes 20", "randInt 0 1000000000000", "randNumeric 20",
		`shuffle "abcdefghijklmnopqrstuvwxyz"`, "uuidv4", `bcrypt "a"`, `htpasswd "a" "b"`, `encryptAES "a" "b"`, key,
		`genCA "a" 9`, `genSelfSignedCert "a" nil nil 9`, `genSelfSignedCertWithKey "a" nil nil 9 ` + key,
		`genSignedCert "a" nil (list "a.b") 9 (genCAWithKey "a" 9 ` + key + `)`,
		`genSignedCertWithKey "a" nil nil 9 (genCAWithKey "a" 9 ` + key + `) ` + key,
		"now", `date "05.000000000" ""`, `tpl "{{ uuidv4 }}" .`,
	} {
		chart[fmt.Sprintf("templates/%d.yaml", i)] = printing(fmt.Sprint("c", i), "{{ "+call+" | toString | b64enc }}")
	}
	request := requestFor(t, chart)
	first := mustRender(t, request)
	other := printed(t, mustRender(t, request))
	for name, value := range nonempty.Map(t, printed(t, first)) {
		if other[name] == value {
			t.Errorf("%s is the same for another cluster", name)
		}
	}
	request.Generated = first.Generated
	if diff := cmp.Diff(first, mustRender(t, request)); diff != "" {
		t.Errorf("the second render differs (-first +second):\n%s", diff)
	}
}

// A failure here means that an upgrade of the hub would replace every password.
func TestStoredValuesAreStillFound(t *testing.T) {
	request := requestFor(t, files{"templates/a.yaml": printing("a", `{{ htpasswd "user" (randAlpha 5) }}`)})
	request.Generated = Generated{
		"e6645149b0af5ad7568394292d5023f7": json.RawMessage(`{"value":"abcde"}`),
		"acfacdddec93c7ca2157edbaac502b88": json.RawMessage(`{"value":"user:stored"}`),
	}
	if got := printed(t, mustRender(t, request))["a"]; got != "user:stored" {
		t.Errorf("printed %q", got)
	}
}

func TestTheClockIsReplayedOnlyForTheSameStamp(t *testing.T) {
	request := requestFor(t, files{"templates/a.yaml": printing("time", "{{ now }}"), "templates/b.yaml": printing("id", "{{ uuidv4 }}")})
	first := mustRender(t, request)
	request.Generated = first.Generated
	request.Stamp = "new"
	second := mustRender(t, request)
	before := printed(t, first)
	after := printed(t, second)
	if before["time"] == after["time"] || before["id"] != after["id"] || len(second.Generated) != 2 {
		t.Errorf("%v became %v, with %d entries", before, after, len(second.Generated))
	}
}

func TestACertificateIsRenewedPastHalfItsLife(t *testing.T) {
	request := requestFor(t, files{"templates/a.yaml": `{{ $key := genPrivateKey "ecdsa" }}{{ $ca := genCAWithKey "ca" 10 $key }}` +
		printing("key", "{{ b64enc $key }}") + "---\n" + printing("ca", "{{ b64enc $ca.Cert }}") + "---\n" +
		printing("leaf", `{{ (genSignedCertWithKey "a" nil nil 100 $ca $key).Cert | b64enc }}`)})
	first := renderAt(t, request, time.Now())
	request.Generated = first.Generated
	for days, renewed := range map[int]bool{4: false, 6: true} {
		t.Run(fmt.Sprintf("after %d days", days), func(t *testing.T) {
			before := printed(t, first)
			after := printed(t, renderAt(t, request, time.Now().AddDate(0, 0, days)))
			if before["key"] != after["key"] || (before["ca"] != after["ca"]) != renewed || (before["leaf"] != after["leaf"]) != renewed {
				t.Errorf("after %d days, want the key kept and renewal of both certificates to be %t", days, renewed)
			}
		})
	}
}

func TestASharedCAStaysWhenAnotherFileComesToMakeIt(t *testing.T) {
	const ca = `{{ $_ := set . "ca" (or .ca (genCA "shared" 9)) }}{{ b64enc .ca.Cert }}`
	first := mustRender(t, requestFor(t, files{"templates/a.yaml": printing("a", ca)}))
	request := requestFor(t, files{
		"templates/a.yaml": printing("a", ca), "templates/z.yaml": printing("z", ca),
		"charts/db.tgz": subchart(t, "db", files{"templates/a.yaml": printing("db", ca)}),
	})
	request.Generated = first.Generated
	before := printed(t, first)
	after := printed(t, mustRender(t, request))
	if after["a"] != before["a"] || after["db"] == before["a"] {
		t.Error("want the chart's CA kept, and another for the subchart")
	}
}

func TestAChecksumSeesTheValuesOfTheFileItIncludes(t *testing.T) {
	include := `{{ include "app/templates/m.yaml" . | sha1sum }}`
	got := printed(t, mustRender(t, requestFor(t, files{
		"templates/a.yaml": printing("a", include), "templates/m.yaml": printing("m", "{{ uuidv4 }}"), "templates/z.yaml": printing("z", include),
		"templates/twice.yaml": printing("twice", include+include),
		"templates/text.yaml":  printing("text", `{{ include "app/templates/m.yaml" . | trim | splitList " " | last }}`),
	})))
	if got["a"] != got["z"] || got["text"] != got["m"] {
		t.Errorf("the included file differs from the rendered one: %v", got)
	}
	if got["twice"] == got["a"]+got["a"] {
		t.Errorf("a file that is included twice repeats its values: %v", got)
	}
}

func TestTheOldestUnusedValuesGoFirst(t *testing.T) {
	request := requestFor(t, files{"templates/a.yaml": printing("a", "{{ randBytes (add 30000 .Values.n | int) | sha1sum }}")})
	step := func(n int) string {
		request.Values = fmt.Appendf(nil, `{"n":%d}`, n)
		result := mustRender(t, request)
		request.Generated = result.Generated
		if size := len(mustMarshal(result.Generated)); size > keepUnusedBytes {
			t.Errorf("kept %d bytes", size)
		}
		return printed(t, result)["a"]
	}
	made := []string{step(0), step(1), step(2), step(3), step(4)}
	if step(2) != made[2] || step(0) == made[0] {
		t.Error("want the value of two changes ago kept, and the first one dropped")
	}
}

// Whatever else changes, each place keeps the value that it first got, and no
// two places share one.
func TestReplayProperty(t *testing.T) {
	const generating = "{{ randAlphaNum 24 }}{{ include `id` . }}"
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		known := map[string]string{}
		var generated Generated
		for step := range 12 {
			chart := files{
				"Chart.yaml": fmt.Sprintf(
					"{apiVersion: v2, name: app, version: 1.%d.0, dependencies: [{name: db, version: 1.x, alias: a, condition: a.on}, {name: db, version: 1.x, alias: b}]}",
					step,
				),
				"templates/_h.tpl": `{{ define "id" }}{{ uuidv4 }}{{ end }}`,
				"charts/db.tgz":    subchart(t, "db", files{"templates/s.yaml": printing("db-{{ .Chart.Name }}", generating)}),
			}
			for _, file := range random.Perm(5)[:1+random.IntN(5)] {
				text := fmt.Sprintf("{{ $_ := randNumeric %d }}", 1+random.IntN(9))
				for nth := range 1 + random.IntN(3) {
					text += "\n---\n" + printing(fmt.Sprint("f", file, "-", nth), generating)
				}
				chart[fmt.Sprintf("templates/%d.yaml", file)] = text
			}
			request := Request{
				Archive: registrytest.Archive(t, "app", "", chart), KubeVersion: "v1.34.0", Revision: step, Stamp: fmt.Sprint(step),
				Values: fmt.Appendf(nil, `{"a":{"on":%t}}`, random.IntN(2) == 0), Generated: generated,
			}
			result := renderAt(t, request, time.Now())
			for place, value := range nonempty.Map(t, printed(t, result)) {
				if before, seen := known[place]; seen && before != value {
					t.Fatalf("seed %d, step %d: %s changed", seed, step, place)
				}
				known[place] = value
			}
			generated = result.Generated
			request.Generated = result.Generated
			if diff := cmp.Diff(result, renderAt(t, request, time.Now())); diff != "" {
				t.Fatalf("seed %d, step %d: the same input gave another result:\n%s", seed, step, diff)
			}
		}
		if distinct := slices.Compact(slices.Sorted(maps.Values(known))); len(distinct) != len(known) {
			t.Errorf("seed %d: places share a value: %v", seed, known)
		}
	}
}
