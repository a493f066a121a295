package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

type acceptOptions struct {
	wait, replace bool
	agent         string
}

// applicant is an agent with a sound request that waits for an answer.
type applicant struct {
	csr *certificatesv1.CertificateSigningRequest
	join.Request
}

// acceptance is what was done for one cluster.
type acceptance struct {
	cluster  string
	newAgent bool
	// earlierHeartbeat is the last of an agent that was replaced, whose reports say nothing of the new one.
	earlierHeartbeat *metav1.MicroTime
}

// notYetError is a refusal that --wait waits out.
type notYetError string

func (e notYetError) Error() string { return string(e) }

func newAcceptCommand(t *target) *cobra.Command {
	var o acceptOptions
	cmd := &cobra.Command{
		Use:   "accept CLUSTER...",
		Short: "Let clusters in, or undo a denial",
		Long: `Let clusters in, or undo a denial. The hub then approves the agent's certificate
request, and makes the cluster's namespace, rights and lease.

A cluster that has joined keeps its agent. With --replace, another cluster that asks
for the name takes its place, and the earlier one loses all access. With --wait too,
the command waits for that other cluster to ask, and then for its first heartbeat.
To wait for a replacement that may be done already, name the new agent with --agent.`,
		Example: "  espalier accept edge-1 edge-2 --wait",
	}
	clusters := addClustersFlag(cmd)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		return needs("at least one cluster", 0)(cmd, slices.Concat(args, *clusters))
	}
	cmd.Flags().BoolVar(&o.wait, "wait", false, "wait for each cluster to ask, and return only when it is available")
	cmd.Flags().BoolVar(&o.replace, "replace", false, "put the agent that asks for a joined cluster's name in place of the current one")
	cmd.Flags().StringVar(&o.agent, "agent", "", "the agent to accept, if several ask for one name")
	return t.runTimed(cmd, func(ctx context.Context, s *session, args []string) error {
		var accepted []acceptance
		acceptErr := eachOf(slices.Concat(args, *clusters), func(name string) error {
			a := acceptance{cluster: name}
			err := s.await(ctx, func() (string, error) { return o.try(ctx, s, &a) })
			if err == nil {
				accepted = append(accepted, a)
			}
			return err
		})
		return errors.Join(acceptErr, eachOf(accepted, func(a acceptance) error {
			switch {
			case !o.wait && o.replace && !a.newAgent:
				s.say("Cluster %s is accepted and keeps its agent, for no other asks for its name.", a.cluster)
				return nil
			case !o.wait:
				s.say(`Cluster %s is accepted. "espalier status" shows when its agent has connected.`, a.cluster)
				return nil
			}
			err := s.await(ctx, func() (string, error) { return s.joinProgress(ctx, a) })
			if err == nil {
				s.say("Cluster %s has joined and is available.", a.cluster)
			}
			return err
		}))
	})
}

func (o acceptOptions) try(ctx context.Context, s *session, a *acceptance) (waitingFor string, err error) {
	name := a.cluster
	replaced := false
	err = s.editCluster(ctx, name, func(cluster *clusterv1.ManagedCluster) error {
		applicants, err := s.applicants(ctx, name)
		if err != nil {
			return err
		}
		chosen, err := o.choose(cluster, applicants)
		if err != nil {
			return err
		}
		a.newAgent = chosen != nil
		if a.newAgent {
			replaced = join.Claimed(cluster)
			join.Admit(cluster, chosen.csr, chosen.Agent)
		}
		cluster.Spec.HubAcceptsClient = true
		state.Denied.Remove(cluster)
		state.Accept.Write(cluster, cluster.ResourceVersion)
		return nil
	})
	if errors.As(err, new(unknownClusterError)) {
		err = notYetError(fmt.Sprintf(`no cluster has asked to join as %q: run "espalier join" on it and start its agent`, name))
	}
	if o.wait && errors.As(err, new(notYetError)) {
		return err.Error(), nil
	}
	if err == nil && replaced && o.wait {
		a.earlierHeartbeat, err = s.lastHeartbeat(ctx, name)
	}
	return "", err
}

func (s *session) lastHeartbeat(ctx context.Context, cluster string) (*metav1.MicroTime, error) {
	var lease coordinationv1.Lease
	err := s.Get(ctx, client.ObjectKey{Namespace: cluster, Name: ocm.ClusterLease}, &lease)
	return lease.Spec.RenewTime, client.IgnoreNotFound(err)
}

// newcomers are the applicants that would be a new agent for the cluster, by name.
func (o acceptOptions) newcomers(cluster *clusterv1.ManagedCluster, applicants []applicant) map[string]applicant {
	byAgent := map[string]applicant{}
	for _, a := range applicants {
		admitted := state.AdmittedRequest.Of(cluster) == string(a.csr.UID)
		if !admitted && !a.Continues(cluster) && (o.agent == "" || o.agent == a.Agent.Name) {
			byAgent[a.Agent.Name] = a
		}
	}
	return byAgent
}

// choose returns the applicant to admit, or nil if the cluster keeps its agent.
func (o acceptOptions) choose(cluster *clusterv1.ManagedCluster, applicants []applicant) (*applicant, error) {
	if cluster.DeletionTimestamp != nil {
		return nil, fmt.Errorf("cluster %q is being detached: let it join again when that is done", cluster.Name)
	}
	byAgent := o.newcomers(cluster, applicants)
	names := slices.Sorted(maps.Keys(byAgent))
	switch claimed := join.Claimed(cluster); {
	case claimed && len(names) == 0 && o.replace && o.agent == "" && (o.wait || !cluster.Spec.HubAcceptsClient):
		// Going on would report the earlier agent as the new one, or let it back in.
		return nil, notYetError(
			fmt.Sprintf(
				`no other agent asks for the name %q: run "espalier join" on the new cluster, or leave out --replace to keep the agent that it has`,
				cluster.Name,
			),
		)
	case claimed && len(names) == 0 && (o.agent == "" || o.agent == state.Agent.Of(cluster)):
		return nil, nil
	case claimed && !o.replace && !cluster.Spec.HubAcceptsClient && o.agent == "":
		return nil, nil // Undoing a denial does not depend on who else asks.
	case len(names) == 0:
		return nil, notYetError(
			fmt.Sprintf(`cluster %q has no valid request: its agent is not running, or its token has run out and it must join again with a new one`, cluster.Name),
		)
	case claimed && !o.replace:
		return nil, fmt.Errorf(
			"cluster %q has joined, and another agent (%s) asks for its name: add --replace to put that one in its place",
			cluster.Name,
			strings.Join(names, ", "),
		)
	case len(names) > 1:
		return nil, fmt.Errorf(
			"several agents ask to join as %q (%s): choose with --agent; each logs its name when it starts",
			cluster.Name,
			strings.Join(names, ", "),
		)
	}
	return new(byAgent[names[0]]), nil
}

// applicants returns the cluster's pending requests that the hub would approve, oldest first.
func (s *session) applicants(ctx context.Context, cluster string) ([]applicant, error) {
	var list certificatesv1.CertificateSigningRequestList
	if err := s.List(ctx, &list, client.MatchingLabels{clusterv1.ClusterNameLabelKey: cluster}); err != nil {
		return nil, fmt.Errorf("list certificate requests: %w", err)
	}
	slices.SortStableFunc(list.Items, func(a, b certificatesv1.CertificateSigningRequest) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	var applicants []applicant
	for i := range list.Items {
		csr := &list.Items[i]
		if state, _ := join.StateOf(csr); state != join.Pending || csr.Labels[addonv1beta1.AddonLabelKey] != "" {
			continue
		}
		var token *join.Token
		if name, byToken := join.TokenAccount(csr); byToken {
			var account corev1.ServiceAccount
			if err := s.Get(ctx, client.ObjectKey{Namespace: ocm.TokenNamespace, Name: name}, &account); err == nil {
				token = new(join.TokenOf(&account))
			} else if !apierrors.IsNotFound(err) {
				return nil, fmt.Errorf("read the token of request %s: %w", csr.Name, err)
			}
		}
		if request, err := join.Check(csr, token, time.Now()); err == nil {
			applicants = append(applicants, applicant{csr, request})
		}
	}
	return applicants, nil
}

// successorAwaitsCertificate is needed after a replacement, when the cluster's conditions may still speak of the earlier agent.
func (s *session) successorAwaitsCertificate(ctx context.Context, cluster *clusterv1.ManagedCluster) (bool, error) {
	if join.Successor(cluster) == "" {
		return false, nil
	}
	var list certificatesv1.CertificateSigningRequestList
	if err := s.List(ctx, &list, client.MatchingLabels{clusterv1.ClusterNameLabelKey: cluster.Name}); err != nil {
		return false, fmt.Errorf("list certificate requests: %w", err)
	}
	return slices.ContainsFunc(list.Items, func(csr certificatesv1.CertificateSigningRequest) bool {
		stage, _ := join.StateOf(&csr)
		return string(csr.UID) == state.AdmittedRequest.Of(cluster) && stage != join.Issued
	}), nil
}

func (s *session) joinProgress(ctx context.Context, a acceptance) (waitingFor string, err error) {
	name := a.cluster
	cluster, err := s.cluster(ctx, name)
	if err != nil {
		return "", err
	}
	condition := func(kind string) metav1.Condition {
		if c := meta.FindStatusCondition(cluster.Status.Conditions, kind); c != nil {
			return *c
		}
		return metav1.Condition{}
	}
	accepted := condition(clusterv1.ManagedClusterConditionHubAccepted)
	admitted := condition(fleet.ConditionAgentAdmitted)
	signing, err := s.successorAwaitsCertificate(ctx, cluster)
	switch {
	case err != nil:
		return "", err
	case admitted.Reason == join.ReasonNotIssued:
		return "", fmt.Errorf("cluster %q has not joined: %s", name, admitted.Message)
	case accepted.Reason == "Error":
		return name + ": " + accepted.Message, nil
	case accepted.Status != metav1.ConditionTrue:
		return "the hub has not acted on " + name + ": check that espalier-hub is running", nil
	case signing || admitted.Status == metav1.ConditionFalse:
		return "the certificate of " + name + " is not issued yet", nil
	case !ocm.Available(cluster):
		return "the agent of " + name + " has not reported yet", nil
	case a.earlierHeartbeat != nil:
		if latest, err := s.lastHeartbeat(ctx, name); err != nil || latest.Equal(a.earlierHeartbeat) {
			return "the new agent of " + name + " has not reported yet", err
		}
	}
	return "", nil
}
