// Package format1 holds objects as commit 9b28a6e stored them, for tests that give them to today's readers.
//
// That commit's programs wrote them in a lab, and TestRecordFormat1 in test/upgrade copied them out.
// The fleet is the one that test/upgrade describes. Never edit the files.
package format1

import (
	"context"
	"crypto/sha256"
	"embed"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/protocol/manifest"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
)

//go:embed testdata
var files embed.FS

// Recording is the objects of one file.
type Recording string

// The recordings.
const (
	// Hub is the hub's objects for the fleet, and for the cluster edge-1.
	Hub Recording = "hub"
	// Edge is the objects on the cluster edge-1.
	Edge Recording = "edge-1"
	// Joining is the request of edge-1 and its agent's identity, before it was accepted.
	Joining Recording = "joining"
	// BeforeRekey is a work that is sealed for the key that edge-1 has replaced since.
	BeforeRekey Recording = "before-rekey"
)

// Facts of the recorded cluster edge-1.
const (
	// Agent is the name of its agent.
	Agent = "86676f75b0bea1bb93044f05aded53ff"
	// SealingKey is the ID of its current sealing key.
	SealingKey = "9f98cfb21a3bf178"
)

// Objects returns all of a recording.
func (r Recording) Objects(t testing.TB) []*unstructured.Unstructured {
	t.Helper()
	data, err := files.ReadFile("testdata/" + string(r) + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	objects, err := manifest.DecodeAll(data)
	if err != nil {
		t.Fatalf("read the recording %s: %v", r, err)
	}
	return objects
}

// Get returns the object of type T whose NAMESPACE/NAME ends as given. A field that T lacks fails the test.
func Get[T any](t testing.TB, from Recording, nameEnd string) *T {
	t.Helper()
	kind := reflect.TypeFor[T]().Name()
	for _, object := range from.Objects(t) {
		if object.GetKind() != kind || !strings.HasSuffix(client.ObjectKeyFromObject(object).String(), nameEnd) {
			continue
		}
		typed := new(T)
		if err := decode(object, typed); err != nil {
			t.Fatalf("decode %s %s: %v", kind, nameEnd, err)
		}
		return typed
	}
	t.Fatalf("the recording %s has no %s %s", from, kind, nameEnd)
	return nil
}

func decode(object *unstructured.Unstructured, into any) error {
	return runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, into, true)
}

// Client serves a recording to a reader that fetches its own objects. It can only Get.
func (r Recording) Client(t testing.TB) client.Client {
	t.Helper()
	return getter{objects: r.Objects(t)}
}

type getter struct {
	client.Client
	objects []*unstructured.Unstructured
}

func (g getter) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	kind := reflect.TypeOf(into).Elem().Name()
	if generic, ok := into.(*unstructured.Unstructured); ok {
		kind = generic.GetKind()
	}
	for _, object := range g.objects {
		if object.GetKind() == kind && client.ObjectKeyFromObject(object) == key {
			return decode(object, into)
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{Resource: kind}, key.Name)
}

// AgentSecrets serves the Secrets in the agent's namespace. It can only Get.
func (r Recording) AgentSecrets(t testing.TB) corev1client.SecretInterface {
	t.Helper()
	return secretGetter{from: r.Client(t)}
}

type secretGetter struct {
	corev1client.SecretInterface
	from client.Reader
}

func (g secretGetter) Get(ctx context.Context, name string, _ metav1.GetOptions) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	return secret, g.from.Get(ctx, client.ObjectKey{Namespace: "open-cluster-management-agent", Name: name}, secret)
}

// AgentHashKey is the key of the hashes in the records of edge-1.
func AgentHashKey(t testing.TB) []byte {
	t.Helper()
	seed := Get[corev1.Secret](t, Edge, "/espalier-agent-identity").Data["identity.seed"]
	sum := sha256.Sum256(append([]byte("hash key\n"), seed...))
	return sum[:]
}

// Equal fails the test if a decoded value is not the stored one.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}

// Must ends the test if a reader refuses what was stored.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Read returns the value of an annotation that the object must have.
func Read[T any](t *testing.T, key state.Value[T], object metav1.Object) *T {
	t.Helper()
	value, err := key.Read(object)
	Must(t, err)
	if value == nil {
		t.Fatalf("%s lacks the annotation %s", object.GetName(), key)
	}
	return value
}
