package work

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

// assembly is one generation of a work, with all of its content at hand.
type assembly struct {
	// work has no status, which changes within a generation.
	work    *workv1.ManifestWork
	outline content.Outline
	source  content.Source
	// reader holds what it has decompressed, and so serves only one pass.
	reader *content.Reader
	// crds are the stored CRDs that a pass has read, by their content.Outline.Version. They are passed on from one generation to the next.
	crds map[string]*storedCRD
}

func (a *assembly) isOf(work *workv1.ManifestWork) bool {
	return a != nil && a.work.UID == work.UID && a.work.Generation == work.Generation && a.sameManifests(work)
}

// sameManifests tells two works of one generation apart, as a restored hub can make them.
func (a *assembly) sameManifests(work *workv1.ManifestWork) bool {
	return slices.EqualFunc(a.work.Spec.Workload.Manifests, work.Spec.Workload.Manifests, func(x, y workv1.Manifest) bool { return bytes.Equal(x.Raw, y.Raw) })
}

// assemble returns an error, and no assembly, unless every manifest of the work can be had.
func (e *Engine) assemble(ctx context.Context, work *workv1.ManifestWork) (*assembly, error) {
	record := e.recordName(work.Name)
	outline, err := content.OutlineOf(&work.Spec)
	if err != nil {
		return nil, err
	}
	a := &assembly{work: new(*work), outline: outline}
	a.work.Status = workv1.ManifestWorkStatus{}
	last := e.lastAssembly(record)
	if last.isOf(work) {
		a.source = last.source
		a.reader = outline.Reader(a.source)
		a.crds = last.crds
		return a, nil
	}
	var complete bool
	a.source, complete = e.contents.gather(ctx, record, content.RefsOf(&work.Spec))
	a.crds = map[string]*storedCRD{}
	a.reader = outline.Reader(a.source)
	for ordinal := range outline.Spec.Workload.Manifests {
		if version := outline.Version(ordinal); complete && last != nil && last.crds[version] != nil {
			a.crds[version] = last.crds[version]
		} else if _, err := a.reader.Manifest(ordinal); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// lastAssembly is the one that the record's last pass had, or nil.
func (e *Engine) lastAssembly(record string) *assembly {
	stored, _ := e.memories.Load(record)
	if remembered, known := stored.(*memory); known {
		return remembered.assembly
	}
	return nil
}

// awaitContent says what is lacking, and meanwhile repairs the last version that arrived whole. Nothing of the new one is applied.
func (e *Engine) awaitContent(ctx context.Context, work *workv1.ManifestWork, record *workv1.AppliedManifestWork, lack error) (time.Duration, error) {
	var recheckIn time.Duration
	var repairErr error
	if last := e.lastAssembly(e.recordName(work.Name)); last != nil && last.work.UID == work.UID && record != nil {
		earlier := *last.work
		earlier.Status = work.Status
		again := *last
		again.reader = last.outline.Reader(last.source)
		p := e.newPass(&earlier, &again, record)
		p.repairOnly = true
		repairErr = p.run(ctx)
		recheckIn = p.recheckIn
	}
	cause := reason.ContentMissing
	if errors.Is(lack, content.ErrDamaged) {
		cause = reason.ContentDamaged
	}
	message := fmt.Sprintf("%v, so work %s changes and prunes nothing: the hub stores it again when it can render the add-on", lack, work.Name)
	statusErr := e.works.setStatus(ctx, work, withCondition(work, condition.Unknown(workv1.WorkApplied, string(cause), message)))
	// No watch tells when content is back, so the error has the work tried again.
	return recheckIn, errors.Join(lack, repairErr, statusErr)
}
