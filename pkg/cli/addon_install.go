package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/util/retry"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/process/program"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newInstallCommand(t *target) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install ADDON (--chart CHART | -f MANIFESTS) [--clusters CLUSTER,... | --placement NAMESPACE/NAME]",
		Short: "Make an add-on of a Helm chart or of manifests, and put it on clusters",
		Long: `Make an add-on of a Helm chart or of plain manifests, and put it on clusters.

Run again, it replaces the chart or the manifests, and that change rolls out to every cluster that has
the add-on. As with "helm upgrade", the earlier values stay if you give none, and any that you give
replace them all. It never takes the add-on off a cluster.`,
		Example: `  espalier addon install ingress --chart oci://registry.example/charts/ingress --version 4.11.2 --set controller.replicaCount=2 --clusters edge-1,edge-2 --wait
  espalier addon install metrics --repo https://charts.example --chart metrics-server -f values.yaml --placement fleet/edge
  espalier addon install web -f ./web/ --clusters edge-1 --dry-run -o yaml`,
		Args: needs("one add-on", 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.chart, "chart", "", "oci://HOST/PATH, a name in --repo, or a local folder or .tgz")
	flags.StringVar(&o.repository, "repo", "", "the URL of an HTTP chart repository")
	flags.StringVar(&o.version, "version", "", "the chart's version")
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "values with --chart, and else manifests: a file, a folder or - for standard input")
	flags.StringArrayVar(&o.set, "set", nil, "values as KEY=VALUE, as for Helm")
	flags.StringArrayVar(&o.setString, "set-string", nil, "the same, for values that stay text")
	flags.StringArrayVar(&o.valuesSecrets, "values-secret", nil, "a Secret in --config-namespace with further values, which win")
	flags.BoolVar(&o.resetValues, "reset-values", false, "drop the earlier values, though no others are given")
	flags.StringVar(&o.pullSecret, "pull-secret", "", "a Secret in --config-namespace with credentials for the chart's registry or repository")
	flags.StringVar(&o.caFile, "ca-file", "", "further CAs to trust for the chart's registry or repository")
	flags.BoolVar(&o.plainHTTP, "plain-http", false, "allow the chart, and a login for it, to travel without TLS")
	flags.StringVar(&o.executor, "executor", "", "the NAMESPACE/NAME of the service account on each cluster whose rights bound the add-on (default: as before)")
	flags.StringVarP(&o.installNamespace, "install-namespace", "n", "", "the chart's namespace on each cluster (default: as before, or else the add-on's name)")
	flags.StringVar(&o.configNamespace, "config-namespace", "fleet", "the namespace on the hub for the AddOnPackage, or for the data of the manifests' Secrets")
	flags.StringSliceVar(&o.clusters, "clusters", nil, "clusters to put it on")
	flags.StringVar(&o.placement, "placement", "", "the NAMESPACE/NAME of a Placement that chooses its clusters")
	// Helm's spellings.
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(map[string]string{"values": "filename", "namespace": "install-namespace"}[name], name))
	})
	dryRun := flags.Bool("dry-run", false, "print the objects that would be written, and write none")
	wait := flags.Bool("wait", false, "return only when it runs on those clusters")
	output := addFormatFlag(cmd)

	var p *installPlan
	onHub := t.runTimed(cmd, func(ctx context.Context, s *session, _ []string) error {
		if err := s.install(ctx, p); err != nil {
			return err
		}
		if !*wait {
			s.say(`Add-on %s is installed. "espalier status" shows how far each cluster is.`, p.name)
			return nil
		}
		err := s.await(ctx, func() (string, error) { return s.installProgress(ctx, p) })
		if err == nil {
			s.say("Add-on %s is installed and available.", p.name)
		}
		return err
	}).RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *output != "" && !*dryRun {
			return errors.New("-o prints the objects of a dry run: add --dry-run")
		}
		if p, err = o.plan(cmd.Context(), args[0], cmd.InOrStdin()); err != nil {
			return err
		}
		if !*dryRun {
			return onHub(cmd, args)
		}
		if err := t.previewInstall(cmd, p); err != nil {
			return err
		}
		objects, err := asManifests(p.objects()...)
		if err != nil {
			return err
		}
		return output.printObjects(cmd.OutOrStdout(), objects)
	}
	return cmd
}

// previewInstall gives a dry run's plan what the hub already has. Objects for a Git repository can be printed without a hub too.
func (t *target) previewInstall(cmd *cobra.Command, p *installPlan) error {
	const patience = 10 * time.Second
	s, err := t.connect(cmd.OutOrStdout(), cmd.ErrOrStderr())
	if err == nil {
		err = within(cmd.Context(), patience, func(ctx context.Context) error { return s.explain(ctx, s.recallInstall(ctx, p)) })
	}
	if err != nil {
		_, err = fmt.Fprintf(
			program.NewScreen(cmd.ErrOrStderr()),
			"These objects are for a first installation, and keep no earlier values, because the hub cannot be read: %v\n",
			err,
		)
		return err
	}
	return p.checkSource()
}

// recallInstall takes from the hub what a forgotten flag must not change.
func (s *session) recallInstall(ctx context.Context, p *installPlan) error {
	var cma addonv1beta1.ClusterManagementAddOn
	if err := s.Get(ctx, client.ObjectKey{Name: p.name}, &cma); err == nil {
		p.earlier = &cma
	} else if !apierrors.IsNotFound(err) {
		return err
	}
	if p.template != nil {
		var earlier addonv1beta1.AddOnTemplate
		err := s.Get(ctx, client.ObjectKeyFromObject(p.template), &earlier)
		p.template.Spec.AgentSpec.Executor = cmp.Or(p.executor.ForWork(), earlier.Spec.AgentSpec.Executor)
		return client.IgnoreNotFound(err)
	}
	var earlier fleet.AddOnPackage
	if err := s.Get(ctx, client.ObjectKeyFromObject(p.addOnPackage), &earlier); err != nil {
		return client.IgnoreNotFound(err)
	}
	p.addOnPackage.Spec.Executor = cmp.Or(p.executor, earlier.Spec.Executor)
	if !p.namespaceChosen {
		p.addOnPackage.Spec.InstallNamespace = earlier.Spec.InstallNamespace
	}
	if !p.valuesChosen {
		p.addOnPackage.Spec.ValuesFrom = earlier.Spec.ValuesFrom
	}
	return nil
}

// install checks all that it can before it writes anything.
func (s *session) install(ctx context.Context, p *installPlan) error {
	if err := errors.Join(eachOf(p.clusters, func(name string) error {
		_, err := s.cluster(ctx, name)
		return err
	}), s.checkInstall(ctx, p)); err != nil {
		return err
	}
	if p.addOnPackage != nil {
		// As with Helm, no version or a range means the newest that there is now.
		if repository := p.addOnPackage.Spec.Helm.Chart.Repository; repository != nil {
			if _, inexact := semver.StrictNewVersion(strings.TrimPrefix(repository.Version, "v")); inexact != nil {
				p.addOnPackage.Annotations = map[string]string{state.Refresh.Name: time.Now().UTC().Format(time.RFC3339Nano)}
			}
		}
	}
	if key := (client.ObjectKey{Name: p.configs[0].GetNamespace()}); key.Name != "" {
		if err := s.Get(ctx, key, &corev1.Namespace{}); apierrors.IsNotFound(err) {
			if err := s.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: key.Name}}); client.IgnoreAlreadyExists(err) != nil {
				return fmt.Errorf("make namespace %q: %w", key.Name, err)
			}
		}
	}
	configs, err := asManifests(p.configs...)
	if err == nil {
		err = steps.Apply(ctx, s, configs...)
	}
	if err == nil && p.chartHolder != "" {
		err = s.DeleteAllOf(ctx, &corev1.ConfigMap{}, client.InNamespace(p.config.Namespace), client.MatchingLabels{state.ChartOf.Name: p.name},
			client.MatchingFieldsSelector{Selector: fields.OneTermNotEqualSelector("metadata.name", p.chartHolder)})
	}
	if err != nil {
		return err
	}
	if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		cma := &addonv1beta1.ClusterManagementAddOn{ObjectMeta: metav1.ObjectMeta{Name: p.name}}
		_, err := controllerutil.CreateOrUpdate(ctx, s, cma, func() error { p.define(cma); return nil })
		return err
	}); err != nil {
		return fmt.Errorf("define the add-on: %w", err)
	}
	return eachOf(p.clusters, func(cluster string) error {
		return s.enable(ctx, client.ObjectKey{Namespace: cluster, Name: p.name}, "")
	})
}

func (s *session) checkInstall(ctx context.Context, p *installPlan) error {
	if err := s.recallInstall(ctx, p); err != nil {
		return err
	}
	if p.placement != nil {
		if err := s.Get(ctx, client.ObjectKey{Namespace: p.placement.Namespace, Name: p.placement.Name}, &clusterv1beta1.Placement{}); apierrors.IsNotFound(err) {
			return fmt.Errorf("the hub has no Placement %s/%s: create it, or name the clusters with --clusters", p.placement.Namespace, p.placement.Name)
		}
	}
	return p.checkSource()
}

// installProgress waits for the config as it now is to run on the named clusters and those of the Placement, or else on all that have it.
func (s *session) installProgress(ctx context.Context, p *installPlan) (waitingFor string, err error) {
	_, hash, err := s.take(ctx, p.config)
	if fault, _ := reason.Split(err); fault.Waits() {
		return fault.Message, nil
	} else if err != nil {
		return "", err
	}
	// These are not mended by waiting.
	final := []reason.Reason{reason.RenderFailed, reason.ReferenceNotFound, reason.HookFailed, reason.AgentCannotUnseal}
	applied := func(config *addonv1beta1.ConfigSpecHash) bool { return config != nil && config.SpecHash == hash }

	var addOns addonv1beta1.ManagedClusterAddOnList
	if err := s.List(ctx, &addOns, client.MatchingFields{"metadata.name": p.name}); err != nil {
		return "", err
	}
	for i := range addOns.Items {
		addOn := &addOns.Items[i]
		if len(p.clusters) > 0 && !slices.Contains(p.clusters, addOn.Namespace) {
			continue
		}
		at := slices.IndexFunc(addOn.Status.ConfigReferences, func(r addonv1beta1.ConfigReference) bool { return applied(r.DesiredConfig) })
		if c := meta.FindStatusCondition(
			addOn.Status.Conditions,
			addonv1beta1.ManagedClusterAddOnManifestApplied,
		); at >= 0 && c != nil &&
			slices.Contains(final, reason.Reason(c.Reason)) {
			return "", fmt.Errorf("on %s: %s", addOn.Namespace, c.Message)
		}
		if waitingFor, err := enableProgress(ctx, s, client.ObjectKeyFromObject(addOn)); waitingFor != "" || err != nil {
			return waitingFor, err
		}
		if at < 0 || !applied(addOn.Status.ConfigReferences[at].LastAppliedConfig) {
			return "the change has not reached " + addOn.Namespace + " yet", nil
		}
	}
	if p.placement == nil {
		return "", nil
	}
	cma, err := s.clusterManagementAddOn(ctx, p.name)
	if err != nil || slices.ContainsFunc(cma.Status.InstallProgressions, func(progression addonv1beta1.InstallProgression) bool {
		return progression.PlacementRef == *p.placement &&
			slices.ContainsFunc(progression.ConfigReferences, func(r addonv1beta1.InstallConfigReference) bool { return applied(r.LastAppliedConfig) })
	}) {
		return "", err
	}
	return "its rollout has not completed: " + cmp.Or(state.Totals.Of(cma), "the hub has not acted yet"), nil
}
