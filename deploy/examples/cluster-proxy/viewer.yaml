# An account on the cluster edge-1 that may read, and whose token the hub gets in the Secret edge-1/viewer.
apiVersion: authentication.open-cluster-management.io/v1beta1
kind: ManagedServiceAccount
metadata: {name: viewer, namespace: edge-1}
spec:
  rotation: {validity: 24h}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata: {name: viewer, namespace: edge-1}
spec:
  workload:
    manifests:
      - apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRoleBinding
        metadata: {name: viewer-from-hub}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
        subjects: [{kind: ServiceAccount, name: viewer, namespace: open-cluster-management-agent-addon}]
