package program

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Screen is a command's standard output or error. What is written to it is made
// Printable, so only its own methods can drive a terminal.
type Screen struct {
	to io.Writer
	// terminal is nil for a pipe, a file or a terminal that takes no commands.
	terminal *os.File
}

// NewScreen wraps to, unless that is a Screen.
func NewScreen(to io.Writer) *Screen {
	if screen, wrapped := to.(*Screen); wrapped {
		return screen
	}
	s := &Screen{to: to}
	if file, isFile := to.(*os.File); isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.terminal = file
	}
	return s
}

func (s *Screen) Write(text []byte) (int, error) {
	if _, err := io.WriteString(s.to, Printable(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// Live reports whether what is shown can be redrawn.
func (s *Screen) Live() bool {
	return s.terminal != nil
}

// Clear empties a live screen.
func (s *Screen) Clear() {
	s.command("\x1b[H\x1b[2J")
}

func (s *Screen) command(sequence string) {
	if s.Live() {
		_, _ = io.WriteString(s.to, sequence)
	}
}

// Style is how text looks on a terminal.
type Style string

// The styles. None may be all that tells two things apart.
const (
	Plain Style = ""
	Bold  Style = "\x1b[1m"
	Red   Style = "\x1b[31m"
	Green Style = "\x1b[32m"
)

// Println writes a line, which has that style on a terminal unless $NO_COLOR is set.
func (s *Screen) Println(style Style, line string) error {
	text := Printable(line)
	if style != Plain && s.Live() && os.Getenv("NO_COLOR") == "" {
		text = string(style) + text + "\x1b[0m"
	}
	_, err := io.WriteString(s.to, text+"\n")
	return err
}
