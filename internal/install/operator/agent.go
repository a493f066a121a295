package operator

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// ExternalAgent is all that an agent needs on its cluster if it runs elsewhere.
func ExternalAgent() ([]*unstructured.Unstructured, error) {
	objects, err := Load("crds/agent", AgentSharedCRDs, "agent")
	label(objects, layout.Agent)
	return objects, err
}

// AgentPods is all that an agent in pods consists of, but for the settings of its join.
func AgentPods(klusterlet *operatorv1.Klusterlet, around Surroundings) ([]*unstructured.Unstructured, error) {
	folders := []string{"crds/agent", AgentSharedCRDs, "crds/agent-operator", "agent", "agent-operator", "agent-pod"}
	if around.Unmanaged {
		folders = []string{"crds/agent", AgentSharedCRDs, "agent", "agent-pod"}
	}
	objects, err := Load(folders...)
	if err != nil {
		return nil, err
	}
	p, err := agentPod(klusterlet)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if onHostNetwork(klusterlet) && object.GetKind() == KindNamespace && object.GetName() == ocm.AgentNamespace {
			object.SetLabels(map[string]string{"pod-security.kubernetes.io/enforce": "privileged"})
		}
	}
	objects, err = p.applyTo(objects, around)
	label(objects, layout.Agent)
	return objects, err
}

func onHostNetwork(klusterlet *operatorv1.Klusterlet) bool {
	return state.HostNetwork.IsSet(klusterlet)
}

// taintsBeforeNetwork are what the nodes of a cluster may have until its first add-ons run.
var taintsBeforeNetwork = []string{
	corev1.TaintNodeNotReady, corev1.TaintNodeNetworkUnavailable, "node.cloudprovider.kubernetes.io/uninitialized",
	"node-role.kubernetes.io/control-plane", "node.cilium.io/agent-not-ready",
}

func agentPod(klusterlet *operatorv1.Klusterlet) (pod, error) {
	spec := klusterlet.Spec
	p := pod{image: spec.ImagePullSpec, annotations: klusterlet.Annotations, placement: spec.NodePlacement, resources: spec.ResourceRequirement}
	p.args = agentArgs(spec)
	var env []corev1.EnvVar
	if address := state.APIServer.Of(klusterlet); address != "" {
		server, err := url.Parse(address)
		if err != nil || server.Scheme != "https" || server.Hostname() == "" || server.User != nil || len(server.Path) > 1 {
			return p, fmt.Errorf(
				"the address of the cluster's API server (--cluster-apiserver, or the annotation %s) must look like https://HOST:PORT",
				state.APIServer.Name,
			)
		}
		env = []corev1.EnvVar{{Name: "KUBERNETES_SERVICE_HOST", Value: server.Hostname()}, {Name: "KUBERNETES_SERVICE_PORT", Value: cmp.Or(server.Port(), "443")}}
	}
	p.adjust = func(pod *corev1.PodSpec) {
		pod.PriorityClassName = spec.PriorityClassName
		pod.Containers[0].Env = append(pod.Containers[0].Env, env...)
		if alias := spec.HubApiServerHostAlias; alias != nil {
			pod.HostAliases = []corev1.HostAlias{{IP: alias.IP, Hostnames: []string{alias.Hostname}}}
		}
		if onHostNetwork(klusterlet) {
			// The cluster's DNS needs the pod network too.
			pod.HostNetwork = true
			pod.DNSPolicy = corev1.DNSDefault
			pod.Tolerations = slices.Clone(pod.Tolerations)
			for _, key := range taintsBeforeNetwork {
				pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists})
			}
		}
	}
	return p, nil
}

// KeepAgent reconciles the Klusterlet of the cluster that has joined under that name, until ctx ends.
func KeepAgent(ctx context.Context, config *rest.Config, cluster string) error {
	return keep(ctx, config, side{
		program: layout.Agent, namespace: ocm.AgentNamespace, resource: "klusterlets", report: layout.StatusConfigMap,
		objects: func(owner *unstructured.Unstructured, around Surroundings) ([]*unstructured.Unstructured, error) {
			klusterlet, err := manifest.Typed[operatorv1.Klusterlet](owner)
			if err != nil {
				return nil, err
			}
			return AgentPods(klusterlet, around)
		},
		conditions: func(p pass) []metav1.Condition {
			return append(agentSpec(cluster).conditions(p.owner), agentConditions(p)...)
		},
	})
}

func agentConditions(p pass) []metav1.Condition {
	applied := condition.True(operatorv1.ConditionKlusterletApplied, operatorv1.ReasonKlusterletApplied, "the agent's objects are as they should be")
	if p.err != nil {
		applied = condition.False(applied.Type, operatorv1.ReasonKlusterletApplyFailed, p.err.Error())
		if p.failed != nil && p.failed.GetKind() == KindCRD {
			applied.Reason = operatorv1.ReasonKlusterletCRDApplyFailed
		}
	}
	available := condition.True(operatorv1.ConditionKlusterletAvailable, operatorv1.ReasonKlusterletAvailable, "an agent pod is available")
	if p.rollout.Available == 0 {
		available = condition.False(available.Type, operatorv1.ReasonKlusterletNoAvailablePods, p.rollout.String())
	}
	return []metav1.Condition{
		applied,
		available,
		hubConnection(p.report[layout.StatusReason], p.report[layout.StatusMessage]),
		p.progressing(layout.ReasonAgentRolling, layout.ReasonAgentUpToDate),
		p.rollout.degraded(
			operatorv1.ConditionRegistrationDesiredDegraded,
			operatorv1.ReasonKlusterletUnavailablePods,
			operatorv1.ReasonKlusterletDeploymentsFunctional,
		),
		p.rollout.degraded(operatorv1.ConditionWorkDesiredDegraded, operatorv1.ReasonKlusterletUnavailablePods, operatorv1.ReasonKlusterletDeploymentsFunctional),
	}
}

// hubConnection repeats the agent's own report, which follows every change of its Secrets.
func hubConnection(reason, message string) metav1.Condition {
	switch reason {
	case layout.ReasonConnected:
		return condition.False(operatorv1.ConditionHubConnectionDegraded, operatorv1.ReasonHubConnectionFunctional, message)
	case layout.ReasonAwaitingAcceptance:
		// Tools that join clusters wait for OCM's words for this state before they accept one.
		reason = "BootstrapSecretFunctional," + operatorv1.ReasonHubKubeConfigSecretMissing
	}
	return condition.True(operatorv1.ConditionHubConnectionDegraded, cmp.Or(reason, "Connecting"), cmp.Or(message, "the agent has not reported yet"))
}
