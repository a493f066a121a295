package diff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// group joins groups of one cluster each: first those whose changed lines are the same, then those where they differ only by the cluster's name.
func group(single []Group) []Group {
	groups := merge(single, func(g Group) Group { return g })
	groups = merge(groups, func(g Group) Group {
		if len(g.Clusters) == 1 {
			g.Change = g.withoutName(g.Clusters[0])
		}
		return g
	})
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(cmp.Compare(a.AddOn, b.AddOn), len(b.Clusters)-len(a.Clusters)) })
	return groups
}

// merge joins the groups that look the same in view. One that is joined by none stays as it is.
func merge(groups []Group, view func(Group) Group) []Group {
	merged := []Group{}
	places := map[string]int{}
	for _, g := range groups {
		viewed := view(g)
		key := viewed.key()
		if at, known := places[key]; known {
			merged[at] = view(merged[at])
			merged[at].Clusters = append(merged[at].Clusters, g.Clusters...)
		} else {
			places[key] = len(merged)
			merged = append(merged, g)
		}
	}
	return merged
}

func isChange(line string) bool {
	return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-")
}

// key leaves out context and line numbers, which follow each cluster's own settings.
func (g Group) key() string {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %q %q %q\n", g.AddOn, g.Action, g.Notes, g.Waits, g.Error)
	for _, object := range g.Objects {
		_, _ = fmt.Fprintf(sum, "%q %q\n", object.Name, object.Action)
		for line := range strings.Lines(object.Diff) {
			if isChange(line) {
				_, _ = sum.Write([]byte(line))
			}
		}
	}
	return string(sum.Sum(nil))
}

func (c Change) withoutName(cluster string) Change {
	replace := strings.NewReplacer(cluster, "{{"+variableClusterName+"}}").Replace
	c.Error = replace(c.Error)
	c.Objects = slices.Clone(c.Objects)
	for i, object := range c.Objects {
		var diff strings.Builder
		for line := range strings.Lines(object.Diff) {
			if isChange(line) {
				line = line[:1] + replace(line[1:])
			}
			diff.WriteString(line)
		}
		c.Objects[i].Name = replace(object.Name)
		c.Objects[i].Diff = diff.String()
	}
	return c
}
