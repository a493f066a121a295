package sandbox

import (
	"cmp"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
)

// keepUnusedBytes is the total up to which entries that a render did not use
// are kept, for a rollback to find.
const keepUnusedBytes = 128 << 10

// randomFunctions give another result at each call.
var randomFunctions = []string{
	"randAlpha", "randAlphaNum", "randAscii", "randBytes", "randInt", "randNumeric", "shuffle", "uuidv4",
	"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
	"genPrivateKey", "bcrypt", "htpasswd", "encryptAES",
}

// clockFunctions tell, for each function that can read the clock, whether a
// call does.
var clockFunctions = map[string]func(args []reflect.Value) bool{
	"now":            func([]reflect.Value) bool { return true },
	"ago":            func([]reflect.Value) bool { return true },
	"durationRound":  func(args []reflect.Value) bool { _, since := args[0].Interface().(time.Time); return since },
	"date":           lacksDate(1),
	"dateInZone":     lacksDate(1),
	"date_in_zone":   lacksDate(1),
	"htmlDate":       lacksDate(0),
	"htmlDateInZone": lacksDate(0),
}

// lacksDate detects an argument that Sprig replaces with the present time.
func lacksDate(position int) func([]reflect.Value) bool {
	return func(args []reflect.Value) bool {
		switch args[position].Interface().(type) {
		case time.Time, *time.Time, int, int32, int64:
			return false
		}
		return true
	}
}

// entry is a value of Generated. Hubs store it, so its form and the way its
// key is made must stay: a change would replace every generated password.
type entry struct {
	Value json.RawMessage `json:"value"`
	// Clock marks a time, which is dropped with its stamp.
	Clock bool `json:"clock,omitempty"`
	// Retired is zero while the entry is used. Otherwise it is higher for an
	// entry that was used more lately.
	Retired int `json:"retired,omitempty"`
}

// recorder makes the functions that are not deterministic repeat the results
// of an earlier render.
type recorder struct {
	earlier, used map[string]entry
	stamp         string
	now           time.Time
	calls         map[string]int
	// makers names the function behind each used entry.
	makers map[string]string
	vary   []string
}

func newRecorder(earlier Generated, stamp string, now time.Time) *recorder {
	r := &recorder{earlier: map[string]entry{}, used: map[string]entry{}, stamp: stamp, now: now, calls: map[string]int{}, makers: map[string]string{}}
	for key, raw := range earlier {
		// A damaged entry is as good as none.
		if e := (entry{}); json.Unmarshal(raw, &e) == nil && len(e.Value) > 0 && string(e.Value) != "null" {
			r.earlier[key] = e
		}
	}
	return r
}

// startFile restarts the count of calls. A file that is included for its
// checksum thus gives the values that it gives by itself, and shifts none.
func (r *recorder) startFile() { clear(r.calls) }

func (r *recorder) functions(currentFile func() string) template.FuncMap {
	originals := sprig.TxtFuncMap()
	wrapped := template.FuncMap{}
	for _, name := range slices.AppendSeq(slices.Clone(randomFunctions), maps.Keys(clockFunctions)) {
		// Only reflection can name the type of Sprig's certificates.
		original := reflect.ValueOf(originals[name])
		readsClock, clock := clockFunctions[name]
		wrapped[name] = reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
			if clock && !readsClock(args) {
				return original.Call(args)
			}
			key := r.key(currentFile(), name, args, clock)
			r.makers[key] = name
			results := r.call(key, original, args, clock)
			if makesPassword(name) && slices.Contains(r.vary, results[0].String()) {
				results[0] = reflect.ValueOf(jsontree.Vary(results[0].String()))
			}
			return results
		}).Interface()
	}
	return wrapped
}

func (r *recorder) key(file, function string, args []reflect.Value, clock bool) string {
	// Charts make their CA in whichever file needs it first, and pass it on.
	// Turning on one more certificate must not replace the CA of all.
	if strings.HasPrefix(function, "genCA") {
		file, _, _ = strings.Cut(file, "/templates/")
	}
	parts := []any{file, function}
	for _, arg := range args {
		if arg.Kind() == reflect.String {
			parts = append(parts, []byte(arg.String())) // As text, JSON would blur bytes that are not UTF-8.
		} else {
			parts = append(parts, arg.Interface())
		}
	}
	if clock {
		parts = append(parts, r.stamp)
	}
	call := hashOf(parts...)
	r.calls[call]++
	return hashOf(call, r.calls[call])
}

func (r *recorder) call(key string, original reflect.Value, args []reflect.Value, clock bool) []reflect.Value {
	for _, entries := range []map[string]entry{r.used, r.earlier} {
		if e, found := entries[key]; found && !pastHalfLife(e.Value, r.now) {
			if results, ok := resultsOf(original.Type(), e.Value); ok {
				r.used[key] = entry{Value: e.Value, Clock: clock}
				return results
			}
		}
	}
	results := original.Call(args)
	if len(results) == 2 && !results[1].IsNil() {
		return results
	}
	value := mustMarshal(results[0].Interface())
	r.used[key] = entry{Value: value, Clock: clock}
	// Read back, so that this render prints exactly what the next one will.
	results, _ = resultsOf(original.Type(), value)
	return results
}

// resultsOf is what a function of that type returns when it yields value.
func resultsOf(function reflect.Type, value json.RawMessage) ([]reflect.Value, bool) {
	first := reflect.New(function.Out(0))
	results := []reflect.Value{first.Elem()}
	if function.NumOut() == 2 {
		results = append(results, reflect.Zero(function.Out(1)))
	}
	return results, json.Unmarshal(value, first.Interface()) == nil
}

// pastHalfLife reports whether value is a certificate that is due for renewal.
// What a renewed CA signed follows, because the CA is among its arguments.
func pastHalfLife(value json.RawMessage, now time.Time) bool {
	var pair struct{ Cert string }
	if json.Unmarshal(value, &pair) != nil {
		return false
	}
	block, _ := pem.Decode([]byte(pair.Cert))
	if block == nil {
		return true
	}
	certificate, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return true
	}
	return credential.DueForRenewal(certificate, now)
}

// result is what the next render needs. Rendering again with it gives it back
// unchanged, so that nothing is rewritten.
func (r *recorder) result() (Generated, *Error) {
	generated := Generated{}
	size := 0
	for key, e := range r.used {
		generated[key] = mustMarshal(e)
		size += len(key) + len(generated[key])
	}
	if size > MaxGeneratedBytes {
		return nil, exceeded(
			"",
			"the chart generates more than the limit of %d KiB of random values, keys and times: supply some of them as values",
			MaxGeneratedBytes>>10,
		)
	}
	for _, key := range r.retire() {
		raw := mustMarshal(r.earlier[key])
		size += len(key) + len(raw)
		if size > keepUnusedBytes {
			break
		}
		generated[key] = raw
	}
	if len(generated) == 0 {
		return nil, nil
	}
	return generated, nil
}

// retire marks the entries that are worth keeping though this render did not
// use them, and returns their keys, the most lately used first.
func (r *recorder) retire() []string {
	latest := 0
	for _, e := range r.earlier {
		latest = max(latest, e.Retired)
	}
	var keys []string
	for key, e := range r.earlier {
		if _, used := r.used[key]; !used && !e.Clock {
			e.Retired = cmp.Or(e.Retired, latest+1)
			r.earlier[key] = e
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int {
		return cmp.Or(cmp.Compare(r.earlier[b].Retired, r.earlier[a].Retired), cmp.Compare(a, b))
	})
	return keys
}

func hashOf(parts ...any) string {
	sum := sha256.Sum256(mustMarshal(parts))
	return hex.EncodeToString(sum[:16])
}

// mustMarshal panics only on an odd argument from a template, such as a map
// that contains itself. The engine turns that into the template's error.
func mustMarshal(value any) json.RawMessage {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return raw
}
