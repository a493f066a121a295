package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/tools/pager"
	"k8s.io/client-go/util/retry"

	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/internal/version"
)

// described is what "git describe" puts after a tag.
var described = regexp.MustCompile(`(-(\d+)-g[0-9a-f]+)?(-dirty)?$`)

// newer reports whether release a is known to come after b. A build without a version is neither older nor newer.
func newer(a, b string) bool {
	parse := func(text string) (*utilversion.Version, int) {
		suffix := described.FindStringSubmatch(text)
		tag, _ := utilversion.ParseSemantic(strings.TrimSuffix(text, suffix[0]))
		commits, _ := strconv.Atoi(suffix[2])
		return tag, commits
	}
	tagA, commitsA := parse(a)
	tagB, commitsB := parse(b)
	return tagA != nil && tagB != nil && (tagA.GreaterThan(tagB) || tagA.EqualTo(tagB) && commitsA > commitsB)
}

func fromAfter(crd *unstructured.Unstructured, release string) bool {
	return newer(state.Version.Of(crd), release)
}

// crdToWrite returns nil if live is as it should be.
func crdToWrite(want, live *unstructured.Unstructured, release string) *unstructured.Unstructured {
	want = want.DeepCopy()
	want.SetAnnotations(labels.Merge(want.GetAnnotations(), labels.Set{state.Version.Name: release}))
	if live == nil {
		return want
	}
	if OfOthers(live) {
		return nil
	}
	spec, _ := want.Object["spec"].(map[string]any)
	if fromAfter(live, release) {
		// An older schema would lose fields. Where the webhook is remains ours to say.
		spec["versions"], _, _ = unstructured.NestedSlice(live.Object, "spec", "versions")
		want.SetAnnotations(nil)
	}
	bundle := []string{"spec", "conversion", "webhook", "clientConfig", "caBundle"}
	if trusted, found, _ := unstructured.NestedString(live.Object, bundle...); found && spec["conversion"] != nil {
		_ = unstructured.SetNestedField(want.Object, trusted, bundle...) // The conversion is our own.
	}
	if covers(live.Object, want.Object) {
		return nil
	}
	return want
}

// storage is the API versions of a CRD.
type storage struct {
	// defined are all, stored those that etcd may hold, and current the one that is written.
	defined, stored []string
	current         string
	// served is any one that can be read.
	served string
}

func storageOf(crd *unstructured.Unstructured) storage {
	var s storage
	s.stored, _, _ = unstructured.NestedStringSlice(crd.Object, "status", "storedVersions")
	found, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	versions, _ := found.([]any)
	for _, item := range versions {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		s.defined = append(s.defined, name)
		if fields["storage"] == true {
			s.current = name
		}
		if fields["served"] == true && (s.served == "" || name == s.current) {
			s.served = name
		}
	}
	return s
}

// needsMigration refuses an upgrade that no migration can prepare.
func needsMigration(live, want storage) (bool, error) {
	dropped := slices.ContainsFunc(live.stored, func(v string) bool { return !slices.Contains(want.defined, v) })
	if dropped && !slices.Contains(want.defined, live.current) {
		return false, fmt.Errorf(
			"its objects are stored as %s, and this release has only %s: upgrade first to a release that has both",
			live.current,
			strings.Join(want.defined, ", "),
		)
	}
	return dropped, nil
}

// Migrate stores anew the objects that may be in a version which the CRDs among
// objects no longer have. If any CRD is beyond that, it writes nothing.
func (a Applier) Migrate(ctx context.Context, objects []*unstructured.Unstructured) error {
	var due []*unstructured.Unstructured
	var errs []error
	for _, want := range objects {
		if want.GetKind() != KindCRD {
			continue
		}
		live, err := a.find(ctx, relatedResource(want))
		if live != nil && !OfOthers(live) && !fromAfter(live, version.String()) {
			var needed bool
			if needed, err = needsMigration(storageOf(live), storageOf(want)); needed {
				due = append(due, live)
			}
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("CRD %s: %w", want.GetName(), err))
		}
	}
	if len(errs) > 0 {
		return errors.New(wording.FirstFew(texts(errs), "; "))
	}
	for _, crd := range due {
		if err := a.migrate(ctx, crd); err != nil {
			return fmt.Errorf(
				"CRD %s is to lose a version that objects may be stored in, and they cannot be stored anew: %w: mend that, and try again",
				crd.GetName(),
				err,
			)
		}
	}
	return nil
}

func texts(errs []error) (out []string) {
	for _, err := range errs {
		out = append(out, err.Error())
	}
	return out
}

func (a Applier) migrate(ctx context.Context, crd *unstructured.Unstructured) error {
	s := storageOf(crd)
	plural, group, _ := strings.Cut(crd.GetName(), ".")
	api := a.api.Resource(schema.GroupVersionResource{Group: group, Version: cmp.Or(s.served, s.current), Resource: plural})
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return api.List(ctx, options)
	})
	if err := pages.EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		object, _ := item.(*unstructured.Unstructured)
		// A patch that changes nothing still makes the server encode the object in the current version.
		if _, err := api.Namespace(
			object.GetNamespace(),
		).Patch(
			ctx,
			object.GetName(),
			types.MergePatchType,
			[]byte("{}"),
			metav1.PatchOptions{},
		); err != nil &&
			!apierrors.IsNotFound(err) {
			return fmt.Errorf("%s: %w", wording.Describe(object.GetKind(), object.GetNamespace(), object.GetName()), err)
		}
		return nil
	}); err != nil {
		return err
	}
	crds := a.at(relatedResource(crd))
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		latest, err := crds.Get(ctx, crd.GetName(), metav1.GetOptions{})
		if err != nil {
			return err
		}
		if storageOf(latest).current != s.current {
			return errors.New("its storage version changed meanwhile")
		}
		if err = unstructured.SetNestedStringSlice(latest.Object, []string{s.current}, "status", "storedVersions"); err == nil {
			_, err = crds.UpdateStatus(ctx, latest, metav1.UpdateOptions{})
		}
		return err
	})
}
