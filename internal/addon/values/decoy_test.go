package values

import (
	"strings"
	"testing"

	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
)

func FuzzADecoyDiffersInEveryLine(f *testing.F) {
	f.Add("fz9FZ\n\n!?\nпароль", int64(918273645546))
	f.Fuzz(func(t *testing.T, text string, number int64) {
		decoy, _ := jsontree.Decoy(text).(string)
		decoys := strings.Split(decoy, "\n")
		for i, line := range strings.Split(text, "\n") {
			if line != "" && decoys[i] == line {
				t.Errorf("%q is its own decoy", line)
			}
		}
		if jsontree.Decoy(number) == any(number) {
			t.Errorf("%d is its own decoy", number)
		}
	})
}
