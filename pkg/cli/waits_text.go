package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

const (
	// mostClusters is how many clusters a list names. The others are counted.
	mostClusters = 20
	// mostStatelessGroups is how many groups without data a list shows. A group with data is always shown.
	mostStatelessGroups = 20
	// anyCluster stands for each cluster's own name, in a group whose clusters differ only in that.
	anyCluster = "<cluster>"
)

// loss is what one cluster would lose.
type loss struct {
	cluster string
	// what names the add-on or the replica set, and effect says what would happen to it.
	what, effect string
	data         []state.DataObject
}

func lossesOf(open []waiting) []loss {
	var losses []loss
	for _, w := range open {
		what := w.owners[0].String()
		if len(w.owners) > 1 {
			what += " of " + w.owners[1].String()
		}
		for _, wait := range w.waits {
			losses = append(losses, loss{cluster: w.Namespace, what: what, effect: effectOf(wait) + ", because " + wait.Cause, data: wait.Objects})
		}
	}
	return losses
}

// effectOf names no objects, because the list has room for all of them below it.
func effectOf(wait state.DeletionWait) string {
	switch {
	case wait.Reason == reason.DataWouldStayBehind:
		return "It would start anew in another namespace, without its data"
	case wait.Scope == state.Pruning:
		return "Its new version would delete data"
	case wait.Reason == reason.TooManyClusters:
		return "It would be removed from many clusters at once"
	}
	return "It would be removed"
}

// details are the lines below a group's heading. No text of a user or a spoke can begin a line of its own.
func (l loss) details() string {
	var text strings.Builder
	if l.effect != "" {
		text.WriteString("  " + program.Line(l.effect) + ".\n")
	}
	if len(l.data) == 0 {
		return text.String() + "  It has no data.\n"
	}
	text.WriteString("  Data:\n")
	for _, object := range l.data {
		text.WriteString("    " + program.Line(object.String()) + "\n")
	}
	return text.String()
}

// lossGroup is the clusters that would lose the same.
type lossGroup struct {
	what, details string
	hasData       bool
	clusters      []string
}

// groupLosses puts equal losses together, and then those that differ only in their cluster's name.
func groupLosses(losses []loss) []*lossGroup {
	type key struct{ what, details string }
	equal := map[key]int{}
	for _, l := range losses {
		equal[key{l.what, l.details()}]++
	}
	var groups []*lossGroup
	byKey := map[key]*lossGroup{}
	for _, l := range losses {
		details := l.details()
		k := key{l.what, details}
		if equal[k] == 1 {
			k.details = strings.ReplaceAll(details, l.cluster, anyCluster)
		}
		group := byKey[k]
		if group == nil {
			group = &lossGroup{what: l.what, details: details, hasData: len(l.data) > 0}
			byKey[k] = group
			groups = append(groups, group)
		} else {
			group.details = k.details
		}
		group.clusters = append(group.clusters, l.cluster)
	}
	slices.SortStableFunc(groups, func(a, b *lossGroup) int { return cmp.Compare(a.what, b.what) })
	return groups
}

// describeLosses stays short for any number of clusters that lose the same, and names all data.
func describeLosses(losses []loss) string {
	var text strings.Builder
	var stateless int
	var unshown []string
	for _, group := range groupLosses(losses) {
		if !group.hasData {
			stateless++
		}
		if !group.hasData && stateless > mostStatelessGroups {
			unshown = append(unshown, group.clusters...)
			continue
		}
		fmt.Fprintf(&text, "%s on %s\n%s", program.Line(capitalized(group.what)), describeClusters(group.clusters), group.details)
	}
	if len(unshown) > 0 {
		fmt.Fprintf(&text, "%d more removals without data, on %s\n", len(unshown), describeClusters(unshown))
	}
	return text.String()
}

func capitalized(text string) string {
	return strings.ToUpper(text[:1]) + text[1:]
}

// describeClusters names each cluster once, as in "3 clusters: a, b, c".
func describeClusters(clusters []string) string {
	names := slices.Compact(slices.Sorted(slices.Values(clusters)))
	switch {
	case len(names) == 1:
		return names[0]
	case len(names) > mostClusters:
		return fmt.Sprintf("%d clusters: %s, and %d more", len(names), strings.Join(names[:mostClusters], ", "), len(names)-mostClusters)
	}
	return fmt.Sprintf("%d clusters: %s", len(names), strings.Join(names, ", "))
}

// countClusters is describeClusters for a sentence that follows a list.
func countClusters(clusters []string) string {
	names := slices.Compact(slices.Sorted(slices.Values(clusters)))
	if len(names) == 1 {
		return names[0]
	}
	return fmt.Sprintf("%d clusters", len(names))
}
