# Apply this to the hub, and run beside it:
#   go run ./deploy/examples/beacon -kubeconfig HUB_KUBECONFIG -image IMAGE manager
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnDeploymentConfig
metadata:
  name: beacon
  namespace: default
spec:
  customizedVariables:
    - {name: MESSAGE, value: still here}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: beacon
spec:
  defaultConfigs:
    - {group: addon.open-cluster-management.io, resource: addondeploymentconfigs, namespace: default, name: beacon}
