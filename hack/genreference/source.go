package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// section is one block of constants or variables, under its comment.
type section struct {
	title   string
	entries []entry
}

// entry is one name that is given a text, or the result of a call with a text.
type entry struct {
	// function is empty for a plain text.
	function, text string
	// meaning is the comment, without the Go name that it begins with.
	meaning string
}

// sectionsIn reads the blocks that have a comment. It fails on an entry without one, so nothing goes undocumented.
func sectionsIn(pattern string) ([]section, error) {
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("no file matches %s: run this at the top of the checkout", pattern)
	}
	var sections []section
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			block, isBlock := declaration.(*ast.GenDecl)
			if !isBlock || block.Doc == nil || !block.Lparen.IsValid() {
				continue
			}
			s := section{title: strings.TrimSpace(block.Doc.Text())}
			for _, spec := range block.Specs {
				e, err := entryOf(spec)
				if err != nil {
					return nil, fmt.Errorf("%s: %w", name, err)
				}
				s.entries = append(s.entries, e)
			}
			sections = append(sections, s)
		}
	}
	return sections, nil
}

func entryOf(spec ast.Spec) (entry, error) {
	declared, isValue := spec.(*ast.ValueSpec)
	if !isValue || len(declared.Values) != 1 {
		return entry{}, errors.New("each line of a block must give one name its value")
	}
	name := declared.Names[0].Name
	meaning, documented := strings.CutPrefix(declared.Doc.Text(), name+" ")
	if !documented {
		return entry{}, fmt.Errorf("%s needs a comment that begins with its name", name)
	}
	for _, verb := range []string{"is ", "are ", "means that "} {
		meaning = strings.TrimPrefix(meaning, verb)
	}
	e := entry{meaning: strings.ToUpper(meaning[:1]) + meaning[1:]}
	// The first name in a call is its function, and the only literal its text.
	for node := range ast.Preorder(declared.Values[0]) {
		switch node := node.(type) {
		case *ast.Ident:
			e.function = cmp.Or(e.function, node.Name)
		case *ast.BasicLit:
			e.text = strings.Trim(node.Value, `"`)
		}
	}
	return e, nil
}

func (p *page) section(s section) {
	title, rest, _ := strings.Cut(s.title, ".")
	p.paragraph("## " + title)
	p.paragraph(prose(strings.TrimSpace(rest)))
}

// keyKinds describe what the functions in internal/protocol/state make.
var keyKinds = map[string]string{
	"label": "label", "text": "text", "flag": "`true`", "mark": "any value", "list": "words",
	"timestamp": "RFC 3339 time", "duration": "duration", "count": "number",
	"record": "JSON", "revisionRecord": "JSON", "waitRecord": "JSON",
}

func statePage() (*page, error) {
	sections, err := sectionsIn("internal/protocol/state/keys_*.go")
	if err != nil {
		return nil, err
	}
	p := newPage("Labels and annotations")
	p.paragraph("Each key below begins with `" + fleet.GroupName + "/`, and is an annotation unless its type is label. " +
		"Espalier never takes a value that it cannot decode for an empty one. It reports the reason `StateUnreadable`, or does what the key's line says.")
	for _, s := range sections {
		p.section(s)
		rows := [][]string{{"Key", "Type", "Meaning"}}
		for _, e := range s.entries {
			kind, known := keyKinds[e.function]
			if !known {
				return nil, fmt.Errorf("the key %s is made by %s, which keyKinds lacks", e.text, e.function)
			}
			rows = append(rows, []string{"`" + e.text + "`", kind, prose(e.meaning)})
		}
		p.table(rows)
	}
	return p, nil
}

func reasonsPage() (*page, error) {
	sections, err := sectionsIn("internal/protocol/reason/reasons.go")
	if err != nil {
		return nil, err
	}
	p := newPage("Reasons")
	p.paragraph("The hub gives each wait and each fault one of these reasons, in the condition that reports it and in its log. " +
		"Have scripts and alerts read the reason. The message beside it is for people, and may change in any release.")
	for _, s := range sections {
		p.section(s)
		rows := [][]string{{"Reason", "Meaning"}}
		for _, e := range s.entries {
			rows = append(rows, []string{"`" + e.text + "`", prose(e.meaning)})
		}
		p.table(rows)
	}
	return p, nil
}
