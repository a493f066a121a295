# What every garden has, apart from Gardener's own kinds.
{apiVersion: v1, kind: Namespace, metadata: {name: garden}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: gardener-system-seed-lease}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: gardener-system-public}}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: kube-system, name: cluster-identity}
immutable: true
data: {cluster-identity: lab, origin: gardener-apiserver}
---
# The credentials that SeedSpec and the Shoots refer to.
{apiVersion: v1, kind: Secret, metadata: {namespace: garden, name: local}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "gardener.cloud:system:seed-bootstrapper"}
rules:
  - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create, get]}
  - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests/seedclient, certificatesigningrequests/shootclient], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "gardener.cloud:system:seed-bootstrapper"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "gardener.cloud:system:seed-bootstrapper"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:bootstrappers"}]
---
# The rest stands in for Gardener's seed authorizer, which also keeps each gardenlet to its own Seed's objects.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "gardener.cloud:system:seeds"}
rules:
  - {apiGroups: [core.gardener.cloud], resources: [seeds, seeds/status], verbs: [create, get, list, watch, update, patch, delete]}
  - {apiGroups: [core.gardener.cloud], resources: [shoots, shoots/status], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests], verbs: [create, get]}
  - {apiGroups: [certificates.k8s.io], resources: [certificatesigningrequests/seedclient], verbs: [create]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterrolebindings], verbs: [delete]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [gardener-info, cluster-identity, kube-root-ca.crt], verbs: [get]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "gardener.cloud:system:seeds"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "gardener.cloud:system:seeds"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "gardener.cloud:system:seeds"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: kube-system, name: "gardener.cloud:system:seeds"}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: kube-system, name: "gardener.cloud:system:seeds"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "gardener.cloud:system:seeds"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "gardener.cloud:system:seeds"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: garden, name: "gardener.cloud:system:seeds"}
rules:
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [delete]}
  - {apiGroups: [seedmanagement.gardener.cloud], resources: [gardenlets, gardenlets/status], verbs: [create, get, list, watch, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: garden, name: "gardener.cloud:system:seeds"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "gardener.cloud:system:seeds"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "gardener.cloud:system:seeds"}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: gardener-system-seed-lease, name: "gardener.cloud:system:seeds"}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, get, list, watch, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: gardener-system-seed-lease, name: "gardener.cloud:system:seeds"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "gardener.cloud:system:seeds"}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "gardener.cloud:system:seeds"}]
