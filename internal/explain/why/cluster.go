package why

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/protocol/caller"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// OfCluster diagnoses the cluster, and each of its add-ons as a part.
func (f *Facts) OfCluster() Report {
	r := Report{Cluster: f.Name, Deletions: f.deletionsOf("")}
	r.add(f.clusterChain()...)
	if f.Cluster != nil {
		for _, d := range r.Deletions {
			r.add(f.deletionLink(d))
		}
		for i := range f.ClusterBundles {
			r.add(f.clusterBundleLink(&f.ClusterBundles[i]))
		}
		r.warnOfDeletions()
		f.warnOfCluster(&r)
	}
	r.warnOfUnread(f.Unread)
	for _, name := range f.addOnNames() {
		r.Parts = append(r.Parts, f.OfAddOn(name))
	}
	return r.conclude()
}

// clusterChain ends at the first link that a cluster which has yet to join has not passed.
func (f *Facts) clusterChain() []Link {
	chain := []Link{f.hubLink()}
	if f.Cluster != nil && f.Cluster.DeletionTimestamp != nil {
		deleting := f.condition(clusterv1.ManagedClusterConditionDeleting)
		state := Waiting
		if !f.heard() {
			state = Broken
		}
		return append(
			chain,
			Link{
				StepRemoval,
				state,
				"the cluster is being detached, and " + cmp.Or(deleting.Message, "the hub has not acted on that yet"),
				f.Cluster.DeletionTimestamp.UTC(),
				[]Remedy{onHub("finish now, and leave its workloads", "espalier", "detach", f.Name, "--force")},
			},
		)
	}
	for _, next := range []func() Link{f.tokenLink, f.requestLink, f.acceptanceLink, f.heartbeatLink} {
		l := next()
		chain = append(chain, l)
		if l.State != OK && l.State != Unknown {
			break
		}
	}
	return chain
}

func (f *Facts) condition(kind string) observed {
	if f.Cluster == nil {
		return observed{}
	}
	return conditionOf(f.Cluster.Status.Conditions, kind)
}

// heard is false while what the cluster last reported may be outdated.
func (f *Facts) heard() bool {
	return f.Cluster != nil && f.Cluster.Spec.HubAcceptsClient && ocm.Available(f.Cluster) && !summary.Overdue(f.Cluster, f.Heartbeat, f.Now)
}

func (f *Facts) hubLink() Link {
	if f.Leader == nil {
		return Link{}
	}
	remedies := []Remedy{
		onHub("see why, unless you run it as a process of your own", "kubectl", "describe", "pods", "-n", ocm.HubNamespace, "-l", layout.LabelProgram+"="+layout.Hub),
		onHub("repair its installation, if init made its pods", "espalier", "init"),
	}
	switch running, last := held(f.Leader, f.Now); {
	case running:
		return link(StepHub, OK, layout.Hub+" is running")
	case last.IsZero():
		return link(StepHub, Broken, layout.Hub+" has not started yet", remedies...)
	default:
		return Link{StepHub, Broken, layout.Hub + " is not running, so nothing is delivered and every status is as it left it", last, remedies}
	}
}

func (f *Facts) rejoin() Remedy {
	return onHub("make a token, and run the join command that this prints on the cluster", "espalier", "token", "create", "--cluster", f.Name)
}

func askAgent() Remedy {
	return onCluster("see what holds up its agent", "espalier", "why")
}

// newestRequest is nil if the agent has none.
func (f *Facts) newestRequest() *certificatesv1.CertificateSigningRequest {
	requests := f.requestsOf("")
	if len(requests) == 0 {
		return nil
	}
	// A stranger's refused request does not hide one that stands.
	for i := range slices.Backward(requests) {
		if state, _ := join.StateOf(&requests[i]); state == join.Pending || state == join.Approved {
			return &requests[i]
		}
	}
	return &requests[len(requests)-1]
}

func (f *Facts) tokenLink() Link {
	if f.Cluster != nil && join.Claimed(f.Cluster) {
		return link(StepToken, OK, "it has joined, and needs none")
	}
	if unread := cmp.Or(f.Unread[StepToken], f.Unread[StepRequest]); unread != "" {
		return link(StepToken, Unknown, unread)
	}
	request := f.newestRequest()
	if request == nil {
		// clusteradm's account is always there, and says nothing of a token.
		for _, name := range []string{f.Name, ""} {
			if token := find(f.Tokens, func(t *join.Token) bool { return t.Cluster == name && t.Expires.After(f.Now) }); token != nil {
				return link(StepToken, OK, f.describe(*token))
			}
		}
		return link(StepToken, Broken, "no agent has asked to join, and no join token is valid for this name", f.rejoin())
	}
	account, byToken := join.TokenAccount(request)
	if !byToken {
		return link(StepToken, OK, "its agent asks as "+request.Spec.Username)
	}
	token := find(f.Tokens, func(t *join.Token) bool { return string(t.UID) == request.Spec.UID })
	if token == nil || token.Expired(f.Now) {
		return link(StepToken, Broken, fmt.Sprintf("the join token that its agent asked with (%s) has expired or was revoked", account), f.rejoin())
	}
	return link(StepToken, OK, f.describe(*token))
}

func (f *Facts) describe(token join.Token) string {
	if token.Expires.IsZero() {
		return "its agent asked with a token from clusteradm"
	}
	return fmt.Sprintf("token %s is valid for another %s", token.ID, span(token.Expires.Sub(f.Now)))
}

func (f *Facts) requestLink() Link {
	admitted := f.condition(fleet.ConditionAgentAdmitted)
	request := f.newestRequest()
	switch {
	case admitted.Reason == join.ReasonNotIssued:
		return admitted.link(
			StepRequest,
			Broken,
			onHub("see whether it is signed, once the hub has a signer", "kubectl", "get", "csr", "-l", clusterv1.ClusterNameLabelKey+"="+f.Name),
		)
	case admitted.isTrue() || f.condition(clusterv1.ManagedClusterConditionJoined).isTrue():
		return link(StepRequest, OK, "its agent has a certificate")
	case f.Unread[StepRequest] != "":
		return link(StepRequest, Unknown, f.Unread[StepRequest])
	case request == nil:
		return link(
			StepRequest,
			Broken,
			"no agent has asked for a certificate: the join command was not run, or the agent cannot reach the hub",
			askAgent(),
			f.rejoin(),
		)
	}
	state, cause := join.StateOf(request)
	requester, unidentified := caller.OfRequest(request)
	switch {
	case state == join.Refused:
		return Link{StepRequest, Broken, fmt.Sprintf("request %s was refused: %s", request.Name, cause.Message), cause.LastUpdateTime.UTC(), []Remedy{f.rejoin()}}
	case state == join.Approved:
		return link(StepRequest, Waiting, fmt.Sprintf("request %s is approved, and waits to be signed", request.Name))
	case state == join.Pending && unidentified == nil && !requester.FromSpoke():
		return link(StepRequest, Broken, fmt.Sprintf("request %s came from %s, without a join token", request.Name, request.Spec.Username),
			onHub("approve it, if you trust that user", "kubectl", "certificate", "approve", asName(request.Name)))
	}
	return link(StepRequest, OK, "its agent has made request "+request.Name)
}

func (f *Facts) acceptanceLink() Link {
	accepted := f.condition(clusterv1.ManagedClusterConditionHubAccepted)
	admitted := f.condition(fleet.ConditionAgentAdmitted)
	accept := onHub("let it in", "espalier", "accept", f.Name)
	switch {
	case f.Cluster == nil:
		return link(StepAcceptance, Broken, "the hub has no such cluster: it was detached, or its agent has stopped", askAgent(), f.rejoin())
	case !f.Cluster.Spec.HubAcceptsClient && accepted.isFalse():
		return accepted.link(StepAcceptance, Broken, accept)
	case !f.Cluster.Spec.HubAcceptsClient || admitted.Reason == "AwaitingAcceptance":
		return Link{StepAcceptance, Broken, "the cluster waits to be accepted", f.Cluster.CreationTimestamp.UTC(), []Remedy{accept}}
	case accepted.isFalse() && accepted.Reason == "Error":
		return accepted.link(StepAcceptance, Broken, onHub("see what stands in the way", "kubectl", "describe", "namespace", f.Name))
	case !accepted.isTrue():
		return link(StepAcceptance, Waiting, "it is accepted, and the hub has not acted on that yet")
	}
	return link(StepAcceptance, OK, accepted.Message)
}

func (f *Facts) heartbeatLink() Link {
	available := f.condition(clusterv1.ManagedClusterConditionAvailable)
	last := "the last was " + span(f.Now.Sub(f.Heartbeat)) + " ago"
	switch {
	case available.Type == "":
		return link(StepHeartbeat, Waiting, "its agent has not reported yet", askAgent())
	case ocm.Lost(f.Cluster):
		l := available.link(StepHeartbeat, Broken, askAgent())
		if !f.Heartbeat.IsZero() {
			l.Since = f.Heartbeat
		}
		if f.condition(fleet.ConditionIdentityConflict).isTrue() {
			l.Message += "; another agent asks for its name"
			l.Remedies = append(l.Remedies, f.replace())
		}
		return l
	case summary.Overdue(f.Cluster, f.Heartbeat, f.Now):
		return Link{StepHeartbeat, Broken, "its heartbeat is overdue; " + last, f.Heartbeat, []Remedy{askAgent()}}
	case available.isFalse():
		return available.link(StepHeartbeat, Broken, onCluster("see which check of its API server fails", "kubectl", "get", "--raw", "/livez?verbose"))
	case f.Heartbeat.IsZero():
		return link(StepHeartbeat, OK, "the hub hears it")
	}
	return link(StepHeartbeat, OK, last)
}

func (f *Facts) replace() Remedy {
	return onHub("put the new agent in place of the current one", "espalier", "accept", f.Name, "--replace")
}

func (f *Facts) warnOfCluster(r *Report) {
	f.warnOfDoubts(r)
	if conflict := f.condition(fleet.ConditionIdentityConflict); conflict.Reason == fleet.ReasonClonedAgent {
		r.warn(conflict.Message, onCluster("take the copy off this hub; its workloads stay", "espalier", "unjoin"))
	} else if conflict.isTrue() {
		r.warn(conflict.Message, f.replace())
	}
	f.warnOfKey(r)
	r.warn(f.condition(ocm.ConditionCertificateRotated).complaint(), askAgent())
	r.warn(f.condition(clusterv1.ManagedClusterConditionClockSynced).complaint())
}

func (f *Facts) warnOfKey(r *Report) {
	r.warn(f.condition(fleet.ConditionSealingKeyTrusted).complaint(), onHub("trust the new key, if you know why it changed", "espalier", "rekey", f.Name))
}

func (r *Report) warnOfUnread(unread map[Step]string) {
	for _, step := range slices.Sorted(maps.Keys(unread)) {
		r.warn(fmt.Sprintf("this may be incomplete at the step %s: %s", step, unread[step]))
	}
}
