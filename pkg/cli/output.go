package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/kube/scheme"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

// format is the value of -o. Empty means text for people.
type format string

func addFormatFlag(cmd *cobra.Command) *format {
	f := new(format)
	cmd.Flags().VarP(f, "output", "o", "print json or yaml")
	return f
}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if value != "json" && value != "yaml" {
		return errors.New("it must be json or yaml")
	}
	*f = format(value)
	return nil
}

// print writes data in the chosen format, or calls asText.
func (f *format) print(out io.Writer, data any, asText func() error) error {
	if *f == "" {
		return asText()
	}
	encoded, err := f.encode(data)
	if err == nil {
		_, err = io.WriteString(out, encoded)
	}
	return err
}

// encode escapes every control character, so that data passes a program.Screen unchanged.
func (f *format) encode(data any) (string, error) {
	encoded, err := json.MarshalIndent(data, "", "  ")
	var escaped strings.Builder
	for _, r := range string(encoded) {
		if program.IsControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	if *f != "json" && err == nil {
		// What YAML's encoder refuses or would leave unescaped stays JSON, which is YAML too.
		if converted, err := yaml.JSONToYAML([]byte(escaped.String())); err == nil && !bytes.ContainsFunc(converted, program.IsControl) {
			return string(converted), nil
		}
	}
	return escaped.String() + "\n", err
}

func printTable(out io.Writer, rows [][]string) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = program.Line(row[i])
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	for line := range strings.Lines(text.String()) {
		if _, err := fmt.Fprintln(out, strings.TrimRight(line, " \n")); err != nil {
			return err
		}
	}
	return nil
}

// printObjects writes a YAML stream, or for JSON a List.
func (f *format) printObjects(out io.Writer, objects []*unstructured.Unstructured) error {
	if *f == "json" {
		list := struct {
			metav1.TypeMeta `json:",inline"`
			Items           []*unstructured.Unstructured `json:"items"`
		}{metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, objects}
		return f.print(out, list, nil)
	}
	for _, object := range objects {
		encoded, err := f.encode(object.Object)
		if err == nil {
			_, err = fmt.Fprintf(out, "---\n%s", encoded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// asManifests returns objects as people would write them.
func asManifests(objects ...client.Object) (manifests []*unstructured.Unstructured, err error) {
	kinds := scheme.New()
	for _, object := range objects {
		m := &unstructured.Unstructured{}
		if err := kinds.Convert(object, m, nil); err != nil {
			return nil, err
		}
		delete(m.Object, "status")
		spec, _ := m.Object["spec"].(map[string]any)
		maps.DeleteFunc(spec, func(_ string, field any) bool { return field == nil })
		manifests = append(manifests, m)
	}
	return manifests, nil
}
