package render

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	variableHubKubeconfig    = "HUB_KUBECONFIG"
	variableClusterName      = "CLUSTER_NAME"
	variableInstallNamespace = "INSTALL_NAMESPACE"
)

var (
	// textVariable is OCM's form. Other text in double braces, such as {{ $labels.pod }}, is no variable.
	textVariable = regexp.MustCompile(`\{\{([a-zA-Z_][_a-zA-Z0-9]*)\}\}`)
	// typedVariable stands for a whole value, and may have a default: {{int:REPLICAS=1}}.
	typedVariable = regexp.MustCompile(`^\{\{(int|number|bool):([a-zA-Z_][_a-zA-Z0-9]*)(?:=([^{}]*))?\}\}$`)
	// privateKeys have a meaning of their own to OCM's hub.
	privateKeys = []string{"__NODE_PLACEMENT", "__REGISTRIES", "__PROXY", "__RESOURCE_REQUIREMENTS", "__INSTALL_NAMESPACE"}
)

// maxInsertedBytes keeps a template that repeats a long value from costing much for each cluster.
const maxInsertedBytes = 2 << 20

// Variables are the values that one render inserts, and a record of how it used them.
type Variables struct {
	Values map[string]string
	// hadValue are those that must not become empty.
	hadValue []string
	// OfTemplate allows an undefined variable to be empty, as OCM does.
	OfTemplate bool
	// builtIn names those that a template's containers also get in their environment.
	builtIn []string

	// These are filled in by substitution.
	Used, Undefined sets.Set[string]
	insertedBytes   int
}

// NewVariables collects the built-in variables and those of the AddOnDeploymentConfig.
func NewVariables(in Input) (*Variables, error) {
	v := &Variables{Values: map[string]string{}, hadValue: in.HadValue, OfTemplate: in.Template != nil, Used: sets.New[string](), Undefined: sets.New[string]()}
	if in.Access().Registration != nil {
		v.Values[variableHubKubeconfig] = hubKubeconfigFolder + "/kubeconfig"
	}
	for _, custom := range in.Config.CustomizedVariables {
		if slices.Contains(privateKeys, custom.Name) {
			return v, fmt.Errorf("the variable name %s is reserved: rename it in the AddOnDeploymentConfig", custom.Name)
		}
		v.Values[custom.Name] = custom.Value
	}
	v.Values[variableClusterName] = in.Cluster
	v.builtIn = []string{variableHubKubeconfig, variableClusterName}
	if in.Config.AgentInstallNamespace != "" {
		v.Values[variableInstallNamespace] = in.Config.AgentInstallNamespace
		v.builtIn = append(v.builtIn, variableInstallNamespace)
	}
	return v, nil
}

// AsEnv returns the built-in variables, for a container's environment.
func (v *Variables) AsEnv() (env []corev1.EnvVar) {
	for _, name := range v.builtIn {
		if value, defined := v.Values[name]; defined {
			env = append(env, corev1.EnvVar{Name: name, Value: value})
		}
	}
	return env
}

// Check follows the substitutions.
func (v *Variables) Check() error {
	if v.insertedBytes > maxInsertedBytes {
		return fmt.Errorf("its variables insert more than the limit of %d MiB: use shorter values, or use them less often", maxInsertedBytes>>20)
	}
	for _, name := range sets.List(v.Undefined) {
		const remedy = `set it in an AddOnDeploymentConfig, if need be to ""`
		if slices.Contains(v.hadValue, name) {
			return fmt.Errorf("the variable %s has lost its value, and what was delivered stays: %s", name, remedy)
		}
		if !v.OfTemplate {
			return fmt.Errorf("nothing defines the variable %s, and what was delivered stays: correct its name, or %s", name, remedy)
		}
	}
	return nil
}

// Substitute works on decoded keys and strings, so that a value can only ever be text.
func (v *Variables) Substitute(fields map[string]any) error {
	original := maps.Clone(fields)
	clear(fields)
	for _, key := range slices.Sorted(maps.Keys(original)) {
		value, err := v.inValue(original[key])
		if err != nil {
			return err
		}
		fields[v.InText(key)] = value
	}
	return nil
}

func (v *Variables) inValue(value any) (any, error) {
	switch value := value.(type) {
	case map[string]any:
		return value, v.Substitute(value)
	case []any:
		for i := range value {
			var err error
			if value[i], err = v.inValue(value[i]); err != nil {
				return nil, err
			}
		}
	case string:
		if typed := typedVariable.FindStringSubmatch(value); typed != nil {
			return v.typed(typed[1], typed[2], typed[3])
		}
		return v.InText(value), nil
	}
	return value, nil
}

// InText replaces each {{NAME}} in a text.
func (v *Variables) InText(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	return textVariable.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "{}")
		value, defined := v.Values[name]
		switch {
		case defined:
			v.Used.Insert(name)
		case !v.OfTemplate && name != strings.ToUpper(name) && !slices.Contains(v.hadValue, name):
			return match // Charts' values are full of the {{end}} and {{pod}} of other languages.
		default:
			v.Undefined.Insert(name)
		}
		v.insertedBytes += len(value)
		if v.insertedBytes > maxInsertedBytes {
			return ""
		}
		return value
	})
}

func (v *Variables) typed(kind, name, fallback string) (any, error) {
	text, defined := v.Values[name]
	if !defined && fallback == "" {
		return nil, fmt.Errorf("variable %s is not defined: set it in an AddOnDeploymentConfig, or give it a default as in {{%s:%s=VALUE}}", name, kind, name)
	} else if !defined {
		text = fallback
	}
	// The value is not repeated in errors, for variables sometimes hold secrets.
	switch text = strings.TrimSpace(text); kind {
	case "bool":
		if text != "true" && text != "false" {
			return nil, fmt.Errorf("variable %s must be true or false: correct its value", name)
		}
		return text == "true", nil
	case "number":
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("variable %s must be a number such as 0.5: correct its value", name)
		}
		return number, nil
	}
	integer, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("variable %s must be a whole number such as 3: correct its value", name)
	}
	return integer, nil
}
