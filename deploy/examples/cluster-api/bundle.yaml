# Every Cluster of Cluster API in the namespace "clusters" joins by itself, and gets flannel with its own pod CIDR.
apiVersion: fleet.espalier.dev/v1alpha1
kind: JoinPolicy
metadata: {name: workload}
spec:
  namespaces: [clusters]
  hubAPIServer: https://hub.example:6443
  labels: {network: flannel}
---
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
metadata: {name: workload, namespace: fleet}
spec:
  predicates:
    - requiredClusterSelector: {labelSelector: {matchLabels: {network: flannel}}}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata: {name: flannel}
spec: {}
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: AddOnPackage
metadata: {name: flannel-0-28, namespace: fleet}
spec:
  installNamespace: kube-flannel
  helm:
    chart:
      repository: {url: "https://flannel-io.github.io/flannel", name: flannel, version: v0.28.9}
  valuesFrom:
    - inline: {podCidr: "{{cluster-api:podCIDR}}"}
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: Bundle
metadata: {name: workload, namespace: fleet}
spec:
  placementRef: {name: workload}
  releases:
    - name: first
      addons:
        # The network must outlast every other member, so that they can clean up.
        - name: flannel
          deletionPolicy: Orphan
          configs: [{group: fleet.espalier.dev, resource: addonpackages, name: flannel-0-28}]
