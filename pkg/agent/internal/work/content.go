package work

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/espalier-fleet/espalier/internal/protocol/content"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	fetchesAtOnce = 4
	// fetchTimeout lets the largest chunk through a slow link.
	fetchTimeout = 4 * hubTimeout
)

// chunks is verified content by its hash. It stays compressed, which makes it a tenth of the size.
type chunks map[string][]byte

func (c chunks) source(ref content.Ref) ([]byte, error) {
	if data, found := c[ref.SHA256]; found {
		return data, nil
	}
	return nil, content.ErrMissing
}

// contents is the shared content that the cluster's works refer to.
type contents struct {
	api dynamic.ResourceInterface

	mu sync.Mutex
	// held is by the name of a record. Its values are replaced, and never changed.
	held map[string]chunks
}

func newContents(hub dynamic.Interface) *contents {
	return &contents{api: hub.Resource(fleet.GroupVersion.WithResource(fleet.SharedContentResource)), held: map[string]chunks{}}
}

// find looks among the content of all works, for an object may come with a hook first, or move between works.
func (c *contents) find(ref content.Ref) ([]byte, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, held := range c.held {
		if data, found := held[ref.SHA256]; found {
			return data, true
		}
	}
	return nil, false
}

// gather fetches what the agent lacks. It keeps all that it got, so that the next attempt asks only for the rest.
// The source gives the error of each chunk that is not to be had.
func (c *contents) gather(ctx context.Context, record string, refs []content.Ref) (source content.Source, complete bool) {
	data := make([][]byte, len(refs))
	errs := make([]error, len(refs))
	var fetching errgroup.Group
	fetching.SetLimit(fetchesAtOnce)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	for i, ref := range refs {
		var found bool
		if data[i], found = c.find(ref); found {
			continue
		}
		fetching.Go(func() error {
			data[i], errs[i] = c.fetch(ctx, ref)
			if errors.Is(errs[i], errUnreadable) {
				cancel(errs[i]) // A hub that does not answer must not be waited for once for each chunk.
			}
			return nil
		})
	}
	_ = fetching.Wait() // The errors are in errs.

	got := chunks{}
	failures := map[string]error{}
	for i, ref := range refs {
		switch {
		case errs[i] == nil:
			got[ref.SHA256] = data[i]
		case errors.Is(errs[i], errUnreadable):
			failures[ref.SHA256] = context.Cause(ctx)
		default:
			failures[ref.SHA256] = errs[i]
		}
	}
	c.keep(record, got)
	return func(ref content.Ref) ([]byte, error) {
		if err := failures[ref.SHA256]; err != nil {
			return nil, err
		}
		return got.source(ref)
	}, len(failures) == 0
}

var errUnreadable = errors.New("cannot be read from the hub")

func (c *contents) fetch(ctx context.Context, ref content.Ref) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	// The API server's cache spares etcd, and may only be behind on what is new or replaced.
	data, err := c.get(ctx, ref, metav1.GetOptions{ResourceVersion: "0"})
	if errors.Is(err, content.ErrMissing) || errors.Is(err, content.ErrDamaged) {
		return c.get(ctx, ref, metav1.GetOptions{})
	}
	return data, err
}

func (c *contents) get(ctx context.Context, ref content.Ref, options metav1.GetOptions) ([]byte, error) {
	stored, err := c.api.Get(ctx, ref.Name, options)
	switch {
	case apierrors.IsNotFound(err):
		return nil, content.ErrMissing
	case err != nil:
		return nil, fmt.Errorf("%w (%s)", errUnreadable, ref.Describe(err))
	}
	text, _, _ := unstructured.NestedString(stored.Object, "data")
	data, _ := base64.StdEncoding.DecodeString(text) // What is cut short here does not open.
	if _, err := ref.Open(data); err != nil {
		return nil, err
	}
	return data, nil
}

// keep replaces what is held for a record.
func (c *contents) keep(record string, held chunks) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held[record] = held
	maps.DeleteFunc(c.held, func(_ string, held chunks) bool { return len(held) == 0 })
}
