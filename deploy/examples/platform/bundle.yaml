# Three add-ons that come up in order on every cluster. Their pods only pause.
apiVersion: v1
kind: Namespace
metadata: {name: fleet}
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {name: global, namespace: fleet}
spec: {clusterSet: global}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: everywhere, namespace: fleet}
spec: {}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata: {name: network}
spec: {}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata: {name: network-1}
spec:
  addonName: network
  agentSpec:
    workload:
      manifests:
        - apiVersion: apps/v1
          kind: DaemonSet
          metadata: {name: example-network, namespace: default}
          spec:
            selector: {matchLabels: {app: example-network}}
            template:
              metadata: {labels: {app: example-network}}
              spec: {containers: [{name: pause, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata: {name: storage}
spec: {}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata: {name: storage-1}
spec:
  addonName: storage
  agentSpec:
    workload:
      manifests:
        - apiVersion: apps/v1
          kind: DaemonSet
          metadata: {name: example-storage, namespace: default}
          spec:
            selector: {matchLabels: {app: example-storage}}
            template:
              metadata: {labels: {app: example-storage}}
              spec: {containers: [{name: pause, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata: {name: gateway}
spec: {}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata: {name: gateway-1}
spec:
  addonName: gateway
  agentSpec:
    workload:
      manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: example-gateway, namespace: default}
          spec:
            selector: {matchLabels: {app: example-gateway}}
            template:
              metadata: {labels: {app: example-gateway}}
              spec: {containers: [{name: pause, image: "registry.k8s.io/pause:3.10"}]}
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: Bundle
metadata: {name: platform, namespace: fleet}
spec:
  placementRef: {name: everywhere}
  rolloutStrategy: {type: Progressive, progressive: {maxConcurrency: 50%, progressDeadline: 10m}}
  rollback: Automatic
  releases:
    - name: autumn
      kubernetesVersion: ">=1.34 <1.38"
      addons:
        - name: network
          deletionPolicy: Orphan
          configs: [{group: addon.open-cluster-management.io, resource: addontemplates, name: network-1}]
        - name: storage
          dependsOn: [network]
          configs: [{group: addon.open-cluster-management.io, resource: addontemplates, name: storage-1}]
        - name: gateway
          dependsOn: [storage]
          configs: [{group: addon.open-cluster-management.io, resource: addontemplates, name: gateway-1}]
