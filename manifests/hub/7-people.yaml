# Roles for people; docs/teams.md says how to bind them. None is bound at first.
#
# A viewer sees states, and no config, work or Secret. Bound in a cluster's
# namespace, the role covers that cluster's add-ons alone.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:viewer
rules:
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters, managedclustersets]
    verbs: [get, list, watch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [clustermanagementaddons, managedclusteraddons]
    verbs: [get, list, watch]
  - apiGroups: [fleet.espalier.dev]
    resources: [clusterbundles]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [managed-cluster-lease, espalier-hub]
    verbs: [get, list, watch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements, placementdecisions, managedclustersetbindings]
    verbs: [get, list, watch]
  - apiGroups: [fleet.espalier.dev]
    resources: [bundles]
    verbs: [get, list, watch]
---
# Bind this one in the team's namespace, never cluster-wide.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:addon-author
rules:
  - apiGroups: [fleet.espalier.dev]
    resources: [addonpackages]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [addondeploymentconfigs]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placementdecisions, managedclustersetbindings]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [configmaps, secrets]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
# The part of an author's rights that has no namespace. Admission holds each
# author to the add-ons of their own packages and Placements.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:addon-author:fleet
rules:
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters, managedclustersets]
    verbs: [get, list, watch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [clustermanagementaddons, managedclusteraddons]
    verbs: [get, list, watch]
  - apiGroups: [fleet.espalier.dev]
    resources: [clusterbundles]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [managed-cluster-lease, espalier-hub]
    verbs: [get, list, watch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [clustermanagementaddons]
    verbs: [create, update, patch, delete]
  - apiGroups: [fleet.espalier.dev]
    resources: [bundles]
    verbs: [get, list, watch]
---
# Runs the managed clusters, and reads no team's configs or Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:cluster-admin
rules:
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters, managedclustersets]
    verbs: [get, list, watch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [clustermanagementaddons, managedclusteraddons]
    verbs: [get, list, watch]
  - apiGroups: [fleet.espalier.dev]
    resources: [clusterbundles]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [managed-cluster-lease, espalier-hub]
    verbs: [get, list, watch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters, managedclustersets, managedclustersetbindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersets/join, managedclustersets/bind]
    verbs: [create]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements, placementdecisions]
    verbs: [get, list, watch]
  - apiGroups: [register.open-cluster-management.io]
    resources: [managedclusters/accept]
    verbs: [update]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [managedclusteraddons]
    verbs: [create, update, patch, delete]
  - apiGroups: [fleet.espalier.dev]
    resources: [clusterbundles]
    verbs: [update, patch]
  - apiGroups: [fleet.espalier.dev]
    resources: [bundles]
    verbs: [get, list, watch]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworks]
    verbs: [get, list, watch, create, update, patch, delete, execute-as]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworkreplicasets]
    verbs: [get, list, watch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # A join token gets its rights by a binding. Kubernetes allows none to a role
  # with more rights than its maker has.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    verbs: [create]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: ["open-cluster-management:bootstrap"]
    verbs: [bind]
---
# The part of a cluster administrator's rights that holds the join tokens.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: espalier:cluster-admin
  namespace: open-cluster-management
rules:
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, create, update, delete]
  - apiGroups: [""]
    resources: [serviceaccounts/token]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [espalier-hub]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:metrics-reader
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
