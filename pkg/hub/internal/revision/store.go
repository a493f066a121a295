package revision

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"open-cluster-management.io/addon-framework/pkg/utils"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube"
	"github.com/espalier-fleet/espalier/internal/ocm"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
)

// Kinds are the types of config that the hub can read.
func Kinds() map[addonv1beta1.ConfigGroupResource]string {
	return map[addonv1beta1.ConfigGroupResource]string{ocm.Templates(): "AddOnTemplate", ocm.DeploymentConfigs(): "AddOnDeploymentConfig"}
}

// Served returns an empty config. Configs are read as served, for a typed copy would hash differently from OCM's.
func Served(kind string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(ocm.AddOnKind(kind))
	return object
}

// Store keeps a snapshot of each config content that a cluster runs or may return to.
type Store struct {
	hub *control.Hub
	// hashes and decoded spare the work for each further cluster that uses a config.
	hashes, decoded *lru.Cache
}

// NewStore returns the store of ControllerRevisions in the hub's namespace.
func NewStore(hub *control.Hub) *Store {
	const remembered = 4096
	return &Store{hub: hub, hashes: lru.New(remembered), decoded: lru.New(remembered)}
}

// snapshot is a ControllerRevision's data. This is a stored format.
type snapshot[Spec any] struct {
	Spec Spec `json:"spec"`
}

func snapshotName(addOn string, c Config) string {
	const hashLength = 32
	return fmt.Sprintf("%s-%s-%.*s", addOn, c.Resource, hashLength, c.SpecHash)
}

func (s *Store) live(ctx context.Context, reference addonv1beta1.AddOnConfig) (object *unstructured.Unstructured, hash string, err error) {
	kind, supported := Kinds()[reference.ConfigGroupResource]
	if !supported {
		return nil, "", &control.Fault{Reason: addonv1beta1.ProgressingReasonConfigurationUnsupported,
			Message: fmt.Sprintf("a template add-on takes no config of type %s.%s: remove it", reference.Resource, reference.Group)}
	}
	object = Served(kind)
	err = s.hub.Cache.Get(ctx, client.ObjectKey{Namespace: reference.Namespace, Name: reference.Name}, object, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		return nil, "", &control.Fault{Reason: "ConfigNotFound",
			Message: kube.Describe(kind, reference.Namespace, reference.Name) + " does not exist, and what was delivered stays: create it, or correct the reference"}
	} else if err != nil {
		return nil, "", err
	}
	type version struct {
		uid        types.UID
		generation int64
	}
	key := version{object.GetUID(), object.GetGeneration()}
	cached, _ := s.hashes.Get(key)
	if hash, known := cached.(string); known {
		return object, hash, nil
	}
	if hash, err = utils.GetSpecHash(object); err == nil {
		s.hashes.Add(key, hash)
	}
	return object, hash, err
}

// Hash returns the hash of a config as it is now. A config that cannot be used gives a *control.Fault.
func (s *Store) Hash(ctx context.Context, reference addonv1beta1.AddOnConfig) (string, error) {
	_, hash, err := s.live(ctx, reference)
	return hash, err
}

// Keep makes sure that a revision's snapshots exist. It must come before a cluster is admitted to it.
func (s *Store) Keep(ctx context.Context, addOn string, r *Revision) error {
	for _, c := range r.Configs {
		name := snapshotName(addOn, c)
		err := s.hub.Get(ctx, client.ObjectKey{Namespace: ocm.HubNamespace, Name: name}, &appsv1.ControllerRevision{}, client.UnsafeDisableDeepCopy)
		if !apierrors.IsNotFound(err) {
			if err != nil {
				return err
			}
			continue
		}
		object, hash, err := s.live(ctx, c.AddOnConfig)
		if err != nil || hash != c.SpecHash {
			return fmt.Errorf("config %q changed before its snapshot was taken: %w", c.Name, errors.Join(err, control.ErrOvertaken))
		}
		data, err := json.Marshal(snapshot[any]{object.Object["spec"]})
		if err == nil {
			err = s.hub.Create(ctx, &appsv1.ControllerRevision{
				ObjectMeta: metav1.ObjectMeta{Namespace: ocm.HubNamespace, Name: name, Labels: map[string]string{addonv1beta1.AddonLabelKey: addOn}},
				Data:       runtime.RawExtension{Raw: data},
				Revision:   object.GetGeneration(),
			})
		}
		if err != nil {
			return fmt.Errorf("take a snapshot of config %q: %w", c.Name, err)
		}
	}
	return nil
}

// Prune deletes an add-on's snapshots that none of revisions refers to.
func (s *Store) Prune(ctx context.Context, addOn string, revisions []*Revision) error {
	used := map[string]bool{}
	for _, r := range revisions {
		for _, c := range r.Configs {
			used[snapshotName(addOn, c)] = true
		}
	}
	var list appsv1.ControllerRevisionList
	if err := s.hub.List(ctx, &list, client.MatchingLabels{addonv1beta1.AddonLabelKey: addOn}, client.UnsafeDisableDeepCopy); err != nil {
		return fmt.Errorf("list snapshots: %w", err)
	}
	var errs []error
	for i := range list.Items {
		if !used[list.Items[i].Name] {
			errs = append(errs, control.Remove(ctx, s.hub, list.Items[i].DeepCopy()))
		}
	}
	return errors.Join(errs...)
}

// Content is what a revision's configs say. It is shared, and must not be changed.
type Content struct {
	Template *addonv1beta1.AddOnTemplateSpec
	// Config is the zero value if the revision has none.
	Config addonv1beta1.AddOnDeploymentConfigSpec
}

// Load reads a revision's snapshots, of each type the first. A lost one gives a *control.Fault.
func (s *Store) Load(ctx context.Context, addOn string, r *Revision) (content Content, err error) {
	for _, c := range slices.Backward(r.Configs) {
		if c.ConfigGroupResource == ocm.Templates() {
			content.Template, err = load[addonv1beta1.AddOnTemplateSpec](ctx, s, addOn, c)
		} else {
			var config *addonv1beta1.AddOnDeploymentConfigSpec
			if config, err = load[addonv1beta1.AddOnDeploymentConfigSpec](ctx, s, addOn, c); err == nil {
				content.Config = *config
			}
		}
		if err != nil {
			return Content{}, err
		}
	}
	if content.Template == nil {
		return Content{}, NoTemplate()
	}
	return content, nil
}

// NoTemplate is the fault of a template add-on for which no level names a template.
func NoTemplate() *control.Fault {
	return &control.Fault{Reason: "NoTemplate", Message: "no AddOnTemplate is named for this cluster: name one in the ClusterManagementAddOn, or in this add-on's spec.configs"}
}

func load[Spec any](ctx context.Context, s *Store, addOn string, c Config) (*Spec, error) {
	name := snapshotName(addOn, c)
	cached, _ := s.decoded.Get(name)
	if spec, known := cached.(*Spec); known {
		return spec, nil
	}
	stored, err := control.Find[appsv1.ControllerRevision](ctx, s.hub, ocm.HubNamespace, name)
	if err != nil {
		return nil, err
	}
	var data snapshot[Spec]
	if stored == nil || json.Unmarshal(stored.Data.Raw, &data) != nil {
		return nil, &control.Fault{Reason: "RevisionLost",
			Message: fmt.Sprintf("the snapshot of config %s that this cluster runs is lost, and what was delivered stays: roll out a current one", c.Name)}
	}
	s.decoded.Add(name, &data.Spec)
	return &data.Spec, nil
}
