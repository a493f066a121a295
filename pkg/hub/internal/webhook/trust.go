package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
	"github.com/espalier-fleet/espalier/internal/kube/watchcache"
	"github.com/espalier-fleet/espalier/internal/protocol/layout"
	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

// uptake is how long API servers are given to see a new CA, before a certificate needs it.
const uptake = 5 * time.Second

// trust keeps the serving certificate fresh and its CA in every object that points at the webhooks.
type trust struct {
	host      string
	core      kubernetes.Interface
	crds      apiextensionsclient.CustomResourceDefinitionInterface
	serving   atomic.Pointer[tls.Certificate]
	announce  func(*x509.Certificate)
	published atomic.Bool
	// bundle is the one last published.
	bundle []byte
}

func newTrust(config *rest.Config, host string, announce func(*x509.Certificate)) (*trust, error) {
	core, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	extensions, err := apiextensionsclient.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &trust{host: host, announce: announce, core: core, crds: extensions.CustomResourceDefinitions()}, nil
}

func (t *trust) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if certificate := t.serving.Load(); certificate != nil {
		return certificate, nil
	}
	return nil, errors.New("the serving certificate is not loaded yet")
}

func (t *trust) maintain(ctx context.Context) {
	changed := timing.NewSignal()
	var watching sync.WaitGroup
	defer watching.Wait()
	admission := t.core.AdmissionregistrationV1()
	hub := watchcache.Selection{Name: layout.Hub}
	notify(
		ctx,
		&watching,
		changed,
		watchcache.NewMirror(t.core.CoreV1().Secrets(ocm.HubNamespace), &corev1.Secret{}, watchcache.Selection{Name: layout.WebhookSecret}),
	)
	notify(ctx, &watching, changed, watchcache.NewMirror(admission.MutatingWebhookConfigurations(), &admissionregistrationv1.MutatingWebhookConfiguration{}, hub))
	notify(
		ctx,
		&watching,
		changed,
		watchcache.NewMirror(admission.ValidatingWebhookConfigurations(), &admissionregistrationv1.ValidatingWebhookConfiguration{}, hub),
	)
	for _, name := range layout.ConvertedCRDs() {
		notify(ctx, &watching, changed, watchcache.NewMirror(t.crds, &apiextensionsv1.CustomResourceDefinition{}, watchcache.Selection{Name: name}).
			Trim(func(crd *apiextensionsv1.CustomResourceDefinition) {
				crd.ManagedFields = nil
				crd.Spec.Versions = nil
			}))
	}
	for {
		recheck := time.Hour
		if err := t.ensure(ctx); err != nil {
			if !apierrors.IsConflict(err) && ctx.Err() == nil {
				klog.FromContext(ctx).Error(err, "Cannot set up trust in the webhooks, will retry")
			}
			recheck = 2 * time.Second
		}
		if !changed.Wait(ctx, recheck) {
			return
		}
	}
}

func notify[T watchcache.Object](ctx context.Context, watching *sync.WaitGroup, changed timing.Signal, mirror *watchcache.Mirror[T]) {
	mirror.OnChange(func(T) { changed.Notify() })
	watching.Go(func() { mirror.Run(ctx) })
}

func (t *trust) ensure(ctx context.Context) error {
	data, err := t.ensureSecret(ctx)
	if err != nil {
		return fmt.Errorf("keep Secret %s: %w", layout.WebhookSecret, err)
	}
	certificate, err := tls.X509KeyPair(data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey])
	if err != nil {
		return fmt.Errorf("load the certificate in Secret %s (delete it to get a new one): %w", layout.WebhookSecret, err)
	}
	// The first certificate is served at once; a later one only after its CA is published.
	t.serving.CompareAndSwap(nil, &certificate)
	if err := t.publish(ctx, data[bundleKey]); err != nil {
		return fmt.Errorf("publish the webhooks' CA: %w", err)
	}
	if t.bundle != nil && !bytes.Equal(t.bundle, data[bundleKey]) && !timing.Pause(ctx, uptake) {
		return ctx.Err()
	}
	t.bundle = data[bundleKey]
	t.serving.Store(&certificate)
	t.announce(certificate.Leaf)
	t.published.Store(true)
	return nil
}

func (t *trust) ensureSecret(ctx context.Context) (map[string][]byte, error) {
	secrets := t.core.CoreV1().Secrets(ocm.HubNamespace)
	secret, err := secrets.Get(ctx, layout.WebhookSecret, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		// What is being served stays trusted, although its Secret was deleted.
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: layout.WebhookSecret}, Data: map[string][]byte{bundleKey: t.bundle}}
		secret, err = secrets.Create(ctx, secret, metav1.CreateOptions{})
	}
	if err != nil {
		return nil, err
	}
	data, err := renew(secret.Data, t.host, time.Now())
	if err != nil || maps.EqualFunc(data, secret.Data, bytes.Equal) {
		return data, err
	}
	secret.Data = data
	_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
	return data, err
}

func (t *trust) publish(ctx context.Context, bundle []byte) error {
	admission := t.core.AdmissionregistrationV1()
	errs := []error{
		setBundles(
			ctx,
			admission.MutatingWebhookConfigurations(),
			layout.Hub,
			bundle,
			func(c *admissionregistrationv1.MutatingWebhookConfiguration) (fields []*[]byte) {
				for i := range c.Webhooks {
					fields = append(fields, &c.Webhooks[i].ClientConfig.CABundle)
				}
				return fields
			},
		),
		setBundles(
			ctx,
			admission.ValidatingWebhookConfigurations(),
			layout.Hub,
			bundle,
			func(c *admissionregistrationv1.ValidatingWebhookConfiguration) (fields []*[]byte) {
				for i := range c.Webhooks {
					fields = append(fields, &c.Webhooks[i].ClientConfig.CABundle)
				}
				return fields
			},
		),
	}
	for _, name := range layout.ConvertedCRDs() {
		errs = append(errs, setBundles(ctx, t.crds, name, bundle, func(crd *apiextensionsv1.CustomResourceDefinition) []*[]byte {
			if conversion := crd.Spec.Conversion; conversion != nil && conversion.Webhook != nil && conversion.Webhook.ClientConfig != nil {
				return []*[]byte{&conversion.Webhook.ClientConfig.CABundle}
			}
			return nil
		}))
	}
	return errors.Join(errs...)
}

type updater[T any] interface {
	Get(context.Context, string, metav1.GetOptions) (T, error)
	Update(context.Context, T, metav1.UpdateOptions) (T, error)
}

func setBundles[T any](ctx context.Context, api updater[T], name string, bundle []byte, fields func(T) []*[]byte) error {
	object, err := api.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	changed := false
	for _, field := range fields(object) {
		changed = changed || !bytes.Equal(*field, bundle)
		*field = bundle
	}
	if changed {
		_, err = api.Update(ctx, object, metav1.UpdateOptions{})
	}
	return err
}
