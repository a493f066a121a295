package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/espalier-fleet/espalier/internal/explain/diff"
	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

func newDiffCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff -f FILE",
		Short: "Show what applying files to the hub would change on each cluster",
		Long: `Show what applying files to the hub would change on each cluster, and apply nothing. Clusters
with the same change are grouped. Texts and numbers from a Secret, and what a chart generates, are hidden.

The files may hold templates, packages, other configs, their Secrets and ConfigMaps,
ClusterManagementAddOns, ManagedClusterAddOns, Bundles, Placements and ManagedClusters.
A deletion that would wait for "espalier confirm" is marked.

The exit code is 0 if no cluster would change, 1 if some would or may, and 2 for an error.`,
		Example: `  espalier addon diff -f addon.yaml
  espalier addon install web --chart ./web --set replicas=3 --dry-run | espalier addon diff -f -`,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{program.Compares: "true"},
	}
	files := cmd.Flags().StringArrayP("filename", "f", nil, "a file, a folder or - for standard input")
	output := addFormatFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, _ []string) error {
		var objects []*unstructured.Unstructured
		if err := eachFile(*files, cmd.InOrStdin(), func(file []byte) error {
			more, err := manifest.DecodeAll(file)
			objects = append(objects, more...)
			return err
		}); err != nil {
			return err
		}
		if len(objects) == 0 {
			return errors.New("there is nothing to compare: name files that hold objects with -f")
		}
		namespace, _, err := restconfig.Kubeconfig(t.kubeconfig, t.context).Namespace()
		if err != nil {
			return err
		}
		report, err := s.preview(ctx, namespace, objects)
		if err != nil {
			return err
		}
		if len(report.Ignored) == len(objects) {
			return fmt.Errorf(
				`no add-on is rendered from %s: to preview an add-on of plain manifests, pipe "espalier addon install ADDON -f FILE --dry-run" into this command`,
				wording.FirstFew(report.Ignored, ", "),
			)
		}
		if err := output.print(s.out, report, func() error { return s.printReport(report) }); err != nil {
			return err
		}
		if at := slices.IndexFunc(report.Groups, func(g diff.Group) bool { return g.Error != "" }); at >= 0 {
			return fmt.Errorf("%s cannot be rendered for %s: %s", report.Groups[at].AddOn, wording.FirstFew(report.Groups[at].Clusters, ", "), report.Groups[at].Error)
		}
		if len(report.Groups)+len(report.NotPreviewed) > 0 {
			return program.ErrDifferent
		}
		return nil
	})
}

// preview shows its progress by the clock, for a step may take a minute or a millisecond.
func (s *session) preview(ctx context.Context, namespace string, objects []*unstructured.Unstructured) (report diff.Report, err error) {
	var step atomic.Pointer[string]
	step.Store(new("reading the fleet"))
	working, done := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer done()
		report, err = diff.Of(ctx, diff.Hub{Client: s.Client, Lookup: s.lookup, Namespace: namespace, Progress: func(now string) { step.Store(&now) }}, objects)
	}()
	progress := program.NewWait(ctx)
	defer progress.End()
	for timing.Pause(working, pollEvery) {
		progress.For(*step.Load())
	}
	return report, err
}

func (s *session) printReport(report diff.Report) error {
	if len(report.Ignored) > 0 {
		s.note("Ignored, for no add-on is rendered from them: %s.", wording.FirstFew(report.Ignored, ", "))
	}
	if len(report.Groups)+len(report.NotPreviewed) == 0 {
		s.note("No cluster would change.")
	}
	var err error
	show := func(style program.Style, line string) { err = cmp.Or(err, s.out.Println(style, line)) }
	for i, g := range report.Groups {
		if i > 0 {
			show(program.Plain, "")
		}
		show(program.Bold, "=== "+heading(g))
		for _, note := range g.Notes {
			show(program.Plain, "Note: "+note)
		}
		if g.Waits != "" {
			show(program.Bold, "Waits: "+whyItWaits(g)+`, so that stays until "espalier confirm `+g.AddOn+`".`)
		}
		if g.Error != "" {
			show(program.Red, "Error: "+g.Error)
		}
		for _, object := range g.Objects {
			show(program.Bold, fmt.Sprintf("--- %s (%s)", program.Line(object.Name), strings.ToLower(string(object.Action))))
			for line := range strings.Lines(object.Diff) {
				show(map[byte]program.Style{'+': program.Green, '-': program.Red}[line[0]], strings.TrimSuffix(line, "\n"))
			}
		}
	}
	for _, sentence := range report.NotPreviewed {
		show(program.Bold, "Not previewed: "+sentence+".")
	}
	return err
}

func whyItWaits(g diff.Group) string {
	var data []string
	for _, object := range g.Objects {
		if object.Data {
			data = append(data, program.Line(object.Name))
		}
	}
	if len(data) == 0 {
		return "the add-on would be removed from too many clusters at once"
	}
	return wording.FirstFew(data, ", ") + " would be deleted"
}

func heading(g diff.Group) string {
	const mostNamed = 20
	verb := map[diff.Action]string{diff.Added: "be added to", diff.Changed: "change on", diff.Removed: "be removed from"}[g.Action]
	if g.Error != "" {
		verb = "fail on"
	}
	switch count := len(g.Clusters); {
	case count == 1:
		return fmt.Sprintf("%s would %s 1 cluster: %s", g.AddOn, verb, g.Clusters[0])
	case count > mostNamed:
		return fmt.Sprintf(
			"%s would %s %d clusters: %s and %d more, which -o json lists",
			g.AddOn,
			verb,
			count,
			strings.Join(g.Clusters[:mostNamed], ", "),
			count-mostNamed,
		)
	default:
		return fmt.Sprintf("%s would %s %d clusters: %s", g.AddOn, verb, count, strings.Join(g.Clusters, ", "))
	}
}
