package sandbox

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
)

// capabilities is Helm's .Capabilities, field for field, with a list that
// notices what it is asked.
type capabilities struct {
	KubeVersion common.KubeVersion
	APIVersions apiVersions
	HelmVersion any // Helm keeps the type to itself.
}

func checkKubeVersion(root *chart.Chart, text string) (common.KubeVersion, *Error) {
	version, err := common.ParseKubeVersion(text)
	if err != nil {
		return common.KubeVersion{}, &Error{Detail: shorten(fmt.Sprintf("the cluster's Kubernetes version %q cannot be read: it must be like v1.34.3", text))}
	}
	// String leaves out a vendor's suffix, which a range takes for a pre-release.
	if wanted := root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.String()) {
		return common.KubeVersion{}, &Error{
			Where: root.Name() + "/Chart.yaml",
			Detail: shorten(
				fmt.Sprintf(
					"the chart needs Kubernetes %s, and the cluster runs %s: choose another version of the chart, or leave the cluster out",
					wanted,
					version.String(),
				),
			),
		}
	}
	return *version, nil
}

func newCapabilities(version common.KubeVersion, listed []string, crds []object) *capabilities {
	served := sets.New[string]()
	apis := slices.Concat(builtIn(version), listed)
	for _, crd := range crds {
		apis = append(apis, crd.apis...)
	}
	for _, api := range apis {
		served.Insert(api)
		// A kind brings its group and version with it.
		if at := strings.LastIndex(api, "/"); at > 0 && kindName.MatchString(api[at+1:]) {
			served.Insert(api[:at])
		}
	}
	return &capabilities{KubeVersion: version, APIVersions: sets.List(served), HelmVersion: common.DefaultCapabilities.HelmVersion}
}

var (
	kindName      = regexp.MustCompile(`^[A-Z]`)
	stableVersion = regexp.MustCompile(`^v\d+$`)
)

// builtIn lists the stable kinds that a cluster of that version serves.
func builtIn(version common.KubeVersion) []string {
	type kind interface {
		metav1.Object
		APILifecycleIntroduced() (major, minor int)
	}
	major, _ := strconv.Atoi(version.Major) // Helm printed both from numbers.
	minor, _ := strconv.Atoi(version.Minor)
	// The API server serves these two through servers of their own.
	kinds := []string{"apiextensions.k8s.io/v1/CustomResourceDefinition", "apiregistration.k8s.io/v1/APIService"}
	for name, goType := range scheme.Scheme.AllKnownTypes() {
		if k, ok := reflect.New(goType).Interface().(kind); ok && stableVersion.MatchString(name.Version) {
			if sinceMajor, sinceMinor := k.APILifecycleIntroduced(); slices.Compare([]int{sinceMajor, sinceMinor}, []int{major, minor}) <= 0 {
				kinds = append(kinds, name.GroupVersion().String()+"/"+name.Kind)
			}
		}
	}
	return kinds
}

// definedBy lists the kinds that an object adds to a cluster, if it is a CRD.
func definedBy(crd *unstructured.Unstructured) []string {
	if crd.GetKind() != "CustomResourceDefinition" {
		return nil
	}
	defined := manifest.KindDefinedBy(crd)
	field, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := field.([]any)
	var kinds []string
	for _, entry := range versions {
		if version, _ := entry.(map[string]any); version["served"] == true {
			kinds = append(kinds, fmt.Sprintf("%s/%v/%s", defined.Group, version["name"], defined.Kind))
		}
	}
	return kinds
}

// apiVersions must be a plain list, because charts range over it and copy it.
type apiVersions []string

// denials is global because a list has nowhere to keep it. Its lock is held
// while templates run.
var denials struct {
	sync.Mutex
	apis sets.Set[string]
}

// Has is called by templates.
func (v apiVersions) Has(api string) bool {
	found := slices.Contains(v, api)
	if !found {
		denials.apis.Insert(api)
	}
	return found
}

// collectDenied returns what Has answered no to while execute ran.
func collectDenied(execute func()) sets.Set[string] {
	denials.Lock()
	defer denials.Unlock()
	denials.apis = sets.New[string]()
	execute()
	return denials.apis
}

var groupedAPI = regexp.MustCompile(`^([a-z0-9.-]+)/v\w+(/\w+)?$`)

// explainDenied names the APIs that the cluster may serve without the hub
// knowing.
func explainDenied(denied sets.Set[string], files *templates) []string {
	const maxNamed, maxLength = 20, 200 // They must fit in a condition.
	var sentences []string
	unnamed := false
	for _, api := range sets.List(denied) {
		match := groupedAPI.FindStringSubmatch(api)
		switch {
		case match == nil || match[1] == "apiregistration.k8s.io" || scheme.Scheme.IsGroupRegistered(match[1]):
		case len(sentences) < maxNamed && len(api) <= maxLength && files.mention(api):
			sentences = append(
				sentences,
				fmt.Sprintf("The chart asks whether the cluster serves %s, and is told no: if it does, list it in spec.helm.apiVersions.", api),
			)
		default: // The name may come from a value.
			unnamed = true
		}
	}
	if unnamed {
		sentences = append(
			sentences,
			"The chart asks whether the cluster serves an API that is not built in, and is told no: if it does, list it in spec.helm.apiVersions.",
		)
	}
	return sentences
}
