package chartstore

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/addon/sandbox"
	"github.com/espalier-fleet/espalier/internal/protocol/reason"
)

const generatedField = "generated.json"

func generatedName(addOn string) string {
	return "addon-" + addOn + "-generated"
}

// Generated returns the passwords, certificates and the like that an add-on's chart
// has generated for a cluster, and the Secret that holds them. Both may be nil.
func Generated(ctx context.Context, from client.Reader, addOn client.ObjectKey) (stored *corev1.Secret, generated sandbox.Generated, err error) {
	stored = &corev1.Secret{}
	if err := from.Get(ctx, client.ObjectKey{Namespace: addOn.Namespace, Name: generatedName(addOn.Name)}, stored); err != nil {
		return nil, nil, client.IgnoreNotFound(err)
	}
	if json.Unmarshal(stored.Data[generatedField], &generated) != nil {
		return nil, nil, reason.Faultf(
			reason.GeneratedValuesDamaged,
			"Secret %s/%s, with the passwords that its chart generated, is damaged: restore it, or delete it, and the cluster keeps those in its Secrets",
			stored.Namespace,
			stored.Name,
		)
	}
	return stored, generated, nil
}

// PutGenerated writes generated over stored, if there is anything and it differs.
func PutGenerated(
	ctx context.Context,
	c client.Writer,
	addOn client.ObjectKey,
	owner metav1.OwnerReference,
	stored *corev1.Secret,
	generated sandbox.Generated,
) error {
	encoded, err := json.Marshal(generated)
	if err != nil || len(generated) == 0 {
		return err
	}
	want := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: addOn.Namespace, Name: generatedName(addOn.Name)}}
	if stored != nil {
		want = stored.DeepCopy()
	}
	want.OwnerReferences = []metav1.OwnerReference{owner}
	want.Data = map[string][]byte{generatedField: encoded}
	if stored == nil {
		err = c.Create(ctx, want)
	} else if !equality.Semantic.DeepEqual(stored, want) {
		err = c.Update(ctx, want)
	}
	if err != nil {
		return fmt.Errorf("store what the chart generated: %w", err)
	}
	return nil
}

// PassOnGenerated gives what an add-on's chart has generated to another owner, so that it outlasts the ManagedClusterAddOn.
func PassOnGenerated(ctx context.Context, c client.Client, addOn client.ObjectKey, owner metav1.OwnerReference) error {
	stored := &corev1.Secret{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: addOn.Namespace, Name: generatedName(addOn.Name)}, stored); err != nil {
		return client.IgnoreNotFound(err)
	}
	stored.OwnerReferences = []metav1.OwnerReference{owner}
	if err := c.Update(ctx, stored); err != nil {
		return fmt.Errorf("keep what the chart generated: %w", err)
	}
	return nil
}
