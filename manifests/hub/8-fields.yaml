# OCM acts on these fields of a ClusterManager, and Espalier cannot.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-refused-fields
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [operator.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [clustermanagers]
        resourceNames: [espalier]
        operations: [CREATE, UPDATE]
  variables:
    # Each test is made on the new spec and on the stored one. What is stored already stands in the way of no other change.
    - name: specs
      expression: 'oldObject == null ? [object.spec] : [object.spec, oldObject.spec]'
    - name: newlyTrue
      expression: '[[true], [true, false]]'
  validations:
    - expression: >-
        !(variables.specs.map(spec,
        spec.?deployOption.?mode.orValue("") == "Hosted"
        ) in variables.newlyTrue)
      message: 'the hub has no hosted mode: run it elsewhere with "espalier init --external"'
    - expression: >-
        !(variables.specs.map(spec,
        ["registrationWebhookConfiguration", "workWebhookConfiguration", "addonWebhookConfiguration"].exists(name,
        spec.?deployOption.?default[?name].?bindConfiguration.orValue({}).exists(key,
        !(spec.deployOption.default[name].bindConfiguration[key] in [dyn(9443), dyn(8000), dyn(8080), dyn(false)])))
        ) in variables.newlyTrue)
      message: 'the hub serves all its webhooks on port 9443 of the pod network: remove bindConfiguration'
    - expression: >-
        !(variables.specs.map(spec,
        spec.?workConfiguration.?workDriver.orValue("kube") != "kube" ||
        size(spec.?serverConfiguration.?endpointsExposure.orValue([])) > 0 ||
        spec.?registrationConfiguration.?registrationDrivers.orValue([]).exists(driver, driver.?authType.orValue("csr") != "csr")
        ) in variables.newlyTrue)
      message: 'agents reach the hub only through its API server, with certificates: use the drivers kube and csr'
    - expression: >-
        !(variables.specs.map(spec,
        size(spec.?registrationConfiguration.?autoApproveUsers.orValue([])) > 0 ||
        spec.?registrationConfiguration.?registrationDrivers.orValue([]).exists(driver, size(driver.?csr.?autoApprovedIdentities.orValue([])) > 0)
        ) in variables.newlyTrue)
      message: 'the hub accepts clusters by their token, not by a list of users: use "espalier token create --auto-accept"'
    - expression: >-
        !(variables.specs.map(spec,
        size(spec.?registrationConfiguration.?importerConfiguration.?renderers.orValue([])) > 0
        ) in variables.newlyTrue)
      message: 'the hub reads no cluster''s kubeconfig, so it has no importer: use a JoinPolicy'
    - expression: >-
        !(variables.specs.map(spec,
        [spec.?registrationConfiguration.?featureGates.orValue([]), spec.?workConfiguration.?featureGates.orValue([]), spec.?addOnManagerConfiguration.?featureGates.orValue([]), spec.?placementConfiguration.?featureGates.orValue([])].exists(gates, gates.exists(gate,
        gate.feature in (gate.?mode.orValue("") == "Enable" ?
        ["CloudEventsDrivers", "ClusterImporter", "ManagedClusterAutoApproval", "PlacementDebugServer", "SIGPlacementDecision", "V1beta1CSRAPICompatibility"] :
        ["AddonManagement", "DefaultClusterSet", "ResourceCleanup"])))
        ) in variables.newlyTrue)
      message: 'the hub can switch only the feature gates ClusterProfile and NilExecutorValidating: remove the other'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-refused-fields
spec:
  policyName: espalier-refused-fields
  validationActions: [Deny]
---
# OCM's agent would put such an add-on's credentials on another cluster, and look for its Lease there.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-refused-addon-fields
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [addon.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [managedclusteraddons]
        operations: [CREATE, UPDATE]
  matchConditions:
    # The hub copies a cluster's annotations to its add-ons, as OCM does.
    - name: not-the-hub
      expression: request.userInfo.username != "system:serviceaccount:open-cluster-management-hub:espalier-hub"
  validations:
    - expression: >-
        object.metadata.?annotations[?"addon.open-cluster-management.io/hosting-cluster-name"].orValue("") == "" ||
        oldObject != null && oldObject.metadata.?annotations[?"addon.open-cluster-management.io/hosting-cluster-name"].hasValue()
      message: 'add-ons have no hosted mode: remove the annotation addon.open-cluster-management.io/hosting-cluster-name'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-refused-addon-fields
spec:
  policyName: espalier-refused-addon-fields
  validationActions: [Deny]
---
# OCM's schemas have these fields, and neither OCM v1.3.1 nor Espalier acts on them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-unused-fields
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [cluster.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [placements]
        operations: [CREATE, UPDATE]
      - apiGroups: [addon.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [clustermanagementaddons]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: a-new-spec
      expression: oldObject == null || object.?spec != oldObject.?spec
  validations:
    - expression: size(object.?spec.?spreadPolicy.?spreadConstraints.orValue([])) == 0
      message: 'spec.spreadPolicy has no effect: spread clusters with decision groups, or with several Placements'
    - expression: object.?spec.?sortBy.orValue("ClusterName") == "ClusterName"
      message: 'spec.sortBy has no effect: decisions list their clusters by name'
    - expression: object.?spec.?scoreRateLimit.orValue("1m") == "1m"
      message: 'spec.scoreRateLimit has no effect: decisions hold no scores'
    - expression: object.?spec.?hostedModeAutoDiscovery.?mode.orValue("") != "Enable"
      message: 'spec.hostedModeAutoDiscovery has no effect: add-ons have no hosted mode'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-unused-fields
spec:
  policyName: espalier-unused-fields
  validationActions: [Warn]
