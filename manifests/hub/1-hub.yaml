apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management-hub
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: espalier-hub
  namespace: open-cluster-management-hub
---
# The hub has no "escalate", so it also holds every right that it gives to
# agents. It binds roles and reads CAs for add-ons, whose authors admission
# holds to their own rights.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:hub
rules:
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters, managedclusters/status, managedclustersetbindings, managedclustersetbindings/status]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclustersets, managedclustersets/status]
    verbs: [get, list, watch, create, update, patch]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [placements, placements/status, placements/finalizers, placementdecisions, placementdecisions/status]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [addonplacementscores]
    verbs: [get, list, watch]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworkreplicasets, manifestworkreplicasets/status]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [register.open-cluster-management.io]
    resources: [managedclusters/clientcertificates]
    verbs: [renew]
  - apiGroups: [work.open-cluster-management.io]
    resources: [manifestworks, manifestworks/status]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [managedclusteraddons, managedclusteraddons/status, managedclusteraddons/finalizers]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [clustermanagementaddons, clustermanagementaddons/status, clustermanagementaddons/finalizers]
    verbs: [get, list, watch, update, patch]
  - apiGroups: [addon.open-cluster-management.io]
    resources: [addontemplates, addondeploymentconfigs]
    verbs: [get, list, watch]
  - apiGroups: [fleet.espalier.dev]
    resources: [addonpackages/status, gardenletconfigs/status, bundles, bundles/status, joinpolicies/status]
    verbs: [update, patch]
  - apiGroups: [fleet.espalier.dev]
    resources: [clusterbundles, clusterbundles/status, clusterbundles/finalizers]
    verbs: [create, update, patch, delete]
  - apiGroups: [fleet.espalier.dev]
    resources: [sharedcontents]
    verbs: [create, delete]
  - apiGroups: [multicluster.x-k8s.io]
    resources: [clusterprofiles, clusterprofiles/status]
    verbs: [create, patch, delete]
  - apiGroups: [cluster.x-k8s.io]
    resources: [clusters, machines]
    verbs: [patch]
  # For the Clusters that a JoinPolicy selects.
  - apiGroups: [addons.cluster.x-k8s.io]
    resources: [clusterresourcesets]
    verbs: [create, patch, delete]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters]
    verbs: [create, delete]
  # For a hub that is a garden. Seeds and Gardenlets are created and updated only as dry runs.
  - apiGroups: [seedmanagement.gardener.cloud]
    resources: [gardenlets]
    verbs: [create]
  - apiGroups: [core.gardener.cloud]
    resources: [seeds]
    verbs: [create, update, delete]
  - apiGroups: [core.gardener.cloud, seedmanagement.gardener.cloud]
    resources: [seeds/status, shoots/status, managedseeds]
    verbs: [patch]
  # Values come from Secrets and from providers of any kind. Each is watched by its name.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, watch]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests/approval, certificatesigningrequests/status]
    verbs: [update]
  - apiGroups: [certificates.k8s.io]
    resources: [signers]
    verbs: [approve, sign]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, update, delete]
  - apiGroups: [""]
    resources: [serviceaccounts, serviceaccounts/token]
    verbs: [get, create, delete]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch, create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, rolebindings]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles]
    verbs: [get, create, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [bind]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [create, update, patch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - clustermanagementaddons.addon.open-cluster-management.io
      - managedclusteraddons.addon.open-cluster-management.io
    verbs: [get, list, watch, update]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [espalier-hub]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: espalier:hub
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "espalier:hub"}
subjects:
  - {kind: ServiceAccount, name: espalier-hub, namespace: open-cluster-management-hub}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: espalier:hub
  namespace: open-cluster-management-hub
rules:
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: espalier:hub
  namespace: open-cluster-management-hub
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "espalier:hub"}
subjects:
  - {kind: ServiceAccount, name: espalier-hub, namespace: open-cluster-management-hub}
