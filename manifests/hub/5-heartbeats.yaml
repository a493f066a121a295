# Heartbeats have seats of their own on the API server, so that a rollout which
# fills the others cannot make a healthy cluster look lost.
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: espalier-heartbeats
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 40
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing: {queues: 64, handSize: 6, queueLengthLimit: 50}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: espalier-heartbeats
spec:
  matchingPrecedence: 700
  priorityLevelConfiguration: {name: espalier-heartbeats}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects:
        - {kind: Group, group: {name: "system:open-cluster-management:managed-clusters"}}
        # The hub judges nobody while it cannot renew its own lease.
        - {kind: ServiceAccount, serviceAccount: {namespace: open-cluster-management-hub, name: espalier-hub}}
      resourceRules:
        - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], namespaces: ["*"]}
