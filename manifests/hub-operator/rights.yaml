# What the hub needs to keep its own installation. A new release may need rights
# that the last did not, hence "escalate".
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:hub-operator
rules:
  - apiGroups: [operator.open-cluster-management.io]
    resources: [clustermanagers/status]
    verbs: [update]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions, customresourcedefinitions/status]
    verbs: [create, update]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [create, patch, delete]
  - apiGroups: [flowcontrol.apiserver.k8s.io]
    resources: [flowschemas, prioritylevelconfigurations]
    verbs: [create, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [escalate, patch]
  - apiGroups: [""]
    resources: [namespaces, serviceaccounts]
    verbs: [patch]
  # To store objects anew before a version is dropped.
  - apiGroups:
      - addon.open-cluster-management.io
      - cluster.open-cluster-management.io
      - fleet.espalier.dev
      - operator.open-cluster-management.io
      - work.open-cluster-management.io
    resources: ["*"]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: espalier:hub-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "espalier:hub-operator"}
subjects:
  - {kind: ServiceAccount, name: espalier-hub, namespace: open-cluster-management-hub}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: espalier:hub-operator
  namespace: open-cluster-management-hub
rules:
  - apiGroups: ["", apps, policy]
    resources: [deployments, poddisruptionbudgets, secrets, services]
    verbs: [create, update, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: espalier:hub-operator
  namespace: open-cluster-management-hub
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "espalier:hub-operator"}
subjects:
  - {kind: ServiceAccount, name: espalier-hub, namespace: open-cluster-management-hub}
---
# A policy can refuse any write on the cluster, so this right is held to the hub's own.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:hub-guards
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames:
      - espalier-guard-addons
      - espalier-guard-crds
      - espalier-guard-names
      - espalier-guard-namespaces
      - espalier-refused-fields
      - espalier-refused-addon-fields
      - espalier-unused-fields
    verbs: [create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: espalier:hub-guards
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "espalier:hub-guards"}
subjects:
  - {kind: ServiceAccount, name: espalier-hub, namespace: open-cluster-management-hub}
