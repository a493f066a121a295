package chaos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	workv1 "open-cluster-management.io/api/work/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleetv1 "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	. "github.com/espalier-fleet/espalier/test/harness"
)

// activity is one thing that keeps changing in the fleet.
type activity interface {
	// reconcile tells the hub what is wanted, and returns nil if the fleet is like that.
	reconcile(context.Context) error
	// advance wants the next thing.
	advance()
}

// operator knows what is wanted, as a Git repository would. After a restore it does what docs/backup.md says, and no more.
type operator struct {
	*fleet
	web      *rollout
	churns   []*churn
	traveler *traveler
	store    *store

	// present is locked while the operator is away. It guards restored.
	present  sync.RWMutex
	restored time.Time
}

func newOperator(f *fleet) *operator {
	o := &operator{fleet: f, traveler: &traveler{fleet: f, edge: f.edges[edgeCount-1]}}
	o.store = newStore(f)
	o.web = &rollout{fleet: f, traveler: o.traveler}
	for _, e := range f.edges[:edgeCount-1] {
		o.churns = append(o.churns, &churn{fleet: f, edge: e})
	}
	f.hub.Apply(ConfigMapReader("web"), Placement("default", "everywhere", ""), o.web.template(), webDefinition(concurrency))
	return o
}

func (o *operator) activities() []activity {
	all := []activity{o.web, o.traveler, o.store}
	for _, c := range o.churns {
		all = append(all, c)
	}
	return all
}

func (o *operator) String() string {
	var removals, certificates int64
	for _, c := range o.churns {
		removals += c.steps.Load()
	}
	for _, e := range o.edges {
		for range e.uplink.certificates.Range {
			certificates++
		}
	}
	return fmt.Sprintf(
		"%d rollouts, %d new versions of the store, %d removals each of a work, an add-on and a manifest, %d detaches, %d joins, %d further agent certificates",
		o.web.steps.Load(),
		o.store.step,
		removals,
		(o.traveler.moves+1)/2,
		o.traveler.moves/2,
		certificates-edgeCount,
	)
}

// keepBusy advances each activity as soon as it has got what it wanted.
func (o *operator) keepBusy(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	repeat := func(step func()) {
		running.Go(func() {
			for timing.Pause(ctx, time.Second) {
				o.present.RLock()
				step()
				o.present.RUnlock()
			}
		})
	}
	for _, a := range o.activities() {
		repeat(func() {
			if a.reconcile(ctx) == nil {
				a.advance()
				_ = a.reconcile(ctx) // The next step tries again.
			}
		})
	}
	repeat(func() { _ = o.confirm(ctx) }) // Likewise.
	return func() {
		cancel()
		running.Wait()
	}
}

func (o *operator) changeEverywhere() {
	o.web.advance()
	o.store.advance()
	for _, c := range o.churns {
		c.advance()
	}
}

// reconcile returns nil if the whole fleet has converged.
func (o *operator) reconcile(ctx context.Context) error {
	errs := []error{o.confirm(ctx)}
	for _, a := range o.activities() {
		errs = append(errs, a.reconcile(ctx))
	}
	for _, e := range o.web.members() {
		errs = append(errs, o.healthy(ctx, e))
	}
	err := errors.Join(errs...)
	if err != nil {
		timing.Pause(ctx, 400*time.Millisecond) // Asking without a pause would starve those who are asked.
	}
	return err
}

func (o *operator) healthy(ctx context.Context, e *edge) error {
	var cluster clusterv1.ManagedCluster
	if err := o.hub.API.Get(ctx, client.ObjectKey{Name: e.Name}, &cluster); err != nil {
		return err
	}
	for _, c := range cluster.Status.Conditions {
		if good := c.Type != fleetv1.ConditionWorksInDoubt; (c.Status == metav1.ConditionTrue) != good {
			return fmt.Errorf("%s has %s=%s: %s", e.Name, c.Type, c.Status, c.Message)
		}
	}
	if !meta.IsStatusConditionTrue(cluster.Status.Conditions, Available) || len(cluster.Spec.Taints) > 0 {
		return fmt.Errorf("%s is not available, or has the taints %v", e.Name, cluster.Spec.Taints)
	}
	return e.Has(AgentStatus, ".data.reason", "Connected")()
}

// sendAway keeps the operator from mending anything while the hub goes back to a snapshot taken at that time.
func (o *operator) sendAway(taken time.Time) (back func()) {
	o.present.Lock()
	o.restores.Add(1)
	o.traveler.hubGoesBack(taken)
	return func() {
		o.restored = time.Now()
		o.present.Unlock()
	}
}

// confirm marks each work once after a restore, when it is up to date again.
func (o *operator) confirm(ctx context.Context) error {
	if o.restored.IsZero() {
		return nil
	}
	var works workv1.ManifestWorkList
	var clusters clusterv1.ManagedClusterList
	if err := errors.Join(o.hub.API.List(ctx, &works), o.hub.API.List(ctx, &clusters)); err != nil {
		return err
	}
	detaching := map[string]bool{}
	for _, cluster := range clusters.Items {
		detaching[cluster.Name] = cluster.DeletionTimestamp != nil
	}
	var errs []error
	for _, work := range works.Items {
		confirmed, _ := time.Parse(time.RFC3339, work.Annotations[state.Confirmed.Name])
		if confirmed.After(o.restored) || detaching[work.Namespace] || !o.upToDate(&work) {
			continue
		}
		patch := client.MergeFromWithOptions(work.DeepCopy(), client.MergeFromWithOptimisticLock{})
		metav1.SetMetaDataAnnotation(&work.ObjectMeta, state.Confirmed.Name, time.Now().UTC().Format(time.RFC3339Nano))
		errs = append(errs, o.hub.API.Patch(ctx, &work, patch))
	}
	return errors.Join(errs...)
}

func (o *operator) upToDate(work *workv1.ManifestWork) bool {
	var newest string
	switch work.Name {
	case "addon-web-deploy-0":
		newest = o.web.newest("web")
	case "list":
		newest = o.churnOn(work.Namespace).newest("list")
	default:
		return true // The others never change.
	}
	for _, m := range work.Spec.Workload.Manifests {
		if strings.Contains(string(m.Raw), `"`+newest+`"`) {
			return true
		}
	}
	return false
}

func (o *operator) churnOn(cluster string) *churn {
	for _, c := range o.churns {
		if c.edge.Name == cluster {
			return c
		}
	}
	return nil
}

// wants reports whether an object on a cluster must not be deleted now.
func (o *operator) wants(e *edge, object metav1.Object) bool {
	name := object.GetName()
	ofWeb := name == "web" || name == "web-hub-kubeconfig" || o.web.holds("web", name)
	if c := o.churnOn(e.Name); c != nil {
		return ofWeb || c.holds("list", name) || c.holds("app", name) || c.holds("extra", name)
	}
	return ofWeb && o.traveler.keeps(object.GetUID())
}
