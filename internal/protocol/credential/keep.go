package credential

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Choice is what a cluster uses at one place. The zero Choice takes the hub's value.
type Choice struct {
	// Text is used in the value's stead, or in that of the whole key if Whole is set.
	Text  []byte `json:"text,omitempty"`
	Whole bool   `json:"whole,omitempty"`
	// Warning says what may not fit together. It holds no value.
	Warning string `json:"warning,omitempty"`
}

// Choices are by a hash of the place and the hub's value, so each holds until the hub generates another. This is a stored format.
type Choices map[string]Choice

// Cluster is what Keep knows of a cluster.
type Cluster struct {
	// Secrets has the data of the Secrets that the values' places name, as far as they exist. Only Undecided values need it.
	Secrets map[types.NamespacedName]map[string][]byte
	// Earlier are the choices of the last pass.
	Earlier Choices
	// Generation is the work's. Certificates are judged anew with each, for they age.
	Generation int64
	Now        time.Time
}

// Secret is a rendered Secret with the values that bear on it.
type Secret struct {
	Name   types.NamespacedName
	Data   map[string][]byte
	Values []Value
}

// Kept is what to deliver in a Secret's stead.
type Kept struct {
	// Data has only the keys that differ from what was rendered.
	Data     map[string][]byte
	Choices  Choices
	Warnings []string
}

// use is a value at one of the Secret's own places.
type use struct {
	Value
	Place
	choiceID string
}

// uses are in the order of keys, and within a key from its end, so that replacing one moves no other.
func (s Secret) uses(generation int64) []use {
	var uses []use
	for _, value := range s.Values {
		for _, place := range value.Places {
			if place.secret() == s.Name {
				uses = append(uses, use{Value: value, Place: place})
			}
		}
	}
	slices.SortFunc(uses, func(a, b use) int { return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(b.Start, a.Start)) })
	repeats := map[string]int{}
	for i, u := range uses {
		identity := u.ID
		if u.Family != "" {
			identity = fmt.Sprint(u.ID, generation)
		} else if len(u.From) > 0 {
			// A derived value also changes with what the user gives, and is no new credential for that.
			identity = fmt.Sprint(u.From, string(label.Find(u.Before)))
		}
		identity = fmt.Sprintf("%s %s %t %t", u.Place, identity, u.Base64, u.Sole)
		repeats[identity]++
		uses[i].choiceID = idOf(fmt.Append(nil, identity, repeats[identity]))
	}
	return uses
}

// Undecided returns the Secrets that Keep must be given. There are none while earlier choices cover all of the Secret's places.
func (s Secret) Undecided(c Cluster) []types.NamespacedName {
	if !slices.ContainsFunc(s.uses(c.Generation), func(u use) bool { _, decided := c.Earlier[u.choiceID]; return !decided }) {
		return nil
	}
	var names []types.NamespacedName
	for _, value := range s.Values {
		for _, place := range value.Places {
			if !slices.Contains(names, place.secret()) {
				names = append(names, place.secret())
			}
		}
	}
	return names
}

// Keep chooses between the hub's value and the cluster's at each of the Secret's places.
// A choice is made once, so the repair of a Secret that is edited or deleted brings back what was chosen.
func (s Secret) Keep(c Cluster) (Kept, error) {
	kept := Kept{Data: map[string][]byte{}, Choices: Choices{}}
	uses := s.uses(c.Generation)
	wholes := map[string][]byte{}
	for i, u := range uses {
		limit := len(s.Data[u.Key])
		if i > 0 && uses[i-1].Key == u.Key {
			limit = uses[i-1].Start
		}
		if u.Start < 0 || u.Start >= u.End || u.End > limit {
			return Kept{}, errors.New("its envelope names a place that its data does not have: only the hub may write one")
		}
		choice, decided := c.Earlier[u.choiceID]
		if !decided {
			choice = s.choose(u, c)
		}
		kept.Choices[u.choiceID] = choice
		if choice.Warning != "" && !slices.Contains(kept.Warnings, choice.Warning) {
			kept.Warnings = append(kept.Warnings, choice.Warning)
		}
		if choice.Whole {
			wholes[u.Key] = choice.Text
		} else if choice.Text != nil {
			text, begun := kept.Data[u.Key]
			if !begun {
				text = s.Data[u.Key]
			}
			kept.Data[u.Key] = slices.Concat(text[:u.Start], choice.Text, text[u.End:])
		}
	}
	maps.Copy(kept.Data, wholes)
	return kept, nil
}

// sighting is a value that the cluster has at a place.
type sighting struct {
	Place
	value []byte
}

// sightings returns what the cluster certainly has in a value's stead.
func (c Cluster) sightings(value Value) []sighting {
	var all []sighting
	for _, place := range value.Places {
		if found := place.decode(place.find(c.Secrets[place.secret()][place.Key])); len(found) > 0 {
			all = append(all, sighting{place, found})
		}
	}
	return all
}

func (s Secret) choose(u use, c Cluster) Choice {
	if u.Family != "" && !s.keepsFamily(u.Family, c) {
		return Choice{}
	}
	sources := s.sourcesOf(u.Value, c)
	if len(u.From) > 0 && sources.same == len(u.From) {
		return Choice{}
	}
	live := c.Secrets[s.Name][u.Key]
	rendered := s.Data[u.Key]
	sightings := c.sightings(u.Value)
	found := u.search(live, rendered, sightings)
	if len(found) > 1 {
		return Choice{Text: live, Whole: true, Warning: fmt.Sprintf("key %s is kept as a whole, so no change to it arrives", u.Key)}
	}

	written := rendered[u.Start:u.End]
	var choice Choice
	if len(found) == 1 {
		written = found[0]
		choice.Whole = u.Sole
	} else if len(sightings) > 0 {
		written = u.encode(sightings[0].value)
	}
	chosen := u.decode(written)
	if idOf(chosen) == u.ID || bytes.Equal(written, rendered) {
		choice = Choice{}
	} else {
		choice.Text = written
	}
	choice.Warning = u.warning(chosen, choice.Text != nil, sightings, sources)
	return choice
}

// search returns what the Secret's live key may have in the value's stead.
func (u use) search(live, rendered []byte, sightings []sighting) [][]byte {
	if found := u.find(live); found != nil {
		return [][]byte{found}
	}
	likely := [][]byte{rendered[u.Start:u.End]}
	for _, seen := range sightings {
		likely = append(likely, u.encode(seen.value))
	}
	for _, text := range likely {
		if len(text) >= shortestTelling && bytes.Contains(live, text) {
			return [][]byte{text}
		}
	}
	return u.guesses(live, rendered)
}

func (u use) warning(chosen []byte, kept bool, sightings []sighting, sources sources) string {
	differing := slices.IndexFunc(sightings, func(seen sighting) bool { return !bytes.Equal(seen.value, chosen) })
	switch {
	case differing >= 0:
		return fmt.Sprintf("key %s differs from %s, though the chart gives both the same value", u.Key, sightings[differing].Place)
	case kept && len(sightings) == 0 && len(u.Places) > 1:
		return fmt.Sprintf("key %s may differ from the other keys that the chart gives the same value", u.Key)
	case kept && u.Outside != "":
		return fmt.Sprintf("key %s differs from %s, which holds the generated value", u.Key, u.Outside)
	case !kept && sources.other > 0:
		return fmt.Sprintf("key %s follows from a generated value in whose stead the cluster keeps its own", u.Key)
	case kept && sources.missing > 0:
		return fmt.Sprintf("key %s follows from an earlier value, and another key has been given a new one", u.Key)
	}
	return ""
}

// sources counts the passwords that a derived value follows from, by what the cluster has at their places.
type sources struct{ same, other, missing int }

func (s Secret) sourcesOf(derived Value, c Cluster) (counts sources) {
	for _, value := range s.Values {
		if !slices.Contains(derived.From, value.ID) {
			continue
		}
		sightings := c.sightings(value)
		switch {
		case len(sightings) == 0:
			counts.missing++
		case slices.ContainsFunc(sightings, func(seen sighting) bool { return idOf(seen.value) != value.ID }):
			counts.other++
		default:
			counts.same++
		}
	}
	return counts
}

// keepsFamily reports whether the cluster has one certificate or key for each of a family's, and these can stand in.
func (s Secret) keepsFamily(family string, c Cluster) bool {
	var members []member
	for _, value := range s.Values {
		if value.Family != family {
			continue
		}
		sightings := c.sightings(value)
		if len(sightings) == 0 || slices.ContainsFunc(sightings, func(seen sighting) bool { return !bytes.Equal(seen.value, sightings[0].value) }) {
			return false
		}
		members = append(members, member{value, sightings[0].value})
	}
	return canStandIn(members, c.Now)
}
