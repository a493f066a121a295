package diff

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/addon/fit"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const variableClusterName = "CLUSTER_NAME"

// input is a render's, with the configs that it came from.
type input struct {
	render.Input
	configs []state.PinnedConfig
	works   fit.Works
}

// comparison turns two inputs into a Change. Either may be nil.
type comparison struct {
	from, to *input
	Change
}

// id is the same for comparisons that have the same result.
func (c *comparison) id() string {
	sum := sha256.New()
	encoder := json.NewEncoder(sum) // Texts and lists of them always encode.
	_ = encoder.Encode(c.Change)
	for _, in := range []*input{c.from, c.to} {
		_ = encoder.Encode(in != nil)
		if in == nil {
			continue
		}
		// A package knows its cluster only through that variable in its values.
		cluster := in.Cluster
		if in.Package != nil && !slices.ContainsFunc(in.Values, func(l values.Layer) bool { return bytes.Contains(l.Data, []byte(variableClusterName)) }) {
			cluster = ""
		}
		_ = encoder.Encode([]any{in.AddOn, cluster, in.configs, in.Values, in.ClusterRegistries, in.KubeVersion, in.works})
	}
	return string(sum.Sum(nil))
}

func (c *comparison) noteUnknownPast(cause error) {
	c.Notes = append(c.Notes, "What the cluster has now cannot be rendered, and is taken for nothing: "+cause.Error())
}

func (c *comparison) run() {
	if c.Error != "" {
		return
	}
	// Both sides are of one release, and the second repeats what the first has generated. So only the edit makes them differ.
	release := state.Release{Stamp: "preview", Number: 1}
	var before, after rendering
	var err error
	if c.from != nil {
		release.Number++
		if before, err = renderHidingSecrets(c.from.Input, release, rendering{}); err != nil {
			c.noteUnknownPast(err)
		}
	}
	if c.to != nil {
		after, err = renderHidingSecrets(c.to.Input, release, before)
		if err == nil {
			err = c.to.works.Output(&after.Output)
		}
		if err != nil {
			c.Error = err.Error()
			return
		}
	}
	c.Objects = differences(before.documents, after.documents)
	c.remark(before, after)
}

func (c *comparison) remark(before, after rendering) {
	for _, name := range after.Undefined {
		if !slices.Contains(before.Undefined, name) {
			c.Notes = append(c.Notes, fmt.Sprintf("Nothing defines the variable %s.", name))
		}
	}
	if c.to != nil && c.from != nil && slices.ContainsFunc(slices.Concat(after.Before, after.After), func(s render.Step) bool { return s.Runs }) {
		c.Notes = append(c.Notes, "The chart's upgrade hooks run.")
	}
	if c.to != nil && c.to.Gardenlet != nil {
		c.Notes = append(c.Notes, "What the hub adds from the garden and the cluster is left out.")
	}
	if before.Opaque() || after.Opaque() {
		c.Notes = append(c.Notes, "The chart fails with stand-ins for the values from Secrets, so there is no telling where those go, and all content is hidden.")
	}
}

// rendering is one side of a comparison.
type rendering struct {
	render.Output
	documents []document
}

// document is an object, or a template's settings, as it may be shown.
type document struct {
	id      manifest.ID
	name    string
	content any
	// orphan means that the object stays when it is dropped, and data that deleting it would lose something.
	orphan, data bool
}

func differences(before, after []document) (objects []Object) {
	earlier := map[manifest.ID]document{}
	for _, d := range before {
		earlier[d.id] = d
	}
	for _, d := range after {
		switch old, existed := earlier[d.id]; {
		case !existed:
			objects = append(objects, Object{Name: d.name, Action: Added, Diff: unified(nil, d.content)})
		case !reflect.DeepEqual(old.content, d.content):
			objects = append(objects, Object{Name: d.name, Action: Changed, Diff: unified(old.content, d.content)})
		}
		delete(earlier, d.id)
	}
	for _, d := range before {
		if _, dropped := earlier[d.id]; dropped && d.orphan {
			objects = append(objects, Object{Name: d.name, Action: Orphaned})
		} else if dropped {
			objects = append(objects, Object{Name: d.name, Action: Removed, Data: d.data, Diff: unified(d.content, nil)})
		}
	}
	return objects
}

func unified(before, after any) string {
	lines := func(content any) []string {
		if content == nil {
			return nil
		}
		text, err := yaml.Marshal(content)
		if err != nil {
			text, _ = json.MarshalIndent(content, "", "  ") // It holds characters that only JSON's encoder takes.
			text = append(text, '\n')
		}
		return slices.Collect(strings.Lines(string(text)))
	}
	const context = 3
	text, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines(before), B: lines(after), Context: context}) // It writes to memory.
	return withoutMarks(text)
}
