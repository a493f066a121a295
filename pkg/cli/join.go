package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	operatorv1 "open-cluster-management.io/api/operator/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/install/operator"
	"github.com/espalier-fleet/espalier/internal/install/steps"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

type joinOptions struct {
	runner
	host                        target
	hostNetwork                 bool
	ownServer                   string
	cluster, server, token      string
	caData, caFile, proxyCAFile string
	proxyURL                    string
	wait, generateName          bool
}

func newJoinCommand(t *target) *cobra.Command {
	var o joinOptions
	cmd := &cobra.Command{
		Use:   "join --hub-apiserver URL --hub-token TOKEN --cluster-name NAME --image IMAGE",
		Short: "Join this cluster to a hub, or upgrade its agent",
		Long: `Check the hub, and install the agent on this cluster as a pod. "espalier token create"
on the hub prints a join command to paste. With --external, install only what an agent
needs, and print the command that starts espalier-agent under its service account.

Run it again to give a joined cluster a new token, CA, proxy or hub address. A running
agent takes them up by itself, and workloads stay. Without the hub's flags it only
upgrades or repairs the pods, and what is not named stays as it is.`,
		Args: cobra.NoArgs,
	}
	o.addFlags(cmd, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.Agent})
	flags := cmd.Flags()
	flags.StringVar(&o.cluster, "cluster-name", "", "this cluster's name on the hub")
	flags.BoolVar(&o.generateName, "generate-name", false, "name the cluster by the UID of its namespace kube-system, so that one command fits many clusters")
	cmd.MarkFlagsMutuallyExclusive("generate-name", "cluster-name")
	cmd.MarkFlagsMutuallyExclusive("generate-name", "dry-run")
	flags.StringVar(&o.server, "hub-apiserver", "", "the https://HOST:PORT of the hub's API server")
	flags.StringVar(&o.token, "hub-token", "", "a join token")
	flags.StringVar(&o.caData, "hub-ca-data", "", "the hub's CA, as PEM in base64 (default: the system's roots)")
	flags.StringVar(&o.caFile, "ca-file", "", "a PEM file with the hub's CA")
	flags.StringVar(&o.proxyURL, "proxy-url", "", "the proxy through which this cluster reaches the hub")
	flags.StringVar(&o.proxyCAFile, "proxy-ca-file", "", "a PEM file with the CA of an HTTPS proxy")
	flags.BoolVar(&o.wait, "wait", false, "return only when the cluster is accepted and heard")
	flags.BoolVar(&o.hostNetwork, "host-network", false, "run on the host's network and on nodes that are not ready, so that the hub can deliver the first CNI")
	flags.StringVar(
		&o.ownServer,
		"cluster-apiserver",
		"",
		"the https://HOST:PORT at which the pod reaches this cluster (default: its Service; if hosted, as in your kubeconfig)",
	)
	addHostFlag(cmd, &o.host, "run the pod on the cluster of this kubeconfig file")
	return o.orPrint(
		t.runTimed(cmd, func(ctx context.Context, s *session, _ []string) error { return o.run(ctx, s) }),
		func() ([]*unstructured.Unstructured, error) {
			agent, err := o.agent()
			if err != nil {
				return nil, err
			}
			return agent.Manifests()
		},
	)
}

func addHostFlag(cmd *cobra.Command, host *target, usage string) {
	cmd.Flags().StringVar(&host.kubeconfig, "hosted-on", "", usage)
}

func (o *joinOptions) hosted() bool {
	return o.host.kubeconfig != ""
}

// agent checks the flags.
func (o *joinOptions) agent() (agent steps.Agent, err error) {
	agent = steps.Agent{Cluster: o.cluster, TakeOver: o.takeOver}
	if agent.Pods, err = o.pods("host-network", "cluster-apiserver", "hosted-on"); err != nil {
		return agent, err
	}
	if o.hosted() && (o.hostNetwork || o.dryRun || o.image == "") {
		return agent, errors.New("--hosted-on needs --image, and takes neither --host-network nor --dry-run")
	}
	for flag, annotation := range map[string]string{"host-network": state.HostNetwork.Name, "cluster-apiserver": state.APIServer.Name} {
		if o.flags.Changed(flag) {
			agent.Pods.Settings[annotation] = o.flags.Lookup(flag).Value.String()
		}
	}
	if onlyPods := o.server+o.token+o.caData+o.caFile+o.proxyURL+o.proxyCAFile == ""; onlyPods && !o.external && !o.dryRun && !o.takeOver {
		return agent, nil
	}
	hub, err := o.link()
	agent.Hub = &hub
	return agent, err
}

func (o *joinOptions) run(ctx context.Context, s *session) error {
	if o.generateName {
		var system corev1.Namespace
		if err := s.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
			return fmt.Errorf("read the cluster that is to join, at %s: %w", s.config.Host, err)
		}
		o.cluster = string(system.UID)
	}
	agent, err := o.agent()
	if err == nil && o.external {
		err = o.prepare(s)
	}
	if err == nil {
		agent.Cluster, err = o.check(ctx, s, agent.Hub)
	}
	if err != nil {
		return err
	}
	cluster, err := steps.On(s, s.config)
	if err != nil {
		return err
	}
	var joinID string
	if o.hosted() {
		joinID, err = o.installHosted(ctx, s, cluster, agent)
	} else {
		joinID, err = agent.Install(ctx, cluster)
	}
	switch {
	case err != nil:
	case o.external:
		err = o.handOver(ctx, s)
	case !o.wait:
		s.note(`Installed. Unless its token does so, accept a new cluster on the hub: espalier accept %s`, agent.Cluster)
	case !o.hosted():
		err = s.awaitPods(ctx, o.account, &operatorv1.Klusterlet{})
	}
	if err != nil || !o.wait {
		return err
	}
	if err := s.awaitAgent(ctx, joinID); err != nil {
		return err
	}
	s.note("Cluster %s has joined.", agent.Cluster)
	return nil
}

// check returns the cluster's name, if the hub and an earlier join allow it. hub is nil to keep that join.
func (o *joinOptions) check(ctx context.Context, s *session, hub *hublink.Link) (name string, err error) {
	var known *clusterv1.ManagedCluster
	if hub != nil {
		if known, err = checkHub(ctx, *hub, o.cluster); err != nil {
			return "", err
		}
	}
	membership, err := steps.ReadMembership(ctx, s)
	switch {
	case err != nil:
		return "", fmt.Errorf("read the cluster that is to join, at %s: %w", s.config.Host, err)
	case hub == nil && membership.Cluster == "":
		return "", errNoToken
	case membership.Cluster != "" && o.cluster != "" && membership.Cluster != o.cluster:
		return "", fmt.Errorf(`this cluster has joined as %q: keep that name, or run "espalier unjoin" first`, membership.Cluster)
	case known != nil && !membership.Adopted && join.ClaimedByAnother(known, membership.Agent):
		s.note("Warning: %s", join.NameInUse(o.cluster))
	}
	return cmp.Or(o.cluster, membership.Cluster), nil
}

func (o *joinOptions) installHosted(ctx context.Context, s *session, cluster steps.Cluster, agent steps.Agent) (joinID string, err error) {
	endpoint, err := steps.EndpointOf(s.config)
	if err != nil {
		return "", err
	}
	if o.ownServer != "" {
		endpoint.Server = o.ownServer
		endpoint.ServerName = ""
		endpoint.ProxyURL = ""
	}
	if err := endpoint.Check(); err != nil {
		return "", errors.New("--cluster-apiserver must look like https://HOST:PORT")
	}
	there, err := o.host.connect(s.out, s.notes)
	if err != nil {
		return "", fmt.Errorf("--hosted-on: %w", err)
	}
	host, err := steps.On(there, there.config)
	if err != nil {
		return "", err
	}
	if joinID, err = agent.InstallHosted(ctx, cluster, host, endpoint, o.tokenLifetime); err != nil || !o.wait {
		return joinID, err
	}
	return joinID, there.awaitPods(ctx, client.ObjectKey{Namespace: operator.HostedNamespace(agent.Cluster), Name: layout.Agent}, nil)
}

var errNoToken = errors.New(`--hub-apiserver and --hub-token are needed: "espalier token create" on the hub prints the whole command`)

func (o *joinOptions) link() (hublink.Link, error) {
	link := hublink.Link{
		Endpoint:   hublink.Endpoint{Name: "hub", Server: o.server, ProxyURL: o.proxyURL},
		Credential: hublink.Credential{Token: strings.TrimSpace(o.token)},
	}
	var err error
	switch {
	case o.server == "" || link.Token == "":
		return link, errNoToken
	case o.cluster == "":
		return link, errors.New("--cluster-name is needed: choose this cluster's name on the hub, or give --generate-name")
	case o.caData != "" && o.caFile != "":
		return link, errors.New("give the hub's CA once: with --hub-ca-data or with --ca-file")
	case o.proxyCAFile != "" && (o.proxyURL == "" || o.caData+o.caFile == ""):
		return link, errors.New("--proxy-ca-file takes the place of the system's roots, so it needs --proxy-url and the hub's CA too")
	case o.caFile != "":
		if link.CA, err = readCAFile(o.caFile); err != nil {
			return link, fmt.Errorf("--ca-file: %w", err)
		}
	case o.caData != "":
		if link.CA, err = base64.StdEncoding.DecodeString(strings.TrimSpace(o.caData)); err != nil {
			return link, fmt.Errorf("--hub-ca-data is not base64 (%w): paste the whole join command, or use --ca-file", err)
		}
	}
	if o.proxyCAFile != "" {
		proxyCA, err := readCAFile(o.proxyCAFile)
		if err != nil {
			return link, fmt.Errorf("--proxy-ca-file: %w", err)
		}
		link.CA = bytes.Join([][]byte{bytes.TrimSpace(link.CA), proxyCA}, []byte("\n"))
	}
	return link, errors.Join(join.CheckName(o.cluster), link.Check())
}

func (s *session) awaitAgent(ctx context.Context, joinID string) error {
	return s.await(ctx, func() (string, error) {
		var status corev1.ConfigMap
		if err := s.Get(ctx, client.ObjectKey{Namespace: ocm.AgentNamespace, Name: layout.StatusConfigMap}, &status); client.IgnoreNotFound(err) != nil {
			return "", err
		}
		switch reason, message := status.Data[layout.StatusReason], status.Data[layout.StatusMessage]; {
		case reason == "" || joinID != "" && state.JoinID.Of(&status) != joinID:
			return "espalier-agent is not running", nil
		case reason == layout.ReasonConnected:
			return "", nil
		case reason == layout.ReasonRefused:
			return "", errors.New(message)
		default:
			return message, nil
		}
	})
}
