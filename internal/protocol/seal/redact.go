package seal

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// Hidden stands in for a secret.
const Hidden = "[hidden]"

// Redact takes secrets out of a message, also where it quotes them by line, escaped or in base64.
func Redact(message string, secrets []string) string {
	// Hiding every shorter run would garble the message, and show by its gaps what was hidden.
	const shortest = 4
	var forms []string
	for _, secret := range secrets {
		if len(secret) >= shortest-1 {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(secret)))
		}
		for _, line := range strings.Split(secret, "\n") {
			line = strings.TrimSpace(line)
			if len(line) >= shortest {
				quoted := strconv.Quote(line)
				forms = append(forms, line, quoted[1:len(quoted)-1])
			}
		}
	}
	// One secret may begin with another.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, Hidden)
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
