package jsontree

import (
	"strconv"
	"strings"
	"unicode"
)

// Vary returns another text of the same length and alphabet, which a chart may check. A text without letters or digits stays as it is.
func Vary(text string) string {
	return strings.Map(func(r rune) rune {
		for _, span := range [][2]rune{{'0', '9'}, {'a', 'f'}, {'g', 'z'}, {'A', 'F'}, {'G', 'Z'}} {
			if first, last := span[0], span[1]; first <= r && r <= last {
				return first + (r-first+1)%(last-first+1)
			}
		}
		if unicode.IsLetter(r) {
			return r ^ 1
		}
		return r
	}, text)
}

// Decoy returns a stand-in for a text or a number that differs in every line and digit, and keeps its shape.
func Decoy(leaf any) any {
	switch leaf := leaf.(type) {
	case string:
		lines := strings.Split(leaf, "\n")
		for i, line := range lines {
			lines[i] = Vary(line)
			if lines[i] == line {
				lines[i] = strings.Repeat("x", len(line))
			}
		}
		return strings.Join(lines, "\n")
	case int64:
		if varied, err := strconv.ParseInt(Vary(strconv.FormatInt(leaf, 10)), 10, 64); err == nil {
			return varied
		}
		return leaf / 3
	case float64:
		return leaf/3 + 0.1234
	}
	return leaf
}
