package sandbox

import (
	"regexp"
	"strings"
)

// position matches the start of each form that Helm gives a template's error.
// What follows may come from values, and so may look like anything.
var position = regexp.MustCompile(`^(?:parse error at \(|execution error at \(|template: )?([^:\n]+):(\d+)`)

// templateFault explains an error of Helm's engine, which has no types.
func templateFault(err error, files *templates) *Error {
	text := err.Error()
	where := files.current()
	if match := position.FindStringSubmatch(text); match != nil && files.has(match[1]) {
		where = match[1] + ":" + match[2]
		// Where says it already.
		if _, message, found := strings.Cut(text, "): "); found && strings.Contains(match[0], " error at (") {
			text = message
		}
	}
	if strings.Contains(text, "rendering template has a nested reference name") || strings.Contains(text, "exceeded maximum template depth") {
		return tooDeep(where)
	}
	return &Error{Where: where, Detail: shorten(text)}
}

func isAliasBomb(err error) bool {
	return err != nil && strings.Contains(err.Error(), "excessive aliasing")
}

// shorten fits text on one line of a condition. It keeps both ends, since a
// chain of errors has its cause last.
func shorten(text string) string {
	const half = 500
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > 2*half {
		text = text[:half] + " ... " + text[len(text)-half:]
	}
	return strings.ToValidUTF8(text, "")
}
