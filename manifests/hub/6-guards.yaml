# These refuse deletions that would cascade to delivered objects. They are
# policies, and not webhooks, so that they hold while espalier-hub is down. They
# stay for as long as the CRDs do, whatever tool installed them.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-guard-addons
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [addon.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [managedclusteraddons]
        operations: [DELETE]
  matchConditions:
    # Without accounts for its controllers, kube-controller-manager also empties
    # namespaces under its own name. Only its garbage collector names a UID.
    - name: by-the-garbage-collector
      expression: >-
        request.userInfo.username == "system:serviceaccount:kube-system:generic-garbage-collector" ||
        request.userInfo.username == "system:kube-controller-manager" &&
        has(request.options.preconditions) && has(request.options.preconditions.uid)
  validations:
    - expression: >-
        has(oldObject.metadata.deletionTimestamp) ||
        !oldObject.metadata.?annotations[?"fleet.espalier.dev/revision"].hasValue() ||
        !oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == "ClusterManagementAddOn")
      reason: Forbidden
      message: espalier-hub removes the add-ons of a deleted ClusterManagementAddOn itself, because their removal may have to wait for "espalier confirm"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-guard-addons
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: espalier-guard-addons
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-guard-crds
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchLabels: {fleet.espalier.dev/installed: espalier-hub}
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: ["*"]
        resources: [customresourcedefinitions]
        operations: [DELETE]
  validations:
    - expression: has(oldObject.metadata.deletionTimestamp)
      reason: Forbidden
      messageExpression: >-
        'this CRD is part of the Espalier hub, and every ' + oldObject.spec.names.kind + ' of the fleet would be deleted with it: ' +
        'keep it out of what your tool prunes, or remove the hub and its CRDs with "espalier uninstall --purge"'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-guard-crds
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: espalier-guard-crds
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-guard-namespaces
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  # The API server takes up to 30 s to learn of a new CRD, and must not refuse
  # every cluster's namespace meanwhile. The hub recovers from what slips through.
  failurePolicy: Ignore
  paramKind: {apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster}
  matchConstraints:
    objectSelector:
      matchExpressions:
        - {key: open-cluster-management.io/cluster-name, operator: Exists}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [namespaces]
        operations: [DELETE]
  validations:
    - expression: has(oldObject.metadata.deletionTimestamp) || params.metadata.name != oldObject.metadata.name
      reason: Forbidden
      messageExpression: >-
        'this namespace holds the add-ons and works of ManagedCluster ' + params.metadata.name + ': ' +
        'remove the cluster first, with "espalier detach ' + params.metadata.name + '"'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-guard-namespaces
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  policyName: espalier-guard-namespaces
  paramRef:
    selector: {}
    parameterNotFoundAction: Allow
  validationActions: [Deny]
---
# These names become labels' values.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-guard-names
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [addon.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [clustermanagementaddons, managedclusteraddons]
        operations: [CREATE]
      - apiGroups: [cluster.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [placements]
        operations: [CREATE]
  validations:
    - expression: size(object.metadata.name) <= 63
      messageExpression: >-
        "the name has " + string(size(object.metadata.name)) + " characters and the limit is 63: shorten it"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-guard-names
spec:
  policyName: espalier-guard-names
  validationActions: [Deny]
