package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

type schema = apiextensionsv1.JSONSchemaProps

// borrowed are the fields whose types are Kubernetes' own, and are described there.
var borrowed = []string{
	"status.conditions",
	"spec.clusterSelector",
	"spec.deployment.additionalVolumes",
	"spec.deployment.additionalVolumeMounts",
	"spec.deployment.env",
	"spec.deployment.resources",
	"spec.deployment.tolerations",
}

// apiPage reads the CRDs from the folder, for those that are embedded may be older.
func apiPage(folder string) (*page, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*."+fleet.GroupName+".yaml"))
	if err != nil || len(files) == 0 {
		return nil, fmt.Errorf("%s has none of our CRDs: run this at the top of the checkout", folder)
	}
	crds := make([]apiextensionsv1.CustomResourceDefinition, len(files))
	var kinds []string
	for i, file := range files {
		data, err := os.ReadFile(file)
		if err == nil {
			err = yaml.Unmarshal(data, &crds[i])
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		kinds = append(kinds, link(crds[i].Spec.Names.Kind))
	}
	p := newPage("API")
	p.paragraph(
		fmt.Sprintf(
			"These are the kinds of `%s`: %s. For OCM's kinds, see [compatibility](../ocm-compatibility.md) and `kubectl explain`.",
			fleet.GroupVersion,
			strings.Join(kinds, ", "),
		),
	)
	for _, crd := range crds {
		root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		p.paragraph("## " + crd.Spec.Names.Kind)
		p.paragraph(prose(root.Description))
		p.paragraph(strings.TrimSpace(fmt.Sprintf("Resource `%s`, scope %s. %s", crd.Spec.Names.Plural, crd.Spec.Scope, rulesOf(root))))
		for _, part := range []string{"spec", "status"} {
			p.table(append([][]string{{"Field", "Type", "Meaning", "Rules"}}, fieldRows(part, new(root.Properties[part]), slices.Contains(root.Required, part))...))
		}
	}
	return p, nil
}

func fieldRows(path string, field *schema, required bool) [][]string {
	rules := rulesOf(field)
	if required {
		rules = "Required. " + rules
	}
	element := field
	inner := path
	if field.Items != nil {
		element = field.Items.Schema
		inner = path + "[]"
		rules += " " + rulesOf(element)
	}
	rows := [][]string{{"`" + path + "`", typeOf(field), prose(cmp.Or(field.Description, element.Description)), rules}}
	if slices.Contains(borrowed, path) {
		return rows
	}
	for _, name := range slices.Sorted(maps.Keys(element.Properties)) {
		rows = append(rows, fieldRows(inner+"."+name, new(element.Properties[name]), slices.Contains(element.Required, name))...)
	}
	return rows
}

func typeOf(field *schema) string {
	switch {
	case field.Items != nil:
		return "list of " + typeOf(field.Items.Schema)
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil:
		return "map of " + typeOf(field.AdditionalProperties.Schema)
	case field.XIntOrString:
		return "integer or string"
	case field.Format == "date-time":
		return "time"
	}
	return cmp.Or(field.Type, "any")
}

func rulesOf(field *schema) string {
	var rules, choices []string
	for _, choice := range field.Enum {
		choices = append(choices, "`"+strings.Trim(string(choice.Raw), `"`)+"`")
	}
	if len(choices) > 0 {
		rules = append(rules, "One of "+strings.Join(choices, ", "))
	}
	if field.Default != nil {
		rules = append(rules, "Default `"+strings.Trim(string(field.Default.Raw), `"`)+"`")
	}
	rules = slices.Concat(
		rules,
		bound(
			"At least %v",
			field.Minimum,
		),
		bound("At most %v", field.Maximum),
		bound("Length at least %v", cmp.Or(field.MinItems, field.MinLength)),
		bound("Length at most %v", cmp.Or(field.MaxItems, field.MaxLength)),
	)
	if field.Pattern != "" {
		rules = append(rules, "Matches `"+field.Pattern+"`")
	}
	for _, validation := range field.XValidations {
		message := cmp.Or(validation.Message, validation.Rule)
		rules = append(rules, "Rule: "+prose(message))
	}
	if len(rules) == 0 {
		return ""
	}
	return strings.Join(rules, ". ") + "."
}

func bound[Number int64 | float64](format string, limit *Number) []string {
	if limit == nil {
		return nil
	}
	return []string{fmt.Sprintf(format, *limit)}
}
