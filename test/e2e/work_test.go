package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/espalier-fleet/espalier/internal/lab"
	. "github.com/espalier-fleet/espalier/test/harness"
)

func configFor(resource, namespace, name, settings string) string {
	resource, group, _ := strings.Cut(resource, ".")
	return fmt.Sprintf(`{resourceIdentifier: {group: %q, resource: %s, namespace: %q, name: %q}, %s}`, group, resource, namespace, name, settings)
}

func configs(entries ...string) string {
	return "manifestConfigs: [" + strings.Join(entries, ", ") + "]"
}

func manifestCondition(ordinal int, kind, field string) string {
	return fmt.Sprintf(`.status.resourceStatus.manifests[%d].conditions[?(@.type=="%s")].%s`, ordinal, kind, field)
}

func feedbackValue(ordinal int, name string) string {
	return fmt.Sprintf(`.status.resourceStatus.manifests[%d].statusFeedback.values[?(@.name=="%s")].fieldValue`, ordinal, name)
}

// deliver applies a work for edge and waits until its agent has applied that generation.
func deliver(hub, edge Cluster, name, spec string, manifests ...string) (work string) {
	work = "manifestworks/" + edge.Name + "/" + name
	hub.Apply(Work(edge.Name, name, spec, manifests...))
	hub.Await(hub.Condition(work, "Applied=True"))
	return work
}

func TestManifestsApplyInDependencyOrderAndReportInListedOrder(t *testing.T) {
	hub, edge := Shared(t)
	work := deliver(hub, edge, "ordered", "", Widget("order.example", "ordered", "w"), CRD("order.example"), Namespace("ordered"))
	hub.Expect(
		hub.Has(work, ".status.resourceStatus.manifests[*].resourceMeta.resource", "widgets customresourcedefinitions namespaces"),
		hub.Condition(work, "Available=True"),
		edge.Has("widgets.order.example/ordered/w", ".metadata.ownerReferences[0].kind", "AppliedManifestWork"),
	)
	hub.Delete(work)
	hub.Await(hub.Gone(work))
	edge.Expect(edge.Gone("namespaces/ordered"), edge.Gone("customresourcedefinitions/widgets.order.example"))
}

func TestDriftIsRepairedAndDroppedObjectsArePruned(t *testing.T) {
	for _, strategy := range []string{"Update", "ServerSideApply"} {
		t.Run(strategy, func(t *testing.T) {
			hub, edge := Shared(t)
			ns := "drift-" + strings.ToLower(strategy)
			settings := fmt.Sprintf(`updateStrategy: {type: %s, serverSideApply: {force: true}}`, strategy)
			spec := configs(configFor("configmaps", "*", "*", settings), configFor("deployments.apps", "drift-*", "*", settings))
			kept := "configmaps/" + ns + "/kept"
			dropped := "configmaps/" + ns + "/dropped"
			web := "deployments/" + ns + "/web"
			deliver(hub, edge, ns, spec, Namespace(ns), ConfigMap(ns, "kept", "v"), ConfigMap(ns, "dropped", "v"), Deployment(ns, "web", "web:1", 1))

			edge.Delete(dropped)
			edge.Patch(kept, `{metadata: {labels: {fleet.espalier.dev/delivered: null, mine: "yes"}}, data: {key: edited}}`)
			edge.Patch(web, `spec: {replicas: 5}`)
			edge.Await(edge.Exists(dropped), edge.Has(kept, ".data.key", "v"), edge.Has(web, ".spec.replicas", "1"))
			edge.Expect(edge.Has(kept, ".metadata.labels.mine", "yes"))

			same := edge.Unchanged(kept, UID)
			deliver(hub, edge, ns, spec, Namespace(ns), ConfigMap(ns, "kept", "v2"))
			edge.Expect(edge.Has(kept, ".data.key", "v2"))
			// Applied does not wait for removals, which are retried when another writer gets in between.
			edge.Await(edge.Gone(dropped), edge.Gone(web))
			edge.Expect(same)
		})
	}
}

func TestCreateOnlyAndReadOnly(t *testing.T) {
	hub, edge := Shared(t)
	const seed, theirs = "configmaps/hands-off/seed", "configmaps/hands-off/theirs"
	edge.Apply(Namespace("hands-off"))
	work := deliver(hub, edge, "hands-off", configs(
		configFor("configmaps", "hands-off", "seed", `updateStrategy: {type: CreateOnly}`),
		configFor("configmaps", "hands-off", "*", `updateStrategy: {type: ReadOnly}, feedbackRules: [{type: JSONPaths, jsonPaths: [{name: key, path: .data.key}]}]`),
	), ConfigMap("hands-off", "seed", "first"), ConfigMap("hands-off", "theirs", "ignored"))
	hub.Expect(hub.Condition(work, "Available=False", "hands-off/theirs"), edge.Gone(theirs))

	edge.Apply(ConfigMap("hands-off", "theirs", "local"))
	edge.Patch(seed, `data: {key: edited}`)
	hub.Await(hub.Says(work, feedbackValue(1, "key"), "local"), hub.Says(work, feedbackValue(0, "key"), "edited"))
	edge.Delete(seed)
	edge.Await(edge.Has(seed, ".data.key", "first"))

	untouched := edge.Unchanged(theirs, Version)
	hub.Delete(work)
	hub.Await(hub.Gone(work))
	edge.Expect(untouched, edge.Gone(seed), edge.Has(theirs, ".metadata.labels", ""))
}

func TestServerSideApplyReportsAConflictUnlessForced(t *testing.T) {
	hub, edge := Shared(t)
	strategy := func(force bool) string {
		return configs(configFor("configmaps", "*", "*", fmt.Sprintf(`updateStrategy: {type: ServerSideApply, serverSideApply: {force: %t}}`, force)))
	}
	// A change of strategy is no conflict with the agent's own earlier writes.
	deliver(hub, edge, "disputed", "", ConfigMap("default", "disputed", "first"))
	work := deliver(hub, edge, "disputed", strategy(false), ConfigMap("default", "disputed", "ours"))
	edge.Apply(ConfigMap("default", "disputed", "theirs"))
	hub.Await(hub.Condition(work, "Applied=False", "conflict", ".data.key"))
	deliver(hub, edge, "disputed", strategy(true), ConfigMap("default", "disputed", "ours"))
	edge.Expect(edge.Has("configmaps/default/disputed", ".data.key", "ours"))
}

func TestIgnoredFieldsStayAndOthersAreRepaired(t *testing.T) {
	for name, selector := range map[string]string{
		"path": `jsonPaths: [.spec.replicas]`, "pointer": `jsonPointers: [/spec/replicas]`, "jq": `jqPathExpressions: [.spec.replicas]`,
	} {
		t.Run(name, func(t *testing.T) {
			hub, edge := Shared(t)
			name := "scaled-" + name
			web := "deployments/default/" + name
			spec := configs(configFor("deployments.apps", "*", "*",
				`updateStrategy: {type: ServerSideApply, serverSideApply: {force: true, ignoreFields: [{condition: OnSpokePresent, `+selector+`}]}}`))
			deliver(hub, edge, name, spec, Deployment("default", name, "web:1", 2))
			deliver(hub, edge, name, spec, Deployment("default", name, "web:2", 3))
			edge.Expect(edge.Has(web, ".spec.replicas", "2"))

			edge.Patch(web, `spec: {replicas: 6}`)
			deliver(hub, edge, name, spec, Deployment("default", name, "web:3", 2))
			edge.Expect(edge.Has(web, FirstImage, "web:3"), edge.Has(web, ".spec.replicas", "6"))
			edge.Patch(web, `spec: {template: {spec: {containers: [{name: app, image: "edited:1"}]}}}`)
			edge.Await(edge.Has(web, FirstImage, "web:3"))
			Throughout(t, time.Second, All(edge.Has(web, ".spec.replicas", "6"), edge.Unchanged(web, ".metadata.generation")))
		})
	}
}

func TestOnSpokeChangeLastsUntilTheManifestChanges(t *testing.T) {
	hub, edge := Shared(t)
	const web = "deployments/default/tuned"
	spec := func(selector string) string {
		return configs(configFor("deployments.apps", "*", "*",
			`updateStrategy: {type: ServerSideApply, serverSideApply: {force: true, ignoreFields: [{condition: OnSpokeChange, `+selector+`}]}}`))
	}
	work := deliver(hub, edge, "tuned", spec(`jsonPaths: [.spec.replicas]`), Deployment("default", "tuned", "web:1", 1))
	edge.Patch(web, `spec: {replicas: 3, template: {spec: {containers: [{name: app, image: "edited:1"}]}}}`)
	edge.Await(edge.Has(web, FirstImage, "web:1"))
	edge.Expect(edge.Has(web, ".spec.replicas", "3"))
	deliver(hub, edge, "tuned", spec(`jsonPaths: [.spec.replicas]`), Deployment("default", "tuned", "web:2", 1))
	edge.Expect(edge.Has(web, ".spec.replicas", "1"))

	hub.Apply(Work("edge-1", "tuned", spec(`jqPathExpressions: [".spec["]`), Deployment("default", "tuned", "web:2", 1)))
	hub.Await(hub.Has(work, manifestCondition(0, "Applied", "reason"), "AppliedManifestSSAIgnoreFieldError"))
}

func TestImmutableFieldIsReportedAndRecreatedOnlyOnRequest(t *testing.T) {
	hub, edge := Shared(t)
	const job = "jobs/default/migrate"
	work := deliver(hub, edge, "immutable", "", Job("default", "migrate", "migrate:1"), ConfigMap("default", "beside-job", "1"))
	same := edge.Unchanged(job, UID)
	deliver(hub, edge, "immutable", "", WithMetadata(Job("default", "migrate", "migrate:1"), "labels: {mutable: change}"), ConfigMap("default", "beside-job", "1"))

	hub.Apply(Work("edge-1", "immutable", "", Job("default", "migrate", "migrate:2"), ConfigMap("default", "beside-job", "2")))
	hub.Await(hub.Condition(work, "Applied=False", "Job default/migrate", "immutable", "fleet.espalier.dev/recreate"))
	edge.Expect(same, edge.Has("configmaps/default/beside-job", ".data.key", "2"))

	const optIn = `annotations: {fleet.espalier.dev/recreate: "true"}`
	hub.Apply(Work("edge-1", "immutable", "", WithMetadata(Job("default", "migrate", ""), optIn)))
	hub.Await(hub.Condition(work, "Applied=False"))
	edge.Expect(same)
	deliver(hub, edge, "immutable", "", WithMetadata(Job("default", "migrate", "migrate:2"), optIn))
	edge.Expect(edge.Has(job, FirstImage, "migrate:2"))
}

func TestSecretsAreReplacedWhenTheyMustBeAndNeverQuoted(t *testing.T) {
	hub, edge := Shared(t)
	secret := func(rest string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: login}, ` + rest + `}`
	}
	work := deliver(hub, edge, "secret", "", secret(`stringData: {password: first}`))
	deliver(hub, edge, "secret", "", secret(`type: kubernetes.io/basic-auth, stringData: {password: second}`))
	edge.Expect(edge.Has("secrets/default/login", ".type", "kubernetes.io/basic-auth"), edge.Has("secrets/default/login", ".data.password", "c2Vjb25k"))

	for _, faulty := range []string{`stringData: {password: 31415926}`, `data: {password: "31415926!"}`, `typo: 1, stringData: {password: "31415926"}`} {
		hub.Apply(Work("edge-1", "secret", configs(configFor("secrets", "*", "*", `updateStrategy: {type: ServerSideApply}`)), secret(faulty)))
		hub.Await(hub.Condition(work, "Applied=False"))
		if status := hub.Field(work, ".status"); strings.Contains(status, "31415926") || strings.Contains(status, "MzE0MTU5MjY") {
			t.Errorf("the status quotes a Secret: %s", status)
		}
	}
}

func TestWhatAControllerFillsInSurvives(t *testing.T) {
	hub, edge := Shared(t)
	const hook, empty = "validatingwebhookconfigurations/filled", "secrets/default/filled"
	work := deliver(hub, edge, "filled", "",
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: filled},
 webhooks: [{name: none.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "https://127.0.0.1:1"}}]}`,
		`{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: filled}}`)
	edge.Patch(
		hook,
		`webhooks: [{name: none.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "https://127.0.0.1:1", caBundle: Q0E=}}]`,
	)
	edge.Patch(empty, `data: {key: dg==}`)
	Throughout(t, 2*time.Second, All(edge.Unchanged(hook, Version), edge.Unchanged(empty, Version), hub.Unchanged(work, Version)))

	edge.Patch(
		hook,
		`webhooks: [{name: none.example.com, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "https://127.0.0.1:2", caBundle: Q0E=}}]`,
	)
	edge.Await(edge.Has(hook, ".webhooks[0].clientConfig.url", "https://127.0.0.1:1"))
	edge.Expect(edge.Has(hook, ".webhooks[0].clientConfig.caBundle", "Q0E="), edge.Has(empty, ".data.key", "dg=="))
}

func TestTheAgentBacksOffFromAFight(t *testing.T) {
	hub, edge := Shared(t)
	const fought, addedTo = "configmaps/default/fought", "configmaps/default/added-to"
	work := deliver(hub, edge, "fought", "", ConfigMap("default", "fought", "ours"), ConfigMap("default", "added-to", "ours"))
	repairs := 0
	fight := func() error {
		if edge.Field(fought, ".data.key") == "ours" {
			repairs++
			edge.Patch(fought, `data: {key: theirs}`)
		}
		if edge.Field(addedTo, ".data.extra") == "" {
			edge.Patch(addedTo, `data: {extra: theirs}`)
		}
		return hub.Condition(work, "Applied=False", "default/fought", "keeps undoing")()
	}
	Eventually(t, fight)
	Throughout(t, 3*time.Second, fight)
	if repairs > 12 {
		t.Errorf("the agent wrote %d times before it backed off", repairs)
	}
	// A writer that only adds is let be.
	hub.Expect(hub.Has(work, manifestCondition(1, "Applied", "status"), "True"), edge.Has(addedTo, ".data.extra", "theirs"))
	hub.Await(hub.Condition(work, "Applied=True"), edge.Has(fought, ".data.key", "ours"))
}

func TestAnEditWhileTheAgentIsAwayIsNotReportedAsApplied(t *testing.T) {
	hub, edge := SharedWithOwnSpoke(t, "away")
	work := deliver(hub, edge, "w", "", ConfigMap("default", "a", "1"), ConfigMap("default", "b", "1"))
	edge.Kill(lab.Espalier)
	hub.Apply(Work("away", "w", "", ConfigMap("default", "a", "2")))
	hub.Expect(hub.Has(work, ".metadata.generation", "2"), hub.Has(work, ".status.conditions[*].observedGeneration", "1 1"))
	edge.Revive(lab.Espalier)
	Within(t, 12*time.Second, hub.Condition(work, "Applied=True"))
	edge.Expect(edge.Has("configmaps/default/a", ".data.key", "2"))
	edge.Await(edge.Gone("configmaps/default/b"))
}

func TestFeedbackAndConditionRules(t *testing.T) {
	hub, edge := Shared(t)
	work := deliver(hub, edge, "feedback", configs(configFor("deployments.apps", "default", "feedback", `
 feedbackRules: [{type: WellKnownStatus}, {type: JSONPaths, jsonPaths: [{name: image, path: "`+FirstImage+`"}, {name: whole, path: .spec}]}],
 conditionRules: [
  {condition: Progressing, type: CEL, celExpressions: ["object.status.?readyReplicas.orValue(0) < 2"], messageExpression: "'ready: ' + string(!result)"},
  {condition: Broken, type: CEL, celExpressions: ["object.("]}]`)), Deployment("default", "feedback", "web:1", 2))
	hub.Await(hub.Says(work, feedbackValue(0, "ReadyReplicas"), `"integer":2`), hub.Condition(work, "Progressing=False", "ready: true"))
	hub.Expect(
		hub.Says(work, feedbackValue(0, "image"), "web:1"),
		hub.Says(work, manifestCondition(0, "StatusFeedbackSynced", "message"), "whole", "--raw-feedback"),
		hub.Has(work, manifestCondition(0, "Broken", "reason"), "ConditionRuleExpressionError"),
	)
	deliver(hub, edge, "feedback", "", Deployment("default", "feedback", "web:1", 2))
	hub.Expect(hub.Has(work, ".status.conditions[*].type", "Applied Available"))
}

func TestACompleteJobIsNotRunAgainAndItsWorkExpires(t *testing.T) {
	hub, edge := Shared(t)
	rule := configs(configFor("jobs.batch", "*", "*", `conditionRules: [{condition: Complete, type: WellKnownConditions}]`))
	work := deliver(hub, edge, "once", rule, strings.Replace(Job("default", "once", "task:1"), "spec: {", "spec: {ttlSecondsAfterFinished: 0, ", 1))
	hub.Await(hub.Condition(work, "Complete=True"), edge.Gone("jobs/default/once"))
	Throughout(t, 2*time.Second, All(edge.Gone("jobs/default/once"), hub.Condition(work, "Complete=True")))

	hub.Apply(Work("edge-1", "expiring", rule+`, deleteOption: {propagationPolicy: Foreground, ttlSecondsAfterFinished: 3}`, Job("default", "expiring", "task:1")))
	hub.Await(edge.Exists("jobs/default/expiring"), hub.Gone("manifestworks/edge-1/expiring"), edge.Gone("jobs/default/expiring"))
}

func TestAnObjectThatIsFirstSeenCompleteWhileItIsCleanedAwayHasSucceeded(t *testing.T) {
	t.Parallel()
	hub, edge := NewFleet(t, lab.Options{})
	const job = "jobs/default/brief"
	rule := configs(
		configFor(
			"jobs.batch",
			"*",
			"*",
			`conditionRules: [{condition: Complete, type: CEL, celExpressions: ['has(object.metadata.annotations) && "done" in object.metadata.annotations']}]`,
		),
	)
	work := deliver(hub, edge, "brief", rule, Job("default", "brief", "task:broken"))
	edge.Kill(lab.Espalier)
	edge.Patch(job, `metadata: {annotations: {done: "yes"}, finalizers: [example.com/hold]}`)
	edge.Delete(job)
	edge.Revive(lab.Espalier)
	hub.Await(hub.Condition(work, "Complete=True"), hub.Condition(work, "Applied=True"))
	edge.Patch(job, `metadata: {finalizers: null}`)
	edge.Await(edge.Gone(job))
	Throughout(t, 2*time.Second, edge.Gone(job))
}

func TestAnExecutorBoundsWritesAndReads(t *testing.T) {
	hub, edge := Shared(t)
	const user, work = "system:serviceaccount:bounded:deployer", "manifestworks/edge-1/bounded"
	edge.Apply(
		Namespace("bounded"),
		`{apiVersion: v1, kind: Secret, metadata: {namespace: bounded, name: private}, stringData: {key: hidden}}`,
		Grant(
			"bounded",
			user,
			`{apiGroups: [""], resources: [configmaps], verbs: ["*"]}`,
			`{apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [get, create, update, patch, delete]}`,
		),
	)
	hub.Apply(Work(
		"edge-1",
		"bounded",
		`executor: {subject: {type: ServiceAccount, serviceAccount: {namespace: bounded, name: deployer}}}, `+
			configs(configFor("secrets", "*", "*", `updateStrategy: {type: ReadOnly}, feedbackRules: [{type: JSONPaths, jsonPaths: [{name: key, path: .data.key}]}]`)),
		ConfigMap("bounded", "allowed", "v"),
		Deployment("bounded", "refused", "web:1", 1),
		`{apiVersion: v1, kind: Secret, metadata: {namespace: bounded, name: private}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: bounded, name: wider}, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}`,
	))
	hub.Await(hub.Has(work, `.status.resourceStatus.manifests[*].conditions[?(@.type=="Applied")].status`, "True False False False"))
	hub.Expect(hub.Condition(work, "Applied=False", user+" may not get"), hub.Has(work, feedbackValue(2, "key"), ""),
		hub.Condition(work, "Available=False"), edge.Exists("configmaps/bounded/allowed"), edge.Gone("deployments/bounded/refused"), edge.Gone("roles/bounded/wider"))

	edge.Apply(Grant("bounded-more", user, `{apiGroups: ["", apps], resources: [deployments, secrets, pods], verbs: ["*"]}`))
	hub.Await(hub.Condition(work, "Applied=True"), hub.Says(work, feedbackValue(2, "key"), "aGlkZGVu"))
}

func TestACompleteJobDoesNotHideARefusedEdit(t *testing.T) {
	hub, edge := Shared(t)
	rule := configs(configFor("jobs.batch", "*", "*", `conditionRules: [{condition: Complete, type: WellKnownConditions}]`))
	work := deliver(hub, edge, "finished", rule, Job("default", "finished", "task:1"))
	hub.Await(hub.Condition(work, "Complete=True"))
	hub.Apply(Work("edge-1", "finished", rule, Job("default", "finished", "task:2")))
	refused := All(hub.Condition(work, "Applied=False", "immutable"), hub.Condition(work, "Complete=Unknown"))
	hub.Await(refused)
	Throughout(t, 2*time.Second, refused)
}

func TestTwoWorksDoNotRecreateAnObjectWithoutEnd(t *testing.T) {
	hub, _ := Shared(t)
	for _, name := range []string{"rival-1", "rival-2"} {
		hub.Apply(
			Work("edge-1", name, "", `{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: rivals}, immutable: true, stringData: {key: `+name+`}}`),
		)
	}
	hub.Await(func() error {
		if hub.Condition("manifestworks/edge-1/rival-1", "Applied=False", "keeps undoing")() == nil {
			return nil
		}
		return hub.Condition("manifestworks/edge-1/rival-2", "Applied=False", "keeps undoing")()
	})
	remove(hub, "manifestworks/edge-1/rival-1")
	remove(hub, "manifestworks/edge-1/rival-2")
}
