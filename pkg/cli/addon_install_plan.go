package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// The hub stores each config whole, and etcd holds at most 1.5 MiB. The API server lists each key of the values a second time.
const maxManifestBytes, maxValuesBytes = 1_400_000, 600_000

type installOptions struct {
	chart, repository, version           string
	files, set, setString, valuesSecrets []string
	pullSecret, caFile                   string
	plainHTTP, resetValues               bool
	installNamespace, configNamespace    string
	clusters                             []string
	placement, executor                  string
}

// installPlan is the objects that "addon install" makes of its flags and files.
type installPlan struct {
	name string
	// config names the last of configs, which the others serve.
	config  addonv1beta1.AddOnConfig
	configs []client.Object
	// addOnPackage is that config if it is a package, and chartHolder the ConfigMap with its chart if that is local.
	addOnPackage *fleet.AddOnPackage
	chartHolder  string
	// template is that config if it is a template.
	template *addonv1beta1.AddOnTemplate
	// Unless these are set, the package keeps the namespace and the values that it has on the hub.
	namespaceChosen, valuesChosen bool
	// earlier is the ClusterManagementAddOn that the hub has, or nil.
	earlier *addonv1beta1.ClusterManagementAddOn

	clusters  []string
	placement *addonv1beta1.PlacementRef
	// executor is nil to keep the one on the hub.
	executor *fleet.Executor
}

func (o installOptions) plan(ctx context.Context, name string, stdin io.Reader) (*installPlan, error) {
	const longestRelease = 53
	if len(validation.IsDNS1123Label(name)) > 0 || len(name) > longestRelease {
		return nil, fmt.Errorf("the add-on's name %q must be up to %d lower-case letters, digits and hyphens", name, longestRelease)
	}
	p := &installPlan{name: name, clusters: o.clusters, namespaceChosen: o.installNamespace != ""}
	if o.placement != "" {
		namespace, placement, qualified := strings.Cut(o.placement, "/")
		if !qualified {
			namespace = o.configNamespace
			placement = o.placement
		}
		p.placement = (&addonv1beta1.PlacementRef{Namespace: namespace, Name: placement})
		if len(o.clusters) > 0 {
			return nil, errors.New("give either --clusters or --placement")
		}
	}
	if o.executor != "" {
		namespace, account, _ := strings.Cut(o.executor, "/")
		if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(account)) > 0 {
			return nil, fmt.Errorf("--executor %q must be the NAMESPACE/NAME of a service account on the clusters", o.executor)
		}
		p.executor = &fleet.Executor{Namespace: namespace, Name: account}
	}
	switch {
	case o.chart != "":
		return p, o.planPackage(ctx, p, stdin)
	case len(o.files) == 0:
		return nil, errors.New("say what to install: a chart with --chart, or manifests with -f")
	case o.repository+o.version+o.pullSecret+o.caFile+o.installNamespace != "" || o.plainHTTP || o.resetValues || len(slices.Concat(o.set, o.setString, o.valuesSecrets)) > 0:
		return nil, errors.New("some of these flags are for a chart: add --chart, or give only -f for manifests")
	}
	return p, o.planTemplate(p, stdin)
}

func (o installOptions) planPackage(ctx context.Context, p *installPlan, stdin io.Reader) error {
	source, err := o.planChart(ctx, p)
	if err != nil {
		return err
	}
	spec := fleet.AddOnPackageSpec{InstallNamespace: cmp.Or(o.installNamespace, p.name), Helm: &fleet.Helm{Chart: source}}
	inline, err := o.inlineValues(stdin)
	if err != nil {
		return err
	}
	spec.Executor = p.executor
	if len(inline) > 0 {
		raw, _ := json.Marshal(inline) // Decoded JSON always encodes.
		if len(raw) > maxValuesBytes {
			return fmt.Errorf(
				"the values in %s have %d bytes as JSON, and the limit is %d: move large data into the chart",
				strings.Join(o.files, ", "),
				len(raw),
				maxValuesBytes,
			)
		}
		spec.ValuesFrom = append(spec.ValuesFrom, fleet.ValuesSource{Inline: &runtime.RawExtension{Raw: raw}})
	}
	for _, secret := range o.valuesSecrets {
		spec.ValuesFrom = append(spec.ValuesFrom, fleet.ValuesSource{SecretRef: &fleet.KeyReference{Reference: fleet.Reference{Name: secret}}})
	}
	p.valuesChosen = o.resetValues || len(spec.ValuesFrom) > 0
	p.addOnPackage = &fleet.AddOnPackage{ObjectMeta: metav1.ObjectMeta{Namespace: o.configNamespace, Name: p.name}, Spec: spec}
	p.config = addonv1beta1.AddOnConfig{
		ConfigGroupResource: revision.Packages(),
		ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: o.configNamespace, Name: p.name},
	}
	p.configs = append(p.configs, p.addOnPackage)
	return nil
}

func (o installOptions) inlineValues(stdin io.Reader) (values.Tree, error) {
	inline := values.Tree{}
	err := eachFile(o.files, stdin, func(file []byte) error {
		tree, err := values.Parse(file)
		inline = values.Merge(inline, tree)
		return err
	})
	for _, setting := range o.set {
		err = cmp.Or(err, setValue(strvals.ParseInto, "--set", setting, inline))
	}
	for _, setting := range o.setString {
		err = cmp.Or(err, setValue(strvals.ParseIntoString, "--set-string", setting, inline))
	}
	return inline, err
}

func setValue(parse func(string, values.Tree) error, flag, setting string, into values.Tree) error {
	// Helm's syntax would take a value in braces for a list.
	if err := parse(variable.ReplaceAllString(setting, `=\$1`), into); err != nil {
		return fmt.Errorf("%s must look like KEY=VALUE: %w", flag, err)
	}
	return nil
}

var variable = regexp.MustCompile(`=(\{\{)`)

func (o installOptions) planChart(ctx context.Context, p *installPlan) (*fleet.ChartSource, error) {
	var credentials *fleet.Reference
	var ca *fleet.KeyReference
	if o.pullSecret != "" {
		credentials = &fleet.Reference{Name: o.pullSecret}
	}
	if o.caFile != "" {
		pem, err := readCAFile(o.caFile)
		if err != nil {
			return nil, fmt.Errorf("--ca-file: %w", err)
		}
		ca = &fleet.KeyReference{Reference: fleet.Reference{Name: p.name + "-ca"}}
		p.configs = append(
			p.configs,
			&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: o.configNamespace, Name: ca.Name}, Data: map[string][]byte{"ca.crt": pem}},
		)
	}
	switch pinned := strings.ContainsAny(o.chart[strings.LastIndex(o.chart, "/")+1:], ":@"); {
	case o.repository != "":
		return &fleet.ChartSource{
			Repository: &fleet.RepositoryChart{URL: o.repository, Name: o.chart, Version: o.version, SecretRef: credentials, CASecretRef: ca, PlainHTTP: o.plainHTTP},
		}, nil
	case !strings.HasPrefix(o.chart, "oci://"):
		return o.planLocalChart(ctx, p)
	case pinned == (o.version != ""):
		return nil, fmt.Errorf("give the version of %s once: with --version, or as :TAG or @DIGEST", o.chart)
	}
	ref := strings.TrimSuffix(o.chart+":"+o.version, ":")
	return &fleet.ChartSource{OCI: &fleet.OCIChart{Ref: ref, PullSecretRef: credentials, CASecretRef: ca, PlainHTTP: o.plainHTTP}}, nil
}

func (o installOptions) planLocalChart(ctx context.Context, p *installPlan) (*fleet.ChartSource, error) {
	info, err := os.Stat(o.chart)
	if err != nil {
		return nil, fmt.Errorf("--chart %s is no folder or file here: give oci://HOST/PATH, or a chart's name with --repo URL", o.chart)
	}
	read := readFile
	if info.IsDir() {
		read = sandbox.Pack
	}
	archive, err := read(o.chart)
	if err != nil {
		return nil, err
	}
	sandbox := sandbox.New()
	defer sandbox.Close()
	switch metadata, err := sandbox.Inspect(ctx, archive); {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", o.chart, err)
	case len(archive) > corev1.MaxSecretSize:
		return nil, fmt.Errorf("%s has %d bytes when packed, and a ConfigMap holds at most %d: push it to a registry", o.chart, len(archive), corev1.MaxSecretSize)
	case o.version != "" && o.version != metadata.Version:
		return nil, fmt.Errorf("%s is version %s, not %s: leave --version out for a local chart", o.chart, metadata.Version, o.version)
	}
	// A name of its own lets chart and values change in one write, and so in one revision.
	holder := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: o.configNamespace,
			Name:      fmt.Sprintf("%s-chart-%.10s", p.name, chartstore.Sum(archive)),
			Labels:    map[string]string{state.ChartOf.Name: p.name},
		},
		BinaryData: map[string][]byte{chartstore.FileKey: archive},
	}
	p.configs = append(p.configs, holder)
	p.chartHolder = holder.Name
	return &fleet.ChartSource{ConfigMapRef: &fleet.KeyReference{Reference: fleet.Reference{Name: holder.Name}, Key: chartstore.FileKey}}, nil
}

// checkSource refuses to put another source in the place of one, which would delete what that delivered.
func (p *installPlan) checkSource() error {
	if p.earlier == nil {
		return nil
	}
	if source, _ := revision.Source(revision.Effective(p.earlier.Spec.DefaultConfigs)); source != p.config {
		return fmt.Errorf("the hub has an add-on %q that does not come from %s: choose another name, or edit its ClusterManagementAddOn",
			p.name, wording.Describe(revision.Kinds()[p.config.ConfigGroupResource].Kind, p.config.Namespace, p.config.Name))
	}
	return nil
}

// define adds the plan to a ClusterManagementAddOn, and leaves what else that has.
func (p *installPlan) define(cma *addonv1beta1.ClusterManagementAddOn) {
	spec := &cma.Spec
	if !slices.Contains(spec.DefaultConfigs, p.config) {
		spec.DefaultConfigs = append(spec.DefaultConfigs, p.config)
	}
	spec.InstallStrategy.Type = cmp.Or(spec.InstallStrategy.Type, addonv1beta1.AddonInstallStrategyManual)
	if p.placement == nil {
		return
	}
	spec.InstallStrategy.Type = addonv1beta1.AddonInstallStrategyPlacements
	if !slices.ContainsFunc(spec.InstallStrategy.Placements, func(s addonv1beta1.PlacementStrategy) bool { return s.PlacementRef == *p.placement }) {
		spec.InstallStrategy.Placements = append(spec.InstallStrategy.Placements, addonv1beta1.PlacementStrategy{PlacementRef: *p.placement})
	}
}

// objects are all that the add-on consists of afterwards.
func (p *installPlan) objects() (all []client.Object) {
	if namespace := p.configs[0].GetNamespace(); namespace != "" {
		all = append(all, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	}
	cma := &addonv1beta1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: p.name}}
	if p.earlier != nil {
		cma.Spec = p.earlier.Spec
	}
	p.define(cma)
	all = append(append(all, p.configs...), cma)
	for _, cluster := range p.clusters {
		all = append(all, &addonv1beta1.ManagedClusterAddOn{ObjectMeta: metav1.ObjectMeta{Namespace: cluster, Name: p.name}})
	}
	return all
}
