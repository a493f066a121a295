package chaos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/fetch/registrytest"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	. "github.com/espalier-fleet/espalier/test/harness"
)

const (
	storeBundle     = "bundles/store/base"
	storeReplicaSet = "manifestworkreplicasets/store/cache"
	// syncEvery is how often a GitOps tool applies what has not changed.
	syncEvery = 3 * time.Second
)

// store is the part of the fleet that has data, on the clusters that stay: the chart "shop" with hooks and a
// password, a bundle with the member "ledger", and the replica set "cache". It is what the operator's mistakes hit.
type store struct {
	*fleet
	chart []byte

	mu   sync.Mutex
	step int
	// mistakes are those that are not undone yet.
	mistakes []*fault
	applied  string
	synced   time.Time
}

func newStore(f *fleet) *store {
	// Each step then stores new content and leaves the old to be collected, whatever faults there are.
	files := DatabaseChart()
	files["templates/bulk.yaml"] = Bulk(`"{{ .Release.Namespace }}"`, "bulk", "{{ .Values.note }}")
	return &store{fleet: f, chart: registrytest.Archive(f.t, "shop", "1.0.0", files)}
}

func (s *store) clusters() []*edge {
	return s.edges[:edgeCount-1]
}

func (s *store) advance() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.step++
}

func (s *store) made(k kind) bool {
	return slices.ContainsFunc(s.mistakes, func(f *fault) bool { return f.kind == k })
}

// either returns what the operator has written: the mistake of that kind while it lasts, and else what is right.
func (s *store) either(k kind, mistaken, right string) string {
	if s.made(k) {
		return mistaken
	}
	return right
}

// documents are what Git says now.
func (s *store) documents() []string {
	ledger := Template("ledger", "", Database("ledger", fmt.Sprint("ledger:", s.step))...)
	documents := []string{
		ChartHolder("shop", s.chart),
		Secret("default", "shop", "values.yaml", s.either(emptySecret, "", fmt.Sprintf("{volume: true, note: step-%d}", s.step))),
		Package("default", "shop", HeldChart("shop")+", valuesFrom: [{inline: {volume: false}}, {secretRef: {name: shop}}]"),
		s.either(deleteOwner, "", PackageDefinition("shop", "installStrategy: {type: Placements, placements: [{namespace: store, name: store}]}")),
		s.either(mistypeKind, strings.NewReplacer("apps/v1", "app/v1", "v1, kind: Persistent", "core/v1, kind: Persistent").Replace(ledger), ledger),
		CMA("ledger", ""),
		Template("front", "", Deployment("ledger", "front", "front:1", 1)),
		CMA("front", ""),
	}
	for i, e := range s.clusters() {
		relabelled := slices.ContainsFunc(s.mistakes, func(f *fault) bool { return f.kind == relabel && f.edge%len(s.clusters()) == i })
		documents = append(
			documents,
			fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: %s, labels: {store: "%t"}}}`, e.Name, !relabelled),
		)
	}
	if s.made(deleteNamespace) {
		return documents
	}
	return append(
		documents,
		Namespace("store"),
		s.either(
			deleteBinding,
			"",
			`{apiVersion: cluster.open-cluster-management.io/v1beta2, kind: ManagedClusterSetBinding, metadata: {namespace: store, name: global}, spec: {clusterSet: global}}`,
		),
		fmt.Sprintf(`{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {namespace: store, name: store},
 spec: {predicates: [{requiredClusterSelector: {labelSelector: {matchLabels: {%s: "true"}}}}]}}`, s.either(mistypePlacement, "stroe", "store")),
		s.either(deleteOwner, "", `{apiVersion: fleet.espalier.dev/v1alpha1, kind: Bundle, metadata: {namespace: store, name: base},
 spec: {placementRef: {name: store}, releases: [{name: only, addons: [{name: ledger}, {name: front, dependsOn: [ledger]}]}]}}`),
		s.either(
			deleteOwner,
			"",
			fmt.Sprintf(`{apiVersion: work.open-cluster-management.io/v1alpha1, kind: ManifestWorkReplicaSet, metadata: {namespace: store, name: cache},
 spec: {placementRefs: [{name: store}], manifestWorkTemplate: {workload: {manifests: [%s]}}}}`, strings.Join(Database("cache", fmt.Sprint("cache:", s.step)), ", ")),
		),
	)
}

// pruned are the objects that a mistake takes out of Git.
func pruned(k kind) []string {
	return map[kind][]string{
		deleteNamespace: {"namespaces/store"},
		deleteBinding:   {"managedclustersetbindings/store/global"},
		deleteOwner:     {"clustermanagementaddons/shop", storeBundle, storeReplicaSet},
	}[k]
}

// sync makes the hub like Git. It needs mu.
func (s *store) sync(ctx context.Context) error {
	documents := strings.Join(s.documents(), "\n---\n")
	if documents == s.applied && time.Since(s.synced) < syncEvery {
		return nil
	}
	var errs []error
	for _, f := range s.mistakes {
		for _, name := range pruned(f.kind) {
			errs = append(errs, client.IgnoreNotFound(s.hub.API.Delete(ctx, s.hub.Ref(name))))
		}
	}
	err := errors.Join(append(errs, s.hub.TryApply(documents))...)
	if err == nil {
		s.applied = documents
		s.synced = time.Now()
	}
	return err
}

// err makes a mistake, and undoes it when the hub has had time to act on it.
func (s *store) err(ctx context.Context, f fault) {
	commit := func(change func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		change()
		_ = s.sync(ctx) // The hub's API server may be down, and the operator's next step tries again.
	}
	commit(func() { s.mistakes = append(s.mistakes, &f) })
	timing.Pause(ctx, f.lasts)
	commit(func() { s.mistakes = slices.DeleteFunc(s.mistakes, func(other *fault) bool { return other == &f }) })
}

func (s *store) reconcile(ctx context.Context) error {
	s.mu.Lock()
	err := s.sync(ctx)
	step := s.step
	mistakes := len(s.mistakes)
	s.mu.Unlock()
	if err != nil {
		return err
	}
	checks := []func() error{
		func() error { return Equal("the number of mistakes", mistakes, 0) },
		s.hub.Has("namespaces/store", ".status.phase", "Active"),
		s.hub.Condition(storeBundle, "Ready=True", "2/2"), s.hub.NothingWaits(storeBundle),
		s.hub.Condition(storeReplicaSet, "PlacementRolledOut=True"), s.hub.NothingWaits(storeReplicaSet),
	}
	for _, e := range s.clusters() {
		shop := "managedclusteraddons/" + e.Name + "/shop"
		checks = append(checks,
			e.Has("deployments/shop/server", ".spec.template.metadata.annotations.note", fmt.Sprint("step-", step)),
			e.Has("deployments/ledger/server", FirstImage, fmt.Sprint("ledger:", step)),
			e.Has("deployments/cache/server", FirstImage, fmt.Sprint("cache:", step)),
			s.hub.Condition(shop, "Progressing=False", "Completed"), s.hub.NothingWaits(shop))
	}
	return All(checks...)()
}

// ofTheStore reports whether a work delivers a part of the store, other than a hook.
func ofTheStore(work string) bool {
	return slices.Contains([]string{"addon-shop-deploy-0", "addon-ledger-deploy-0", "addon-front-deploy-0", "bundle-base-metadata"}, work) ||
		strings.HasPrefix(work, "cache-")
}
