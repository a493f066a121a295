package sandbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
)

const (
	noLookup  = "The chart calls lookup, which finds nothing because the hub cannot read the cluster: set what it looks for in the values."
	noDNS     = "The chart calls getHostByName, which gives nothing because rendering resolves no names: set the address in the values."
	asInstall = "The chart cannot be upgraded without lookup, so it is rendered as an install, with the values that it generated before."
)

// render does a worker's job. It bounds sizes, but not time or memory.
func render(ctx context.Context, request Request, now time.Time, progress func(file string)) (Result, *Error) {
	first := attempt{request: request, now: now, progress: progress, upgrade: request.Revision > 1, unsupported: sets.New[string]()}
	result, fault := first.run(ctx)
	if fault == nil || fault.Limit || !first.upgrade || !first.unsupported.Has(noLookup) {
		return result, fault
	}
	// Many charts refuse an upgrade when lookup does not find the password that
	// they generated. Replay gives them that password again.
	second := attempt{request: request, now: now, progress: progress, unsupported: sets.New(asInstall)}
	return second.run(ctx)
}

// attempt is one pass over a chart. It loads its own copy, because Helm and
// templates both change what they are given.
type attempt struct {
	request     Request
	now         time.Time
	progress    func(file string)
	upgrade     bool
	unsupported sets.Set[string]
}

func (a *attempt) run(ctx context.Context) (Result, *Error) {
	root, fault := load(a.request.Archive)
	if fault != nil {
		return Result{}, fault
	}
	kubeVersion, fault := checkKubeVersion(root, a.request.KubeVersion)
	if fault != nil {
		return Result{}, fault
	}
	scope, fault := a.scope(root)
	if fault != nil {
		return Result{}, fault
	}
	out := output{progress: a.progress}
	crds, fault := out.crds(root)
	if fault != nil {
		return Result{}, fault
	}
	scope["Capabilities"] = newCapabilities(kubeVersion, a.request.APIVersions, crds)

	record := newRecorder(a.request.Generated, a.request.Stamp, a.now)
	record.vary = a.request.Vary
	files := markTemplates(root, func(file string) {
		record.startFile()
		a.progress(file)
	})
	var texts map[string]string
	var err error
	denied := collectDenied(func() {
		texts, err = engine.Engine{CustomTemplateFuncs: a.functions(record, files)}.RenderWithContext(ctx, root, scope)
	})
	if err != nil {
		return Result{}, templateFault(err, files)
	}
	a.unsupported.Insert(explainDenied(denied, files)...)

	manifests, fault := out.manifests(texts)
	if fault != nil {
		return Result{}, fault
	}
	generated, fault := record.result()
	if fault != nil {
		return Result{}, fault
	}
	return Result{
		CRDs: encoded(crds), Manifests: encoded(manifests),
		Generated: generated, Made: record.made(),
		Unsupported: slices.Sorted(maps.Keys(a.unsupported)),
	}, nil
}

// scope drops the subcharts that are turned off, and returns what templates
// see as the dot.
func (a *attempt) scope(root *chart.Chart) (common.Values, *Error) {
	var given map[string]any
	if len(a.request.Values) > 0 && utiljson.Unmarshal(a.request.Values, &given) != nil {
		return nil, &Error{Detail: "the values are not an object: give them as keys with values"}
	}
	given, _ = jsontree.MapLeaves(given, asChartsExpect).(map[string]any)
	release := common.ReleaseOptions{
		Name: a.request.Release, Namespace: a.request.Namespace,
		Revision: max(a.request.Revision, 1), IsInstall: !a.upgrade, IsUpgrade: a.upgrade,
	}
	var scope common.Values
	err := chartutil.ProcessDependencies(root, given)
	if err == nil {
		const skipSchemas = true // Helm would follow their references to files and servers.
		scope, err = commonutil.ToRenderValuesWithSchemaValidation(root, given, release, nil, skipSchemas)
	}
	if err != nil {
		return nil, &Error{Detail: shorten(fmt.Sprintf("the values do not merge with the chart's (%v): give each subchart's values as an object", err))}
	}
	if a.request.Decoy {
		return scope, nil
	}
	return scope, checkSchemas(root, scope["Values"].(common.Values), a.unsupported)
}

// asChartsExpect makes a number a float, as Helm does for a values file, unless it would then print as 2.0270314e+07.
// Such a number stays whole, as Helm keeps it for --set.
func asChartsExpect(leaf any) any {
	const printsWithExponent = 1_000_000
	if whole, isWhole := leaf.(int64); isWhole && -printsWithExponent < whole && whole < printsWithExponent {
		return float64(whole)
	}
	return leaf
}

// functions are those that replace Helm's.
func (a *attempt) functions(record *recorder, files *templates) template.FuncMap {
	functions := record.functions(files.current)
	maps.Copy(functions, template.FuncMap{
		enterFunction: files.enter,
		leaveFunction: files.leave,
		"keys":        sortedKeys,
		"values":      sortedValues,
		"lookup": func(_, _, _, _ string) map[string]any {
			a.unsupported.Insert(noLookup)
			return map[string]any{}
		},
		"getHostByName": func(string) string {
			a.unsupported.Insert(noDNS)
			return ""
		},
	})
	return functions
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
