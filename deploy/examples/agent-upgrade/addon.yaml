# Upgrades the fleet's agents in stages. Apply it with the image that they run
# now, so that there is a version to return to. Then change the image and apply
# it again. Deleting it leaves every agent as it is.
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  name: espalier-agent
spec:
  addonName: espalier-agent
  agentSpec:
    workload:
      manifests:
        - apiVersion: operator.open-cluster-management.io/v1
          kind: Klusterlet
          metadata:
            name: espalier
            annotations:
              addon.open-cluster-management.io/deletion-orphan: ""
          spec:
            imagePullSpec: REGISTRY/espalier-agent:TAG
    manifestConfigs:
      # The other fields stay the cluster's own.
      - resourceIdentifier: {group: operator.open-cluster-management.io, resource: klusterlets, name: espalier}
        updateStrategy:
          type: ServerSideApply
          serverSideApply: {force: true}
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata: {name: global, namespace: default}
spec: {clusterSet: global}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: espalier-agents, namespace: default}
spec:
  # Only agents that keep their own installation have this claim. Do not enable the add-on for others.
  predicates:
    - requiredClusterSelector:
        claimSelector:
          matchExpressions:
            - {key: agent-install.fleet.espalier.dev, operator: In, values: [klusterlet]}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: espalier-agent
  annotations: {fleet.espalier.dev/rollback: Automatic}
spec:
  defaultConfigs:
    - {group: addon.open-cluster-management.io, resource: addontemplates, name: espalier-agent}
  installStrategy:
    type: Placements
    placements:
      - name: espalier-agents
        namespace: default
        rolloutStrategy:
          type: Progressive
          progressive: {maxConcurrency: 10%, progressDeadline: 10m}
