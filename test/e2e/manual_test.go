package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	. "github.com/espalier-fleet/espalier/test/harness"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	inlineCode  = regexp.MustCompile("`([^`\n]+)`")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
	commandWord = regexp.MustCompile(`^[a-z]+$`)
)

// page is a file of the manual, by its path from the project's root.
type page struct{ path, text string }

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root, path))
	Must(t, err)
	return page{path, string(text)}
}

func manualPages(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/reference/*.md"} {
		paths, err := filepath.Glob(filepath.Join(Root, pattern))
		Must(t, errors.Join(err, Equal("there are pages for "+pattern, len(paths) > 0, true)))
		for _, path := range paths {
			path, err := filepath.Rel(Root, path)
			Must(t, err)
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

func (p page) prose() string {
	return fencedBlock.ReplaceAllString(p.text, "")
}

func (p page) blocks(language string) (blocks []string) {
	for _, match := range fencedBlock.FindAllStringSubmatch(p.text, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

// commandsIn splits a script into commands, and these into words. It drops lines that a shell could not read.
func commandsIn(script string) (commands [][]string) {
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", "")) {
		line, _, _ = strings.Cut(line, " # ")
		if words, _ := shellquote.Split(line); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manualPages(t)
	linked := map[string]bool{"README.md": true}
	for _, from := range nonempty.Slice(t, pages) {
		for _, link := range localLink.FindAllStringSubmatch(inlineCode.ReplaceAllString(from.prose(), ""), -1) {
			target := from.path
			anchor := link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(from.path), link[1])
			}
			linked[target] = linked[target] || from.path == "README.md"
			if _, err := os.Stat(filepath.Join(Root, target)); err != nil {
				t.Errorf("%s: %v", from.path, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readPage(t, target).prose(), -1), func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: %s has no heading for #%s", from.path, target, anchor)
			}
		}
	}
	for _, p := range nonempty.Slice(t, pages) {
		if !linked[p.path] {
			t.Errorf("the README does not lead to %s", p.path)
		}
	}
}

func TestTheManualsCommandsExist(t *testing.T) {
	t.Parallel()
	makefile := readPage(t, "Makefile").text
	helps := map[string]string{}
	helpOf := func(path []string) string {
		key := strings.Join(path, " ")
		if helps[key] == "" {
			help, err := exec.CommandContext(t.Context(), filepath.Join(Programs, path[0]), slices.Concat(path[1:], []string{"--help"})...).Output()
			Must(t, err)
			helps[key] = string(help)
		}
		return helps[key]
	}
	check := func(words []string) error {
		if words[0] == "make" && len(words) > 1 {
			return Equal("the Makefile has it", strings.Contains(makefile, "\n"+words[1]+":"), true)
		}
		if !slices.Contains(programNames, words[0]) {
			return nil
		}
		depth := 1
		for ; depth < len(words) && commandWord.MatchString(words[depth]) && strings.Contains(helpOf(words[:depth]), " [command]"); depth++ {
			if !strings.Contains(helpOf(words[:depth]), "\n  "+words[depth]+" ") {
				return fmt.Errorf("there is no command %q", words[depth])
			}
		}
		for _, word := range words[depth:] {
			if flag, _, _ := strings.Cut(
				word,
				"=",
			); len(flag) > 1 && flag[0] == '-' &&
				!regexp.MustCompile(`(?m)^ +(-\w, )?`+regexp.QuoteMeta(flag)+`[, ]`).MatchString(helpOf(words[:depth])) {
				return fmt.Errorf("there is no flag %s", flag)
			}
		}
		return nil
	}
	for _, wrong := range nonempty.Slice(t, commandsIn("make nothing\nespalier addon wrong\nespalier status --wai\nespalier-hub -x")) {
		Must(t, Refused(check(wrong)))
	}
	for _, p := range nonempty.Slice(t, manualPages(t)) {
		script := p.blocks("sh")
		for _, code := range inlineCode.FindAllStringSubmatch(p.prose(), -1) {
			script = append(script, code[1])
		}
		for _, words := range commandsIn(strings.Join(script, "\n")) {
			if err := check(words); err != nil {
				t.Errorf("%s: %s: %v", p.path, strings.Join(words, " "), err)
			}
		}
	}
}

func TestTheManualsObjectsAreAdmitted(t *testing.T) {
	hub, _ := Shared(t)
	hub.Apply(Namespace("fleet"))
	tried := 0
	for _, p := range nonempty.Slice(t, manualPages(t)) {
		for _, block := range p.blocks("yaml") {
			if !strings.HasPrefix(block, "apiVersion:") {
				continue // It is an excerpt.
			}
			objects, err := manifest.DecodeAll([]byte(block))
			Must(t, err)
			for _, object := range objects {
				tried++
				if err := hub.API.Apply(
					t.Context(),
					client.ApplyConfigurationFromUnstructured(object),
					client.FieldOwner("manual"),
					client.ForceOwnership,
					client.DryRunAll,
				); err != nil {
					t.Errorf("%s: %v", p.path, err)
				}
			}
		}
	}
	Must(t, Equal("there were objects", tried > 0, true))
}
