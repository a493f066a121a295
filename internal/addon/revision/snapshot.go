package revision

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/salvage"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// Snapshot is one config at one content, and a ControllerRevision's data. This is a stored format.
type Snapshot struct {
	Spec  json.RawMessage    `json:"spec"`
	Chart *fleet.PinnedChart `json:"chart,omitempty"`
}

// SnapshotName is that of the ControllerRevision in the hub's namespace.
func SnapshotName(addOn string, c state.PinnedConfig) string {
	const hashLength = 32
	return fmt.Sprintf("%s-%s-%.*s", addOn, c.Resource, hashLength, c.SpecHash)
}

// ReadConfig returns a config as it is now. One that cannot be had gives a *reason.Outcome that names it.
func ReadConfig(ctx context.Context, from client.Reader, reference addonv1beta1.AddOnConfig) (*unstructured.Unstructured, error) {
	object, err := readConfig(ctx, from, reference)
	if outcome, _ := reason.Split(err); outcome != nil {
		return nil, outcome.About(ObjectOf(reference))
	}
	return object, err
}

func readConfig(ctx context.Context, from client.Reader, reference addonv1beta1.AddOnConfig) (*unstructured.Unstructured, error) {
	kind, supported := configKinds[reference.ConfigGroupResource]
	if !supported {
		return nil, unsupported(reference)
	}
	if reference.Group == fleet.GroupName && reference.Namespace == "" {
		return nil, reason.Faultf(reason.ConfigNotFound, "the reference to %s %s has no namespace: add it", kind.Kind, reference.Name)
	}
	object := Served(kind.GroupVersionKind)
	err := from.Get(ctx, client.ObjectKey{Namespace: reference.Namespace, Name: reference.Name}, object, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		return nil, reason.Faultf(reason.ConfigNotFound, "%s does not exist, and what was delivered stays: create it, or correct the reference",
			wording.Describe(kind.Kind, reference.Namespace, reference.Name))
	}
	if skipped := salvage.Skipped(object); skipped != nil {
		return nil, reason.Faultf(reason.ConfigUnreadable, "what was delivered stays, because %s %v", kind.Kind, skipped)
	}
	return object, err
}

// Take returns a config's snapshot and its hash. One whose chart is not pinned gives a *reason.Outcome.
func Take(config *unstructured.Unstructured) (s Snapshot, hash string, err error) {
	if hash, err = utils.GetSpecHash(config); err != nil {
		return s, "", err
	}
	if s.Spec, err = json.Marshal(config.Object["spec"]); err != nil {
		return s, "", err
	}
	source, status, err := ChartOf(config)
	if source == nil {
		return s, hash, err
	}
	if status.Chart == nil || status.SourceHash != SourceHash(source) || status.Refreshed != cmp.Or(state.Refresh.Of(config), status.Refreshed) {
		name := wording.Describe(config.GetKind(), config.GetNamespace(), config.GetName())
		if c := condition.Current(status.Conditions, fleet.ConditionReady, config.GetGeneration()); c != nil && c.Status == metav1.ConditionFalse {
			resource, _ := meta.UnsafeGuessKindToResource(config.GroupVersionKind())
			object := reason.Object{Group: resource.Group, Resource: resource.Resource, Namespace: config.GetNamespace(), Name: config.GetName()}
			return s, "", reason.Faultf(reason.Reason(c.Reason), "%s has no chart, and what was delivered stays: %s", name, c.Message).About(object)
		}
		return s, "", reason.Waitf(reason.ChartPending, "waits for the hub to fetch the chart of %s", name)
	}
	s.Chart = status.Chart
	return s, fmt.Sprintf("%x", sha256.Sum256([]byte(hash+s.Chart.Archive))), nil
}

// SourceHash tells whether a pinned chart came from that source.
func SourceHash(source *fleet.ChartSource) string {
	encoded, _ := json.Marshal(source) // API types always encode.
	sum := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", sum[:12])
}

// ReadSnapshot returns a stored snapshot. A lost one gives a *reason.Outcome.
func ReadSnapshot(ctx context.Context, from client.Reader, addOn string, c state.PinnedConfig) (s Snapshot, err error) {
	var stored appsv1.ControllerRevision
	if err := from.Get(ctx, client.ObjectKey{Namespace: ocm.HubNamespace, Name: SnapshotName(addOn, c)}, &stored); client.IgnoreNotFound(err) != nil {
		return s, err
	}
	if json.Unmarshal(stored.Data.Raw, &s) != nil {
		return s, reason.Faultf(
			reason.RevisionLost,
			"the snapshot of config %s that this cluster runs is lost, and what was delivered stays: roll out a current one",
			c.Name,
		)
	}
	return s, nil
}

// Resolve returns the configs of a rendered add-on on one cluster, with its overlay if that exists. hash gives a config's.
func Resolve(
	addOn client.ObjectKey,
	effective []addonv1beta1.AddOnConfig,
	hash func(addonv1beta1.AddOnConfig) (string, error),
) (configs []state.PinnedConfig, err error) {
	source, fault := Source(effective)
	overlay := addonv1beta1.AddOnConfig{
		ConfigGroupResource: source.ConfigGroupResource,
		ConfigReferent:      addonv1beta1.ConfigReferent{Namespace: addOn.Namespace, Name: addOn.Name},
	}
	overlaid := source.Group == fleet.GroupName && addOn.Namespace != ""
	for _, reference := range effective {
		c := state.PinnedConfig{AddOnConfig: reference}
		if c.SpecHash, err = hash(reference); err != nil {
			return nil, err
		}
		configs = append(configs, c)
		overlaid = overlaid && reference != overlay
	}
	if fault != nil {
		return nil, fault
	}
	if !overlaid {
		return configs, nil
	}
	sum, err := hash(overlay)
	if fault, _ := reason.Split(err); fault.Has(reason.ConfigNotFound) {
		return configs, nil
	}
	return append(configs, state.PinnedConfig{AddOnConfig: overlay, SpecHash: sum, Overlay: true}), err
}
