// Package served follows the kinds that a hub may or may not serve, such as Cluster API's.
//
// A controller cannot watch such a kind from its start, for a cache that does not fill stops the hub.
// So each kind's CRD is watched, and the kind's own watches begin, change their version and end with that.
package served

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/control/wake"
)

// Kinds are all that the hub follows.
type Kinds struct {
	hub        *control.Hub
	references *refwatch.Watcher
	// byCRD does not change once the hub has started.
	byCRD map[string]*Kind
}

// SetUp adds the controller that reads the CRDs.
func SetUp(hub *control.Hub) (*Kinds, error) {
	k := &Kinds{hub: hub, references: refwatch.NewWatcher(hub), byCRD: map[string]*Kind{}}
	return k, hub.Controller("servedkinds").
		WatchesRawSource(k.references.Source()).
		WatchesRawSource(source.Func(func(_ context.Context, queue wake.Queue) error {
			for name := range k.byCRD {
				queue.Add(ctrl.Request{NamespacedName: client.ObjectKey{Name: name}})
			}
			return nil
		})).
		Complete(control.Quietly(k.reconcile))
}

// Definition says what to follow.
type Definition struct {
	schema.GroupKind
	Resource string
	// Versions are those that the hub speaks, the preferred one first.
	Versions []string
	// Example makes an object of the type that the cache is to hold.
	Example func(schema.GroupVersionKind) client.Object
}

// Follow must be called before the hub starts.
func (k *Kinds) Follow(definition Definition) *Kind {
	kind := &Kind{definition: definition, hub: k.hub}
	k.byCRD[definition.Resource+"."+definition.Group] = kind
	return kind
}

func (k *Kinds) reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := k.references.Pass(request)
	defer pass.Done()
	kind := k.byCRD[request.Name]
	object, err := pass.Hub()(ctx, apiextensionsv1.Kind("CustomResourceDefinition"), fleet.Reference{Name: request.Name})
	var crd apiextensionsv1.CustomResourceDefinition
	if object != nil {
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &crd)
	}
	if err != nil {
		return ctrl.Result{}, err
	}

	state := State{Known: true, Defined: apihelpers.IsCRDConditionTrue(&crd, apiextensionsv1.Established)}
	versions := kind.definition.Versions
	if at := slices.IndexFunc(versions, func(v string) bool { return apihelpers.HasServedCRDVersion(&crd, v) }); state.Defined && at >= 0 {
		state.Version = versions[at]
		// Discovery lags behind the CRDs, and a watch that starts too early would try again only much later.
		if _, err := k.hub.RESTMapper().RESTMapping(kind.definition.GroupKind, state.Version); err != nil {
			return ctrl.Result{RequeueAfter: 500 * time.Millisecond}, nil
		}
	}
	return ctrl.Result{}, kind.become(ctx, state)
}

// State is how a kind is served.
type State struct {
	// Known is false until its CRD has been looked for, and Defined says whether there is one.
	Known, Defined bool
	// Version is the one that is cached. It is empty if the CRD serves none that the hub speaks.
	Version string
}

// Kind is one that is followed.
type Kind struct {
	definition Definition
	hub        *control.Hub

	mu        sync.Mutex
	state     State
	followers []func(State) error
}

// State must be asked before each read from the cache, which must not be asked for a kind without a Version.
func (k *Kind) State() State {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.state
}

func (k *Kind) example(state State) client.Object {
	return k.definition.Example(k.definition.WithVersion(state.Version))
}

// Source wakes a controller with what find gives for each object that changes, and with all whenever the State does.
func (k *Kind) Source(find handler.MapFunc, all func(context.Context) []ctrl.Request) source.Source {
	return source.Func(func(ctx context.Context, queue wake.Queue) error {
		follow := func(state State) error {
			if !state.Known {
				return nil
			}
			// The cache may still be filling, and must not hold up the caller.
			go func() {
				for _, request := range all(ctx) {
					queue.Add(request)
				}
			}()
			if state.Version == "" {
				return nil
			}
			return k.hub.Source(k.example(state), find).Start(ctx, queue)
		}
		k.mu.Lock()
		defer k.mu.Unlock()
		k.followers = append(k.followers, follow)
		return follow(k.state)
	})
}

func (k *Kind) become(ctx context.Context, state State) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if state == k.state {
		return nil
	}
	if k.state.Version != "" {
		if err := k.hub.Forget(ctx, k.example(k.state)); err != nil {
			return err
		}
	}
	k.state = state
	for _, follow := range k.followers {
		if err := follow(state); err != nil {
			return err
		}
	}
	return nil
}
