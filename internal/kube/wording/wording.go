// Package wording puts names, lists and long texts into messages.
package wording

import (
	"fmt"
	"strings"
)

// Shorten cuts the middle out of a long text: errors name the step first and the cause last.
func Shorten(text string, limit int) string {
	const gap = " ... "
	if len(text) > limit {
		half := (limit - len(gap)) / 2
		text = text[:half] + gap + text[len(text)-half:]
	}
	return strings.ToValidUTF8(text, "")
}

// FirstFew joins up to five items for a message, and counts the rest.
func FirstFew(items []string, separator string) string {
	const few = 5
	if len(items) <= few {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:few], separator), separator, len(items)-few)
}

// Describe names an object as messages do: "Deployment web/api".
func Describe(kind, namespace, name string) string {
	if namespace == "" {
		return kind + " " + name
	}
	return kind + " " + namespace + "/" + name
}
