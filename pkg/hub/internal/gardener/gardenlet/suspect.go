package gardenlet

import (
	"context"
	"fmt"
	"time"

	certificatesv1 "k8s.io/api/certificates/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/espalier-fleet/espalier/internal/kube/timing"
)

// gardenPatience is how long a gardenlet waits for its namespace. A controller manager that runs takes less for all that it does for one.
const gardenPatience = 5 * time.Second

// suspectGarden looks for signs that a gardenlet which is not heard waits for gardener-controller-manager.
// That is only a diagnosis, so whatever the hub may not read or cannot read is left out.
func (d *Deployer) suspectGarden(ctx context.Context, report *Report) {
	const remedy = "check that gardener-controller-manager runs"
	switch {
	case report.bootstrapping && d.agentHeard():
		if request := d.unansweredRequest(ctx); request != "" {
			report.gardenFault = fmt.Sprintf("the garden has not approved the gardenlet's certificate request %s: %s", request, remedy)
		}
	case report.seed != nil && report.heartbeat().Type == "":
		namespace := "seed-" + d.Cluster.Name
		err := d.garden.Get(ctx, client.ObjectKey{Name: namespace}, &corev1.Namespace{})
		if apierrors.IsNotFound(err) && report.now.Sub(report.seed.CreationTimestamp.Time) > gardenPatience {
			report.gardenFault = fmt.Sprintf("the garden has not made the namespace %s, without which the gardenlet does not start: %s", namespace, remedy)
		}
	default:
		return
	}
	report.RecheckIn = timing.Sooner(report.RecheckIn, PollGarden)
}

func (d *Deployer) unansweredRequest(ctx context.Context) string {
	var requests certificatesv1.CertificateSigningRequestList
	if d.garden.List(ctx, &requests, client.MatchingFields{"spec.signerName": certificatesv1.KubeAPIServerClientSignerName}) != nil {
		return ""
	}
	account, _ := bootstrapAccount(d.Cluster.Name)
	for _, request := range requests.Items {
		user := request.Spec.Username
		ours := user == "system:bootstrap:"+tokenID(d.Cluster.Name) || user == "system:serviceaccount:"+account.Namespace+":"+account.Name
		if ours && len(request.Status.Conditions) == 0 && d.Hub.Clock.Since(request.CreationTimestamp.Time) > gardenPatience {
			return request.Name
		}
	}
	return ""
}
