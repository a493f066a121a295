package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newRollbackCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback ADDON",
		Short: "Return an add-on's clusters to their last good revision",
		Long: `Undo an add-on's rollout under way, or else the last to complete: its clusters return to the
revision that ran there before. The bad one is not tried again until a config changes. The hub can do this
for the add-ons that it renders, whose configs it keeps snapshots of.

Data that only the bad revision has stays until "espalier confirm ADDON" lets it go.`,
		Args: needs("one add-on", 1),
	}
	return t.runTimed(cmd, func(ctx context.Context, s *session, args []string) error {
		cma, err := s.clusterManagementAddOn(ctx, args[0])
		if err != nil {
			return err
		}
		return s.rollBack(ctx, cma, "Add-on")
	})
}

func newBundleCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback NAMESPACE/BUNDLE",
		Short: "Return a bundle's clusters to their last good revision",
		Long: `Undo a bundle's rollout under way, or else the last to complete. The bad revision is not tried again until the release or a config changes.

Data that only the bad revision has stays until "espalier confirm bundle/NAMESPACE/NAME" lets it go.`,
		Args: needs("one bundle", 1),
	}
	return group("bundle", "Roll bundles back", t.runTimed(cmd, func(ctx context.Context, s *session, args []string) error {
		namespace, name, _ := strings.Cut(args[0], "/")
		if namespace == "" || name == "" {
			return fmt.Errorf("name the bundle with its namespace: %s", cmd.UseLine())
		}
		bundle := &fleet.Bundle{}
		if err := s.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, bundle); apierrors.IsNotFound(err) {
			return fmt.Errorf(`the hub has no bundle %s: "espalier status" lists those it has`, args[0])
		} else if err != nil {
			return err
		}
		return s.rollBack(ctx, bundle, "Bundle")
	}))
}

// rollBack asks for the rollback of an add-on's ClusterManagementAddOn or of a Bundle, and waits for the answer.
func (s *session) rollBack(ctx context.Context, object client.Object, kind string) error {
	request := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, state.RollbackRequested.Name, time.Now().UTC().Format(time.RFC3339))
	if err := s.Patch(ctx, object, client.RawPatch(types.MergePatchType, request)); err != nil {
		return fmt.Errorf("ask for the rollback: %w", err)
	}
	if err := s.await(ctx, func() (string, error) {
		object.SetAnnotations(nil)
		if err := s.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil || state.RollbackRequested.Of(object) == "" {
			return "", err
		}
		return "the hub has not acted: check that espalier-hub is running", nil
	}); err != nil {
		return err
	}
	if len(state.Rejected.Of(object)) == 0 {
		return fmt.Errorf(
			"%s %q has nothing to roll back: no cluster at its current revision ran an earlier one that the hub keeps for it",
			strings.ToLower(kind),
			object.GetName(),
		)
	}
	s.say(`%s %s is returning to its last good revision. "espalier status" shows how far it is.`, kind, object.GetName())
	return nil
}
