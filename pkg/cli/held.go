package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// heldError is a cause that only a person can end. A command that waits gives up on it early, unless the hub withdraws it soon.
type heldError struct{ error }

// blockingWait returns a heldError if a new version of an add-on is not delivered before a person answers. No clusters means all.
func (s *session) blockingWait(ctx context.Context, addOn string, clusters ...string) error {
	open, err := s.waitsOf(ctx, addOnNamed(addOn), clusters)
	if err != nil {
		return err
	}
	blocked := slices.DeleteFunc(open.waiting, func(w waiting) bool {
		return !slices.ContainsFunc(w.waits, func(wait state.DeletionWait) bool { return wait.Reason == reason.DataWouldStayBehind })
	})
	if len(blocked) == 0 {
		return nil
	}
	return heldError{fmt.Errorf("the change waits for a person: undo it, or run %q\n%s",
		s.confirmCommand(addOnNamed(addOn), clusters...), strings.TrimSpace(describeLosses(lossesOf(blocked))))}
}

// sayWhatWaits follows a change that has taken effect, but for the deletions that it would cause. No clusters means all.
func (s *session) sayWhatWaits(ctx context.Context, addOn string, clusters ...string) error {
	open, err := s.waitsOf(ctx, addOnNamed(addOn), clusters)
	if err != nil || len(open.waiting) == 0 {
		return err
	}
	s.say("A deletion waits for a person: undo the change, or run %q.", s.confirmCommand(addOnNamed(addOn), clusters...))
	_, err = io.WriteString(s.out, describeLosses(lossesOf(open.waiting)))
	return err
}

// sayingWhatWaits makes a command whose argument is an add-on end its --wait with the deletions that wait.
func (t *target) sayingWhatWaits(cmd *cobra.Command) *cobra.Command {
	cmd.PostRunE = func(cmd *cobra.Command, args []string) error {
		isSet := func(flag string) bool { return cmd.Flags().Lookup(flag).Value.String() == "true" }
		if !isSet("wait") || isSet("dry-run") {
			return nil
		}
		s, err := t.connect(cmd.OutOrStdout(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		return s.sayWhatWaits(cmd.Context(), args[0])
	}
	return cmd
}
