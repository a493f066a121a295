package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clusterclient "open-cluster-management.io/api/client/cluster/clientset/versioned/typed/cluster/v1"
	clusterv1 "open-cluster-management.io/api/cluster/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/hublink"
)

const hubCheckTimeout = 10 * time.Second

// checkHub tries what the agent will do first, and changes nothing. It returns the cluster if the hub has one of that name.
func checkHub(ctx context.Context, hub hublink.Link, name string) (*clusterv1.ManagedCluster, error) {
	ctx, cancel := context.WithTimeout(ctx, hubCheckTimeout)
	defer cancel()
	// Without the token first, so that it is not given to something else.
	anonymous := hublink.Link{Endpoint: hub.Endpoint}
	if _, err := ask(ctx, anonymous, "/version"); err != nil {
		return nil, err
	}
	switch code, err := ask(ctx, hub, "/apis/"+clusterv1.GroupVersion.String()); {
	case err != nil:
		return nil, err
	case code == http.StatusUnauthorized:
		return nil, hub.Diagnose(apierrors.NewUnauthorized(""))
	case code == http.StatusNotFound:
		return nil, fmt.Errorf(`%s is a Kubernetes cluster but not a hub: check --hub-apiserver, or run "espalier init" there`, hub.Server)
	}

	clusters, err := clusterclient.NewForConfig(hub.Config())
	if err != nil {
		return nil, err
	}
	cluster, err := clusters.ManagedClusters().Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsForbidden(err):
		return nil, fmt.Errorf(`the hub at %s rejected the token, which was revoked or is no join token: make one with "espalier token create"`, hub.Server)
	case apierrors.IsNotFound(err):
		cluster = nil
	case err != nil:
		return nil, hub.Diagnose(err)
	}
	// Admission comes before the check for the name, so it speaks for a known cluster too.
	_, err = clusters.ManagedClusters().Create(
		ctx,
		&clusterv1.ManagedCluster{ObjectMeta: metav1.ObjectMeta{Name: name}},
		metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}},
	)
	switch {
	case apierrors.IsInternalError(err):
		return nil, fmt.Errorf("%w: check that espalier-hub is running", hub.Diagnose(err))
	case err != nil && !apierrors.IsAlreadyExists(err):
		return nil, hub.Diagnose(err)
	}
	return cluster, nil
}

// ask gets a path, and returns the status code of an answer that only Kubernetes would give.
func ask(ctx context.Context, hub hublink.Link, path string) (int, error) {
	httpClient, err := rest.HTTPClientFor(hub.Config())
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSuffix(hub.Server, "/")+path, nil)
	if err != nil {
		return 0, err
	}
	direct := *httpClient
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := direct.Do(request)
	if err != nil {
		return 0, hub.Diagnose(err)
	}
	const maxBody = 1 << 20
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return 0, hub.Diagnose(err)
	}
	var answer struct{ Kind, GitVersion string }
	_ = json.Unmarshal(body, &answer) // What is not JSON has neither field.
	// A gateway in front of Kubernetes may turn away callers without a token in its own words.
	turnedAway := hub.Token == "" && response.StatusCode == http.StatusUnauthorized
	if answer.Kind == "" && answer.GitVersion == "" && response.Header.Get("Audit-Id") == "" && !turnedAway {
		return 0, hub.NotKubernetes(fmt.Sprintf("%s gives status %d and no Kubernetes object", path, response.StatusCode))
	}
	return response.StatusCode, nil
}
