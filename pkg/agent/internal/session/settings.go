package session

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
	"github.com/espalier-fleet/espalier/pkg/agent/internal/heartbeat"
)

// Settings are the agent's flags.
type Settings struct {
	EvictionGrace time.Duration
	RawFeedback   bool
	AddOnAuth     string
	// A lifetime of zero is the longest that can be had.
	AddOnTokenLifetime, CertificateLifetime time.Duration
	// ClusterURLs, and ClusterAnnotations as KEY=VALUE, are for the ManagedCluster.
	ClusterURLs, ClusterAnnotations []string
	Claims                          heartbeat.ClaimRules
}

// shortestLifetime is that of Kubernetes, for tokens and certificates alike.
const shortestLifetime = 10 * time.Minute

// Check names the flag that is wrong.
func (s Settings) Check() error {
	switch {
	case s.EvictionGrace < 0:
		return errors.New("--eviction-grace must not be negative")
	case s.AddOnAuth != ocm.CSRDriver && s.AddOnAuth != ocm.TokenDriver:
		return errors.New("--addon-auth must be csr or token")
	case s.AddOnTokenLifetime < shortestLifetime || s.AddOnTokenLifetime > ocm.AddOnCredentialLifetime:
		return errors.New("--addon-token-lifetime must be from 10m to 24h")
	case s.CertificateLifetime != 0 && (s.CertificateLifetime < shortestLifetime || s.CertificateLifetime.Seconds() > math.MaxInt32):
		return errors.New("--certificate-lifetime must be from 10m to 68 years")
	case s.Claims.MaxCustom < 0:
		return errors.New("--max-custom-claims must not be negative")
	}
	for _, address := range s.ClusterURLs {
		if parsed, err := url.Parse(address); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
			return fmt.Errorf("--cluster-url %q must look like https://HOST:PORT", address)
		}
	}
	for _, pair := range s.ClusterAnnotations {
		key, _, paired := strings.Cut(pair, "=")
		if !paired || !strings.HasPrefix(key, ocm.AgentKeyPrefix) || len(validation.IsQualifiedName(key)) > 0 {
			return fmt.Errorf("--cluster-annotation %q must look like %sNAME=VALUE", key, ocm.AgentKeyPrefix)
		}
	}
	return nil
}

// description is what the agent may say of its cluster outside the status.
type description struct {
	urls, annotations []string
	ca                []byte
}

func (s Settings) describe(spoke *rest.Config) (description, error) {
	d := description{urls: s.ClusterURLs, annotations: s.ClusterAnnotations}
	if len(d.urls) == 0 {
		return d, nil
	}
	spoke = rest.CopyConfig(spoke)
	if err := rest.LoadTLSFiles(spoke); err != nil {
		return d, fmt.Errorf("read the cluster's CA: %w", err)
	}
	d.ca = spoke.CAData
	return d, nil
}

// applyTo removes nothing, for the hub's users may write the same fields.
func (d description) applyTo(cluster *clusterv1.ManagedCluster) (changed bool) {
	for _, pair := range d.annotations {
		key, value, _ := strings.Cut(pair, "=")
		if stored, present := cluster.Annotations[key]; !present || stored != value {
			metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, key, value)
			changed = true
		}
	}
	for _, address := range d.urls {
		configs := cluster.Spec.ManagedClusterClientConfigs
		at := slices.IndexFunc(configs, func(c clusterv1.ClientConfig) bool { return c.URL == address })
		switch {
		case at < 0:
			configs = append(configs, clusterv1.ClientConfig{URL: address, CABundle: d.ca})
			cluster.Spec.ManagedClusterClientConfigs = configs
			changed = true
		case !bytes.Equal(configs[at].CABundle, d.ca):
			configs[at].CABundle = d.ca
			changed = true
		}
	}
	return changed
}
