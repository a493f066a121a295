// Package chartstore keeps chart archives on the hub, so that no render needs their registry.
//
// An archive lies in ConfigMaps of the hub's namespace, under its SHA-256. This is a stored format.
package chartstore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

const (
	// FileKey is the usual key of a chart in a user's own ConfigMap.
	FileKey = "chart.tgz"
	// partBytes stays under a ConfigMap's limit of 1 MiB.
	partBytes = 960 << 10
	field     = "part"
)

// Sum names an archive.
func Sum(archive []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(archive))
}

// Key is as much of a Sum as fits a label.
func Key(sum string) string {
	return fmt.Sprintf("%.48s", sum)
}

// PartKey names one of an archive's ConfigMaps. The first is written last, so with it there the archive is whole.
func PartKey(sum string, number int) client.ObjectKey {
	return client.ObjectKey{Namespace: ocm.HubNamespace, Name: fmt.Sprintf("chart-%s-%d", Key(sum), number)}
}

// Put stores an archive, unless it is there.
func Put(ctx context.Context, c client.Writer, archive []byte) error {
	sum := Sum(archive)
	for number, part := range slices.Backward(slices.Collect(slices.Chunk(archive, partBytes))) {
		key := PartKey(sum, number)
		if err := c.Create(ctx, &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{state.StoredChart.Name: Key(sum)}},
			Immutable:  new(true), BinaryData: map[string][]byte{field: part},
		}); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("store the chart: %w", err)
		}
	}
	return nil
}

// Get returns a pinned chart's archive. A lost one gives a *reason.Outcome.
func Get(ctx context.Context, from client.Reader, chart *fleet.PinnedChart) (archive []byte, err error) {
	for number := 0; Sum(archive) != chart.Archive; number++ {
		var part corev1.ConfigMap
		if err := from.Get(ctx, PartKey(chart.Archive, number), &part); apierrors.IsNotFound(err) {
			return nil, reason.Faultf(
				reason.ChartLost,
				"the hub's copy of chart %s %s is lost, and what was delivered stays: change the annotation %s of its config to fetch it again",
				chart.Name,
				chart.Version,
				state.Refresh.Name,
			)
		} else if err != nil {
			return nil, fmt.Errorf("read the stored chart: %w", err)
		}
		archive = append(archive, part.BinaryData[field]...)
	}
	return archive, nil
}
