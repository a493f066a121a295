// Package work applies the hub's ManifestWorks to the managed cluster.
//
// Each work has an AppliedManifestWork on the cluster, its record, which lists
// an object before the object is made and owns it afterwards. Delivered objects
// are watched, so one pass over a work both repairs drift and reports status.
// Only an intent read from a whole hub deletes anything, and only what Espalier made; an error never does.
package work

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
	workclient "open-cluster-management.io/api/client/work/clientset/versioned/typed/work/v1"
	workv1 "open-cluster-management.io/api/work/v1"

	"github.com/espalier-fleet/espalier/internal/kube/restmapper"
	"github.com/espalier-fleet/espalier/internal/protocol/content"
	"github.com/espalier-fleet/espalier/internal/protocol/seal"
)

const (
	workers     = 8
	passTimeout = 5 * time.Minute
	// eventDelay lets a burst of changes on the cluster share one pass and one status write.
	eventDelay = 50 * time.Millisecond
)

// Config is what an Engine needs.
type Config struct {
	Hub, Spoke *rest.Config
	HubHash    string
	Cluster    string
	AgentID    string
	// HashKey keeps the hashes stored on the cluster from giving a Secret's data away.
	HashKey []byte
	// SealingKeys gives the keys that open sealed Secrets.
	SealingKeys func() []seal.PrivateKey
	// EvictionGrace is how long a missing or doubted work is waited for. Zero means for ever.
	EvictionGrace time.Duration
	RawFeedback   bool
	// KindRules are for the kinds that need more than the general rules.
	KindRules []KindRule
	// Repaired, if set, is called for each repair of drift.
	Repaired func()
	// Turns, if set, bounds the passes over works with references across all engines in a process. Each such pass can take tens of megabytes.
	Turns chan struct{}
}

// Engine delivers one cluster's works. Its queue holds the names of their records.
type Engine struct {
	Config
	works     *works
	records   *records
	contents  *contents
	hub       metadata.Interface
	spoke     dynamic.Interface
	core      corev1client.CoreV1Interface
	mapper    meta.RESTMapper
	discovery rest.Interface
	watches   *watches
	executors *executors
	reporter  reporter
	queue     workqueue.TypedRateLimitingInterface[string]
	locks     objectLocks
	// memories maps a record's name to its *memory.
	memories sync.Map
}

// NewEngine prepares an Engine.
func NewEngine(config Config) (*Engine, error) {
	config.EvictionGrace = cmp.Or(config.EvictionGrace, evictNever)
	config.Spoke = rest.CopyConfig(config.Spoke)
	config.Spoke.WarningHandlerWithContext = rest.NoWarnings{}
	mapper, err := restmapper.New(config.Spoke)
	if err != nil {
		return nil, err
	}
	transport, err := rest.HTTPClientFor(config.Spoke)
	if err != nil {
		return nil, err
	}
	hub, hubErr := workclient.NewForConfig(config.Hub)
	hubMetadata, hubMetadataErr := metadata.NewForConfig(config.Hub)
	hubContent, hubContentErr := dynamic.NewForConfig(config.Hub)
	applied, appliedErr := workclient.NewForConfigAndClient(config.Spoke, transport)
	spoke, spokeErr := dynamic.NewForConfigAndClient(config.Spoke, transport)
	core, coreErr := corev1client.NewForConfigAndClient(config.Spoke, transport)
	groups, groupsErr := discovery.NewDiscoveryClientForConfigAndClient(config.Spoke, transport)
	executors, executorsErr := newExecutors(config.Spoke)
	if err := errors.Join(hubErr, hubMetadataErr, hubContentErr, appliedErr, spokeErr, coreErr, groupsErr, executorsErr); err != nil {
		return nil, err
	}
	e := &Engine{
		Config:    config,
		works:     newWorks(hub.ManifestWorks(config.Cluster), config.Cluster),
		records:   newRecords(applied.AppliedManifestWorks()),
		contents:  newContents(hubContent),
		hub:       hubMetadata,
		spoke:     spoke,
		core:      core,
		mapper:    mapper,
		discovery: groups.RESTClient(),
		executors: executors,
		reporter:  reporter{rawFeedback: config.RawFeedback, kinds: config.KindRules, rules: newRules()},
		queue:     workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[string](50*time.Millisecond, 10*time.Second)),
	}
	e.works.mirror.OnChange(func(work *workv1.ManifestWork) { e.queue.Add(e.recordName(work.Name)) })
	e.records.mirror.OnChange(func(record *workv1.AppliedManifestWork) { e.queue.Add(record.Name) })
	return e, nil
}

// Run works until ctx ends. It does nothing before it has complete lists from both clusters.
func (e *Engine) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	defer e.queue.ShutDown()
	e.watches = newWatches(ctx, e.spoke, func(record string) { e.queue.AddAfter(record, eventDelay) })
	running.Go(func() { e.works.mirror.Run(ctx) })
	running.Go(func() { e.records.mirror.Run(ctx) })
	if !e.works.mirror.WaitSynced(ctx) || !e.records.mirror.WaitSynced(ctx) {
		return
	}
	for range workers {
		running.Go(func() {
			for e.processNext(ctx) {
			}
		})
	}
	<-ctx.Done()
}

func (e *Engine) processNext(ctx context.Context) bool {
	name, shutDown := e.queue.Get()
	if shutDown || ctx.Err() != nil {
		return false
	}
	defer e.queue.Done(name)
	if work := e.workOf(name); e.Turns != nil && work != nil && content.HasIndex(&work.Spec) {
		e.Turns <- struct{}{}
		defer func() { <-e.Turns }()
	}
	logger := klog.FromContext(ctx).WithValues("work", strings.TrimPrefix(name, e.recordName("")))
	passing, cancel := context.WithTimeout(klog.NewContext(ctx, logger), passTimeout)
	defer cancel()

	recheckIn, err := e.sync(passing, name)
	if err == nil {
		e.queue.Forget(name)
	} else {
		if !apierrors.IsConflict(err) && !errors.Is(err, errMirrorBehind) && ctx.Err() == nil {
			logger.Error(err, "Cannot finish a work, will retry")
		}
		e.queue.AddRateLimited(name)
	}
	if recheckIn > 0 {
		e.queue.AddAfter(name, recheckIn)
	}
	return true
}

func (e *Engine) sync(ctx context.Context, name string) (recheckIn time.Duration, err error) {
	work := e.workOf(name)
	record, _ := e.records.mirror.Get("", name)
	switch {
	case work == nil:
		e.forget(name)
		e.contents.keep(name, nil)
		if record == nil {
			return 0, nil
		}
		return e.tendLeftover(ctx, record)
	case work.DeletionTimestamp != nil:
		return e.finalize(ctx, work, record)
	case record != nil && record.DeletionTimestamp != nil:
		return 0, e.dissolve(ctx, record)
	}
	return e.deliver(ctx, work, record)
}

func (e *Engine) recordName(work string) string {
	return e.HubHash + "-" + work
}

// workOf returns nil if this hub has no work for the record.
func (e *Engine) workOf(record string) *workv1.ManifestWork {
	if name, ofThisHub := strings.CutPrefix(record, e.recordName("")); ofThisHub {
		return e.works.get(name)
	}
	return nil
}

func (e *Engine) forget(record string) {
	e.watches.set(record, nil)
	e.memories.Delete(record)
}
