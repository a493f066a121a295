package program

import (
	"strings"
	"unicode"

	"al.essio.dev/pkg/shellescape"
)

// Printable replaces control characters other than newlines, so that text a
// cluster supplied cannot drive the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// IsControl is true of the characters that Printable replaces.
func IsControl(r rune) bool {
	return r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Line is Printable for text that must stay on one line, such as a table cell.
func Line(text string) string {
	return strings.ReplaceAll(Printable(text), "\n", " ")
}

// ShellCommand quotes words so that a POSIX shell reads them back unchanged.
func ShellCommand(words ...string) string {
	return shellescape.QuoteCommand(words)
}
