package credential

import (
	"bytes"
	"iter"
	"regexp"
	"slices"
)

// label is the last word before a value with what follows that, such as `password: "`.
var label = regexp.MustCompile(`[A-Za-z0-9_.-]+[^A-Za-z0-9]*$`)

func isAlphanumeric(b byte) bool {
	return '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// occurrences yields the offsets of part in text. An empty part has none.
func occurrences(text, part []byte) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; len(part) > 0; {
			at := bytes.Index(text[from:], part)
			if at < 0 || !yield(from+at) {
				return
			}
			from += at + len(part)
		}
	}
}

// find returns what a cluster's key has at the place, as it is written there, or nil if that is not certain.
func (p Place) find(live []byte) []byte {
	switch {
	case len(bytes.TrimSpace(live)) == 0:
		return nil
	case p.Sole:
		return live
	case p.Block > 0:
		if blocks := pemBlocks.FindAll(live, p.Block); len(blocks) == p.Block {
			return blocks[p.Block-1]
		}
		return nil
	case p.Start == 0:
		return p.valueAt(live)
	}
	starts := slices.Collect(occurrences(live, p.Before))
	if len(starts) != 1 {
		return nil
	}
	return p.valueAt(live[starts[0]+len(p.Before):])
}

// valueAt returns the value that text begins with. It ends on the same line, where most of the text that should follow it does.
func (p Place) valueAt(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	line = slices.Concat(line, []byte("\n"))
	for length := len(p.After); length > 0; length-- {
		if end := bytes.Index(line, p.After[:length]); end == 0 {
			return nil
		} else if end > 0 {
			return line[:end]
		}
	}
	return nil
}

// guesses returns what may be the value in a key whose other text has changed: what follows the same label, or else
// what has the same length and neighbours. A text that the new version holds too is a setting, and so no guess.
func (p Place) guesses(live, rendered []byte) [][]byte {
	following := func(start []byte, fits func(guess []byte) bool) (guesses [][]byte) {
		for at := range occurrences(live, start) {
			guess := p.valueAt(live[at+len(start):])
			repeated := slices.ContainsFunc(guesses, func(other []byte) bool { return bytes.Equal(guess, other) })
			if guess != nil && fits(guess) && !repeated && !bytes.Contains(rendered, guess) {
				guesses = append(guesses, guess)
			}
		}
		return guesses
	}
	if labelled := following(label.Find(p.Before), func([]byte) bool { return true }); len(labelled) > 0 {
		return labelled
	}
	neighbour := p.Before[max(0, len(p.Before)-1):]
	return following(neighbour, func(guess []byte) bool { return len(guess) == p.End-p.Start && !bytes.ContainsRune(guess, ' ') })
}
