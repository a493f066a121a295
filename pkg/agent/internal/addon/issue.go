package addon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/keyutil"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/join"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/certificate"
)

const (
	// patience is how long a credential may be on its way before that is reported.
	patience = 10 * time.Second
)

type pendingRequest struct {
	key      []byte
	since    time.Time
	follower certificate.Follower
}

// waiting looks again soon at first and then more slowly, and reports only what lasts.
func (p *pendingRequest) waiting(cause error) (s credentialStatus) {
	waited := time.Since(p.since)
	s.recheckIn = min(max(waited/2, 100*time.Millisecond), patience)
	if waited > patience {
		s.trouble = cause.Error()
	}
	return s
}

func (k *Keeper) request(c credential) *pendingRequest {
	if k.pending[c.addOn] == nil {
		k.pending[c.addOn] = map[string]*pendingRequest{}
	}
	if k.pending[c.addOn][c.secret] == nil {
		k.pending[c.addOn][c.secret] = &pendingRequest{since: time.Now()}
	}
	return k.pending[c.addOn][c.secret]
}

// inPlace is the standing of a credential that needs nothing until renewAt.
func inPlace(validUntil, renewAt time.Time) credentialStatus {
	return credentialStatus{validUntil: validUntil, recheckIn: min(max(time.Until(renewAt), time.Second), time.Hour)}
}

func (k *Keeper) keepCertificate(lifetime, ctx context.Context, c credential) credentialStatus {
	if err := k.adopt(ctx, c); err != nil {
		return k.request(c).waiting(err)
	}
	if secret := k.current(c); secret != nil {
		if pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]); err == nil {
			have := pair.Leaf.Subject
			renewAt := certificate.RenewAt(pair.Leaf, certificate.Obtained(secret))
			if have.CommonName == c.subject.CommonName && sets.New(have.Organization...).Equal(sets.New(c.subject.Organization...)) &&
				sets.New(have.OrganizationalUnit...).Equal(sets.New(c.subject.OrganizationalUnit...)) && time.Now().Before(renewAt) {
				return inPlace(pair.Leaf.NotAfter, renewAt)
			}
		}
	}
	p := k.request(c)
	var err error
	if p.key == nil {
		if p.key, err = keyutil.MakeEllipticPrivateKeyPEM(); err != nil {
			return p.waiting(err)
		}
	}
	request := certificate.Request{
		NamePrefix: fmt.Sprintf("addon-%s-%s-", k.Cluster, c.addOn),
		Labels:     map[string]string{clusterv1.ClusterNameLabelKey: k.Cluster, addonv1beta1.AddonLabelKey: c.addOn},
		Signer:     c.signer, Subject: c.subject, DNSNames: []string{ocm.AddOnDNSName(c.addOn)}, KeyPEM: p.key,
		Finish: func(csr *certificatesv1.CertificateSigningRequest) {
			csr.Spec.ExpirationSeconds = new(int32(ocm.AddOnCredentialLifetime.Seconds()))
		},
	}
	csr, err := p.follower.Submit(lifetime, ctx, k.hub.CertificatesV1().CertificateSigningRequests(), request, func() { k.queue.Add(c.addOn) })
	if err != nil {
		return p.waiting(fmt.Errorf("cannot ask the hub for a certificate: %w", err))
	}
	switch state, cause := join.StateOf(csr); state {
	case join.Pending:
		return p.waiting(fmt.Errorf("request %s is not approved: check the add-on's manager on the hub", csr.Name))
	case join.Approved:
		return p.waiting(fmt.Errorf("request %s is approved, but nothing signs for %s", csr.Name, c.signer))
	case join.Refused:
		return credentialStatus{trouble: fmt.Sprintf("the hub refused request %s: %s", csr.Name, cause.Message), recheckIn: time.Minute}
	case join.Issued:
	}
	now := time.Now()
	leaf, err := request.Collect(csr, now)
	if err != nil {
		p.key = nil
		return p.waiting(err)
	}
	secret := &corev1.Secret{Data: map[string][]byte{corev1.TLSCertKey: csr.Status.Certificate, corev1.TLSPrivateKeyKey: p.key}}
	state.Obtained.Write(secret, now)
	if err := k.save(ctx, c, secret); err != nil {
		return p.waiting(err)
	}
	delete(k.pending[c.addOn], c.secret)
	return inPlace(leaf.NotAfter, certificate.RenewAt(leaf, now))
}

var accountUID = regexp.MustCompile(`UID: ([^)]+)\)`)

func (k *Keeper) keepToken(ctx context.Context, c credential, addOn *addonv1beta1.ManagedClusterAddOn) credentialStatus {
	ready := meta.FindStatusCondition(addOn.Status.Conditions, ocm.ConditionTokenInfrastructure)
	if ready == nil || ready.Status != metav1.ConditionTrue || accountUID.FindString(ready.Message) == "" {
		return k.request(c).waiting(errors.New("the hub has not made the add-on's service account: see the condition " + ocm.ConditionTokenInfrastructure))
	}
	account := accountUID.FindStringSubmatch(ready.Message)[1]
	renewAt := func(obtained, expires time.Time) time.Time { return expires.Add(-expires.Sub(obtained) / 5) }
	if secret := k.current(c); secret != nil && state.AccountUID.Of(secret) == account && len(secret.Data[corev1.ServiceAccountTokenKey]) > 0 {
		expires, err := state.Expires.ReadOrZero(secret)
		if due := renewAt(certificate.Obtained(secret), expires); err == nil && time.Now().Before(due) {
			return inPlace(expires, due)
		}
	}
	issued, err := k.hub.CoreV1().ServiceAccounts(k.Cluster).CreateToken(
		ctx,
		ocm.AddOnAgent(c.addOn),
		&authenticationv1.TokenRequest{
			Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(cmp.Or(k.TokenLifetime, ocm.AddOnCredentialLifetime).Seconds()))},
		},
		metav1.CreateOptions{},
	)
	if err != nil {
		return k.request(c).waiting(fmt.Errorf("cannot get a token from the hub: %w", err))
	}
	now := time.Now()
	expires := issued.Status.ExpirationTimestamp.Time
	secret := &corev1.Secret{Data: map[string][]byte{corev1.ServiceAccountTokenKey: []byte(issued.Status.Token)}}
	state.AccountUID.Write(secret, account)
	state.Expires.Write(secret, expires)
	state.Obtained.Write(secret, now)
	if err := k.save(ctx, c, secret); err != nil {
		return k.request(c).waiting(err)
	}
	delete(k.pending[c.addOn], c.secret)
	return inPlace(expires, renewAt(now, expires))
}
