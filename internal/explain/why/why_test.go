package why

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	certificatesv1 "k8s.io/api/certificates/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	clusterv1beta1 "open-cluster-management.io/api/cluster/v1beta1"
	clusterv1beta2 "open-cluster-management.io/api/cluster/v1beta2"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/espalier-fleet/espalier/internal/fleet/summary"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/test/nonempty"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func parse[T any](text string) (object T) {
	if err := yaml.UnmarshalStrict([]byte(text), &object); err != nil {
		panic(err)
	}
	return object
}

func lease(age time.Duration) *coordinationv1.Lease {
	return &coordinationv1.Lease{Spec: coordinationv1.LeaseSpec{HolderIdentity: new("one"), RenewTime: new(metav1.NewMicroTime(now.Add(-age)))}}
}

func revisionOf(hash string) string {
	return `{"stored":true,"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"web-v1","specHash":"` + hash + `"}]}`
}

// healthy is the cluster "edge" with the add-on "web", and nothing wrong.
func healthy() *Facts {
	f := &Facts{
		Now: now, Leader: lease(time.Second), Name: "edge", Heartbeat: now.Add(-time.Second),
		Cluster: new(parse[clusterv1.ManagedCluster](`{metadata: {name: edge, labels: {env: dev}}, spec: {hubAcceptsClient: true, leaseDurationSeconds: 10}}`)),
		AddOns:  parse[[]addonv1beta1.ManagedClusterAddOn](`[{metadata: {namespace: edge, name: web}}]`),
		CMAs: parse[[]addonv1beta1.ClusterManagementAddOn](
			`[{metadata: {name: web}, spec: {defaultConfigs: [{group: addon.open-cluster-management.io, resource: addontemplates, name: web-v1}]}}]`),
		Works: parse[[]workv1.ManifestWork](`[{metadata: {name: addon-web-deploy-0, labels: {open-cluster-management.io/addon-name: web}},
 status: {conditions: [{type: Applied, status: "True"}], resourceStatus: {manifests: [{resourceMeta: {kind: Deployment, namespace: shop, name: web}}]}}}]`),
	}
	f.AddOns[0].Annotations = map[string]string{state.AdmittedRevision.Name: revisionOf("new")}
	cluster(
		condition.True("HubAcceptedManagedCluster", "", ""),
		condition.True("ManagedClusterJoined", "", ""),
		condition.True(clusterv1.ManagedClusterConditionAvailable, "", ""),
	)(
		f,
	)
	addOn(
		condition.True("Configured", "", ""),
		condition.True("ManifestApplied", "", ""),
		condition.True("Available", "", "it serves"),
		condition.False("Progressing", "Completed", ""),
	)(
		f,
	)
	return f
}

type change func(*Facts)

func all(changes ...change) change {
	return func(f *Facts) {
		for _, c := range changes {
			c(f)
		}
	}
}

func cluster(conditions ...metav1.Condition) change {
	return func(f *Facts) { condition.Set(&f.Cluster.Status.Conditions, 0, conditions...) }
}

func addOn(conditions ...metav1.Condition) change {
	return func(f *Facts) { condition.Set(&f.AddOns[0].Status.Conditions, 0, conditions...) }
}

func manifest(c metav1.Condition) change {
	return func(f *Facts) { meta.SetStatusCondition(&f.Works[0].Status.ResourceStatus.Manifests[0].Conditions, c) }
}

func fault(kind, cause, message string) change {
	return addOn(condition.False(kind, cause, message), condition.True("Degraded", cause, message), condition.False("Progressing", "Failed", message))
}

func heldBy(r reason.Reason, message string) change {
	return addOn(condition.False("Configured", "ConfigurationsNotConfigured", message), condition.True(fleet.ConditionRevisionHeld, r, message))
}

// about has the hub name an object as the cause.
func about(group, resource, namespace, name string) change {
	return func(f *Facts) {
		f.AddOns[0].Status.RelatedObjects = []addonv1beta1.ObjectReference{{Group: group, Resource: resource, Namespace: namespace, Name: name}}
	}
}

func upgraded(f *Facts) {
	f.AddOns[0].Annotations[state.LastGoodRevision.Name] = revisionOf("old")
}
func absent(f *Facts) {
	f.AddOns = nil
	f.Works = nil
}

// asking is a cluster that has made its request with a token that is valid.
func asking(f *Facts) {
	f.Cluster.Spec.HubAcceptsClient = false
	f.Cluster.Status.Conditions = nil
	f.Tokens = []join.Token{{ID: "abc", UID: "u", Cluster: "edge", Expires: now.Add(time.Hour)}}
	f.Requests = parse[[]certificatesv1.CertificateSigningRequest](
		`[{metadata: {name: edge-x}, spec: {uid: u, username: "system:serviceaccount:open-cluster-management:agent-registration-bootstrap-abc"}}]`,
	)
}

// placed lets the Placement ops/p install the add-on, from the set "east", which has the cluster.
func placed(spec string, selected ...string) change {
	return all(absent, func(f *Facts) {
		f.Cluster.Labels[clusterv1beta2.ClusterSetLabel] = "east"
		f.CMAs[0].Spec.InstallStrategy = parse[addonv1beta1.InstallStrategy](`{type: Placements, placements: [{namespace: ops, name: p}]}`)
		f.Placements = map[client.ObjectKey]Placement{{Namespace: "ops", Name: "p"}: {
			Object: new(parse[clusterv1beta1.Placement](`{metadata: {namespace: ops, name: p}, spec: {` + spec + `}}`)),
			Bound:  parse[[]clusterv1beta2.ManagedClusterSet](`[{metadata: {name: east}}]`), Selected: selected,
		}}
	})
}

func clusterBundle(spec, status string) change {
	return func(f *Facts) {
		f.ClusterBundles = parse[[]fleet.ClusterBundle](
			`[{metadata: {namespace: edge, name: base, annotations: {fleet.espalier.dev/owner: Bundle/ops/base}}, spec: {` + spec + `}, status: {` + status + `}}]`,
		)
		f.Bundles = parse[[]fleet.Bundle](
			`[{metadata: {namespace: ops, name: base}, spec: {placementRef: {name: p}, releases: [{name: next, addons: [{name: web}]}]}}]`,
		)
	}
}

// check compares a cause with "STEP STATE", and with parts of its message or commands.
func check(t *testing.T, r Report, want string, parts ...string) {
	t.Helper()
	got := string(r.State)
	text := ""
	if r.Cause != nil {
		got = fmt.Sprint(r.Cause.Step, " ", r.State)
		text = r.Cause.Message
		for _, remedy := range r.Cause.Remedies {
			text += "\n" + remedy.Command + "\n"
		}
	}
	if got != want || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) }) {
		t.Errorf("got %s: %s\nwant %s with %q\nchain: %+v", got, text, want, parts, r.Chain)
	}
}

func TestTheCauseOfAnAddOn(t *testing.T) {
	const editTemplate, rollBack = "\nkubectl edit addontemplate web-v1\n", "\nespalier addon rollback web\n"
	pull := all(
		manifest(condition.False("PodsRunning", "ImagePullBackOff", "pod web-1: not found")),
		addOn(condition.True("Progressing", "Progressing", "0 of 1")),
	)
	lost := cluster(condition.Unknown(clusterv1.ManagedClusterConditionAvailable, "", "no heartbeat for 30s"))
	noRole := all(
		fault("RegistrationApplied", "SetPermissionFailed", "ClusterRole reader does not exist on the hub: create it"),
		about(rbacv1.GroupName, "clusterroles", "", "reader"),
	)
	predicate := func(selector string) string { return `predicates: [{requiredClusterSelector: {` + selector + `}}]` }
	for _, tc := range []struct {
		name   string
		change change
		want   string
		parts  []string
	}{
		{"nothing is wrong", all(), "OK", nil},
		{"a hub that is down comes before all that it reported", all(pull, func(f *Facts) { f.Leader = lease(time.Minute) }), "hub Broken", []string{"not running"}},
		{"a hub that gave up its lease is down at once", func(f *Facts) { f.Leader.Spec.HolderIdentity = new("") }, "hub Broken", nil},
		{"another hub program is not judged", func(f *Facts) { f.Leader = nil }, "OK", nil},

		{"a token that ran out before acceptance", all(asking, func(f *Facts) { f.Tokens[0].Expires = now }), "token Broken", []string{"expired", "espalier token create --cluster edge\n"}},
		{"a token that cannot be read is not blamed", all(asking, func(f *Facts) {
			f.Tokens = nil
			f.Unread = map[Step]string{StepToken: "forbidden"}
		}), "acceptance Broken", nil},
		{"a token that nobody has used", all(asking, func(f *Facts) {
			f.Cluster = nil
			f.Requests = nil
		}), "request Broken", []string{"no agent has asked", "\nespalier why\n"}},
		{"clusteradm's account is no token", all(asking, func(f *Facts) {
			f.Requests = nil
			f.Tokens = []join.Token{{}}
		}), "token Broken", []string{"no join token is valid"}},
		{"a refused request", all(asking, func(f *Facts) {
			f.Requests[0].Status.Conditions = []certificatesv1.CertificateSigningRequestCondition{{Type: "Denied", Status: "True", Message: "it is for another cluster"}}
		}), "request Broken", []string{"for another cluster"}},
		{"a request without a token", all(asking, func(f *Facts) { f.Requests[0].Spec.Username = "eve" }), "request Broken", []string{"kubectl certificate approve edge-x"}},
		{"a hub without a signer", cluster(condition.False("AgentAdmitted", join.ReasonNotIssued, "nothing signs")), "request Broken", []string{"nothing signs"}},
		{"a cluster that nobody has accepted", asking, "acceptance Broken", []string{"\nespalier accept edge\n"}},
		{"a denied cluster", all(cluster(condition.False("HubAcceptedManagedCluster", "HubClusterAdminDenied", "denies")), func(f *Facts) { f.Cluster.Spec.HubAcceptsClient = false }), "acceptance Broken", []string{"denies", "espalier accept edge"}},
		{"silence comes before what was last heard", all(pull, lost), "heartbeat Broken", []string{"no heartbeat", "\nespalier why\n"}},
		{"silence counts before the hub marks it", func(f *Facts) { f.Heartbeat = now.Add(-time.Minute) }, "heartbeat Broken", []string{"overdue"}},
		{"a detach that has no agent to finish it", all(lost, func(f *Facts) { f.Cluster.DeletionTimestamp = new(metav1.NewTime(now)) }), "removal Broken", []string{"espalier detach edge --force"}},

		{"nobody enabled it", absent, "placement Absent", []string{"nobody", "\nespalier addon enable web edge\n"}},
		{"a cluster that is not accepted has that for its cause", all(placed(""), asking), "acceptance Broken", nil},
		{"it is selected and on its way", placed("", "edge"), "placement Waiting", nil},
		{"its Placement is missing", all(placed(""), func(f *Facts) { f.Placements = nil }), "placement Absent", []string{"ops/p does not exist"}},
		{"no set is bound", placed("clusterSets: [west]"), "placement Absent", []string{"is bound"}},
		{"it is in another set", all(placed(""), func(f *Facts) { f.Cluster.Labels = nil }), "placement Absent", []string{"sets east", "managedcluster edge cluster.open-cluster-management.io/clusterset=east\n"}},
		{"a label differs", placed(predicate(`labelSelector: {matchLabels: {env: prod}}`)), "placement Absent", []string{`label env=prod (the cluster has "dev")`, "kubectl label --overwrite managedcluster edge env=prod\n"}},
		{"a label rules it out", placed(predicate(`labelSelector: {matchExpressions: [{key: env, operator: DoesNotExist}]}`)), "placement Absent", []string{"edge env-\n"}},
		{"a claim is missing", placed(predicate(`claimSelector: {matchExpressions: [{key: gpu, operator: Exists}]}`)), "placement Absent", []string{"claim gpu (the cluster has none)"}},
		{"an expression is all that is left", placed(predicate(`celSelector: {celExpressions: ["1 > 2"]}`)), "placement Absent", []string{"1 > 2"}},
		{"a taint is not tolerated", all(placed(""), func(f *Facts) { f.Cluster.Spec.Taints = []clusterv1.Taint{{Key: "drain", Effect: "NoSelect"}} }), "placement Absent", []string{"drain:NoSelect"}},
		{"one matching predicate is enough, and the seats are taken", placed(`numberOfClusters: 1, predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {env: prod}}}}, {}]`, "other"), "placement Absent", []string{"1 seats"}},

		{"it waits for its turn", heldBy(reason.WaitingForTurn, "waits for its turn in the rollout of revision 1"), "rollout Waiting", nil},
		{"a halt names the cluster that failed", all(heldBy(reason.Halted, "the rollout of revision 1 has halted"), func(f *Facts) {
			other := healthy()
			fault("ManifestApplied", "AddonManifestAppliedFailed", "a bad port")(other)
			other.AddOns[0].Namespace = "canary"
			f.Elsewhere = other.AddOns
		}), "rollout Broken", []string{"on canary: a bad port", "espalier why canary/web", rollBack}},
		{"a revision that was rolled back", heldBy(reason.RolledBack, "revision 1 was rolled back, and is not tried again"), "rollout Broken", []string{"fleet.espalier.dev/rejected-"}},
		{"the remedy for a rollback names the config that failed", all(heldBy(reason.RolledBack, ""), about(addonv1beta1.GroupName, "addondeploymentconfigs", "edge", "own")), "rollout Broken", []string{"\nkubectl edit addondeploymentconfig own -n edge\n"}},
		{"a wait of a later release is shown as it is", heldBy("Closed", "it opens at night"), "rollout Waiting", []string{"it opens at night"}},
		{"a revision that cannot be read", func(f *Facts) { f.AddOns[0].Annotations[state.AdmittedRevision.Name] = "{" }, "rollout Broken", []string{"cannot be read"}},

		{"a work that went back is no bad manifest, whatever the snapshot says of it", all(pull, upgraded, func(f *Facts) {
			meta.SetStatusCondition(&f.Works[0].Status.Conditions, condition.Unknown("Applied", "HubWentBack", "the hub has forgotten"))
		}), "work Broken", []string{"has forgotten", "-n edge -l open-cluster-management.io/addon-name=web fleet.espalier.dev/confirmed=2026-01-01T12:00:00Z\n"}},

		{"a paused bundle", all(absent, clusterBundle("paused: true", `addons: [{name: web, phase: Waiting, message: paused}]`)), "bundle Broken", []string{`-p '{"spec":{"paused":false}}'`}},
		{"a pause holds up no member that is ready", clusterBundle("paused: true", `addons: [{name: web, phase: Ready}]`), "OK", nil},
		{"a skipped member", all(absent, clusterBundle("", `addons: [{name: web, phase: Skipped}]`)), "bundle Absent", []string{"kubectl edit clusterbundle base -n edge"}},
		{"a member with another owner", clusterBundle("", `addons: [{name: web, phase: Conflict, message: its owner is a person}]`), "bundle Broken", []string{"adoptable=true"}},
		{"a release that lacks it", all(absent, clusterBundle("", `release: old, conditions: [{type: Ready, status: "True"}]`)), "placement Absent", []string{"release old of the bundle base"}},
		{"no release for its version", all(absent, clusterBundle("", `conditions: [{type: Ready, status: "False", message: no release for 1.99}, {type: Stalled, status: "True"}]`)), "bundle Broken", []string{"1.99", "kubectl edit bundles.fleet.espalier.dev base -n ops"}},
		{"a member's own failure is not the bundle's", all(noRole, clusterBundle("", `addons: [{name: web, phase: Failed, message: x}], conditions: [{type: Ready, status: "False", reason: MemberFailed, message: "web: x"}, {type: Stalled, status: "True"}]`)), "credential Broken", nil},
		{"members that wait for each other end the search", all(absent, clusterBundle("", `addons: [{name: web, phase: Waiting, waitsFor: db}, {name: db, phase: Waiting, waitsFor: web}]`)), "bundle Waiting", nil},

		{"its ClusterManagementAddOn is gone", func(f *Facts) { f.CMAs = nil }, "config Broken", []string{"ClusterManagementAddOn web does not exist"}},
		{"a missing template leads to the object that names it", all(fault("Configured", "ConfigNotFound", "no template"), heldBy(reason.ConfigNotFound, "no template"), about(addonv1beta1.GroupName, "addontemplates", "", "web-v1")), "config Broken", []string{"kubectl apply", "kubectl edit clustermanagementaddon web"}},
		{"missing values", fault("ManifestApplied", "ReferenceNotFound", "Secret ops/values does not exist"), "config Broken", []string{"Secret ops/values"}},
		{"a chart that is being fetched", heldBy(reason.ChartPending, "waits for the hub to fetch the chart"), "config Waiting", nil},
		{"a failed render", fault("ManifestApplied", "ManifestWorkApplyFailed", "cannot render"), "render Broken", []string{editTemplate, "espalier addon render web --cluster edge"}},
		{"a mended render is no cause while the agent has yet to report", all(addOn(condition.False("ManifestApplied", reason.WaitingForAgent, ""), condition.True("Progressing", "", "")), func(f *Facts) { f.Works[0].Generation++ }), "work Waiting", nil},
		{"a refused manifest", manifest(condition.False("Applied", "", `unknown field "comand"`)), "work Broken", []string{`Deployment shop/web: unknown field "comand"`, editTemplate}},
		{"a refusal of an earlier generation is over", all(manifest(condition.False("Applied", "", "")), func(f *Facts) { f.Works[0].Generation++ }), "work Waiting", nil},
		{"another writer", manifest(condition.False("Applied", "ConflictWithAnotherWriter", "")), "work Broken", []string{"kubectl get deployment/web -n shop -o yaml --show-managed-fields"}},
		{"a failed hook", fault("ManifestApplied", "HookFailed", "its hook has failed"), "work Broken", []string{"hook has failed"}},
		{"an image that cannot be pulled", pull, "workload Broken", []string{"Deployment shop/web: pod web-1: not found", editTemplate}},
		{"an upgrade can be rolled back", all(pull, upgraded), "workload Broken", []string{rollBack}},
		{"a hook's pod says why it waits", all(pull, addOn(condition.False("ManifestApplied", reason.HookPending, "waits for its pre-install hooks"), condition.True("Progressing", "", "waits for its pre-install hooks"))), "workload Broken", []string{"not found"}},
		{"a crash", manifest(condition.False("PodsRunning", "CrashLoopBackOff", "")), "workload Broken", []string{"kubectl logs deployment/web -n shop"}},
		{"pods that are starting", addOn(condition.True("Progressing", "", "0 of 1")), "workload Waiting", []string{"0 of 1"}},
		{"a missing role, though the pods run", noRole, "credential Broken", []string{"kubectl create clusterrole reader --verb"}},
		{"a missing credential outranks the pod that waits for it", all(manifest(condition.False("PodsRunning", "NotReady", "")), addOn(condition.False("ClusterCertificateRotated", "", "denied")), func(f *Facts) {
			f.AddOns[0].Status.Registrations = []addonv1beta1.RegistrationConfig{{}}
		}), "credential Broken", []string{"denied"}},
		{"a gardenlet without a heartbeat", addOn(condition.True("GardenletDeployed", "", ""), condition.Unknown("GardenletReady", "", "silent"), condition.Unknown("Available", "", "silent")), "garden Broken", []string{"silent"}},
		{"a removal waits for its hooks", all(addOn(condition.False("HookManifestCompleted", "", "held")), func(f *Facts) {
			f.AddOns[0].DeletionTimestamp = new(metav1.NewTime(now))
			f.AddOns[0].Finalizers = []string{addonv1beta1.AddonPreDeleteHookFinalizer}
		}), "removal Waiting", []string{"held", "abandon=true", "pre-delete-timeout=0s"}},
		{"its objects outlast it", func(f *Facts) {
			f.AddOns = nil
			f.Works[0].DeletionTimestamp = new(metav1.NewTime(now))
		}, "removal Waiting", nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := healthy()
			tc.change(f)
			check(t, f.OfAddOn("web"), tc.want, tc.parts...)
		})
	}
}

func TestAMemberHasTheCauseOfWhatItWaitsFor(t *testing.T) {
	f := healthy()
	all(manifest(condition.False("PodsRunning", "ImagePullBackOff", "not found")),
		clusterBundle("", `addons: [{name: web, phase: Progressing}, {name: shop, phase: Waiting, waitsFor: web}]`))(f)
	check(t, f.OfAddOn("shop"), "bundle Broken", "waits for web: Deployment shop/web: not found", "kubectl edit addontemplate web-v1", "espalier why edge/web")
}

func TestWarningsHoldNothingUp(t *testing.T) {
	f := healthy()
	all(
		addOn(condition.False("VariablesResolved", "", "nothing defines LEVEL")),
		cluster(condition.False(clusterv1.ManagedClusterConditionClockSynced, "", "its clock is off")),
	)(
		f,
	)
	r := f.OfCluster()
	if part := r.Parts[0]; r.State != OK || part.State != OK || r.Warnings[0].Message != "its clock is off" ||
		part.Warnings[0].Message != "nothing defines LEVEL" {
		t.Errorf("got %+v", r)
	}
}

func TestAClustersWordsNeverBecomeACommand(t *testing.T) {
	f := healthy()
	all(
		manifest(condition.False("PodsRunning", "CrashLoopBackOff", "")),
		addOn(condition.False("RegistrationApplied", "", "")),
		about(rbacv1.GroupName, "roles", "--server=evil", "--server=evil"),
	)(
		f,
	)
	f.Works[0].Status.ResourceStatus.Manifests[0].ResourceMeta = workv1.ManifestResourceMeta{Kind: "$(evil)", Namespace: "--server=evil", Name: "a; evil"}
	r := f.OfAddOn("web")
	r.aim(OnHub, []string{"--context", "my hub"})
	for _, l := range nonempty.Slice(t, r.Chain) {
		for _, remedy := range l.Remedies {
			words, err := shellquote.Split(remedy.Command)
			if err != nil || strings.Contains(remedy.Command, "evil") || (words[len(words)-1] == "my hub") != (remedy.On == OnHub) {
				t.Errorf("got the command %s on the %s", remedy.Command, remedy.On)
			}
		}
	}
	check(t, r, "workload Broken", "kubectl logs NAME/NAME -n NAME", "web-v1 --context 'my hub'")
}

func TestWhyNeverCallsReadyWhatStatusDoesNot(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 2000 {
		f := healthy()
		for range random.IntN(5) {
			addOn(metav1.Condition{
				Type:   pick("Configured", "ManifestApplied", "Available", "Progressing", "Degraded", "RegistrationApplied", "GardenletDeployed"),
				Status: metav1.ConditionStatus(pick("True", "False", "Unknown")), Reason: pick("Failed", "Waiting", "HookFailed", "Other"), Message: pick("a", "b"),
			})(f)
		}
		if random.IntN(4) == 0 {
			f.Works = nil
		}
		status := summary.OfAddOn(&f.AddOns[0]).State
		r := f.OfAddOn("web")
		if r.State == OK && status != summary.Available || r.State != Broken && status == summary.Degraded {
			t.Fatalf("status says %s and why says %s of %+v", status, r.State, f.AddOns[0].Status.Conditions)
		}
	}
}

func TestTheCauseOfAnAgent(t *testing.T) {
	unpulled := parse[[]corev1.Pod](`[{metadata: {name: a}, status: {containerStatuses: [{image: "agent:1", state: {waiting: {reason: ErrImagePull}}}]}}]`)
	for _, tc := range []struct {
		name  string
		facts AgentFacts
		want  string
		parts []string
	}{
		{"it is connected", AgentFacts{Lease: lease(0), Reason: "Connected"}, "OK", nil},
		{"a dead agent's last word does not count", AgentFacts{Lease: lease(time.Minute), Reason: "Connected"}, "agent Broken", []string{"not running"}},
		{"its pod says why it does not start", AgentFacts{Lease: &coordinationv1.Lease{}, Pods: unpulled}, "agent Broken", []string{"agent:1", "espalier join --image"}},
		{"the hub is out of reach", AgentFacts{Lease: lease(0), Reason: "HubUnreachable", Message: "refused"}, "connection Broken", []string{"refused", "--hub-apiserver"}},
		{"a rejected token comes before the expired certificate", AgentFacts{Lease: lease(0), Reason: "CredentialRejected", Expires: now.Add(-time.Hour)}, "token Broken", []string{"token create --cluster edge"}},
		{"its name is taken", AgentFacts{Lease: lease(0), Reason: "NameInUse"}, "acceptance Broken", []string{"accept edge --replace"}},
		{"a reason from a later release", AgentFacts{Lease: lease(0), Reason: "New", Message: "news"}, "connection Broken", []string{"news", "kubectl logs"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tc.facts.Now = now
			tc.facts.Cluster = "edge"
			check(t, tc.facts.Report(), tc.want, tc.parts...)
		})
	}
}

func TestClustersWithOneSymptomAreDiagnosedOnce(t *testing.T) {
	with := func(name string, state summary.State, r reason.Reason) summary.Cluster {
		return summary.Cluster{Name: name, State: state, AddOns: []summary.AddOn{
			{Name: "fine", State: summary.Available, Finding: summary.Finding{Verdict: OK}},
			{Name: "web", State: summary.Degraded, Message: "it fails on " + name, Finding: summary.Finding{Verdict: Broken, Reason: r}},
		}}
	}
	var got []string
	for _, s := range symptomsOf(summary.Fleet{Clusters: []summary.Cluster{
		with("e-1", summary.Available, reason.ManifestsApplyFailed), with("e-2", summary.Unknown, reason.ManifestsApplyFailed),
		with("e-3", summary.Available, reason.WorkloadFailed), with("e-4", summary.Available, reason.WorkloadFailed),
	}}) {
		got = append(got, fmt.Sprint(s.addOn, s.clusters))
	}
	if want := []string{"web[e-3 e-4]", "web[e-1]", "[e-2]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSuggestion(t *testing.T) {
	for typed, want := range map[string]string{"egde-1": ` (did you mean "edge-1"?)`, "edge2": ` (did you mean "edge-2"?)`, "core": ""} {
		t.Run(typed, func(t *testing.T) {
			if got := suggestion(typed, []string{"edge-1", "edge-2"}); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
