// Package garden connects the hub to the clusters that serve Gardener's API.
package garden

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/kube/restmapper"
	"github.com/espalier-fleet/espalier/internal/kube/wording"
	"github.com/espalier-fleet/espalier/internal/process/egress"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/addon/refwatch"
)

// callTimeout keeps a garden that has gone silent from holding a worker for long.
const callTimeout = 5 * time.Second

// Seeds is that resource.
func Seeds() schema.GroupVersionResource { return gardencore.SchemeGroupVersion.WithResource("seeds") }

// Shoots is that resource.
func Shoots() schema.GroupVersionResource {
	return gardencore.SchemeGroupVersion.WithResource("shoots")
}

// Garden is one connection. As a client it goes to the server, and takes Gardener's kinds only unstructured.
type Garden struct {
	client.Client
	// Dynamic and Watched have no timeout, and are for watches.
	Dynamic dynamic.Interface
	Watched *refwatch.Server
	// Endpoint is how the hub reaches it.
	Endpoint hublink.Endpoint

	config *rest.Config
}

// NeedsServerName reports whether the garden's certificate is good only under the tls-server-name of the hub's kubeconfig.
func (g *Garden) NeedsServerName(ctx context.Context) (bool, error) {
	if g.config.ServerName == "" {
		return false, nil
	}
	plain := rest.CopyConfig(g.config)
	plain.ServerName = ""
	api, err := discovery.NewDiscoveryClientForConfig(plain)
	if err != nil {
		return false, err
	}
	err = api.RESTClient().Get().AbsPath("/version").Do(ctx).Error()
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return true, nil
	}
	return false, err
}

// Pool keeps one connection for each kubeconfig.
type Pool struct {
	hub     *rest.Config
	guard   egress.Guard
	mu      sync.Mutex
	gardens *lru.Cache
}

// NewPool takes the hub's own configuration, for the hub may be the garden.
func NewPool(hub *rest.Config, guard egress.Guard) *Pool {
	const most = 256
	return &Pool{hub: hub, guard: guard, gardens: lru.New(most)}
}

// Get does not contact the garden. An unusable kubeconfig gives a *reason.Outcome.
func (p *Pool) Get(ctx context.Context, onHub objectref.Lookup, spec *fleet.Garden) (*Garden, error) {
	config := rest.CopyConfig(p.hub)
	var kubeconfig []byte
	if spec != nil && spec.KubeconfigSecretRef != nil {
		var link hublink.Link
		var err error
		if kubeconfig, link, err = ReadKubeconfig(ctx, onHub, *spec.KubeconfigSecretRef); err != nil {
			return nil, err
		}
		config = link.Config()
		config.Dial = p.guard.Dial
		if config.Proxy == nil {
			config.Proxy = p.guard.Proxy
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	key := sha256.Sum256(kubeconfig)
	cached, _ := p.gardens.Get(key)
	if g, known := cached.(*Garden); known {
		return g, nil
	}
	g, err := connect(config)
	if err != nil {
		return nil, reason.Faultf(reason.GardenUnusable, "cannot use the garden's kubeconfig: %v", err)
	}
	p.gardens.Add(key, g)
	return g, nil
}

// ReadKubeconfig returns one that needs nothing but itself: no file and no plugin.
func ReadKubeconfig(ctx context.Context, onHub objectref.Lookup, at fleet.KeyReference) ([]byte, hublink.Link, error) {
	kubeconfig, err := onHub.Value(ctx, objectref.SecretKind(), at, ocm.KubeconfigKey)
	if err != nil {
		return nil, hublink.Link{}, err
	}
	link, err := hublink.FromSecret(map[string][]byte{ocm.KubeconfigKey: kubeconfig})
	if err != nil {
		return nil, link, reason.Faultf(reason.KubeconfigUnusable, "%s: %v", wording.Describe("Secret", at.Namespace, at.Name), err)
	}
	return kubeconfig, link, nil
}

func connect(config *rest.Config) (*Garden, error) {
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.Timeout = callTimeout
	mapper, err := restmapper.New(config)
	if err != nil {
		return nil, err
	}
	forWatches := rest.CopyConfig(config)
	forWatches.Timeout = 0
	untimed, err := dynamic.NewForConfig(forWatches)
	if err != nil {
		return nil, err
	}
	c, err := client.New(config, client.Options{FieldOwner: layout.Hub, Mapper: mapper})
	if err == nil {
		err = rest.LoadTLSFiles(config)
	}
	if err != nil {
		return nil, err
	}
	return &Garden{
		Client: c, Dynamic: untimed, Watched: refwatch.NewServer(fmt.Sprintf("the garden at %s", config.Host), untimed, mapper),
		Endpoint: hublink.Endpoint{Name: "gardenlet", Server: config.Host, CA: config.CAData, ServerName: config.ServerName},
		config:   config,
	}, nil
}
