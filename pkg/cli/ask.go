package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// proposal is what a command will do, once it has listed that.
type proposal struct {
	// question is empty if nobody has to be asked.
	question string
	carryOut func(ctx context.Context) error
}

// runAsking is runTimed for a command that lists, asks and then acts, and gives it --yes. Without a proposal there is nothing to do.
// The time that a person takes to answer does not count towards --timeout.
func (t *target) runAsking(cmd *cobra.Command, propose func(ctx context.Context, s *session, args []string) (*proposal, error)) *cobra.Command {
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	timeout := addTimeoutFlag(cmd)
	return t.run(cmd, func(ctx context.Context, s *session, args []string) error {
		var proposed *proposal
		err := within(ctx, *timeout, func(ctx context.Context) (err error) {
			proposed, err = propose(ctx, s, args)
			return err
		})
		if err != nil || proposed == nil {
			return err
		}
		if proposed.question != "" && !*yes {
			if err := s.ask(ctx, cmd.InOrStdin(), proposed.question); err != nil {
				return err
			}
		}
		return within(ctx, *timeout, proposed.carryOut)
	})
}

var errNoYes = errors.New(`nothing was changed, because the answer was not "yes": answer yes, or add --yes`)

// ask returns nil only for a yes.
func (s *session) ask(ctx context.Context, in io.Reader, question string) error {
	_, _ = fmt.Fprintf(s.notes, "%s [yes/no] ", question)
	// A read cannot be cancelled, and Ctrl-C must still end the command.
	answers := make(chan string, 1)
	go func() { answers <- readAnswer(in) }()
	var answer string
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	if !s.notes.Live() || !strings.HasSuffix(answer, "\n") {
		s.note("") // No terminal has echoed the end of the line.
	}
	if !isYes(answer) {
		return errNoYes
	}
	return nil
}

// readAnswer returns the first line, or nothing if that cannot be read or is too long to be an answer.
func readAnswer(in io.Reader) string {
	line, err := bufio.NewReader(in).ReadSlice('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return ""
	}
	return string(line)
}

func isYes(answer string) bool {
	word := strings.ToLower(strings.TrimSpace(answer))
	return word == "yes" || word == "y"
}
