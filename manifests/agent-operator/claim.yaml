# Lets a Placement select the clusters whose agent the hub can upgrade.
apiVersion: cluster.open-cluster-management.io/v1alpha1
kind: ClusterClaim
metadata:
  name: agent-install.fleet.espalier.dev
spec:
  value: klusterlet
