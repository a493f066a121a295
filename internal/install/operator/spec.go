package operator

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
)

const (
	conditionSpecHonoured = "SpecHonoured"
	conditionValidGates   = "ValidFeatureGates"
)

// understanding is how much of a spec that was made for many programs applies to one.
type understanding struct {
	// honoured are the paths that take effect, with all below them.
	honoured []string
	// implied are, by a field's last name, the values that the CRD fills in or that say what happens anyway.
	implied map[string][]any
	// switches are the feature gates that can be set, each with the section that it belongs in.
	switches map[string]string
	// alwaysOn are the gates that cannot be turned off. All others cannot be turned on.
	alwaysOn []string
}

// ignored is what a spec asks for in vain.
type ignored struct {
	fields, gates []string
}

func (u understanding) ignoredIn(spec any) ignored {
	var found ignored
	u.walk(&found, "", spec)
	slices.Sort(found.fields)
	slices.Sort(found.gates)
	return ignored{slices.Compact(found.fields), slices.Compact(found.gates)}
}

func (u understanding) walk(found *ignored, path string, value any) {
	if value == nil || slices.Contains(u.honoured, path) {
		return
	}
	name := path[strings.LastIndex(path, ".")+1:]
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			u.walk(found, path, item)
		}
	case map[string]any:
		if name == "featureGates" {
			feature := fmt.Sprint(value["feature"])
			on := value["mode"] == string(operatorv1.FeatureGateModeTypeEnable)
			if path != u.switches[feature]+"."+name && on != slices.Contains(u.alwaysOn, feature) {
				found.gates = append(found.gates, feature)
			}
			return
		}
		for key, item := range value {
			u.walk(found, strings.TrimPrefix(path+"."+key, "."), item)
		}
	default:
		if !reflect.ValueOf(value).IsZero() && !slices.Contains(u.implied[name], value) {
			found.fields = append(found.fields, "spec."+path)
		}
	}
}

func (u understanding) conditions(owner *unstructured.Unstructured) []metav1.Condition {
	found := u.ignoredIn(owner.Object["spec"])
	fields := condition.True(conditionSpecHonoured, "AllFieldsApply", "every field that is set takes effect")
	if len(found.fields) > 0 {
		fields = condition.False(conditionSpecHonoured, "FieldsIgnored", "these have no effect on Espalier, so remove them: "+strings.Join(found.fields, ", "))
	}
	gates := condition.True(conditionValidGates, "FeatureGatesAllValid", "every feature gate is as it is set")
	if len(found.gates) > 0 {
		gates = condition.False(conditionValidGates, "InvalidFeatureGatesExisting", "Espalier cannot switch these, so remove them: "+strings.Join(found.gates, ", "))
	}
	return []metav1.Condition{fields, gates}
}
