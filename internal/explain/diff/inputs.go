package diff

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/chartstore"
	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/pipeline"
	"github.com/espalier-fleet/espalier/internal/addon/revision"
	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/addon/values"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// stored is what never changes under its name, and so is read once.
type stored struct {
	archives map[string][]byte
	contents map[state.PinnedConfig]revision.Content
}

func newStored() stored {
	return stored{archives: map[string][]byte{}, contents: map[state.PinnedConfig]revision.Content{}}
}

// desire is the revision that a target gives, or why it gives none.
type desire struct {
	configs []state.PinnedConfig
	fault   reason.Outcome
}

func (s *hubState) desire(ctx context.Context, t *target) (desire, error) {
	if t.external() {
		var d desire
		for _, c := range t.Configs() {
			d.configs = append(d.configs, state.PinnedConfig{AddOnConfig: c, SpecHash: s.take(ctx, c).hash})
		}
		return d, nil
	}
	resolved, err := t.Resolve(func(c addonv1beta1.AddOnConfig) (string, error) {
		taken := s.take(ctx, c)
		return taken.hash, taken.err
	})
	fault, err := reason.Split(cmp.Or(t.unreadable, err))
	switch {
	case err != nil:
		return desire{}, err
	case fault != nil:
		return desire{fault: *fault}, nil //nolint:nilerr // The fault is this cluster's, and the preview goes on.
	}
	return desire{configs: resolved.Configs}, nil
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
		if wanted, err = p.after.desire(ctx, after); err != nil {
			return nil, err
		}
		if touched, err := p.touches(ctx, before, after, wanted); !touched || err != nil {
			return nil, err
		}
		c.Error = wanted.fault.Message
		if c.Error != "" {
			return c, nil
		}
	}
	if after != nil && after.external() || after == nil && before.external() {
		c.Notes = []string{"A manager of its own renders it, so its objects are not shown."}
		return c, nil
	}
	return c, p.load(ctx, key, c, wanted.configs)
}

// touches reports whether the edits change the cluster's revision or values.
func (p *previewer) touches(ctx context.Context, before, after *target, wanted desire) (bool, error) {
	if before == nil || before.held || before.external() != after.external() {
		return true, nil
	}
	current, err := p.before.desire(ctx, before)
	if err != nil || current.fault != wanted.fault || !slices.Equal(current.configs, wanted.configs) {
		return true, err
	}
	if after.external() || wanted.configs == nil {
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
func (p *previewer) load(ctx context.Context, key client.ObjectKey, c *comparison, wanted []state.PinnedConfig) (err error) {
	var admitted *state.Revision
	if addOn := p.before.addOns[key]; addOn != nil {
		admitted, err = state.AdmittedRevision.Read(addOn)
		if err != nil {
			c.noteUnknownPast(err)
		}
	}
	if admitted != nil && admitted.Stored {
		c.from, err = p.input(ctx, p.before, key, admitted.Configs, func(config state.PinnedConfig) (revision.Snapshot, error) {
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

func (p *previewer) proposed(ctx context.Context) pipeline.SnapshotReader {
	return func(c state.PinnedConfig) (revision.Snapshot, error) {
		taken := p.after.take(ctx, c.AddOnConfig)
		return taken.snapshot, taken.err
	}
}

func (p *previewer) content(configs []state.PinnedConfig, read pipeline.SnapshotReader) (revision.Content, error) {
	return revision.Compose(configs, func(c state.PinnedConfig) (revision.Content, error) {
		return once(p.contents, c, func() (revision.Content, error) { return read.Decode(c) })
	})
}

func (p *previewer) input(ctx context.Context, s *hubState, key client.ObjectKey, configs []state.PinnedConfig, read pipeline.SnapshotReader) (*input, error) {
	content, err := p.content(configs, read)
	if err != nil {
		return nil, err
	}
	built, err := pipeline.Input(ctx, s.lookup, key.Name, p.fleet.byName[key.Namespace], content)
	if err != nil {
		return nil, err
	}
	in := &input{Input: pipeline.WithoutGarden(built), configs: configs, works: p.fleet.worksFor(key.Namespace)}
	if content.Chart == nil {
		return in, nil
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
