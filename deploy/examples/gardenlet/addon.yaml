# For a hub that is the garden, with Gardener's local provider. Then:
#   espalier addon enable gardenlet edge-1 --wait
apiVersion: v1
kind: Namespace
metadata:
  name: fleet
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: GardenletConfig
metadata:
  name: gardenlet-1-155
  namespace: fleet
spec:
  chart:
    oci:
      ref: oci://europe-docker.pkg.dev/gardener-project/releases/charts/gardener/gardenlet:v1.155.2
  deployment:
    image: {repository: europe-docker.pkg.dev/gardener-project/releases/gardener/gardenlet, tag: v1.155.2}
  config:
    apiVersion: gardenlet.config.gardener.cloud/v1alpha1
    kind: GardenletConfiguration
    # A hub that runs as a pod must say where other clusters find it:
    # gardenClientConnection: {gardenClusterAddress: "https://hub.example:6443"}
    seedConfig:
      spec:
        provider: {type: local}
        ingress:
          domain: "ingress.{{CLUSTER_NAME}}.example"
          controller: {kind: nginx}
        dns:
          provider:
            type: local
            credentialsRef: {apiVersion: v1, kind: Secret, namespace: garden, name: local}
          internal:
            type: local
            domain: "internal.{{CLUSTER_NAME}}.example"
            credentialsRef: {apiVersion: v1, kind: Secret, namespace: garden, name: local}
---
# What only edge-1 has.
apiVersion: fleet.espalier.dev/v1alpha1
kind: GardenletConfig
metadata:
  name: gardenlet
  namespace: edge-1
spec:
  config:
    seedConfig:
      spec:
        provider: {region: north}
        networks: {pods: 10.244.0.0/16, services: 10.96.0.0/16}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: gardenlet
spec:
  defaultConfigs:
    - {group: fleet.espalier.dev, resource: gardenletconfigs, namespace: fleet, name: gardenlet-1-155}
