package deliver

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// sealedForNobody is in the receipts of works whose Secrets are plain.
const sealedForNobody = "nobody"

// recipient is how secrets travel to one cluster.
type recipient struct {
	cluster string
	// key is nil for an agent that opens nothing, or that has yet to offer one.
	key        *seal.PublicKey
	keyPending bool
	// opensFields is true of an agent that opens more than Secrets' data.
	opensFields bool
	// consents means that what cannot be sealed may travel plain. forbidden overrules that.
	consents, forbidden bool
}

func recipientOf(cluster *clusterv1.ManagedCluster, requireSealing bool) recipient {
	trust := seal.TrustOf(cluster)
	return recipient{
		cluster:     cluster.Name,
		key:         trust.Pinned,
		keyPending:  trust.Pinned == nil && !trust.Unable,
		opensFields: trust.OpensFields,
		consents:    state.AllowPlainSecrets.IsSet(cluster),
		forbidden:   requireSealing,
	}
}

// exposure is how the secrets of one render would reach a recipient.
type exposure struct {
	hasSecrets bool
	fields     state.FieldSealing
	// plain names the objects whose secrets could be read in the works.
	plain []string
	// named means that a secret is in the name of one of those.
	named bool
}

// sealablePaths are the secret fields that a Secret's own envelope does not cover.
func sealablePaths(output *render.Output, object *unstructured.Unstructured) []seal.Path {
	return slices.DeleteFunc(output.SecretPaths(object), func(path seal.Path) bool {
		return seal.HasData(object) && (path[0] == "data" || path[0] == "stringData" || path[len(path)-1] == corev1.LastAppliedConfigAnnotation)
	})
}

var digest = regexp.MustCompile(`^[0-9a-f]{64}$`)

// isChecksum is true of the annotation by which a chart restarts pods when a Secret changes. It is sealed where it can be, and holds up nothing.
func isChecksum(object *unstructured.Unstructured, path seal.Path) bool {
	text, _ := seal.At(object.Object, path).(string)
	return len(path) > 1 && path[len(path)-2] == "annotations" && strings.Contains(strings.ToLower(path[len(path)-1]), "checksum") && digest.MatchString(text)
}

func (r recipient) exposureOf(output *render.Output) exposure {
	e := exposure{fields: state.NoSecretFields}
	for _, object := range output.All() {
		paths := sealablePaths(output, object)
		name, secretName := output.Describe(object)
		e.hasSecrets = e.hasSecrets || len(paths) > 0 || seal.HasData(object)
		e.named = e.named || secretName
		if len(paths) > 0 && r.opensFields {
			e.fields = state.FieldsSealed
		} else if len(paths) > 0 {
			e.fields = state.FieldsPlain
		}
		plainFields := !r.opensFields && slices.ContainsFunc(paths, func(path seal.Path) bool { return !isChecksum(object, path) })
		if secretName || plainFields || r.key == nil && seal.HasData(object) {
			e.plain = append(e.plain, name)
		}
	}
	slices.Sort(e.plain)
	e.plain = slices.Compact(e.plain)
	return e
}

// admit gives a *reason.Outcome if the secrets must not be delivered now. Those of a render that is not confidential are readable in its configs anyway.
func (r recipient) admit(e exposure, confidential bool) error {
	remedy := "run the current Espalier agent on the cluster"
	if e.named {
		remedy = "give inline what the chart puts into names"
	}
	cause := "nothing new is delivered, because the secrets in " + wording.FirstFew(e.plain, ", ") + " cannot be sealed for this cluster"
	switch {
	case e.hasSecrets && r.keyPending:
		return reason.Waitf(reason.SealingKeyPending, "waits for the cluster's agent to offer the key that its Secrets are sealed for")
	case len(e.plain) == 0:
		return nil
	case r.forbidden:
		return reason.Faultf(reason.AgentCannotUnseal, "%s, and the hub runs with --require-sealing: %s", cause, remedy)
	case confidential && !r.consents:
		return reason.Faultf(reason.AgentCannotUnseal, `%s: %s, or let them travel plain with "kubectl annotate managedcluster %s %s=true"`,
			cause, remedy, r.cluster, state.AllowPlainSecrets.Name)
	}
	return nil
}

// admitSecret is admit for one confidential Secret.
func (r recipient) admitSecret() error {
	e := exposure{hasSecrets: true}
	if r.key == nil {
		e.plain = []string{"its Secrets"}
	}
	return r.admit(e, true)
}

// fits reports whether works with that receipt are sealed as they would be now.
func (r recipient) fits(receipt state.Receipt) bool {
	if receipt.SealedFor != "" && receipt.SealedFor != r.id() {
		return false
	}
	return (receipt.Fields != state.FieldsSealed || r.opensFields) && (receipt.Fields != state.FieldsPlain || !r.opensFields)
}

func (r recipient) id() string {
	switch {
	case r.key != nil:
		return r.key.ID()
	case r.keyPending:
		return ""
	}
	return sealedForNobody
}

// sealedFor is that of the first work with Secrets.
func sealedFor(works []work) (id string) {
	for _, work := range works {
		id = cmp.Or(id, work.receipt.SealedFor)
	}
	return id
}

// sealedCondition is absent from an add-on that has nothing secret.
func sealedCondition(r state.Receipt, chart bool) []metav1.Condition {
	const sealed = fleet.ConditionSecretsSealed
	switch {
	case r.SealedFor == sealedForNobody:
		return []metav1.Condition{
			condition.False(
				sealed,
				reason.AgentCannotUnseal,
				"the cluster's agent cannot open sealed Secrets, so they can be read in its works: run Espalier's agent there",
			),
		}
	case len(r.Exposed) > 0:
		return []metav1.Condition{condition.False(sealed, "ValueOutsideSecret",
			"a secret can be read in its works, in "+wording.FirstFew(r.Exposed, ", ")+": run the current agent there, and give inline what the chart puts into names")}
	case r.SealedFor != "" && r.Fields == "" && chart:
		return []metav1.Condition{
			condition.Unknown(
				sealed,
				"NotTraced",
				`its Secrets are sealed, but an earlier release rendered its other objects without looking for secrets: "espalier rekey" or the next change seals those too`,
			),
		}
	case r.SealedFor != "":
		return []metav1.Condition{condition.True(sealed, "Sealed", "its secrets are sealed for the cluster's key "+r.SealedFor)}
	}
	return nil
}
