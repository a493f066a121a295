package main

import (
	"cmp"
	"errors"
	"reflect"
	"strconv"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/watch"
)

type object = *unstructured.Unstructured

type key struct {
	resource, namespace, name string
}

// cluster stores objects. It validates nothing, collects no garbage, and its pods do their job at once.
type cluster struct {
	mu      sync.Mutex
	version int
	objects map[key]object
	streams map[*stream]bool
}

func newCluster() *cluster {
	return &cluster{version: 1, objects: map[key]object{}, streams: map[*stream]bool{}}
}

func (c *cluster) list(s selection) (found []object) {
	for k, o := range c.objects {
		if s.matches(k, o) {
			found = append(found, o)
		}
	}
	return found
}

// put stores next in place of whatever has its key, or removes that if next is finalised.
func (c *cluster) put(k key, next object) (object, error) {
	before := c.objects[k]
	event := watch.Modified
	if before == nil {
		event = watch.Added
		next.SetUID(uuid.NewUUID())
		next.SetCreationTimestamp(metav1.Now())
		next.SetGeneration(1)
	} else {
		if version := next.GetResourceVersion(); version != "" && version != before.GetResourceVersion() {
			return nil, apierrors.NewConflict(schema.GroupResource{Resource: k.resource}, k.name, errors.New("it has changed"))
		}
		next.SetUID(before.GetUID())
		next.SetGeneration(before.GetGeneration())
		if !reflect.DeepEqual(before.Object["spec"], next.Object["spec"]) {
			next.SetGeneration(before.GetGeneration() + 1)
		}
	}
	c.version++
	next.SetNamespace(k.namespace)
	next.SetResourceVersion(strconv.Itoa(c.version))
	if status := readyStatus(k.resource, next); status != nil {
		next.Object["status"] = status
	}
	c.objects[k] = next
	if next.GetDeletionTimestamp() != nil && len(next.GetFinalizers()) == 0 {
		event = watch.Deleted
		delete(c.objects, k)
	}
	for s := range c.streams {
		if s.matches(k, next) {
			s.send(event, next)
		} else if before != nil && s.matches(k, before) {
			s.send(watch.Deleted, next)
		}
	}
	return next, nil
}

// selection is what a list or a watch asks for. An empty namespace or name means any.
type selection struct {
	key
	labels labels.Selector
}

func (s selection) matches(k key, o object) bool {
	return k.resource == s.resource && cmp.Or(s.namespace, k.namespace) == k.namespace && cmp.Or(s.name, k.name) == k.name &&
		s.labels.Matches(labels.Set(o.GetLabels()))
}
