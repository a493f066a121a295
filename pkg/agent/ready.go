package agent

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"
)

// readyLock is held by an agent that has read its settings. Unlike a port it
// cannot be reached from outside the pod, and unlike a file it ends with the process.
func readyLock() *flock.Flock {
	return flock.New(filepath.Join(os.TempDir(), "espalier-agent.ready"))
}

// signalReady does nothing outside a pod, where the lock's folder is shared.
func signalReady() (end func()) {
	lock := readyLock()
	if os.Getenv("POD_NAME") != "" {
		_ = lock.Lock() // The probe then fails, and says why.
	}
	return func() { _ = lock.Unlock() }
}

func newReadyCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "ready",
		Short:  "Succeed if the agent in this pod has started",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if free, err := readyLock().TryRLock(); free || err != nil {
				return cmp.Or(err, errors.New("the agent has not read its settings from its cluster yet: see its log"))
			}
			return nil
		},
	}
}
