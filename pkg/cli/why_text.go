package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/espalier-fleet/espalier/internal/explain/why"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

// reportText words a report for people.
type reportText struct {
	strings.Builder
	now time.Time
}

func describeReport(r why.Report, now time.Time) string {
	t := &reportText{now: now}
	if r.Cluster == "" {
		t.fleet(r)
		return t.String()
	}
	t.verdict(r)
	t.line("")
	t.line("The chain:")
	for _, link := range r.Chain {
		if r.Cause != nil && link.Step == r.Cause.Step && link.Message == r.Cause.Message {
			link.Message = "see above"
		}
		t.row(link.State, string(link.Step), len(why.StepAcceptance), link.Message)
	}
	if len(r.Parts) > 0 {
		t.addOns(r)
	}
	return t.String()
}

// line keeps to one, so that a cluster's message cannot pose as a command of ours.
func (t *reportText) line(format string, args ...any) {
	_, _ = t.WriteString(strings.TrimRight(program.Line(fmt.Sprintf(format, args...)), " ") + "\n")
}

func (t *reportText) row(state why.State, name string, width int, message string) {
	word := map[why.State]string{why.OK: "ok", why.Unknown: "?", why.Waiting: "waiting"}[state]
	// What is cut here is given in full by -o yaml.
	const room = 110
	if len(message) > room {
		message = strings.ToValidUTF8(message[:room-3], "") + "..."
	}
	t.line("  %-7s  %-*s  %s", cmp.Or(word, strings.ToUpper(string(state))), width, name, message)
}

func (t *reportText) verdict(r why.Report) {
	subject := cmp.Or(r.Subject(), "The hub")
	unready := len(slices.DeleteFunc(slices.Clone(r.Parts), func(part why.Report) bool { return part.State == why.OK || part.State == why.Absent }))
	switch {
	case len(r.Chain) == 0:
		t.line("The hub answers.")
	case r.Cause == nil && r.Cluster == "":
		t.line("The hub is running.")
	case r.Cause == nil && unready > 0:
		t.line("%s is connected, but not ready in %d of its %d add-ons.", subject, unready, len(r.Parts))
	case r.Cause == nil && r.AddOn == "":
		t.line("%s is connected.", subject)
	case r.Cause == nil:
		t.line("%s is ready.", subject)
	case r.State == why.Absent:
		t.line("%s is not on %s:", r.AddOn, r.Cluster)
	default:
		verb := "is stuck"
		since := ""
		switch r.State {
		case why.Waiting:
			verb = "waits"
		case why.Held:
			verb = "is held"
		}
		if !r.Cause.Since.IsZero() {
			since = ", for " + duration.HumanDuration(max(0, t.now.Sub(r.Cause.Since)))
		}
		t.line("%s %s at the step %s%s:", subject, verb, r.Cause.Step, since)
	}
	if r.Cause != nil {
		t.line("  %s", r.Cause.Message)
	}
	// The message of a waiting deletion names its clusters itself.
	if len(r.Likewise) > 0 && r.State != why.Held {
		t.line("  Likewise on %s.", wording.FirstFew(r.Likewise, ", "))
	}
	if r.Cause != nil {
		t.remedies(r.Cause.Remedies)
	}
	for _, warning := range r.Warnings {
		t.line("")
		t.line("Warning: %s", warning.Message)
		t.remedies(warning.Remedies)
	}
}

// remedies are comments and commands, to be pasted into a shell.
func (t *reportText) remedies(remedies []why.Remedy) {
	for i, remedy := range remedies {
		opening := "Or on"
		if i == 0 {
			opening = "On"
			t.line("")
		}
		t.line("  # %s the %s, %s:", opening, remedy.On, remedy.Purpose)
		t.line("  %s", remedy.Command)
	}
}

func (t *reportText) addOns(r why.Report) {
	t.line("")
	t.line("Its add-ons:")
	width := len(slices.MaxFunc(r.Parts, func(a, b why.Report) int { return len(a.AddOn) - len(b.AddOn) }).AddOn)
	var troubled []why.Report
	for _, part := range r.Parts {
		part.Warnings = slices.DeleteFunc(part.Warnings, func(w why.Warning) bool {
			return slices.ContainsFunc(r.Warnings, func(shown why.Warning) bool { return shown.Message == w.Message })
		})
		switch {
		case part.Cause != nil && r.Cause != nil && part.Cause.Step == r.Cause.Step && part.Cause.Message == r.Cause.Message:
			held := slices.IndexFunc(part.Chain, func(l why.Link) bool { return l.Step == why.StepDeletion })
			if held < 0 {
				t.row(why.Unknown, part.AddOn, width, "held up with the cluster")
				continue
			}
			// The cluster's cause is given above, and a deletion can be answered without the cluster.
			part.State = why.Held
			part.Cause = &part.Chain[held]
			part.Warnings = slices.DeleteFunc(part.Warnings, func(w why.Warning) bool { return w.Message == part.Cause.Message })
			fallthrough
		case part.Cause != nil:
			t.row(part.State, part.AddOn, width, "at the step "+string(part.Cause.Step))
		default:
			t.row(part.State, part.AddOn, width, "")
		}
		if part.Cause != nil || len(part.Warnings) > 0 {
			troubled = append(troubled, part)
		}
	}
	for _, part := range troubled {
		t.line("")
		t.verdict(part)
	}
}

func (t *reportText) fleet(r why.Report) {
	t.verdict(r)
	if r.Cause == nil && len(r.Parts) == 0 && len(r.Warnings) == 0 {
		t.line("Nothing is wrong with its clusters and add-ons.")
	}
	for _, part := range r.Parts {
		t.line("")
		t.verdict(part)
	}
}
