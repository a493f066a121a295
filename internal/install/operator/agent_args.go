package operator

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	operatorv1 "open-cluster-management.io/api/operator/v1"

	"github.com/espalier-fleet/espalier/internal/protocol/ocm"
)

const gateRawFeedback, gateClusterProperty = "RawFeedbackJsonString", "ClusterProperty"

// agentArgs are the agent's flags for a Klusterlet's fields.
func agentArgs(spec operatorv1.KlusterletSpec) []string {
	var args []string
	if work := spec.WorkConfiguration; work != nil {
		if grace := work.AppliedManifestWorkEvictionGracePeriod; grace != nil {
			args = append(args, "--eviction-grace="+grace.Duration.String())
		}
		if enabled(work.FeatureGates, gateRawFeedback) {
			args = append(args, "--raw-feedback")
		}
	}
	for _, server := range spec.ExternalServerURLs {
		// "clusteradm join" leaves an empty one.
		if server.URL != "" {
			args = append(args, "--cluster-url="+literal(server.URL))
		}
	}
	if registration := spec.RegistrationConfiguration; registration != nil {
		args = append(args, registrationArgs(registration)...)
	}
	return args
}

func registrationArgs(r *operatorv1.RegistrationConfiguration) []string {
	var args []string
	if driver := r.AddOnKubeClientRegistrationDriver; driver != nil && driver.AuthType == ocm.TokenDriver {
		args = append(args, "--addon-auth="+ocm.TokenDriver)
		if token := driver.Token; token != nil && token.ExpirationSeconds > 0 {
			args = append(args, fmt.Sprintf("--addon-token-lifetime=%ds", min(token.ExpirationSeconds, int64(ocm.AddOnCredentialLifetime.Seconds()))))
		}
	}
	if r.ClientCertExpirationSeconds > 0 {
		args = append(args, fmt.Sprintf("--certificate-lifetime=%ds", r.ClientCertExpirationSeconds))
	}
	for _, key := range slices.Sorted(maps.Keys(r.ClusterAnnotations)) {
		// OCM passes over the others too.
		if strings.HasPrefix(key, ocm.AgentKeyPrefix) {
			args = append(args, "--cluster-annotation="+literal(key+"="+r.ClusterAnnotations[key]))
		}
	}
	if claims := r.ClusterClaimConfiguration; claims != nil {
		args = append(args, fmt.Sprintf("--max-custom-claims=%d", claims.MaxCustomClusterClaims))
		if len(claims.ReservedClusterClaimSuffixes) > 0 {
			args = append(args, "--reserved-claim-suffixes="+literal(strings.Join(claims.ReservedClusterClaimSuffixes, ",")))
		}
	}
	if disabled(r.FeatureGates, gateClusterProperty) {
		args = append(args, "--cluster-properties=false")
	}
	return args
}

// literal keeps the kubelet from expanding a $(NAME) in an argument.
func literal(text string) string {
	return strings.ReplaceAll(text, "$", "$$")
}

func agentSpec(cluster string) understanding {
	const registration = "registrationConfiguration"
	return understanding{
		honoured: []string{
			"imagePullSpec", "nodePlacement", "resourceRequirement", "priorityClassName", "hubApiServerHostAlias", "externalServerURLs.url",
			"workConfiguration.appliedManifestWorkEvictionGracePeriod",
			// The agent watches, so a status is never older than any interval.
			"workConfiguration.statusSyncInterval",
			registration + ".addOnKubeClientRegistrationDriver", registration + ".clientCertExpirationSeconds",
			registration + ".clusterAnnotations", registration + ".clusterClaimConfiguration",
		},
		implied: map[string][]any{
			"clusterName": {cluster}, "namespace": {ocm.AgentNamespace}, "mode": {"Singleton"}, "authType": {"csr"}, "type": {"None"},
			"kubeAPIQPS": {int64(50)}, "kubeAPIBurst": {int64(100)}, "hubKubeAPIQPS": {int64(50)}, "hubKubeAPIBurst": {int64(100)},
			"reportHostingCluster": {"Disable"},
		},
		switches: map[string]string{gateRawFeedback: "workConfiguration", gateClusterProperty: registration},
		alwaysOn: []string{"AddonManagement", "ClusterClaim"},
	}
}
