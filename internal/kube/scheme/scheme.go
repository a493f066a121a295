// Package scheme lists the kinds that the hub, the CLI and the lab read and write.
package scheme

import (
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/espalier-fleet/espalier/internal/kube/salvage"
)

// New returns a scheme of Kubernetes', OCM's and our kinds.
func New() *runtime.Scheme {
	scheme := salvage.Scheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme)))
	return scheme
}
