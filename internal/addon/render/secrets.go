package render

import (
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/credential"
	"github.com/espalier-fleet/espalier/internal/protocol/jsontree"
	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

// secrecy is what a render knows about the secrets in its objects.
//
// Where a chart puts a secret, and in which encoding, shows in a second render with other secrets: the decoy.
// What both renders agree on holds none.
type secrecy struct {
	// texts are the values from Secrets, and the passwords that the chart made.
	texts []string
	// tells are texts whose presence gives a secret away that no decoy can vary, such as a private key.
	tells []string
	// decoys is nil if there is no secret to vary. It is empty if the chart refused the stand-ins.
	decoys map[manifest.ID]map[string]any
}

// Opaque reports whether there is no telling where the secrets go, so that all content counts as secret.
func (out *Output) Opaque() bool {
	return out.secrecy.decoys != nil && len(out.secrecy.decoys) == 0
}

// Secrets returns the texts that no message may quote.
func (out *Output) Secrets() []string {
	return out.secrecy.texts
}

// NoteSecrets takes the values that came from Secrets, and what the chart made up.
func (out *Output) NoteSecrets(fromSecrets []string, made credential.Made) {
	out.secrecy = secrecy{texts: slices.Clone(fromSecrets), tells: tellsOfKeys(made)}
	// A chart makes a short random text for a name as well, which is then no secret.
	const shortestPassword = 10
	for _, password := range made.Passwords {
		if len(password) >= shortestPassword {
			out.secrecy.texts = append(out.secrecy.texts, password)
		}
	}
}

// NoteProxyLogins makes each field secret that holds the login of one of the config's proxies.
func (out *Output) NoteProxyLogins(proxy addonv1beta1.ProxyConfig) {
	out.secrecy.tells = append(out.secrecy.tells, tellsOfProxies(proxy)...)
}

// CompareWith takes the render that was made with other secrets.
func (out *Output) CompareWith(decoy *Output) {
	out.secrecy.pair(out.All(), decoy.All())
}

// pair finds each object's counterpart in the decoy render. One whose name varies is known by its place.
func (s *secrecy) pair(objects, decoys []*unstructured.Unstructured) {
	s.decoys = map[manifest.ID]map[string]any{}
	for _, decoy := range decoys {
		s.decoys[manifest.IDOf(decoy)] = decoy.Object
	}
	for i, object := range objects {
		if id := manifest.IDOf(object); s.decoys[id] == nil && len(decoys) == len(objects) && decoys[i].GetKind() == object.GetKind() {
			s.decoys[id] = decoys[i].Object
		}
	}
}

// tellsOf returns the forms in which a text can be found as it is, or after one or two rounds of base64.
func tellsOf(text string) []string {
	once := base64Forms(text)
	tells := append(slices.Clone(once), text)
	for _, form := range once {
		tells = append(tells, base64Forms(form)...)
	}
	return tells
}

// base64Forms returns the part of a text's base64 that does not depend on its surroundings, for each of its three alignments.
func base64Forms(text string) (forms []string) {
	const shortest = 9
	for skip := range 3 {
		if rest := text[min(skip, len(text)):]; len(rest) >= shortest {
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	return forms
}

// tellsOfKeys takes each line of the keys by itself, because a chart may indent them.
func tellsOfKeys(made credential.Made) (tells []string) {
	keys := slices.Clone(made.PrivateKeys)
	for _, pair := range made.Pairs {
		keys = append(keys, pair.Key)
	}
	for _, key := range keys {
		const fullLine = 64
		lines := slices.DeleteFunc(strings.Split(key, "\n"), func(line string) bool { return len(line) < fullLine })
		if len(lines) > 0 {
			// An elliptic key ends with its public half, and an RSA key begins with it.
			tells = slices.Concat(tells, tellsOf(lines[0]), tellsOf(lines[len(lines)-1]))
		}
	}
	return tells
}

// tellsOfProxies are the logins in a config's proxy addresses.
func tellsOfProxies(proxy addonv1beta1.ProxyConfig) (tells []string) {
	for _, address := range []string{proxy.HTTPProxy, proxy.HTTPSProxy} {
		if end := strings.LastIndex(address, "@"); end >= 0 {
			tells = append(tells, address[:end+1])
		}
	}
	return tells
}

// DecoyOf returns an object as it would be with other secrets. It is nil for one that would then not exist.
func (out *Output) DecoyOf(object *unstructured.Unstructured) map[string]any {
	s := out.secrecy
	decoy := object.Object
	if s.decoys != nil {
		decoy = s.decoys[manifest.IDOf(object)]
	}
	isSecret := manifest.LooksLikeSecret(object)
	if decoy == nil || !isSecret && len(s.tells) == 0 {
		return decoy
	}
	// A decoy's own secrets may equal the real ones, so these leaves are replaced by what equals nothing.
	type secret struct{}
	varied, _ := jsontree.MapLeaves(decoy, func(leaf any) any {
		text, _ := leaf.(string)
		if slices.ContainsFunc(s.tells, func(tell string) bool { return strings.Contains(text, tell) }) {
			return secret{}
		}
		return leaf
	}).(map[string]any)
	if isSecret {
		for _, field := range manifest.ContentFields(object) {
			varied[field] = jsontree.MapLeaves(object.Object[field], func(any) any { return secret{} })
		}
		unstructured.RemoveNestedField(varied, "metadata", "annotations", corev1.LastAppliedConfigAnnotation) // It repeats the data.
	}
	return varied
}

// publicPaths are read by the hub or the agent before any envelope is opened.
var publicPaths = []seal.Path{
	{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"},
	{"metadata", "annotations", addonv1beta1.DeletionOrphanAnnotationKey},
	{"metadata", "annotations", state.Data.Name},
	{"spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted"},
}

// publicCRDPaths say which kind a CRD defines.
var publicCRDPaths = []seal.Path{{"spec", "group"}, {"spec", "names"}, {"spec", "scope"}}

// SecretPaths lead to the fields of an object that hold a secret, or follow from one.
func (out *Output) SecretPaths(object *unstructured.Unstructured) []seal.Path {
	if out.secrecy.decoys == nil && len(out.secrecy.tells) == 0 && !manifest.LooksLikeSecret(object) {
		return nil // The object would be compared with itself.
	}
	search := pathSearch{public: publicPaths}
	if IsCRD(object) {
		search.public = slices.Concat(publicPaths, publicCRDPaths)
	}
	search.compare(object.Object, out.DecoyOf(object), nil)
	return search.found
}

type pathSearch struct {
	public, found []seal.Path
}

func (s *pathSearch) compare(value, decoy any, at seal.Path) {
	if value == nil || slices.ContainsFunc(s.public, func(public seal.Path) bool { return slices.Equal(public, at) }) {
		return
	}
	holdsPublic := slices.ContainsFunc(s.public, func(public seal.Path) bool { return len(public) > len(at) && slices.Equal(public[:len(at)], at) })
	fields, isMap := value.(map[string]any)
	decoyFields, decoyIsMap := decoy.(map[string]any)
	items, isList := value.([]any)
	decoyItems, _ := decoy.([]any)
	switch {
	case isList && len(items) > 0 && len(items) == len(decoyItems) && &items[0] == &decoyItems[0]:
		// Both renders share this list, as they do a CRD's schemas.
	case isMap && (decoyIsMap || holdsPublic):
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			s.compare(fields[key], decoyFields[key], slices.Concat(at, seal.Path{key}))
		}
	case isList && len(items) == len(decoyItems) && at[0] != "metadata":
		for i := range items {
			s.compare(items[i], decoyItems[i], slices.Concat(at, seal.Path{strconv.Itoa(i)}))
		}
	case !reflect.DeepEqual(value, decoy):
		s.found = append(s.found, at)
	}
}

// secretsInName returns the secrets that an object's name or namespace holds, where nothing can be sealed.
func (out *Output) secretsInName(object *unstructured.Unstructured) (found []string) {
	name := object.GetNamespace() + "/" + object.GetName()
	decoy := &unstructured.Unstructured{Object: out.secrecy.decoys[manifest.IDOf(object)]}
	if out.secrecy.decoys == nil || manifest.IDOf(decoy) == manifest.IDOf(object) {
		return nil
	}
	// Without a counterpart to compare with, a short text may be there by chance.
	shortest := 10
	if decoy.Object != nil {
		shortest = 1
	}
	for _, secret := range out.secrecy.texts {
		lower := strings.ToLower(secret)
		if len(secret) >= shortest && strings.Contains(name, lower) && !strings.Contains(decoy.GetNamespace()+"/"+decoy.GetName(), lower) {
			found = append(found, lower)
		}
	}
	return found
}

// Describe names an object for people, and reports whether it had to hide a secret in the name.
func (out *Output) Describe(object *unstructured.Unstructured) (name string, hidden bool) {
	if len(out.secretsInName(object)) > 0 {
		return wording.Describe(object.GetKind(), "", seal.Hidden), true
	}
	return manifest.IDOf(object).String(), false
}

// Masked is All for people to read, without any secret.
func (out *Output) Masked() []*unstructured.Unstructured {
	all := out.All()
	for i, object := range all {
		all[i] = out.masked(object)
	}
	return all
}

func (out *Output) masked(object *unstructured.Unstructured) *unstructured.Unstructured {
	fields, _ := jsontree.MapLeaves(object.Object, func(leaf any) any { return leaf }).(map[string]any)
	decoy := out.DecoyOf(object)
	for _, path := range out.SecretPaths(object) {
		parent := path[:len(path)-1]
		if siblings, inMap := seal.At(fields, parent).(map[string]any); inMap && seal.At(decoy, path) == nil {
			// The key itself may be the secret.
			delete(siblings, path[len(path)-1])
			path = slices.Concat(parent, seal.Path{seal.Hidden})
		}
		_ = seal.Put(fields, path, seal.Hidden) // The path was found in these very fields.
	}
	masked := &unstructured.Unstructured{Object: fields}
	for _, secret := range out.secretsInName(object) {
		masked.SetName(strings.ReplaceAll(masked.GetName(), secret, seal.Hidden))
		masked.SetNamespace(strings.ReplaceAll(masked.GetNamespace(), secret, seal.Hidden))
	}
	return masked
}
