package credential

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	// mostTrials bounds the renders that find out which password a derived value follows from.
	mostTrials = 6
	// A place has at most this much text before and after it.
	longestBefore, longestAfter = 48, 16
)

// words are what a hash or an encoded value is taken to consist of.
var words = regexp.MustCompile(`[A-Za-z0-9+/._$%-]+=*`)

// Vary renders a chart again with other values for some of its passwords, each of the same length.
// It returns no objects if the chart refuses those values.
type Vary func(passwords []string) ([]*unstructured.Unstructured, error)

// secretKey is one key of a rendered Secret.
type secretKey struct {
	namespace, name, key string
	text                 []byte
}

// span is a value in a key's text.
type span struct {
	Value
	start, end int
	base64     bool
	derived    bool
}

// Trace finds the places of generated values in a chart's Secrets, which must have their namespaces.
// What follows from a password in another form shows by how it changes with that password.
func Trace(objects []*unstructured.Unstructured, made Made, vary Vary) ([]Value, error) {
	keys := keysOf(objects)
	if len(keys) == 0 {
		return nil, nil
	}
	trials := trials{passwords: made.Passwords, vary: vary, done: map[int][]secretKey{}}
	candidates := made.keepable(objects, keys)
	found := map[string]*Value{}
	for _, key := range keys {
		varied, err := trials.textOf(key, allPasswords)
		if err != nil {
			return nil, err
		}
		spans := spansOf(key.text, varied, candidates)
		for i, s := range spans {
			if s.derived {
				if s.From, err = trials.sourcesOf(key, s); err != nil {
					return nil, err
				}
			}
			if found[s.ID] == nil {
				found[s.ID] = &s.Value
			}
			found[s.ID].Places = append(found[s.ID].Places, placeOf(key, spans, i))
		}
	}
	var all []Value
	for _, id := range slices.Sorted(maps.Keys(found)) {
		all = append(all, *found[id])
	}
	return all, nil
}

func isSecret(object *unstructured.Unstructured) bool {
	return object.GetAPIVersion() == "v1" && object.GetKind() == "Secret"
}

// DataOf returns a Secret's keys as the server would store them. It leaves out those that the server would refuse.
func DataOf(secret *unstructured.Unstructured) map[string][]byte {
	data := map[string][]byte{}
	encoded, _ := secret.Object["data"].(map[string]any)
	for key, value := range encoded {
		text, _ := value.(string)
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			data[key] = decoded
		}
	}
	plain, _ := secret.Object["stringData"].(map[string]any)
	for key, value := range plain {
		text, _ := value.(string)
		data[key] = []byte(text)
	}
	return data
}

func keysOf(objects []*unstructured.Unstructured) []secretKey {
	var keys []secretKey
	for _, object := range objects {
		if !isSecret(object) {
			continue
		}
		data := DataOf(object)
		for _, name := range slices.Sorted(maps.Keys(data)) {
			key := secretKey{object.GetNamespace(), object.GetName(), name, data[name]}
			if !slices.ContainsFunc(keys, key.is) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func (k secretKey) is(other secretKey) bool {
	return k.namespace == other.namespace && k.name == other.name && k.key == other.key
}

// allPasswords stands for the trial that varies every password.
const allPasswords = -1

// trials are the renders with varied passwords. Each is made when it is first needed.
type trials struct {
	passwords []string
	vary      Vary
	done      map[int][]secretKey
}

// textOf returns a key's text with one password or all of them varied, or nil if that is not known.
func (t trials) textOf(key secretKey, password int) ([]byte, error) {
	if _, done := t.done[password]; !done && len(t.passwords) > 0 {
		chosen := t.passwords
		if password != allPasswords {
			chosen = chosen[password : password+1]
		}
		objects, err := t.vary(chosen)
		if err != nil {
			return nil, err
		}
		t.done[password] = keysOf(objects)
	}
	if at := slices.IndexFunc(t.done[password], key.is); at >= 0 {
		return t.done[password][at].text, nil
	}
	return nil, nil
}

// sourcesOf returns the IDs of the passwords that a span follows from. In doubt, a password counts.
func (t trials) sourcesOf(key secretKey, s span) ([]string, error) {
	var sources, all []string
	for i, password := range t.passwords {
		all = append(all, idOf([]byte(password)))
		if len(t.passwords) == 1 || len(t.passwords) > mostTrials {
			continue
		}
		varied, err := t.textOf(key, i)
		if err != nil {
			return nil, err
		}
		if len(varied) != len(key.text) || !bytes.Equal(varied[s.start:s.end], key.text[s.start:s.end]) {
			sources = append(sources, all[i])
		}
	}
	if len(sources) == 0 {
		return all, nil
	}
	return sources, nil
}

// spansIn finds the value where it stands by itself, and not by chance. varied may be nil.
func (k known) spansIn(text, varied []byte) []span {
	var spans []span
	for _, encoded := range []bool{false, true} {
		form := Place{Base64: encoded}.encode(k.text)
		for start := range occurrences(text, form) {
			end := start + len(form)
			glued := start > 0 && isAlphanumeric(text[start-1]) || end < len(text) && isAlphanumeric(text[end])
			changes := len(varied) == len(text) && !bytes.Equal(varied[start:end], form)
			if !glued && (changes || len(k.text) >= shortestTelling) {
				spans = append(spans, span{Value: k.Value, start: start, end: end, base64: encoded})
			}
		}
	}
	return spans
}

// spansOf returns, in order, the spans of a key's text that are generated or follow from what is.
func spansOf(text, varied []byte, candidates []known) []span {
	var spans []span
	for _, candidate := range candidates {
		for _, s := range candidate.spansIn(text, varied) {
			if !slices.ContainsFunc(spans, s.overlaps) {
				spans = append(spans, s)
			}
		}
	}
	hasCertificate := slices.ContainsFunc(spans, func(s span) bool { return s.Family != "" })
	if varied != nil && !hasCertificate && !bytes.Equal(text, varied) && len(text) > 0 {
		spans = withDerived(spans, text, varied)
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

// withDerived adds a span for each word that changes with the passwords and is none of them.
// A text that cannot be taken apart so is one derived value.
func withDerived(spans []span, text, varied []byte) []span {
	derived := func(start, end int) span {
		return span{Value: Value{ID: idOf(bytes.TrimRight(text[start:end], "\n"))}, start: start, end: end, derived: true}
	}
	whole := []span{derived(0, len(text))}
	if len(spans) == 1 && isSole(text, spans[0]) {
		return spans
	}
	// A text without any structure is a password that was put together from parts.
	if len(text) != len(varied) || !utf8.Valid(text) || !bytes.ContainsAny(bytes.TrimSpace(text), " \n:=,") {
		return whole
	}
	explained := slices.Clone(varied)
	for _, s := range spans {
		copy(explained[s.start:], text[s.start:s.end])
	}
	for _, word := range words.FindAllIndex(text, -1) {
		s := derived(word[0], word[1])
		if bytes.Equal(text[s.start:s.end], explained[s.start:s.end]) {
			continue
		}
		if s.end-s.start < shortestTelling || slices.ContainsFunc(spans, s.overlaps) {
			return whole
		}
		copy(explained[s.start:], text[s.start:s.end])
		spans = append(spans, s)
	}
	if !bytes.Equal(text, explained) {
		return whole
	}
	return spans
}

func (s span) overlaps(other span) bool {
	return s.start < other.end && other.start < s.end
}

func isSole(text []byte, s span) bool {
	return s.start == 0 && len(bytes.TrimRight(text[s.end:], "\n")) == 0
}

// placeOf describes one of a key's spans. The text around it holds no other generated value, which a cluster would not have.
func placeOf(key secretKey, spans []span, i int) Place {
	s := spans[i]
	place := Place{Namespace: key.namespace, Name: key.name, Key: key.key, Start: s.start, End: s.end, Base64: s.base64, Sole: isSole(key.text, s)}
	if place.Sole {
		return place
	}
	if isPEM(key.text[s.start:s.end]) {
		place.Block = bytes.Count(key.text[:s.start], []byte(pemStart)) + 1
		return place
	}
	text := slices.Concat(key.text, []byte("\n"))
	from := max(0, s.start-longestBefore)
	if i > 0 {
		from = max(from, spans[i-1].end)
	}
	to := min(s.end+longestAfter, s.end+bytes.IndexByte(text[s.end:], '\n')+1)
	if i+1 < len(spans) {
		to = min(to, spans[i+1].start)
	}
	place.Before = text[from:s.start]
	place.After = text[s.end:to]
	return place
}
