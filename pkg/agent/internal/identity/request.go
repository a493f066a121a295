package identity

import (
	"context"
	"crypto/x509/pkix"
	"errors"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	certificatesclient "k8s.io/client-go/kubernetes/typed/certificates/v1"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/certificate"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/connection"
)

const (
	reasonBootstrapUnusable = "BootstrapSecretUnusable"
	reasonStoreFailed       = "SecretNotWritten"
	reasonPending           = "RequestPending"
	reasonRefused           = layout.ReasonRefused
)

// bootstrap asks to join. why, if not nil, is what is wrong with the certificate so far.
func (k *Keeper) bootstrap(ctx context.Context, boot *bootstrap, bootErr, why error) stepResult {
	var o stepResult
	if boot == nil {
		o = troubled(reasonBootstrapUnusable, `%v: run "espalier join" again`, bootErr)
	} else {
		// The request goes first, so that it is there to accept once the cluster shows.
		o = k.request(ctx, boot.Link, ocm.Agent{Cluster: k.cluster, Name: k.AgentName()}, boot.mark)
		if o.trouble.Reason == reasonPending {
			o.trouble = k.announce(ctx, boot.Link)
		}
	}
	if why != nil && o.trouble.Reason != "" {
		o.trouble.Message = why.Error() + ", and " + o.trouble.Message
	}
	return o
}

// announce creates the ManagedCluster, and says what its request waits for.
func (k *Keeper) announce(ctx context.Context, link hublink.Link) connection.State {
	clusters, err := clusterclient.NewForConfig(link.Config())
	if err != nil {
		return connection.State(link.Diagnose(err))
	}
	cluster, err := clusters.ManagedClusters().Get(ctx, k.cluster, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		cluster = &clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: k.cluster}}
		k.Describe(cluster)
		cluster, err = clusters.ManagedClusters().Create(ctx, cluster, metav1.CreateOptions{})
	}
	switch {
	case err != nil:
		return connection.State(link.Diagnose(err))
	case join.ClaimedByAnother(cluster, k.AgentName()):
		return connection.State{Reason: "NameInUse", Message: join.NameInUse(k.cluster)}
	}
	return connection.AwaitingAcceptance(k.cluster)
}

// request takes the request for a certificate one step further, and stores the certificate once it is issued.
func (k *Keeper) request(ctx context.Context, via hublink.Link, agent ocm.Agent, bootstrapMark string) stepResult {
	api, err := certificatesclient.NewForConfig(via.Config())
	if err != nil {
		return troubled(reasonBootstrapUnusable, "cannot use the credential: %v", err)
	}
	key, err := k.store.pendingKey(ctx, k.key)
	if err != nil {
		return troubled(reasonStoreFailed, "cannot write Secret %s: %v", layout.IdentitySecret, err)
	}
	request := certificate.Request{
		NamePrefix: k.cluster + "-",
		Labels:     map[string]string{clusterv1.ClusterNameLabelKey: k.cluster},
		Signer:     certificatesv1.KubeAPIServerClientSignerName,
		Subject:    pkix.Name{CommonName: agent.User(), Organization: []string{ocm.ClusterGroup(k.cluster), ocm.AllClustersGroup}},
		KeyPEM:     key,
		Requester:  append([]byte(via.Token), via.Cert...),
		Finish: func(csr *certificatesv1.CertificateSigningRequest) {
			join.Prove(csr, k.key)
			if k.lifetime > 0 {
				csr.Spec.ExpirationSeconds = new(int32(k.lifetime.Seconds()))
			}
		},
	}
	csr, err := request.Submit(ctx, api.CertificateSigningRequests())
	if err != nil {
		return k.failed(ctx, via, err)
	}

	var o stepResult
	switch state, cause := join.StateOf(csr); state {
	case join.Pending:
		o = troubled(reasonPending, "request %s waits for approval by the hub", csr.Name)
	case join.Refused:
		o = troubled(reasonRefused, "the hub refused request %s: %s", csr.Name, cause.Message)
	case join.Approved:
		o = troubled("AwaitingCertificate", "request %s is approved and waits to be signed", csr.Name)
		if time.Since(cause.LastUpdateTime.Time) > join.SigningPatience {
			o = troubled(join.ReasonNotIssued, "%s", join.NotIssued(csr))
		}
	case join.Issued:
		leaf, err := request.Collect(csr, time.Now())
		if err != nil {
			return k.failed(ctx, via, err)
		}
		via.Credential = hublink.Credential{Cert: csr.Status.Certificate, Key: key}
		o = k.save(ctx, credential{Link: via, agent: agent, leaf: leaf, obtained: time.Now(), bootstrapMark: bootstrapMark})
		if o.trouble.Reason == "" {
			_ = k.store.dropPendingKey(ctx) // pendingKey also recognises a key that is in use.
		}
		return o
	}
	o.await = func(ctx context.Context) { k.awaitAnswer(ctx, api.CertificateSigningRequests(), csr) }
	return o
}

func (k *Keeper) failed(ctx context.Context, via hublink.Link, err error) stepResult {
	if errors.Is(err, certificate.ErrKeyUnusable) {
		return troubled("CertificateUnusable", "%v", errors.Join(err, k.store.dropPendingKey(ctx)))
	}
	return stepResult{trouble: connection.State(via.Diagnose(err))}
}

// awaitAnswer returns when the request or a Secret changes, and otherwise in time to notice a missing signer.
func (k *Keeper) awaitAnswer(ctx context.Context, api certificatesclient.CertificateSigningRequestInterface, csr *certificatesv1.CertificateSigningRequest) {
	ctx, cancel := context.WithTimeout(ctx, join.SigningPatience+time.Second)
	defer cancel()
	go func() {
		watch, err := api.Watch(ctx, metav1.SingleObject(csr.ObjectMeta))
		if err != nil {
			return
		}
		defer watch.Stop()
		if _, changed := (<-watch.ResultChan()).Object.(*certificatesv1.CertificateSigningRequest); changed {
			cancel()
		}
	}()
	k.wake.Wait(ctx, 0)
}
