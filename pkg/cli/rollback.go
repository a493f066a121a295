package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

func newRollbackCommand(t *target) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback ADDON",
		Short: "Return an add-on's clusters to their last good revision",
		Long: `Undo an add-on's rollout under way, or else the last to complete: its clusters return to the
revision that ran there before. The bad one is not tried again until a config changes. The hub can do this
for the add-ons that it renders, whose configs it keeps snapshots of.`,
		Args: needs("one add-on", 1),
	}
	return t.runTimed(cmd, func(ctx context.Context, s *session, args []string) error {
		definition, err := s.definition(ctx, args[0])
		if err != nil {
			return err
		}
		patch := client.MergeFrom(definition.DeepCopy())
		metav1.SetMetaDataAnnotation(&definition.ObjectMeta, fleet.AnnotationRollbackRequested, time.Now().UTC().Format(time.RFC3339))
		if err := s.Patch(ctx, definition, patch); err != nil {
			return fmt.Errorf("ask for the rollback: %w", err)
		}
		if err := s.await(ctx, func() (string, error) {
			if definition, err = s.definition(ctx, args[0]); err != nil || definition.Annotations[fleet.AnnotationRollbackRequested] == "" {
				return "", err
			}
			return "the hub has not acted: check that espalier-hub is running", nil
		}); err != nil {
			return err
		}
		if definition.Annotations[fleet.AnnotationRejected] == "" {
			return fmt.Errorf("add-on %q has nothing to roll back: no cluster at its current revision ran an earlier one that the hub rendered", definition.Name)
		}
		s.say(`Add-on %s is returning to its last good revision. "espalier status" shows how far it is.`, definition.Name)
		return nil
	})
}
