// Package contentstore keeps the manifests that works refer to, once for all clusters, and collects those that none refers to any more.
package contentstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/hubcache"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/write"
)

// Store is the hub's SharedContents, for one term.
type Store struct {
	hub *control.Hub
	// name must give what nobody can guess from its arguments.
	name    func(addOn, digest string) string
	storing singleflight.Group

	// mu is held from the decision to delete some content until it is gone, so that no pass counts on it in between.
	mu sync.Mutex
	// holds counts the passes that are about to write a work with that content.
	holds       map[string]int
	unusedSince map[string]time.Time
}

// New returns a Store whose sweeper is yet to be set up.
func New(hub *control.Hub, name func(addOn, digest string) string) *Store {
	return &Store{hub: hub, name: name, holds: map[string]int{}, unusedSince: map[string]time.Time{}}
}

// Hold keeps content from being collected while a work that refers to it is being written.
type Hold struct {
	store *Store
	addOn string
	names []string
}

// Hold returns one that holds nothing yet. It must be released.
func (s *Store) Hold(addOn string) *Hold {
	return &Hold{store: s, addOn: addOn}
}

// Put stores manifests as one part, unless they are there.
func (h *Hold) Put(ctx context.Context, manifests [][]byte) (content.Part, error) {
	s := h.store
	var part content.Part
	for chunk := range slices.Chunk(content.Join(manifests), content.ChunkBytes) {
		digest := content.Digest(chunk)
		ref := content.Ref{Name: s.name(h.addOn, digest), SHA256: digest}
		h.add(ref.Name)
		_, err, _ := s.storing.Do(ref.Name, func() (any, error) { return nil, s.ensure(ctx, h.addOn, ref, chunk) })
		if err != nil {
			return nil, fmt.Errorf("store shared content: %s", ref.Describe(err))
		}
		part = append(part, ref)
	}
	return part, nil
}

func (h *Hold) add(name string) {
	s := h.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holds[name]++
	delete(s.unusedSince, name)
	h.names = append(h.names, name)
}

// Release ends the hold. From then on the work keeps the content, if it was written.
func (h *Hold) Release() {
	s := h.store
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range h.names {
		s.holds[name]--
		if s.holds[name] == 0 {
			delete(s.holds, name)
		}
	}
}

func (s *Store) ensure(ctx context.Context, addOn string, ref content.Ref, chunk []byte) error {
	// This is no control.Find, which would refuse content whose data is unreadable. That is damaged like any other.
	var cached fleet.SharedContent
	switch err := s.hub.Get(ctx, client.ObjectKey{Name: ref.Name}, &cached); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return err
	case intact(&cached, ref):
		return nil
	default:
		if err := write.Remove(ctx, s.hub, &cached, "it is damaged, and is stored anew"); err != nil {
			return err
		}
	}
	return s.hub.Create(ctx, &fleet.SharedContent{
		ObjectMeta: metav1.ObjectMeta{Name: ref.Name, Labels: map[string]string{addonv1beta1.AddonLabelKey: addOn}},
		Data:       content.Compress(chunk),
	})
}

// intact takes what the cache holds under the name, which may be nil.
func intact(cached *fleet.SharedContent, ref content.Ref) bool {
	return cached != nil && hubcache.DigestOf(cached) == ref.SHA256
}

// Has reports whether all that content is stored and intact.
func (s *Store) Has(ctx context.Context, refs []content.Ref) (bool, error) {
	for _, ref := range refs {
		var cached fleet.SharedContent
		err := s.hub.Get(ctx, client.ObjectKey{Name: ref.Name}, &cached, client.UnsafeDisableDeepCopy)
		if err != nil || !intact(&cached, ref) {
			return false, client.IgnoreNotFound(err)
		}
	}
	return true, nil
}

// Source reads content from the server.
func (s *Store) Source(ctx context.Context) content.Source {
	return func(ref content.Ref) ([]byte, error) {
		var stored fleet.SharedContent
		switch err := s.hub.Live.Get(ctx, client.ObjectKey{Name: ref.Name}, &stored); {
		case apierrors.IsNotFound(err):
			return nil, content.ErrMissing
		case err != nil:
			return nil, errors.New("cannot be read: " + ref.Describe(err))
		}
		return stored.Data, nil
	}
}
