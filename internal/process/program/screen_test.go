package program

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/espalier-fleet/espalier/test/nonempty"
)

// terminal is a live screen of the usual width.
func terminal(t *testing.T, into *strings.Builder) *Screen {
	file, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return &Screen{to: into, terminal: file}
}

func TestOnlyAScreensOwnCommandsReachTheTerminal(t *testing.T) {
	for _, tc := range []struct {
		name, noColor string
		live          bool
		want          string
	}{
		{"a terminal gets colour", "", true, "a ]0;b \n\x1b[31mc [2J\x1b[0m\n"},
		{"NO_COLOR turns it off", "1", true, "a ]0;b \nc [2J\n"},
		{"a pipe gets none", "", false, "a ]0;b \nc [2J\n"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Setenv("NO_COLOR", tc.noColor)
			var got strings.Builder
			screen := NewScreen(&got)
			if tc.live {
				screen = terminal(t, &got)
			}
			_, _ = fmt.Fprint(screen, "a\x1b]0;b\a\n")
			if err := screen.Println(Red, "c\x1b[2J"); err != nil || got.String() != tc.want {
				t.Errorf("got %q (%v), want %q", got.String(), err, tc.want)
			}
		})
	}
}

func TestAWaitIsRedrawnOnATerminalAndPlainInAPipe(t *testing.T) {
	long := strings.Repeat("word ", 15) + "end"
	var piped, drawn strings.Builder
	for _, screen := range []*Screen{NewScreen(&piped), terminal(t, &drawn)} {
		w := NewWait(WithProgress(t.Context(), screen))
		for i, cause := range []string{"brief", long, long, long, "last"} {
			w.show(cause, w.started.Add(time.Duration(i)*time.Second))
		}
		w.End()
	}
	if want := "Waiting: " + long + "\n"; piped.String() != want {
		t.Errorf("a pipe got %q, want %q", piped.String(), want)
	}
	want := ""
	for second := 1; second <= 3; second++ {
		want += fmt.Sprintf("Waiting (%ds): %s\nword word end\r\x1b[A\x1b[J", second, strings.Repeat("word ", 13))
	}
	want += "Waiting (4s): last\r\x1b[J"
	if drawn.String() != want {
		t.Errorf("a terminal got %q, want %q", drawn.String(), want)
	}
}

func FuzzFold(f *testing.F) {
	f.Add("日本語のとても長いメッセージ and more \xff\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80")
	f.Fuzz(func(t *testing.T, text string) {
		const width = 9
		rows := fold(Line(text), width)
		for _, row := range nonempty.Slice(t, rows) {
			if len(row) > width || !utf8.ValidString(row) {
				t.Errorf("row %q is too long or cut inside a character", row)
			}
		}
		if got := strings.Join(rows, ""); got != Line(text) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
