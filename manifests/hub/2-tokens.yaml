apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management
---
# What a join token may do. Admission narrows "create managedclusters" further.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: open-cluster-management:bootstrap
rules:
  - apiGroups: [certificates.k8s.io]
    resources: [certificatesigningrequests]
    verbs: [get, list, watch, create]
  - apiGroups: [cluster.open-cluster-management.io]
    resources: [managedclusters]
    verbs: [get, list, watch, create]
  # Where "clusteradm join" looks for the hub's CA.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-info, kube-root-ca.crt]
    verbs: [get]
---
# The account that "clusteradm get token" draws its tokens from.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: agent-registration-bootstrap
  namespace: open-cluster-management
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: open-cluster-management:bootstrap:agent-registration
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "open-cluster-management:bootstrap"}
subjects:
  - {kind: ServiceAccount, name: agent-registration-bootstrap, namespace: open-cluster-management}
---
# This group is empty unless "espalier init --use-bootstrap-token" has made its token.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: open-cluster-management:bootstrap:managedcluster
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "open-cluster-management:bootstrap"}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers:managedcluster"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: espalier:hub
  namespace: open-cluster-management
rules:
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [get, list, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: espalier:hub
  namespace: open-cluster-management
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "espalier:hub"}
subjects:
  - {kind: ServiceAccount, name: espalier-hub, namespace: open-cluster-management-hub}
