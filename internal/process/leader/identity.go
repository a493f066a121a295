package leader

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// claimIdentity returns a name that no running process shares, and that the
// next process in this place gets again. The kernel frees a file lock when its
// holder dies, which is the proof that the name's last bearer is gone.
func claimIdentity(election string) (identity string, release func()) {
	host, _ := os.Hostname()
	place := cmp.Or(os.Getenv("POD_NAME"), host)
	const slots = 16
	for slot := range slots {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%d", os.TempDir(), election, slot))
		lock := flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("espalier-%x.lock", sum[:6])))
		if locked, _ := lock.TryLock(); locked {
			return fmt.Sprintf("%s_%x", place, sum[:6]), func() { _ = lock.Unlock() }
		}
	}
	return place + "_" + rand.Text(), func() {}
}
