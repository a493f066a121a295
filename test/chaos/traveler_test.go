package chaos

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "open-cluster-management.io/api/cluster/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/espalier-fleet/espalier/test/harness"
)

// stay is how long the traveler takes part in rollouts before it leaves again.
const stay = 12 * time.Second

// traveler is the cluster that is detached and joins again, over and over.
type traveler struct {
	*fleet
	edge *edge

	// moves is odd while it is to be detached.
	moves    int
	mustJoin bool
	// lostToken means that a restore may have taken the token with which its agent outlives an expired certificate.
	lostToken bool
	// mayStrand means that the hub may have forgotten what a detach should remove.
	mayStrand bool
	endExcuse func()

	mu sync.Mutex
	// arrived is zero until a join is complete.
	arrived time.Time
	// objects are those of this stay.
	objects map[types.UID]bool
}

func (tr *traveler) settled() bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return !tr.arrived.IsZero()
}

func (tr *traveler) keeps(object types.UID) bool {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.objects[object]
}

// unsettle needs mu.
func (tr *traveler) unsettle() {
	tr.arrived = (time.Time{})
	if tr.endExcuse == nil {
		tr.endExcuse = tr.edge.impaired.open()
	}
}

func (tr *traveler) advance() {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	if tr.moves%2 == 1 {
		tr.moves++
		tr.mustJoin = true
	} else if tr.moves == 0 || time.Since(tr.arrived) > stay {
		tr.moves++
		tr.objects = nil
		tr.unsettle()
	}
}

// hubGoesBack calls for a new join if the snapshot may lack the last one. The cluster's objects are still wanted.
func (tr *traveler) hubGoesBack(to time.Time) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.mayStrand = true
	if tr.arrived.IsZero() || tr.arrived.After(to) {
		tr.mustJoin = true
		tr.lostToken = true
		tr.unsettle()
	}
}

func (tr *traveler) reconcile(ctx context.Context) error {
	cluster := &clusterv1.ManagedCluster{}
	err := tr.hub.API.Get(ctx, client.ObjectKey{Name: tr.edge.Name}, cluster)
	switch exists := err == nil; {
	case client.IgnoreNotFound(err) != nil:
		return err
	case cluster.DeletionTimestamp != nil && tr.lostToken:
		return errors.Join(fmt.Errorf("%s needs its agent to detach", cluster.Name), tr.runJoin(ctx))
	case cluster.DeletionTimestamp != nil:
		return fmt.Errorf("%s is still detaching: %v", cluster.Name, cluster.Status.Conditions)
	case tr.moves%2 == 0:
		return tr.join(ctx)
	case exists:
		return errors.Join(fmt.Errorf("%s is to be detached", cluster.Name), tr.hub.API.Delete(ctx, cluster))
	}
	if err := tr.edge.Gone("deployments/default/web")(); err == nil {
		tr.mayStrand = false
	} else if !tr.mayStrand {
		return err
	}
	return nil
}

func (tr *traveler) runJoin(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	args, err := tr.joinArgs(ctx, tr.edge)
	if err != nil {
		return err
	}
	if _, err := tr.edge.CLI(ctx, args...); err != nil {
		return err
	}
	tr.lostToken = false
	return nil
}

func (tr *traveler) join(ctx context.Context) error {
	if tr.mustJoin {
		if err := tr.runJoin(ctx); err != nil {
			return err
		}
		tr.mustJoin = false
	}
	if err := errors.Join(tr.hub.Condition("managedclusters/"+tr.edge.Name, Available+"=True")(), tr.runsWeb(tr.edge)); err != nil {
		return err
	}
	objects := map[types.UID]bool{}
	for _, resource := range []string{"deployments", "configmaps", "secrets"} {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(tr.edge.Ref(resource).GroupVersionKind())
		if err := tr.edge.API.List(ctx, &list, client.InNamespace("default")); err != nil {
			return err
		}
		for _, item := range list.Items {
			objects[item.UID] = true
		}
	}
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.objects = objects
	if tr.arrived.IsZero() {
		tr.arrived = time.Now()
	}
	if tr.endExcuse != nil {
		tr.endExcuse()
		tr.endExcuse = nil
	}
	return nil
}
