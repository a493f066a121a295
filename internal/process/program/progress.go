package program

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"
)

type screenKey struct{}

// WithProgress makes every Wait under the returned context show on screen.
func WithProgress(ctx context.Context, screen *Screen) context.Context {
	return context.WithValue(ctx, screenKey{}, screen)
}

// Wait shows what a command waits for: redrawn with a clock on a terminal, and elsewhere as a line for each cause that lasts.
type Wait struct {
	screen         *Screen
	started, since time.Time
	cause, shown   string
	// rows is how many are drawn.
	rows int
}

// NewWait starts a wait, which shows nothing without WithProgress.
func NewWait(ctx context.Context) *Wait {
	screen, _ := ctx.Value(screenKey{}).(*Screen)
	return &Wait{screen: screen, started: time.Now()}
}

// For says what is awaited now. Call it at each look, for that moves the clock.
func (w *Wait) For(cause string) {
	w.show(cause, time.Now())
}

func (w *Wait) show(cause string, now time.Time) {
	const noticeable, lasting = 300 * time.Millisecond, time.Second
	if cause != w.cause {
		w.cause = cause
		w.since = now
	}
	switch elapsed := now.Sub(w.started); {
	case w.screen == nil:
	case w.screen.Live() && elapsed >= noticeable:
		w.draw(fmt.Sprintf("Waiting (%s): %s", elapsed.Truncate(time.Second), cause))
	case cause != w.shown && now.Sub(w.since) >= lasting:
		_ = w.screen.Println(Plain, "Waiting: "+cause)
		w.shown = cause
	}
}

func (w *Wait) draw(text string) {
	if text == w.shown {
		return
	}
	const usual, narrowest, mostRows = 80, 10, 8
	width, _, err := term.GetSize(int(w.screen.terminal.Fd()))
	if err != nil || width < narrowest {
		width = usual
	}
	rows := fold(Line(text), width-1)
	rows = rows[:min(len(rows), mostRows)]
	w.End()
	_, _ = fmt.Fprint(w.screen, strings.Join(rows, "\n"))
	w.shown = text
	w.rows = len(rows)
}

// fold counts bytes, of which no character has fewer than it has columns. So the terminal never adds a row of its own.
func fold(text string, width int) (rows []string) {
	for len(text) > width {
		cut := strings.LastIndexByte(text[:width], ' ') + 1
		if cut == 0 {
			for cut = width; !utf8.RuneStart(text[cut]); {
				cut--
			}
		}
		rows = append(rows, text[:cut])
		text = text[cut:]
	}
	return append(rows, text)
}

// End erases what is drawn.
func (w *Wait) End() {
	if w.rows > 0 {
		w.screen.command("\r" + strings.Repeat("\x1b[A", w.rows-1) + "\x1b[J")
		w.rows = 0
	}
}
