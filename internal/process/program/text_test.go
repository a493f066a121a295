package program

import (
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestLineLeavesNoControlCharacter(t *testing.T) {
	if got, want := Line("a\x1b[2J\tb\nc\u202e\u009bé"), "a [2J b c  é"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzShellCommand(f *testing.F) {
	f.Add("it's $(here)", "")
	f.Add("a b;c", "~/x=*")
	f.Fuzz(func(t *testing.T, first, second string) {
		if got, err := shellquote.Split(ShellCommand(first, second)); err != nil || !slices.Equal(got, []string{first, second}) {
			t.Errorf("%q and %q read back as %q (%v)", first, second, got, err)
		}
	})
}
