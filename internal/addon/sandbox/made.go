package sandbox

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/espalier-fleet/espalier/internal/protocol/credential"
)

// makesPassword reports whether a function makes a random text out of nothing.
func makesPassword(function string) bool {
	return strings.HasPrefix(function, "rand") && function != "randInt" || function == "uuidv4" || function == "shuffle"
}

// made sorts what the render used by kind. A hash is of no kind: it is only as new as the password that it is made of.
func (r *recorder) made() credential.Made {
	var made credential.Made
	for _, key := range slices.Sorted(maps.Keys(r.used)) {
		function := r.makers[key]
		value := r.used[key].Value
		var text string
		pair := credential.Pair{KeyPassed: strings.HasSuffix(function, "WithKey")}
		switch {
		case makesPassword(function) && json.Unmarshal(value, &text) == nil:
			made.Passwords = append(made.Passwords, text)
		case function == "genPrivateKey" && json.Unmarshal(value, &text) == nil:
			made.PrivateKeys = append(made.PrivateKeys, text)
		case strings.HasPrefix(function, "gen") && json.Unmarshal(value, &pair) == nil:
			made.Pairs = append(made.Pairs, pair)
		}
	}
	return made
}
