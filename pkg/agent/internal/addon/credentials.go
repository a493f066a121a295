package addon

import (
	"cmp"
	"context"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"open-cluster-management.io/addon-framework/pkg/agent"
	addonv1beta1 "open-cluster-management.io/api/addon/v1beta1"

	"github.com/espalier-fleet/espalier/internal/kube/condition"
	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/internal/protocol/state"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
)

// credential is one Secret that an add-on is to have.
type credential struct {
	addOn, namespace, secret string
	// signer is empty for a token.
	signer  string
	subject pkix.Name
	// awaitsSubject means that the subject is still a token's, until the add-on's manager has seen the change of driver.
	awaitsSubject bool
	// fixed are the Secret's keys besides the certificate or token.
	fixed map[string][]byte
}

// credentialsOf also writes the driver, and under tokens the subject, into the add-on's status.
func (k *Keeper) credentialsOf(addOn *addonv1beta1.ManagedClusterAddOn) ([]credential, error) {
	var all []credential
	for i := range addOn.Status.Registrations {
		registration := &addOn.Status.Registrations[i]
		c := credential{addOn: addOn.Name, namespace: namespaceOf(addOn), fixed: map[string][]byte{ocm.ClusterNameKey: []byte(k.Cluster)}}
		defaultUser := agent.DefaultUser(k.Cluster, addOn.Name, addOn.Name)
		if signer := registration.CustomSigner; registration.Type == addonv1beta1.CustomSigner && signer != nil {
			c.secret = ocm.SignedSecret(addOn.Name, signer.SignerName)
			c.signer = signer.SignerName
			c.subject = pkix.Name{
				CommonName:         cmp.Or(signer.Subject.User, defaultUser),
				Organization:       signer.Subject.Groups,
				OrganizationalUnit: signer.Subject.OrganizationUnits,
			}
		} else if registration.Type == addonv1beta1.KubeClient {
			config := cmp.Or(registration.KubeClient, &addonv1beta1.KubeClientConfig{})
			registration.KubeClient = config
			c.secret = ocm.HubKubeconfigSecret(addOn.Name)
			user := clientcmdapi.AuthInfo{TokenFile: corev1.ServiceAccountTokenKey}
			switched := config.Driver == ocm.TokenDriver
			config.Driver = k.Driver
			if k.Driver == ocm.TokenDriver {
				config.Subject.BaseSubject = addonv1beta1.BaseSubject{User: ocm.AddOnTokenUser(k.Cluster, addOn.Name)}
			} else {
				user = clientcmdapi.AuthInfo{ClientCertificate: corev1.TLSCertKey, ClientKey: corev1.TLSPrivateKeyKey}
				c.signer = certificatesv1.KubeAPIServerClientSignerName
				c.subject = pkix.Name{CommonName: cmp.Or(config.Subject.User, defaultUser), Organization: config.Subject.Groups}
				if len(c.subject.Organization) == 0 {
					c.subject.Organization = agent.DefaultGroups(k.Cluster, addOn.Name)[:1]
				}
				c.awaitsSubject = switched
			}
			var err error
			if c.fixed[ocm.KubeconfigKey], err = k.Hub.Kubeconfig(user); err != nil {
				return nil, err
			}
		}
		if c.secret != "" {
			all = append(all, c)
		}
	}
	return all, nil
}

// credentialStatus is how one credential is doing. A zero one is on its way, with nothing to report yet.
type credentialStatus struct {
	// validUntil is set for one that is in place, and trouble for one that cannot be had or renewed.
	validUntil time.Time
	trouble    string
	recheckIn  time.Duration
}

func (k *Keeper) keepCredentials(lifetime, ctx context.Context, addOn *addonv1beta1.ManagedClusterAddOn) (recheckIn time.Duration, err error) {
	credentials, err := k.credentialsOf(addOn)
	if err != nil {
		return 0, err
	}
	var certificates, tokens []credentialStatus
	for _, c := range credentials {
		if c.awaitsSubject {
			continue
		}
		var s credentialStatus
		if c.signer == "" {
			s = k.keepToken(ctx, c, addOn)
			tokens = append(tokens, s)
		} else {
			s = k.keepCertificate(lifetime, ctx, c)
			certificates = append(certificates, s)
		}
		recheckIn = timing.Sooner(recheckIn, s.recheckIn)
	}
	report(addOn, certificates, ocm.ConditionCertificateRotated, "ClientCertificateUpdated", "ClientCertificateUpdateFailed")
	reportExpiry(addOn, certificates)
	report(addOn, tokens, ocm.ConditionTokenRefreshed, "AddonTokenRefreshed", "TokenCreationFailed")
	// A pre-delete hook may still need them.
	if addOn.DeletionTimestamp != nil {
		return recheckIn, nil
	}
	return recheckIn, k.prune(ctx, addOn.Name, credentials)
}

func report(addOn *addonv1beta1.ManagedClusterAddOn, standings []credentialStatus, kind, good, bad string) {
	if at := slices.IndexFunc(standings, func(s credentialStatus) bool { return s.trouble != "" }); at >= 0 {
		condition.Set(&addOn.Status.Conditions, addOn.Generation, condition.False(kind, bad, standings[at].trouble))
	} else if len(standings) > 0 {
		if first := slices.MinFunc(standings, func(a, b credentialStatus) int { return a.validUntil.Compare(b.validUntil) }); !first.validUntil.IsZero() {
			condition.Set(&addOn.Status.Conditions, addOn.Generation, condition.True(kind, good, "valid until "+first.validUntil.UTC().Format(time.RFC3339)))
		}
	}
}

// reportExpiry leaves the last report while a certificate is being renewed.
func reportExpiry(addOn *addonv1beta1.ManagedClusterAddOn, certificates []credentialStatus) {
	if len(certificates) == 0 {
		meta.RemoveStatusCondition(&addOn.Status.Conditions, fleet.ConditionCertificateExpires)
		return
	}
	first := slices.MinFunc(certificates, func(a, b credentialStatus) int { return a.validUntil.Compare(b.validUntil) })
	if !first.validUntil.IsZero() {
		condition.Set(&addOn.Status.Conditions, addOn.Generation, state.CertificateExpiry(first.validUntil))
	}
}

func (k *Keeper) secretsOf(addOn string) []*corev1.Secret {
	return slices.DeleteFunc(k.secrets.List(), func(secret *corev1.Secret) bool { return state.CredentialOf.Of(secret) != addOn })
}

func (k *Keeper) prune(ctx context.Context, addOn string, keep []credential) error {
	var errs []error
	for _, secret := range k.secretsOf(addOn) {
		if !slices.ContainsFunc(keep, func(c credential) bool { return c.namespace == secret.Namespace && c.secret == secret.Name }) {
			if spared, err := k.Spared(ctx, addOn); spared || err != nil {
				k.queue.AddAfter(addOn, patience)
				return err
			}
			if err := k.Spoke.CoreV1().Secrets(secret.Namespace).Delete(ctx, secret.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}

// pruneUnknown asks the hub itself first, for a watch outlives the right to it.
func (k *Keeper) pruneUnknown(ctx context.Context, addOn string) error {
	if len(k.secretsOf(addOn)) == 0 {
		return nil
	}
	list, err := k.api.List(ctx, metav1.SingleObject(metav1.ObjectMeta{Name: addOn}))
	if err != nil || len(list.Items) > 0 {
		return err
	}
	return k.prune(ctx, addOn, nil)
}

// current returns the credential's Secret if it is for this hub and cluster, and otherwise nil.
func (k *Keeper) current(c credential) *corev1.Secret {
	if secret, exists := k.secrets.Get(c.namespace, c.secret); exists && k.fits(c, secret) {
		return secret
	}
	return nil
}

func (k *Keeper) fits(c credential, secret *corev1.Secret) bool {
	for key, value := range c.fixed {
		if string(secret.Data[key]) == string(value) {
			continue
		}
		// OCM's agent words the same kubeconfig differently.
		if link, err := hublink.FromSecret(secret.Data); key != ocm.KubeconfigKey || err != nil || !link.Equal(k.Hub.Endpoint) {
			return false
		}
	}
	return true
}

// adopt labels a Secret that OCM's agent has left. Some add-ons restart when theirs changes.
func (k *Keeper) adopt(ctx context.Context, c credential) error {
	if _, known := k.secrets.Get(c.namespace, c.secret); known {
		return nil
	}
	secrets := k.Spoke.CoreV1().Secrets(c.namespace)
	secret, err := secrets.Get(ctx, c.secret, metav1.GetOptions{})
	if err == nil && k.fits(c, secret) {
		state.CredentialOf.Write(secret, c.addOn)
		if secret, err = secrets.Update(ctx, secret, metav1.UpdateOptions{}); err == nil {
			k.secrets.Wrote(secret)
		}
	}
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("cannot adopt Secret %s/%s on the cluster: %w", c.namespace, c.secret, err)
	}
	return nil
}

func (k *Keeper) save(ctx context.Context, c credential, secret *corev1.Secret) error {
	secret.Namespace = c.namespace
	secret.Name = c.secret
	secret.Labels = map[string]string{state.CredentialOf.Name: c.addOn}
	maps.Copy(secret.Data, c.fixed)
	secrets := k.Spoke.CoreV1().Secrets(c.namespace)
	saved, err := secrets.Create(ctx, secret, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		saved, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	}
	if err != nil {
		return fmt.Errorf("cannot write Secret %s/%s on the cluster: %w", c.namespace, c.secret, err)
	}
	k.secrets.Wrote(saved)
	return nil
}
