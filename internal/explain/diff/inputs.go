package diff

import (
	"context"
	"reflect"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// stored is what never changes under its name, and so is read once.
type stored struct {
	archives map[string][]byte
	contents map[revision.Config]revision.Content
}

func newStored() stored {
	return stored{archives: map[string][]byte{}, contents: map[revision.Config]revision.Content{}}
}

// desire is the revision that a target gives, or why it gives none.
type desire struct {
	configs []revision.Config
	fault   reason.Outcome
}

func (s *state) desire(ctx context.Context, key client.ObjectKey, t *target) (d desire, err error) {
	if t.external {
		for _, c := range t.configs {
			d.configs = append(d.configs, revision.Config{AddOnConfig: c, SpecHash: s.take(ctx, c).hash})
		}
		return d, nil
	}
	d.configs, err = revision.Resolve(key, t.configs, func(c addonv1beta1.AddOnConfig) (string, error) {
		taken := s.take(ctx, c)
		return taken.hash, taken.err
	})
	switch fault, err := reason.Split(err); {
	case err != nil:
		return d, err
	case fault != nil:
		d = desire{fault: *fault}
	case t.mirrors != nil:
		d.configs = append(d.configs, *t.mirrors)
	}
	return d, nil
}

// prepare gathers what to compare for one add-on on one cluster, and returns nil if the edits do not touch it. Either target may be nil.
func (p *previewer) prepare(ctx context.Context, key client.ObjectKey, before, after *target) (*comparison, error) {
	c := &comparison{Change: Change{Action: Changed}}
	if before == nil {
		c.Action = Added
	}
	var wanted desire
	switch {
	case after == nil:
		c.Action = Removed
	case after.held && before != nil && before.held:
		return nil, nil
	case after.held:
		c.Notes = []string{"No Placement selects the cluster now. It keeps what it has while it is not available, or a Placement has no decisions."}
		return c, nil
	default:
		var err error
		if wanted, err = p.after.desire(ctx, key, after); err != nil {
			return nil, err
		}
		if touched, err := p.touches(ctx, key, before, after, wanted); !touched || err != nil {
			return nil, err
		}
		if c.Error = wanted.fault.Message; c.Error != "" {
			return c, nil
		}
	}
	if after != nil && after.external || after == nil && before.external {
		c.Notes = []string{"A manager of its own renders it, so its objects are not shown."}
		return c, nil
	}
	return c, p.load(ctx, key, c, wanted.configs)
}

// touches reports whether the edits change the cluster's revision or values.
func (p *previewer) touches(ctx context.Context, key client.ObjectKey, before, after *target, wanted desire) (bool, error) {
	if before == nil || before.held || before.external != after.external {
		return true, nil
	}
	current, err := p.before.desire(ctx, key, before)
	if err != nil || current.fault != wanted.fault || !slices.Equal(current.configs, wanted.configs) {
		return true, err
	}
	if after.external || wanted.configs == nil {
		return false, nil
	}
	content, err := p.content(wanted.configs, p.proposed(ctx))
	if err != nil || !slices.ContainsFunc(content.ValuesFrom(), p.mayBeEdited) {
		return false, err
	}
	// Values that cannot be read differ from those that can.
	old, _ := values.Gather(ctx, p.before.lookup, content.ValuesFrom())
	next, err := values.Gather(ctx, p.after.lookup, content.ValuesFrom())
	_, err = reason.Split(err)
	return !reflect.DeepEqual(old, next), err
}

// mayBeEdited keeps a preview from reading the Secrets of add-ons that it has nothing to do with.
func (p *previewer) mayBeEdited(source fleet.ValuesSource) bool {
	for id := range p.after.edited {
		if source.SecretRef != nil && id == idOf(objectref.SecretKind(), source.SecretRef.Reference) ||
			source.ProviderRef != nil && id.GroupKind == objectref.SecretKind() && id.Namespace == source.ProviderRef.Namespace {
			return true
		}
	}
	return false
}

// load gives c the inputs of the revision that the cluster is admitted to, and of the wanted one. Either may be none.
func (p *previewer) load(ctx context.Context, key client.ObjectKey, c *comparison, wanted []revision.Config) (err error) {
	var admitted *revision.Revision
	if addOn := p.before.addOns[key]; addOn != nil {
		admitted = revision.Of(addOn, fleet.AnnotationRevision)
	}
	if admitted != nil && admitted.Stored {
		c.from, err = p.input(ctx, p.before, key, admitted.Configs, func(config revision.Config) (revision.Snapshot, error) {
			return revision.ReadSnapshot(ctx, p, key.Name, config)
		})
		if fault, err := reason.Split(err); fault != nil {
			c.noteUnknownPast(fault)
		} else if err != nil {
			return err
		}
	}
	if wanted == nil {
		return nil
	}
	c.to, err = p.input(ctx, p.after, key, wanted, p.proposed(ctx))
	fault, err := reason.Split(err)
	if fault != nil {
		c.Error = fault.Message
	}
	return err
}

type snapshotReader func(revision.Config) (revision.Snapshot, error)

func (p *previewer) proposed(ctx context.Context) snapshotReader {
	return func(c revision.Config) (revision.Snapshot, error) {
		taken := p.after.take(ctx, c.AddOnConfig)
		return taken.snapshot, taken.err
	}
}

func (p *previewer) content(configs []revision.Config, read snapshotReader) (revision.Content, error) {
	return revision.Compose(configs, func(c revision.Config) (revision.Content, error) {
		return once(p.contents, c, func() (revision.Content, error) {
			snapshot, err := read(c)
			if err != nil {
				return revision.Content{}, err
			}
			return revision.Decode(c, snapshot)
		})
	})
}

func (p *previewer) input(ctx context.Context, s *state, key client.ObjectKey, configs []revision.Config, read snapshotReader) (*input, error) {
	content, err := p.content(configs, read)
	if err != nil {
		return nil, err
	}
	in := &input{Input: render.NewInput(key.Name, p.fleet.byName[key.Namespace], content), configs: configs}
	if in.Values, err = values.Gather(ctx, s.lookup, content.ValuesFrom()); err != nil {
		return nil, err
	}
	if content.Gardenlet != nil && content.Gardenlet.GardenletKubeconfigSecretRef != nil {
		in.Facts.Kubeconfig = []byte(seal.Hidden)
	}
	if content.Chart == nil {
		return in, nil
	}
	if in.KubeVersion == "" {
		return nil, reason.Waitf(reason.KubernetesVersionPending, "the cluster has not reported its Kubernetes version: wait for its agent to connect")
	}
	archive, err := once(p.archives, content.Chart.Archive, func() ([]byte, error) { return chartstore.Get(ctx, p, content.Chart) })
	if err != nil {
		return nil, err
	}
	in.Helm = func(request sandbox.Request) (sandbox.Result, error) {
		request.Archive = archive
		return p.sandbox.Render(ctx, request)
	}
	return in, nil
}
