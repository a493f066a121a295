package gardenlet

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	gardencore "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/objectref"
	"github.com/espalier-fleet/espalier/internal/addon/render"
	"github.com/espalier-fleet/espalier/internal/addon/render/gardenlet"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
	fleet "github.com/espalier-fleet/espalier/pkg/apis/v1alpha1"
	"github.com/espalier-fleet/espalier/pkg/hub/internal/gardener/garden"
)

func seedKind() schema.GroupVersionKind {
	return gardencore.SchemeGroupVersion.WithKind("Seed")
}

const seedManagement = "seedmanagement.gardener.cloud"

func gardenletKind() schema.GroupKind {
	return schema.GroupKind{Group: seedManagement, Kind: "Gardenlet"}
}

// seed is nil while there is none.
func (d *Deployer) seed(ctx context.Context) (*gardencore.Seed, error) {
	object, err := d.References.On(d.garden.Watched)(ctx, seedKind().GroupKind(), fleet.Reference{Name: d.Cluster.Name})
	if err != nil {
		return nil, err
	}
	return asSeed(object)
}

func asSeed(object *unstructured.Unstructured) (*gardencore.Seed, error) {
	if object == nil {
		return nil, nil
	}
	seed := &gardencore.Seed{}
	return seed, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, seed)
}

// liveSeed is for the decisions that a stale watch must not make.
func (d *Deployer) liveSeed(ctx context.Context) (*unstructured.Unstructured, error) {
	// A list, because a 404 could also mean that Gardener's API is gone.
	var seeds unstructured.UnstructuredList
	seeds.SetGroupVersionKind(seedKind())
	if err := d.garden.List(ctx, &seeds, client.MatchingFields{"metadata.name": d.Cluster.Name}); err != nil {
		return nil, fmt.Errorf("read the Seed: %w", err)
	}
	if len(seeds.Items) == 0 {
		return nil, nil
	}
	return &seeds.Items[0], nil
}

// checkSeedIsFree refuses to take a Seed from a gardenlet on another cluster. Its condition may have outlived it, so its Lease decides.
func (d *Deployer) checkSeedIsFree(ctx context.Context) error {
	var lease coordinationv1.Lease
	err := d.garden.Get(ctx, client.ObjectKey{Namespace: gardencore.GardenerSeedLeaseNamespace, Name: d.Cluster.Name}, &lease)
	const recent = 2 * time.Minute
	if apierrors.IsForbidden(err) || lease.Spec.RenewTime != nil && d.Hub.Clock.Since(lease.Spec.RenewTime.Time) < recent {
		return reason.Faultf(
			reason.SeedInUse,
			"Seed %s has a gardenlet that is not on this cluster, so nothing is deployed: remove that one, or join the cluster under another name",
			d.Cluster.Name,
		)
	}
	return client.IgnoreNotFound(err)
}

// published reads what every gardenlet reads from its garden when it starts.
func (d *Deployer) published(ctx context.Context, namespace, name, key string) (string, error) {
	configMap, err := d.References.On(d.garden.Watched)(ctx, objectref.ConfigMapKind(), fleet.Reference{Namespace: namespace, Name: name})
	if err != nil {
		return "", err
	}
	text := ""
	if configMap != nil {
		text, _, _ = unstructured.NestedString(configMap.Object, "data", key)
	}
	if text == "" {
		return "", reason.Faultf(
			reason.GardenIncomplete,
			"the garden has no ConfigMap %s/%s with the key %s, so no gardenlet would start: create it",
			namespace,
			name,
			key,
		)
	}
	return text, nil
}

// checkGarden returns the garden's identity. A gardenlet cannot move to another, which would strand its Seed.
func (d *Deployer) checkGarden(ctx context.Context) (string, error) {
	identity, err := d.published(ctx, metav1.NamespaceSystem, "cluster-identity", "cluster-identity")
	if err == nil && d.state.Garden != "" && identity != d.state.Garden {
		err = reason.Faultf(
			reason.GardenChanged,
			"its Seed is in the garden %q, and its config now leads to %q: lead it back, and remove the add-on before you move the cluster",
			d.state.Garden,
			identity,
		)
	}
	return identity, err
}

func (d *Deployer) facts(ctx context.Context, setup *gardenlet.Setup, found findings) (facts render.GardenletFacts, err error) {
	facts.Renewals = d.state.Renewals
	facts.VirtualGarden = found.virtualGarden.exists
	if at := d.Input.Gardenlet.GardenletKubeconfigSecretRef; at != nil {
		kubeconfig, link, err := garden.ReadKubeconfig(ctx, d.References.Hub(), *at)
		if err != nil {
			return facts, err
		}
		facts.Kubeconfig = kubeconfig
		if len(link.Cert) == 0 {
			return facts, reason.Faultf(
				reason.ConfigurationRefused,
				"the gardenlet does not start with only a token: give the kubeconfig in Secret %s/%s an inline client certificate",
				at.Namespace,
				at.Name,
			)
		}
	}
	backup := setup.Config.SeedConfig.Spec.Backup
	if backup == nil || backup.CredentialsRef == nil || backup.CredentialsRef.APIVersion != "v1" || backup.CredentialsRef.Kind != "Secret" {
		return facts, nil
	}
	at := fleet.Reference{Namespace: backup.CredentialsRef.Namespace, Name: backup.CredentialsRef.Name}
	if at.Namespace == "" || at.Name == "" {
		return facts, reason.Faultf(reason.ConfigurationRefused, "seedConfig.spec.backup.credentialsRef needs a namespace and a name")
	}
	data, err := d.References.On(d.garden.Watched).Data(ctx, objectref.SecretKind(), at)
	if fault, _ := reason.Split(err); fault != nil && !fault.Waits() {
		return facts, reason.Faultf(fault.Reason, "in the garden, the backup %s", fault.Message)
	}
	facts.BackupChecksum = at.Name + "-" + checksum(data)
	return facts, err
}

// checksum is Gardener's, so that a gardenlet that is taken over or handed over shows the same one.
func checksum(data map[string][]byte) string {
	var joined []byte
	for _, key := range slices.Sorted(maps.Keys(data)) {
		joined = fmt.Appendf(joined, "%x", sha256.Sum256(data[key]))
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(joined))
}
