package why

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/podcause"
)

// ErrNoAgent is for a cluster on which no agent is installed.
var ErrNoAgent = errors.New("no agent is installed")

// AgentFacts are what a managed cluster holds about its agent. The hub is not
// called from here: what the user's machine can reach says nothing of the cluster.
type AgentFacts struct {
	Now     time.Time
	Cluster string
	// Lease is empty before the agent's first start, and nil if it may not be read.
	Lease *coordinationv1.Lease
	Pods  []corev1.Pod
	// Reason, Message and Since are the agent's own report.
	Reason, Message string
	Since           time.Time
	// Expires is zero without a certificate.
	Expires time.Time
	Unread  map[Step]string
}

// OfAgent reports on the connection of the cluster's own agent, or gives ErrNoAgent.
func (s Source) OfAgent(ctx context.Context) (Report, error) {
	f := AgentFacts{Lease: &coordinationv1.Lease{}, Unread: map[Step]string{}}
	r := &reading{from: s, unread: f.Unread}
	var settings, status corev1.ConfigMap
	var credential corev1.Secret
	var pods corev1.PodList
	if !r.get(ctx, "", ocm.AgentNamespace, layout.Agent, &settings) {
		return Report{}, cmp.Or(r.err, ErrNoAgent)
	}
	r.get(ctx, "", ocm.AgentNamespace, layout.StatusConfigMap, &status)
	r.get(ctx, StepCredential, ocm.AgentNamespace, ocm.CredentialSecret, &credential)
	r.get(ctx, StepAgent, ocm.AgentNamespace, layout.Agent, f.Lease)
	if f.Unread[StepAgent] != "" {
		f.Lease = nil
	}
	r.list(ctx, StepAgent, &pods, client.InNamespace(ocm.AgentNamespace), client.MatchingLabels{layout.LabelProgram: layout.Agent})
	if r.err != nil {
		return Report{}, fmt.Errorf("read what the cluster knows of its agent: %w", r.err)
	}
	f.Now = s.Now()
	f.Cluster = settings.Data[ocm.ClusterNameKey]
	f.Pods = pods.Items
	f.Reason = status.Data[layout.StatusReason]
	f.Message = status.Data[layout.StatusMessage]
	f.Since, _ = time.Parse(time.RFC3339, status.Data[layout.StatusSince])
	if chain, err := cert.ParseCertsPEM(credential.Data[corev1.TLSCertKey]); err == nil {
		f.Expires = chain[0].NotAfter
	}
	report := f.Report()
	report.aim(OnCluster, s.Flags)
	return report, nil
}

// Report diagnoses the agent's connection.
func (f AgentFacts) Report() Report {
	r := Report{Cluster: f.Cluster}
	agent := f.agentLink()
	connection := f.connectionLink()
	if agent.State == Broken && f.Reason != "" {
		connection = link(connection.Step, Unknown, "last known: "+f.Message)
	}
	r.add(agent, connection, f.certificateLink())
	if cause := podcause.Of(f.Pods, f.Now); cause != nil && agent.State == OK {
		r.warn("another of the agent's pods does not run: "+cause.String(), describeAgent())
	}
	r.warnOfUnread(f.Unread)
	return r.conclude()
}

func describeAgent() Remedy {
	return onCluster("see its pods and their events", "kubectl", "describe", "pods", "-n", ocm.AgentNamespace, "-l", layout.LabelProgram+"="+layout.Agent)
}

func agentLog() Remedy {
	return onCluster("read the agent's log, if it runs as a pod", "kubectl", "logs", "deployment/"+layout.Agent, "-n", ocm.AgentNamespace)
}

func (f AgentFacts) agentLink() Link {
	if f.Lease == nil {
		return link(StepAgent, Unknown, f.Unread[StepAgent])
	}
	running, last := held(f.Lease, f.Now)
	l := Link{Step: StepAgent, State: Broken, Message: layout.Agent + " is not running", Since: last}
	switch cause := podcause.Of(f.Pods, f.Now); {
	case running:
		return link(StepAgent, OK, layout.Agent+" is running")
	case cause != nil && cause.Reason == podcause.ReasonImagePull:
		l.Message = l.Message + ": " + cause.String()
		l.Remedies = []Remedy{onCluster("give it an image that can be pulled, unless Helm or GitOps installs it", "espalier", "join", "--image", "IMAGE")}
	case cause != nil:
		l.Message = l.Message + ": " + cause.String()
		l.Remedies = []Remedy{agentLog(), describeAgent()}
	case len(f.Pods) > 0 && last.IsZero():
		return link(StepAgent, Waiting, layout.Agent+" is starting", describeAgent())
	case len(f.Pods) > 0:
		l.Remedies = []Remedy{agentLog(), describeAgent()}
	default:
		l.Message += ", and has no pod here: if it is hosted, look on that cluster; if it is a process of your own, start it with the command that join printed"
		l.Remedies = []Remedy{onCluster("repair its installation, if join made its pod here", "espalier", "join")}
	}
	return l
}

func (f AgentFacts) connectionLink() Link {
	name := asName(f.Cluster)
	rejoin := func(purpose string, flags ...string) Remedy {
		return onHub(
			purpose+", and run the join command that this prints on the cluster",
			append([]string{"espalier", "token", "create", "--cluster", name}, flags...)...)
	}
	askHub := onHub("see what the hub says", "espalier", "why", name)
	l := Link{Step: StepConnection, State: Broken, Message: f.Message, Since: f.Since}
	switch f.Reason {
	case "":
		return link(StepConnection, Waiting, "the agent has not reported yet")
	case layout.ReasonConnected:
		return link(StepConnection, OK, f.Message)
	case "Connecting":
		l.State = Waiting
	case hublink.ReasonUnreachable, hublink.ReasonNotKubernetes:
		l.Remedies = []Remedy{rejoin("if the address is wrong, name one that the cluster can reach", "--hub-apiserver", "https://HOST:PORT")}
	case hublink.ReasonUntrusted:
		l.Remedies = []Remedy{rejoin("get the hub's present CA")}
	case hublink.ReasonRejected, "BootstrapSecretUnusable":
		l.Step = StepToken
		l.Remedies = []Remedy{rejoin("make a token")}
	case hublink.ReasonForbidden:
		l.Step = StepAcceptance
		l.Remedies = []Remedy{askHub, rejoin("if it was detached or its token revoked, make a token")}
	case layout.ReasonRefused:
		l.Step = StepRequest
		l.Remedies = []Remedy{rejoin("make a token")}
	case "RequestPending", "AwaitingCertificate":
		l.Step = StepRequest
		l.State = Waiting
		l.Remedies = []Remedy{askHub}
	case join.ReasonNotIssued:
		l.Step = StepRequest
		l.Remedies = []Remedy{askHub}
	case "NameInUse":
		l.Step = StepAcceptance
		l.Remedies = []Remedy{onHub("put this cluster in place of the other", "espalier", "accept", name, "--replace")}
	case layout.ReasonAwaitingAcceptance, "NotAccepted":
		l.Step = StepAcceptance
		l.Remedies = []Remedy{onHub("let it in", "espalier", "accept", name)}
	default:
		l.Remedies = []Remedy{agentLog(), askHub}
	}
	return l
}

func (f AgentFacts) certificateLink() Link {
	switch {
	case f.Expires.IsZero():
		return Link{}
	case f.Expires.After(f.Now):
		return link(StepCredential, OK, "its certificate is valid for another "+span(f.Expires.Sub(f.Now)))
	}
	return Link{StepCredential, Waiting, "its certificate has expired, and the agent must ask again with a valid token", f.Expires, nil}
}
