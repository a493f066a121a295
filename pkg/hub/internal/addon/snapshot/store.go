// Package snapshot keeps each config content that a cluster runs or may return to.
package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/lru"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/fleet/desired"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

const reservation = 30 * time.Second

// Store is the ControllerRevisions in the hub's namespace.
type Store struct {
	hub *control.Hub
	// hashes and decoded spare the work for each further cluster that uses a config.
	hashes, decoded *lru.Cache
	// reserved holds the names of the snapshots that a bundle is about to refer to.
	reserved *cache.Expiring
}

// NewStore returns the store for one term.
func NewStore(hub *control.Hub) *Store {
	const remembered = 4096
	return &Store{hub: hub, hashes: lru.New(remembered), decoded: lru.New(remembered), reserved: cache.NewExpiring()}
}

// Hash returns the hash of a config as it is now. A config that cannot be used gives a *reason.Outcome.
func (s *Store) Hash(ctx context.Context, reference addonv1beta1.AddOnConfig) (string, error) {
	object, err := revision.ReadConfig(ctx, s.hub.Cache, reference)
	if err != nil {
		return "", err
	}
	type version struct {
		uid     types.UID
		version string
	}
	key := version{object.GetUID(), object.GetResourceVersion()}
	cached, _ := s.hashes.Get(key)
	if hash, known := cached.(string); known {
		return hash, nil
	}
	_, hash, err := revision.Take(object)
	if err == nil {
		s.hashes.Add(key, hash)
	}
	return hash, err
}

// Hasher serves one pass over a fleet. It reads each config once, so that all clusters are judged by the same content.
func (s *Store) Hasher(ctx context.Context) desired.Hasher {
	known := map[addonv1beta1.AddOnConfig]string{}
	return func(c addonv1beta1.AddOnConfig) (string, error) {
		if hash := known[c]; hash != "" {
			return hash, nil
		}
		hash, err := s.Hash(ctx, c)
		known[c] = hash
		return hash, err
	}
}

// Keep makes sure that a revision's snapshots exist. It must come before a cluster is admitted to it.
func (s *Store) Keep(ctx context.Context, addOn string, r *state.Revision) error {
	for _, c := range r.Configs {
		if c.Inline != "" {
			continue
		}
		err := s.hub.Get(
			ctx,
			client.ObjectKey{Namespace: ocm.HubNamespace, Name: revision.SnapshotName(addOn, c)},
			&appsv1.ControllerRevision{},
			client.UnsafeDisableDeepCopy,
		)
		if apierrors.IsNotFound(err) {
			err = s.take(ctx, addOn, c)
		}
		if err != nil {
			return fmt.Errorf("take a snapshot of config %q: %w", c.Name, err)
		}
	}
	return nil
}

// Reserve is Keep for a controller other than the one that prunes, which cannot yet see what will refer to the snapshots.
func (s *Store) Reserve(ctx context.Context, addOn string, r *state.Revision) error {
	for _, c := range r.Configs {
		s.reserved.Set(revision.SnapshotName(addOn, c), true, reservation)
	}
	return s.Keep(ctx, addOn, r)
}

func (s *Store) take(ctx context.Context, addOn string, c state.PinnedConfig) error {
	object, err := revision.ReadConfig(ctx, s.hub.Cache, c.AddOnConfig)
	if err != nil {
		return errors.Join(err, control.ErrOvertaken)
	}
	taken, hash, err := revision.Take(object)
	if hash != c.SpecHash {
		return errors.Join(err, control.ErrOvertaken)
	}
	data, err := json.Marshal(taken)
	if err != nil {
		return err
	}
	return s.hub.Create(ctx, &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: ocm.HubNamespace,
			Name:      revision.SnapshotName(addOn, c),
			Labels:    map[string]string{addonv1beta1.AddonLabelKey: addOn},
		},
		Data:     runtime.RawExtension{Raw: data},
		Revision: object.GetGeneration(),
	})
}

// Prune deletes an add-on's snapshots that none of revisions refers to.
func (s *Store) Prune(ctx context.Context, addOn string, revisions []*state.Revision) (recheckIn time.Duration, err error) {
	used := map[string]bool{}
	for _, r := range revisions {
		for _, c := range r.Configs {
			used[revision.SnapshotName(addOn, c)] = true
		}
	}
	var list appsv1.ControllerRevisionList
	if err := s.hub.List(ctx, &list, client.MatchingLabels{addonv1beta1.AddonLabelKey: addOn}, client.UnsafeDisableDeepCopy); err != nil {
		return 0, fmt.Errorf("list snapshots: %w", err)
	}
	var errs []error
	for i := range list.Items {
		switch _, reserved := s.reserved.Get(list.Items[i].Name); {
		case used[list.Items[i].Name]:
		case reserved:
			recheckIn = reservation
		default:
			errs = append(errs, write.Remove(ctx, s.hub, list.Items[i].DeepCopy(), "no cluster runs it or may return to it"))
		}
	}
	return recheckIn, errors.Join(errs...)
}

// Load reads a revision's snapshots. A lost one gives a *reason.Outcome.
func (s *Store) Load(ctx context.Context, addOn string, r *state.Revision) (revision.Content, error) {
	return revision.Compose(r.Configs, func(c state.PinnedConfig) (revision.Content, error) {
		cached, _ := s.decoded.Get(c)
		if content, known := cached.(revision.Content); known {
			return content, nil
		}
		stored, err := revision.ReadSnapshot(ctx, s.hub, addOn, c)
		if err != nil {
			return revision.Content{}, err
		}
		content, err := revision.Decode(c, stored)
		if err == nil {
			s.decoded.Add(c, content)
		}
		return content, err
	})
}
