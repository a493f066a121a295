# An add-on with a volume, for each cluster that has the label env=prod. Its pod only pauses.
# A change that would delete the volume waits for "espalier confirm notes".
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
metadata: {name: production, namespace: fleet}
spec:
  predicates:
    - requiredClusterSelector:
        labelSelector:
          matchLabels: {env: prod}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata: {name: notes-v1}
spec:
  addonName: notes
  agentSpec:
    workload:
      manifests:
        - apiVersion: v1
          kind: Namespace
          metadata: {name: notes}
        - apiVersion: v1
          kind: PersistentVolumeClaim
          metadata: {name: data, namespace: notes}
          spec:
            accessModes: [ReadWriteOnce]
            resources: {requests: {storage: 1Gi}}
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: notes, namespace: notes}
          spec:
            strategy: {type: Recreate}
            selector: {matchLabels: {app: notes}}
            template:
              metadata: {labels: {app: notes}}
              spec:
                containers:
                  - name: pause
                    image: registry.k8s.io/pause:3.10
                    volumeMounts: [{name: data, mountPath: /data}]
                volumes:
                  - name: data
                    persistentVolumeClaim: {claimName: data}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata: {name: notes}
spec:
  defaultConfigs:
    - {group: addon.open-cluster-management.io, resource: addontemplates, name: notes-v1}
  installStrategy:
    type: Placements
    placements: [{namespace: fleet, name: production}]
