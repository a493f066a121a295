package cli

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/process/program"
)

func TestAUseLineSaysWhatToComplete(t *testing.T) {
	for _, tc := range []struct {
		use      string
		position int
		want     placeholder
	}{
		{"accept CLUSTER...", 3, aCluster},
		{"detach CLUSTER", 1, ""},
		{"enable ADDON CLUSTER...", 0, anAddOn},
		{"enable ADDON CLUSTER...", 2, aCluster},
		{"why [CLUSTER[/ADDON]]", 0, aClusterOrAddOn},
		{"render ADDON --cluster CLUSTER", 2, ""},
		{"install ADDON (--chart CHART | -f MANIFESTS) [--clusters CLUSTER,...]", 1, ""},
		{"rollback NAMESPACE/BUNDLE", 0, aBundle},
		{"status", 0, ""},
	} {
		t.Run(fmt.Sprintf("argument %d of %s", tc.position, tc.use), func(t *testing.T) {
			if got := placeholderAt(tc.use, tc.position); got != tc.want {
				t.Errorf("argument %d of %q is %q, want %q", tc.position, tc.use, got, tc.want)
			}
		})
	}
}

func FuzzDataPassesAScreenUnchanged(f *testing.F) {
	for _, seed := range []string{"plain", "a\tb\nc\td\n", "\x1b[2J", "\u009b2J\x7f", "\u202eevil", "\u0085"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// YAML's reader refuses the last two.
		text = "text " + strings.NewReplacer("\ufffe", "", "\uffff", "").Replace(strings.ToValidUTF8(text, ""))
		for _, output := range []format{"json", "yaml"} {
			t.Run("format "+string(output), func(t *testing.T) {
				var shown strings.Builder
				var read struct{ Message string }
				if err := output.print(program.NewScreen(&shown), struct{ Message string }{text}, nil); err != nil {
					t.Fatal(err)
				}
				if err := yaml.Unmarshal([]byte(shown.String()), &read); err != nil || read.Message != text {
					t.Errorf("as %s, %q is shown as %q, and reads back as %q (%v)", output, text, shown.String(), read.Message, err)
				}
			})
		}
	})
}
