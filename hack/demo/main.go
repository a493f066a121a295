// Command demo is "make demo": it walks through Espalier's main job in a lab, from the root of the checkout.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/espalier-fleet/espalier/internal/lab"
	"github.com/espalier-fleet/espalier/internal/process/program"
)

func main() {
	os.Exit(program.Run(program.Root(&cobra.Command{
		Use: "demo", Short: "Walk through Espalier's main job", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context()) },
	})))
}

func run(ctx context.Context) (err error) {
	fmt.Println("Espalier demo. The API servers are real; pods are simulated, so no container runs.")
	dir, err := os.MkdirTemp("", "espalier-demo-")
	if err != nil {
		return err
	}
	l, err := lab.New(ctx, lab.Options{Dir: dir, Programs: "bin", Progress: os.Stdout})
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	defer func() {
		closeErr := l.Close()
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		} else if err != nil {
			err = fmt.Errorf("%w\nThe logs are in %s", errors.Join(err, closeErr), dir)
			return
		}
		if err = errors.Join(err, closeErr, os.RemoveAll(dir)); closeErr == nil {
			fmt.Println("\nCleaned up: nothing is left running.")
		}
	}()

	steps := (&story{lab: l}).steps()
	for i, s := range steps {
		fmt.Printf("\n[%d/%d] %s\n", i+1, len(steps), s.title)
		started := time.Now()
		if err := s.do(ctx); err != nil {
			return err
		}
		fmt.Printf("      took %.2f s\n", time.Since(started).Seconds())
	}
	return nil
}
