package main

import (
	"cmp"
	"math"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// These accept only what the Go types can decode and write back.
const (
	timePattern     = `^[1-8][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$`
	quantityPattern = `^[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$`
	// Six parts of these sizes do not overflow a duration.
	durationPattern = `^(0|([0-9]{1,5}(\.[0-9]{1,9})?h|[0-9]{1,7}(\.[0-9]{1,9})?m|[0-9]{1,9}(\.[0-9]{1,9})?(s|ms|us|µs|ns)){1,6})$`
)

// durations are the fields of type metav1.Duration, which a schema does not tell from other strings.
var durations = []string{"minSuccessTime", "appliedManifestWorkEvictionGracePeriod", "statusSyncInterval", "monitorPeriod", "shootMonitorPeriod"}

// tighten makes the API server refuse the values that a client could not decode, in a status too and while the hub is down.
func tighten(name string, schema *apiextensionsv1.JSONSchemaProps) {
	switch {
	case schema.Format == "date-time":
		schema.Pattern = timePattern
	case slices.Contains(durations, name):
		schema.Pattern = durationPattern
	case schema.XIntOrString && strings.Contains(schema.Pattern, "KMGTPE"):
		schema.Pattern = quantityPattern
	case schema.XIntOrString || schema.Format == "int32":
		schema.Minimum = cmp.Or(schema.Minimum, new(float64(math.MinInt32)))
		schema.Maximum = cmp.Or(schema.Maximum, new(float64(math.MaxInt32)))
	}
	for key, property := range schema.Properties {
		tighten(key, &property)
		schema.Properties[key] = property
	}
	if schema.Items != nil && schema.Items.Schema != nil {
		tighten(name, schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil && schema.AdditionalProperties.Schema != nil {
		tighten(name, schema.AdditionalProperties.Schema)
	}
}
