# On the cluster that hosts it, an agent may only store the token that it has
# renewed. Whatever installs these sets their namespace.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: espalier-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: espalier:agent
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [external-managed-kubeconfig]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: espalier:agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "espalier:agent"}
subjects:
  - {kind: ServiceAccount, name: espalier-agent}
