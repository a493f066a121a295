package sandbox

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// The functions that mark where a file starts and ends.
const (
	enterFunction = "_espalierEnter"
	leaveFunction = "_espalierLeave"
)

// templates follows which file Helm's engine is executing, which the engine
// does not tell a function.
type templates struct {
	names   []string
	sources [][]byte
	// open has several entries while one file includes another.
	open []string
	// onStart is called for each file that the engine starts, and not for one
	// that is included.
	onStart func(file string)
}

// markTemplates puts calls that print nothing around each file that is not a
// partial. They add no line, so errors keep their line numbers.
func markTemplates(root *chart.Chart, onStart func(file string)) *templates {
	t := &templates{onStart: onStart}
	marked := map[*chart.Chart]bool{}
	for _, c := range family(root) {
		if marked[c] {
			continue
		}
		marked[c] = true
		c.Templates = slices.Clone(c.Templates) // Aliases of one chart share them.
		for i, file := range c.Templates {
			if !strings.HasPrefix(path.Base(file.Name), "_") {
				c.Templates[i] = &common.File{Name: file.Name, Data: mark(file.Data, len(t.names))}
			}
			t.names = append(t.names, path.Join(c.ChartFullPath(), file.Name))
			t.sources = append(t.sources, file.Data)
		}
	}
	return t
}

func mark(source []byte, index int) []byte {
	open := "{{"
	if bytes.HasSuffix(source, []byte("{")) {
		open = " {{- " // Three braces in a row would not parse.
	}
	return fmt.Appendf(nil, "{{%s %d}}%s%s%s}}", enterFunction, index, source, open, leaveFunction)
}

func (t *templates) enter(index int) string {
	if len(t.open) == 0 {
		t.onStart(t.names[index])
	}
	t.open = append(t.open, t.names[index])
	return ""
}

func (t *templates) leave() string {
	t.open = t.open[:len(t.open)-1]
	return ""
}

// current is the innermost file being executed, or empty.
func (t *templates) current() string {
	if len(t.open) == 0 {
		return ""
	}
	return t.open[len(t.open)-1]
}

func (t *templates) has(file string) bool { return slices.Contains(t.names, file) }

// mention reports whether text is written out in a template, and so is no secret.
func (t *templates) mention(text string) bool {
	return slices.ContainsFunc(t.sources, func(source []byte) bool { return bytes.Contains(source, []byte(text)) })
}
