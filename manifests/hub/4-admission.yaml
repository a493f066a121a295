# Whatever installs these sets each clientConfig, and the hub its caBundle.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: espalier-hub
webhooks:
  - name: clusters.fleet.espalier.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [cluster.open-cluster-management.io]
        apiVersions: [v1]
        resources: [managedclusters]
        operations: [CREATE, UPDATE]
    matchConditions:
      - &notTheHub
        name: not-the-hub
        expression: request.userInfo.username != "system:serviceaccount:open-cluster-management-hub:espalier-hub"
  - name: addons.fleet.espalier.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [addon.open-cluster-management.io]
        apiVersions: [v1alpha1, v1beta1]
        resources: [managedclusteraddons]
        operations: [CREATE, UPDATE]
      - apiGroups: [fleet.espalier.dev]
        apiVersions: [v1alpha1]
        resources: [clusterbundles]
        operations: [CREATE, UPDATE]
    matchConditions:
      - *notTheHub
      - name: touches-the-hubs-annotations-or-names-a-config
        expression: >-
          size(object.?spec.?configs.orValue([])) > 0 &&
          (oldObject == null || object.?spec != oldObject.?spec) ||
          object.metadata.?annotations[?"fleet.espalier.dev/abandon"].orValue("") == "true" &&
          !has(object.metadata.deletionTimestamp) && !("fleet.espalier.dev/keep" in object.metadata.?finalizers.orValue([])) ||
          ["revision", "last-good-revision", "owner", "held", "gardenlet-state", "member", "leaving", "held-removal", "held-pruning",
          "deletion-confirmed", "deletion-kept", "confirm-deletions", "pre-delete-timeout", "abandon"].exists(name,
          object.metadata.?annotations[?("fleet.espalier.dev/" + name)].orValue("") !=
          (oldObject == null ? "" : oldObject.metadata.?annotations[?("fleet.espalier.dev/" + name)].orValue("")))
  - name: certificates.fleet.espalier.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [certificates.k8s.io]
        apiVersions: [v1]
        resources: [certificatesigningrequests]
        operations: [CREATE]
    objectSelector:
      matchExpressions:
        - {key: open-cluster-management.io/addon-name, operator: Exists}
    matchConditions:
      - name: an-agent-asks-for-more-than-a-day
        expression: >-
          request.userInfo.username.startsWith("system:open-cluster-management:") &&
          object.spec.?expirationSeconds.orValue(86401) > 86400
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: espalier-hub
webhooks:
  - name: definitions.fleet.espalier.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [cluster.open-cluster-management.io]
        apiVersions: [v1beta2]
        resources: [managedclustersets, managedclustersetbindings]
        operations: [CREATE, UPDATE]
      - apiGroups: [addon.open-cluster-management.io]
        apiVersions: [v1beta1]
        resources: [addontemplates, clustermanagementaddons]
        operations: [CREATE, UPDATE]
      - apiGroups: [fleet.espalier.dev]
        apiVersions: [v1alpha1]
        resources: [addonpackages, gardenletconfigs, bundles, joinpolicies]
        operations: [CREATE, UPDATE]
      - apiGroups: [work.open-cluster-management.io]
        apiVersions: [v1alpha1]
        resources: [manifestworkreplicasets]
        operations: [CREATE, UPDATE]
    matchConditions:
      - &notTheHub
        name: not-the-hub
        expression: request.userInfo.username != "system:serviceaccount:open-cluster-management-hub:espalier-hub"
  - name: removals.fleet.espalier.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [addon.open-cluster-management.io]
        apiVersions: [v1beta1]
        resources: [clustermanagementaddons]
        operations: [DELETE]
    matchConditions:
      # An administrator can delete an add-on while the hub is down.
      - name: by-a-team
        expression: >-
          !authorizer.group("work.open-cluster-management.io").resource("manifestworks").check("update").allowed()
  - name: works.fleet.espalier.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    rules:
      - apiGroups: [work.open-cluster-management.io]
        apiVersions: [v1]
        resources: [manifestworks]
        operations: [CREATE, UPDATE]
    matchConditions:
      - *notTheHub
      # Agents add and remove their finalizer without the hub process, so
      # delivery goes on while it is down.
      - name: more-than-finalizers
        expression: >-
          request.operation == "CREATE" || object.spec != oldObject.spec ||
          object.metadata.?labels != oldObject.metadata.?labels ||
          object.metadata.?annotations != oldObject.metadata.?annotations ||
          object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
