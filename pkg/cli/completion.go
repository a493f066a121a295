package cli

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1alpha1 "open-cluster-management.io/api/work/v1alpha1"

	"github.com/espalier-fleet/espalier/internal/kube/restconfig"
	"github.com/espalier-fleet/espalier/internal/process/program"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// placeholder is a word in a command's Use line that stands for an argument.
type placeholder string

const (
	aCluster        placeholder = "CLUSTER"
	anAddOn         placeholder = "ADDON"
	aClusterOrAddOn placeholder = "CLUSTER/ADDON"
	aBundle         placeholder = "NAMESPACE/BUNDLE"
	aReplicaSet     placeholder = "NAMESPACE/REPLICASET"
)

const completionTimeout = 3 * time.Second

// placeholderAt returns what a Use line has for the argument at that position, or nothing.
func placeholderAt(use string, position int) placeholder {
	for i, word := range strings.Fields(strings.NewReplacer("[", "", "]", "", "(", "").Replace(use))[1:] {
		if strings.HasPrefix(word, "-") {
			break
		}
		if word, repeats := strings.CutSuffix(word, "..."); repeats || i == position {
			return placeholder(word)
		}
	}
	return ""
}

// completeNames teaches cmd and all below it to complete their arguments and flags.
func (t *target) completeNames(cmd *cobra.Command) {
	for _, child := range cmd.Commands() {
		t.completeNames(child)
	}
	if cmd.HasSubCommands() {
		return
	}
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = t.completeArgument
	}
	// These fail only for a flag that the command lacks.
	for flag, kind := range map[string]placeholder{"cluster": aCluster, "clusters": aCluster, "names": anAddOn} {
		_ = cmd.RegisterFlagCompletionFunc(flag, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			earlier := typed[:strings.LastIndex(typed, ",")+1]
			return candidates(t.names(cmd.Context(), kind), earlier, typed, strings.Split(earlier, ",")), cobra.ShellCompDirectiveNoFileComp
		})
	}
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions([]string{"json", "yaml"}, cobra.ShellCompDirectiveNoFileComp))
}

// completeArgument goes by the command's Use line.
func (t *target) completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	position := len(args)
	if cmd.Flags().Changed("names") {
		position++ // That flag stands for the first argument.
	}
	kind := placeholderAt(cmd.Use, position)
	prefix := ""
	if cluster, _, whole := strings.Cut(typed, "/"); kind == aClusterOrAddOn && whole {
		kind = anAddOn
		prefix = cluster + "/"
	} else if kind == aClusterOrAddOn {
		return candidates(t.names(cmd.Context(), aCluster), "", typed, nil), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return candidates(t.names(cmd.Context(), kind), prefix, typed, args), cobra.ShellCompDirectiveNoFileComp
}

// completeOwners offers add-ons, bundles and replica sets, and also the deleted ones whose clusters wait.
func (t *target) completeOwners(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	s, err := t.connect(io.Discard, io.Discard)
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	names := t.names(ctx, anAddOn)
	if len(names) == 0 && ctx.Err() != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	for _, name := range t.names(ctx, aBundle) {
		names = append(names, string(bundleOwner)+"/"+name)
	}
	for _, name := range t.names(ctx, aReplicaSet) {
		names = append(names, string(replicaSetOwner)+"/"+name)
	}
	open, _ := s.fleetWaits(ctx) // A shell has no place for an error.
	for _, w := range open.waiting {
		for _, o := range w.owners {
			names = append(names, program.Line(o.argument()))
		}
	}
	slices.Sort(names)
	return candidates(slices.Compact(names), "", typed, nil), cobra.ShellCompDirectiveNoFileComp
}

// candidates are the names, each after prefix, that go on from what is typed and are not given yet.
func candidates(names []string, prefix, typed string, given []string) (fitting []string) {
	for _, name := range names {
		if strings.HasPrefix(prefix+name, typed) && !slices.Contains(given, name) {
			fitting = append(fitting, prefix+name)
		}
	}
	return fitting
}

// names are none if the hub does not answer soon, for a shell has no place for an error.
func (t *target) names(ctx context.Context, kind placeholder) (names []string) {
	resource, known := map[placeholder]schema.GroupVersionResource{
		aCluster:    schema.GroupVersion(clusterv1.GroupVersion).WithResource("managedclusters"),
		anAddOn:     schema.GroupVersion(addonv1beta1.GroupVersion).WithResource("clustermanagementaddons"),
		aBundle:     fleet.GroupVersion.WithResource("bundles"),
		aReplicaSet: schema.GroupVersion(workv1alpha1.GroupVersion).WithResource("manifestworkreplicasets"),
	}[kind]
	if !known {
		return nil
	}
	s, err := t.connect(io.Discard, io.Discard)
	if err != nil {
		return nil
	}
	hub, err := metadata.NewForConfig(s.config)
	if err != nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, completionTimeout)
	defer cancel()
	list, err := hub.Resource(resource).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil
	}
	for _, item := range list.Items {
		names = append(names, strings.TrimPrefix(item.Namespace+"/"+item.Name, "/"))
	}
	return names
}

func (t *target) completeContexts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	config, _ := restconfig.Kubeconfig(t.kubeconfig, t.context).RawConfig() // A broken file has no contexts.
	return candidates(slices.Sorted(maps.Keys(config.Contexts)), "", typed, nil), cobra.ShellCompDirectiveNoFileComp
}
