# Recorded from the programs of commit 9b28a6e by test/upgrade. Do not edit. The keys are a discarded lab's.
apiVersion: cluster.open-cluster-management.io/v1
kind: ManagedCluster
metadata:
  annotations:
    fleet.espalier.dev/admitted-request: 062f8dc1-069e-4128-9cbc-d525e8e54a69
    fleet.espalier.dev/agent: 86676f75b0bea1bb93044f05aded53ff
    fleet.espalier.dev/sealing-key: 86676f75b0bea1bb93044f05aded53ff:CGcjOSUdZH4pF4YDxN9JbMOJNivwpkrG/RYUxY55FjQ=
  creationTimestamp: "2026-12-29T20:09:58Z"
  finalizers:
  - cluster.open-cluster-management.io/api-resource-cleanup
  generation: 3
  labels:
    cluster.open-cluster-management.io/clusterset: default
    feature.open-cluster-management.io/addon-database: available
    feature.open-cluster-management.io/addon-gardenlet: available
    feature.open-cluster-management.io/addon-gateway: available
    feature.open-cluster-management.io/addon-halted-on-edge-1: unhealthy
    feature.open-cluster-management.io/addon-halted-on-edge-2: available
    feature.open-cluster-management.io/addon-manual: available
    feature.open-cluster-management.io/addon-network: available
    feature.open-cluster-management.io/addon-shop: available
    feature.open-cluster-management.io/addon-undone: available
    site: edge-1
    tier: edge
  name: edge-1
  resourceVersion: "1126"
  uid: d1dd49b2-6f54-4baf-8ddb-039b5d13a148
spec:
  hubAcceptsClient: true
  leaseDurationSeconds: 10
status:
  allocatable:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  capacity:
    cpu: "4"
    memory: 16Gi
    pods: "110"
  clusterClaims:
  - name: sealingkey.fleet.espalier.dev
    value: 86676f75b0bea1bb93044f05aded53ff:CGcjOSUdZH4pF4YDxN9JbMOJNivwpkrG/RYUxY55FjQ=
  conditions:
  - lastTransitionTime: "2026-12-29T20:09:58Z"
    message: the hub accepts this cluster
    reason: HubClusterAdminAccepted
    status: "True"
    type: HubAcceptedManagedCluster
  - lastTransitionTime: "2026-12-29T20:09:58Z"
    message: agent 86676f75b0bea1bb93044f05aded53ff has its certificate
    reason: CertificateIssued
    status: "True"
    type: AgentAdmitted
  - lastTransitionTime: "2026-12-29T20:09:59Z"
    message: the agent has joined the hub
    reason: ManagedClusterJoined
    status: "True"
    type: ManagedClusterJoined
  - lastTransitionTime: "2026-12-29T20:09:59Z"
    message: the cluster's API server is healthy
    reason: ManagedClusterAvailable
    status: "True"
    type: ManagedClusterConditionAvailable
  - lastTransitionTime: "2026-12-29T20:09:59Z"
    message: the client certificate is valid until 2027-12-29T20:04:58Z
    reason: ClientCertificateUpdated
    status: "True"
    type: ClusterCertificateRotated
  - lastTransitionTime: "2026-12-29T20:09:59Z"
    message: the agent's clock is in step with the hub's
    reason: ManagedClusterClockSynced
    status: "True"
    type: ManagedClusterConditionClockSynced
  - lastTransitionTime: "2026-12-29T20:10:41Z"
    message: 'works went back and may change nothing (doubted until 2026-12-29T21:10:36Z):
      bring them up to date, then run "kubectl annotate --overwrite manifestworks
      -n edge-1 --all fleet.espalier.dev/confirmed=$(date -u +%FT%TZ)"'
    observedGeneration: 3
    reason: HubWentBack
    status: "True"
    type: WorksInDoubt
  version:
    kubernetes: v1.34.3
---
apiVersion: v1
data:
  agent-image: registry.example/espalier-agent:1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-29T20:10:43Z"
  name: espalier-hub
  namespace: open-cluster-management
  resourceVersion: "1130"
  uid: 9c89b849-d668-493e-971f-67c20658897c
---
apiVersion: v1
data:
  key: RUJIWUxLWVRKNzJHSjc3UTVWT1NFTTNXQk0=
kind: Secret
metadata:
  creationTimestamp: "2026-12-29T20:09:54Z"
  name: espalier-hub-hash-key
  namespace: open-cluster-management-hub
  resourceVersion: "305"
  uid: 869d89c3-7b3a-4adf-aba7-688592eb933e
type: Opaque
---
apiVersion: v1
data:
  generated.json: eyJhMjMyMDNlY2Q4MGRiYWUwYmRkZWU2M2M4NjVmZjdiZiI6eyJ2YWx1ZSI6Im1PSEVyQnJHb0lWaTRBRzNSZ2NXIn19
kind: Secret
metadata:
  creationTimestamp: "2026-12-29T20:10:06Z"
  name: addon-shop-generated
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: shop
    uid: 3ea2f5f7-b66b-4345-ac55-8ce9ccf86662
  resourceVersion: "462"
  uid: 82af6ebe-a706-47ab-8b18-3df3f1114283
type: Opaque
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    fleet.espalier.dev/applied: cf6f545ed01124938dec0669
    fleet.espalier.dev/version: 9b28a6e
  creationTimestamp: "2026-12-29T20:09:50Z"
  generation: 1
  labels:
    fleet.espalier.dev/installed: espalier-hub
  name: clusterbundles.fleet.espalier.dev
  resourceVersion: "256"
  uid: 1ab5da9a-2c8b-4f61-a866-ae32507f0886
spec:
  conversion:
    strategy: None
  group: fleet.espalier.dev
  names:
    kind: ClusterBundle
    listKind: ClusterBundleList
    plural: clusterbundles
    singular: clusterbundle
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.release
      name: Release
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterBundle is one cluster's share of a Bundle, whose name
          it has. The hub makes it in the cluster's namespace; a person may edit its
          spec.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ClusterBundleSpec is one cluster's exceptions.
            properties:
              paused:
                description: Paused keeps the bundle from adding, changing or removing
                  anything there.
                type: boolean
              release:
                description: Release pins a release, whatever the cluster's version.
                maxLength: 63
                type: string
              skip:
                description: Skip are add-ons that the cluster manages itself. Those
                  that it has stay.
                items:
                  type: string
                maxItems: 64
                type: array
            type: object
          status:
            description: ClusterBundleStatus is how the release that the cluster is
              admitted to is doing.
            properties:
              addons:
                items:
                  description: MemberStatus is one add-on of a bundle on one cluster.
                  properties:
                    deletionPolicy:
                      description: DeletionPolicy says what becomes of a member that
                        its bundle no longer wants.
                      enum:
                      - Delete
                      - Orphan
                      type: string
                    message:
                      description: Message is its error, or what it waits for.
                      type: string
                    name:
                      type: string
                    phase:
                      description: Phase is how far a member is, or all of a cluster's.
                      type: string
                  required:
                  - name
                  - phase
                  type: object
                type: array
              clusterDeleted:
                description: ClusterDeleted means that its Cluster of Cluster API
                  is being deleted, or was.
                type: boolean
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              highestVersion:
                description: HighestVersion is the newest Kubernetes that the cluster
                  has reported. Below that, it does not change its release.
                type: string
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: Phase is how far a member is, or all of a cluster's.
                type: string
              readyRevision:
                type: string
              release:
                type: string
              revision:
                description: Revision names that release with its members' configs,
                  and ReadyRevision the last that was ready.
                type: string
              since:
                description: Since is when Phase or Revision last changed.
                format: date-time
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: ClusterBundle
    listKind: ClusterBundleList
    plural: clusterbundles
    singular: clusterbundle
  conditions:
  - lastTransitionTime: "2026-12-29T20:09:51Z"
    message: no conflicts found
    reason: NoConflicts
    status: "True"
    type: NamesAccepted
  - lastTransitionTime: "2026-12-29T20:09:51Z"
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: "True"
    type: Established
  storedVersions:
  - v1alpha1
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/proven: 88818818a8@fleet/edge
    fleet.espalier.dev/totals: 2/2 available, 2 updated, 0 failed
  creationTimestamp: "2026-12-29T20:10:03Z"
  generation: 1
  name: database
  resourceVersion: "418"
  uid: df89b1aa-0d29-499f-b7e5-b0243e5462d4
spec:
  defaultConfigs:
  - group: addon.open-cluster-management.io
    name: database
    resource: addontemplates
  installStrategy:
    placements:
    - name: edge
      namespace: fleet
      rolloutStrategy:
        type: All
    type: Placements
status:
  defaultConfigReferences:
  - desiredConfig:
      name: database
      specHash: 997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81
    group: addon.open-cluster-management.io
    resource: addontemplates
  installProgressions:
  - conditions:
    - lastTransitionTime: "2026-12-29T20:10:04Z"
      message: 2/2 available, 2 updated, 0 failed
      observedGeneration: 1
      reason: Completed
      status: "False"
      type: Progressing
    configReferences:
    - desiredConfig:
        name: database
        specHash: 997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81
      group: addon.open-cluster-management.io
      lastAppliedConfig:
        name: database
        specHash: 997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81
      lastKnownGoodConfig:
        name: database
        specHash: 997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81
      resource: addontemplates
    name: edge
    namespace: fleet
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/totals: 1/1 available, 0 updated, 0 failed
  creationTimestamp: "2026-12-29T20:10:37Z"
  generation: 1
  name: gardenlet
  resourceVersion: "1110"
  uid: 98b4c7c2-33de-43e2-ad09-c93a5650062b
spec:
  defaultConfigs:
  - group: fleet.espalier.dev
    name: gardenlet
    namespace: default
    resource: gardenletconfigs
  installStrategy:
    type: Manual
status:
  defaultConfigReferences:
  - desiredConfig:
      name: gardenlet
      namespace: default
      specHash: 9adff7ac496c8af922c022314a135b68232ea5a339b8f515cd10b632ef7bb865
    group: fleet.espalier.dev
    resource: gardenletconfigs
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/totals: 2/2 available, 2 updated, 0 failed
  creationTimestamp: "2026-12-29T20:10:18Z"
  generation: 1
  name: gateway
  resourceVersion: "754"
  uid: ee4e97c6-c487-4871-87c9-2ec7265caa01
spec:
  defaultConfigs:
  - group: addon.open-cluster-management.io
    name: gateway
    resource: addontemplates
  installStrategy:
    type: Manual
status:
  defaultConfigReferences:
  - desiredConfig:
      name: gateway
      specHash: 063bdcc05662f8b2a87159d2f1721960a54d32ce2081ef546f084b9e74eda968
    group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/totals: 1/2 available, 0 updated, 1 failed (edge-1)
  creationTimestamp: "2026-12-29T20:10:29Z"
  generation: 1
  name: halted-on-edge-1
  resourceVersion: "886"
  uid: 5ef93c05-91f1-4fca-8a16-cd51d66a667a
spec:
  defaultConfigs:
  - group: addon.open-cluster-management.io
    name: halted-on-edge-1
    resource: addontemplates
  installStrategy:
    placements:
    - name: halted-on-edge-1
      namespace: fleet
      rolloutStrategy:
        type: ProgressivePerGroup
    type: Placements
status:
  defaultConfigReferences:
  - desiredConfig:
      name: halted-on-edge-1
      specHash: 1370a47d45062ac36be010ddad6ce9fce2344c1c0d67d43b5c5d3a0ff4256bfc
    group: addon.open-cluster-management.io
    resource: addontemplates
  installProgressions:
  - conditions:
    - lastTransitionTime: "2026-12-29T20:10:31Z"
      message: more clusters failed than the rollout allows; 1/2 available, 0 updated,
        1 failed (edge-1)
      observedGeneration: 1
      reason: Halted
      status: "False"
      type: Progressing
    configReferences:
    - desiredConfig:
        name: halted-on-edge-1
        specHash: 1370a47d45062ac36be010ddad6ce9fce2344c1c0d67d43b5c5d3a0ff4256bfc
      group: addon.open-cluster-management.io
      lastAppliedConfig:
        name: halted-on-edge-1
        specHash: 258c724af3d59b3ce58038b64653eeaf8bac9eb7ed26e015600b994512f0fbb8
      lastKnownGoodConfig:
        name: halted-on-edge-1
        specHash: 258c724af3d59b3ce58038b64653eeaf8bac9eb7ed26e015600b994512f0fbb8
      resource: addontemplates
    name: halted-on-edge-1
    namespace: fleet
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/totals: 1/2 available, 0 updated, 1 failed (edge-2)
  creationTimestamp: "2026-12-29T20:10:32Z"
  generation: 1
  name: halted-on-edge-2
  resourceVersion: "944"
  uid: cae12987-75d8-4f50-b9d8-62fabafbcb8f
spec:
  defaultConfigs:
  - group: addon.open-cluster-management.io
    name: halted-on-edge-2
    resource: addontemplates
  installStrategy:
    placements:
    - name: halted-on-edge-2
      namespace: fleet
      rolloutStrategy:
        type: ProgressivePerGroup
    type: Placements
status:
  defaultConfigReferences:
  - desiredConfig:
      name: halted-on-edge-2
      specHash: d63707b3297419c76483242a79093c2a076f98e04148123552411d9714336a28
    group: addon.open-cluster-management.io
    resource: addontemplates
  installProgressions:
  - conditions:
    - lastTransitionTime: "2026-12-29T20:10:34Z"
      message: more clusters failed than the rollout allows; 1/2 available, 0 updated,
        1 failed (edge-2)
      observedGeneration: 1
      reason: Halted
      status: "False"
      type: Progressing
    configReferences:
    - desiredConfig:
        name: halted-on-edge-2
        specHash: d63707b3297419c76483242a79093c2a076f98e04148123552411d9714336a28
      group: addon.open-cluster-management.io
      lastAppliedConfig:
        name: halted-on-edge-2
        specHash: c1186d6bb419f2fd8962627bcdccaaa4bfdcf72cdda9df7969c7a5766255c564
      lastKnownGoodConfig:
        name: halted-on-edge-2
        specHash: c1186d6bb419f2fd8962627bcdccaaa4bfdcf72cdda9df7969c7a5766255c564
      resource: addontemplates
    name: halted-on-edge-2
    namespace: fleet
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/totals: 0/0 available, 0 updated, 0 failed
    fleet.espalier.dev/v1alpha1-fields: '{"addOnConfiguration":{"crdName":"settings.legacy.example","crName":"main"}}'
  creationTimestamp: "2026-12-29T20:10:36Z"
  generation: 1
  name: legacy
  resourceVersion: "987"
  uid: 5629aa50-5f9c-45cf-8592-c8a77a925aa9
spec:
  addOnMeta: {}
  installStrategy:
    type: Manual
status: {}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/proven: 7b09548419
    fleet.espalier.dev/totals: 2/2 available, 2 updated, 0 failed
  creationTimestamp: "2026-12-29T20:10:03Z"
  generation: 1
  name: manual
  resourceVersion: "433"
  uid: ba31c3fe-7e22-47e2-a0f9-b510bcc57797
spec:
  defaultConfigs:
  - group: addon.open-cluster-management.io
    name: manual
    resource: addontemplates
  installStrategy:
    type: Manual
status:
  defaultConfigReferences:
  - desiredConfig:
      name: manual
      specHash: 823a5a2b90c7bb374de60253b194f7f34c79a4868451130b22dc3208115ae8f0
    group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/totals: 2/2 available, 2 updated, 0 failed
  creationTimestamp: "2026-12-29T20:10:18Z"
  generation: 1
  name: network
  resourceVersion: "675"
  uid: 9301c861-c75c-4b6a-97d6-cb05541eb1f7
spec:
  defaultConfigs:
  - group: addon.open-cluster-management.io
    name: network
    resource: addontemplates
  installStrategy:
    type: Manual
status:
  defaultConfigReferences:
  - desiredConfig:
      name: network
      specHash: fb3186cc388961e045270a7dbfeb263f31b53181ba9a7a321eed1a52ba4cbd77
    group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/proven: 13d7e5ac7f@fleet/edge
    fleet.espalier.dev/totals: 2/2 available, 2 updated, 0 failed
  creationTimestamp: "2026-12-29T20:10:05Z"
  generation: 1
  name: shop
  resourceVersion: "982"
  uid: 18ad5453-9671-4058-9c85-4a38f772ed1b
spec:
  defaultConfigs:
  - group: fleet.espalier.dev
    name: shop
    namespace: default
    resource: addonpackages
  installStrategy:
    placements:
    - name: edge
      namespace: fleet
      rolloutStrategy:
        type: All
    type: Placements
status:
  defaultConfigReferences:
  - desiredConfig:
      name: shop
      namespace: default
      specHash: 7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3
    group: fleet.espalier.dev
    resource: addonpackages
  installProgressions:
  - conditions:
    - lastTransitionTime: "2026-12-29T20:10:18Z"
      message: 2/2 available, 2 updated, 0 failed
      observedGeneration: 1
      reason: Completed
      status: "False"
      type: Progressing
    configReferences:
    - desiredConfig:
        name: shop
        namespace: default
        specHash: 7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3
      group: fleet.espalier.dev
      lastAppliedConfig:
        name: shop
        namespace: default
        specHash: 7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3
      lastKnownGoodConfig:
        name: shop
        namespace: default
        specHash: 7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3
      resource: addonpackages
    name: edge
    namespace: fleet
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  annotations:
    fleet.espalier.dev/rejected: b20d98a1f8
    fleet.espalier.dev/totals: 2/2 available, 0 updated, 0 failed, rolled back
  creationTimestamp: "2026-12-29T20:10:26Z"
  generation: 1
  name: undone
  resourceVersion: "825"
  uid: 9f53d9e7-5319-4815-a061-ec5e5646232b
spec:
  defaultConfigs:
  - group: addon.open-cluster-management.io
    name: undone
    resource: addontemplates
  installStrategy:
    placements:
    - name: edge
      namespace: fleet
      rolloutStrategy:
        type: All
    type: Placements
status:
  defaultConfigReferences:
  - desiredConfig:
      name: undone
      specHash: 3124a47ef6f427d6a671345fdab8848c179a2e60c18094958f2d8dfae206a552
    group: addon.open-cluster-management.io
    resource: addontemplates
  installProgressions:
  - conditions:
    - lastTransitionTime: "2026-12-29T20:10:28Z"
      message: revision b20d98a1f8 was rolled back, and is not tried again until the
        config changes; 2/2 available, 0 updated, 0 failed
      observedGeneration: 1
      reason: RolledBack
      status: "False"
      type: Progressing
    configReferences:
    - desiredConfig:
        name: undone
        specHash: 3124a47ef6f427d6a671345fdab8848c179a2e60c18094958f2d8dfae206a552
      group: addon.open-cluster-management.io
      lastAppliedConfig:
        name: undone
        specHash: 3124a47ef6f427d6a671345fdab8848c179a2e60c18094958f2d8dfae206a552
      lastKnownGoodConfig:
        name: undone
        specHash: 3124a47ef6f427d6a671345fdab8848c179a2e60c18094958f2d8dfae206a552
      resource: addontemplates
    name: edge
    namespace: fleet
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  creationTimestamp: "2026-12-29T20:10:03Z"
  generation: 1
  name: database
  resourceVersion: "375"
  uid: 90ae0110-c4a5-4de8-841a-8df1e07de82b
spec:
  addonName: database
  agentSpec:
    workload:
      manifests:
      - apiVersion: v1
        kind: Namespace
        metadata:
          name: database
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          name: data
          namespace: database
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
      - apiVersion: v1
        data:
          key: for {{CLUSTER_NAME}}
        kind: ConfigMap
        metadata:
          name: settings
          namespace: database
      - apiVersion: v1
        data:
          password: ZnJvbS1hLXRlbXBsYXRl
        kind: Secret
        metadata:
          name: login
          namespace: database
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: server
          namespace: database
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: server
          template:
            metadata:
              labels:
                app: server
            spec:
              containers:
              - image: server:1
                name: app
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  creationTimestamp: "2026-12-29T20:10:18Z"
  generation: 2
  name: gateway
  resourceVersion: "705"
  uid: a2f93fd0-11b7-4efa-8ccf-f42ca5481498
spec:
  addonName: gateway
  agentSpec:
    workload:
      manifests:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          name: gateway
          namespace: default
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: gateway
          namespace: default
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: gateway
          template:
            metadata:
              labels:
                app: gateway
            spec:
              containers:
              - image: public/gateway:2
                name: app
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  creationTimestamp: "2026-12-29T20:10:29Z"
  generation: 2
  name: halted-on-edge-1
  resourceVersion: "872"
  uid: a0f42e23-b6d6-4adc-86ba-9450c0ab7cf8
spec:
  addonName: halted-on-edge-1
  agentSpec:
    workload:
      manifests:
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: halted-on-edge-1
          namespace: default
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: halted-on-edge-1
          template:
            metadata:
              labels:
                app: halted-on-edge-1
            spec:
              containers:
              - image: web:2
                name: app
      - apiVersion: absent.example/v1
        kind: Widget
        metadata:
          name: widget
          namespace: default
        spec:
          size: 1
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  creationTimestamp: "2026-12-29T20:10:32Z"
  generation: 2
  name: halted-on-edge-2
  resourceVersion: "929"
  uid: 62408669-3637-4d39-b1f4-eb82d50d009a
spec:
  addonName: halted-on-edge-2
  agentSpec:
    workload:
      manifests:
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: halted-on-edge-2
          namespace: default
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: halted-on-edge-2
          template:
            metadata:
              labels:
                app: halted-on-edge-2
            spec:
              containers:
              - image: web:2
                name: app
      - apiVersion: absent.example/v1
        kind: Widget
        metadata:
          name: widget
          namespace: default
        spec:
          size: 1
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  creationTimestamp: "2026-12-29T20:10:03Z"
  generation: 1
  name: manual
  resourceVersion: "377"
  uid: 0cf49c4a-cc5e-4b3d-9e04-8f95d52bbe26
spec:
  addonName: manual
  agentSpec:
    workload:
      manifests:
      - apiVersion: v1
        kind: Namespace
        metadata:
          name: manual
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          name: data
          namespace: manual
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
      - apiVersion: v1
        data:
          key: for {{CLUSTER_NAME}}
        kind: ConfigMap
        metadata:
          name: settings
          namespace: manual
      - apiVersion: v1
        data:
          password: ZnJvbS1hLXRlbXBsYXRl
        kind: Secret
        metadata:
          name: login
          namespace: manual
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: server
          namespace: manual
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: server
          template:
            metadata:
              labels:
                app: server
            spec:
              containers:
              - image: server:1
                name: app
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  creationTimestamp: "2026-12-29T20:10:18Z"
  generation: 1
  name: network
  resourceVersion: "598"
  uid: da40ed5c-88d1-4eb3-acdc-fa61e73b3350
spec:
  addonName: network
  agentSpec:
    workload:
      manifests:
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: network
          namespace: default
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: network
          template:
            metadata:
              labels:
                app: network
            spec:
              containers:
              - image: public/network:1
                name: app
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  creationTimestamp: "2026-12-29T20:10:26Z"
  generation: 2
  name: undone
  resourceVersion: "797"
  uid: 92261f20-cfcf-479d-ba8f-7912cc5181d8
spec:
  addonName: undone
  agentSpec:
    workload:
      manifests:
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: undone
          namespace: default
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: undone
          template:
            metadata:
              labels:
                app: undone
            spec:
              containers:
              - image: undone:2
                name: app
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: AddOnPackage
metadata:
  creationTimestamp: "2026-12-29T20:10:05Z"
  generation: 1
  name: shop
  namespace: default
  resourceVersion: "522"
  uid: 4ee46fe1-48a2-4762-837f-29ef508a1bcf
spec:
  helm:
    chart:
      configMapRef:
        name: shop
  installNamespace: shop
  valuesFrom:
  - secretRef:
      name: shop-values
status:
  chart:
    archive: be1298409f87412bcdbe01ff4fec7a73370744054a87e410b2f388468d2520b8
    digest: sha256:be1298409f87412bcdbe01ff4fec7a73370744054a87e410b2f388468d2520b8
    name: shop
    version: 1.1.0
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:06Z"
    message: the chart is pinned at sha256:be1298409f87412bcdbe01ff4fec7a73370744054a87e410b2f388468d2520b8
    observedGeneration: 1
    reason: ChartPinned
    status: "True"
    type: Ready
  observedGeneration: 1
  sourceHash: c795a22b3b60ea8e57a280bc
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: GardenletConfig
metadata:
  creationTimestamp: "2026-12-29T20:10:37Z"
  generation: 1
  name: gardenlet
  namespace: default
  resourceVersion: "1028"
  uid: 2a54aacd-abe9-4b1c-9be7-4b9cb317b479
spec:
  chart:
    configMapRef:
      name: gardenlet
  config:
    seedConfig:
      spec:
        dns:
          internal:
            credentialsRef:
              apiVersion: v1
              kind: Secret
              name: local
              namespace: garden
            domain: internal.seed.example
            type: local
          provider:
            credentialsRef:
              apiVersion: v1
              kind: Secret
              name: local
              namespace: garden
            type: local
        ingress:
          controller:
            kind: nginx
          domain: ingress.seed.example
        networks:
          pods: 10.244.0.0/16
          services: 10.96.0.0/16
        provider:
          region: local
          type: local
  deployment:
    image:
      repository: registry.example/gardenlet
      tag: v1.155.2
    replicaCount: 1
status:
  chart:
    archive: fe1c2eb9023cd26c9f1386e55a07accd197fa46d24a8f98ec21e866c0ec24a34
    digest: sha256:fe1c2eb9023cd26c9f1386e55a07accd197fa46d24a8f98ec21e866c0ec24a34
    name: gardenlet
    version: 0.1.0
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:37Z"
    message: the chart is pinned at sha256:fe1c2eb9023cd26c9f1386e55a07accd197fa46d24a8f98ec21e866c0ec24a34
    observedGeneration: 1
    reason: ChartPinned
    status: "True"
    type: Ready
  observedGeneration: 1
  sourceHash: 8bc922335baf90671b048d62
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: Bundle
metadata:
  annotations:
    fleet.espalier.dev/proven: caa7824ece
  creationTimestamp: "2026-12-29T20:10:18Z"
  finalizers:
  - fleet.espalier.dev/bundle
  generation: 1
  name: platform
  namespace: fleet
  resourceVersion: "743"
  uid: 544510a1-a52d-42a2-8803-459e9caf5fcb
spec:
  placementRef:
    name: edge
  releases:
  - addons:
    - dependsOn:
      - network
      name: gateway
    - configs:
      - group: addon.open-cluster-management.io
        name: network
        resource: addontemplates
      deletionPolicy: Orphan
      name: network
    name: autumn
    registries:
    - mirror: mirror
      source: public
status:
  clusters:
    lost: 0
    paused: 0
    ready: 2
    reconciling: 0
    stalled: 0
    total: 2
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:25Z"
    message: 2/2 clusters ready
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-29T20:10:25Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-29T20:10:18Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Stalled
  observedGeneration: 1
---
apiVersion: work.open-cluster-management.io/v1alpha1
kind: ManifestWorkReplicaSet
metadata:
  creationTimestamp: "2026-12-29T20:10:25Z"
  finalizers:
  - work.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  name: cache
  namespace: fleet
  resourceVersion: "759"
  uid: 38a75c03-75ac-4687-bc65-b70d59639bf1
spec:
  cascadeDeletionPolicy: Background
  manifestWorkTemplate:
    workload:
      manifests:
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata:
          name: cache
          namespace: default
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
      - apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: cache
          namespace: default
        spec:
          replicas: 1
          selector:
            matchLabels:
              app: cache
          template:
            metadata:
              labels:
                app: cache
            spec:
              containers:
              - image: cache:1
                name: app
  placementRefs:
  - name: edge
    rolloutStrategy:
      all:
        maxFailures: 0
        minSuccessTime: "0"
        progressDeadline: None
      type: All
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:25Z"
    message: its Placements select clusters
    observedGeneration: 1
    reason: AsExpected
    status: "True"
    type: PlacementVerified
  - lastTransitionTime: "2026-12-29T20:10:25Z"
    message: 2 of 2 clusters are updated
    observedGeneration: 1
    reason: Complete
    status: "True"
    type: PlacementRolledOut
  - lastTransitionTime: "2026-12-29T20:10:25Z"
    message: 2 of 2 clusters are updated
    observedGeneration: 1
    reason: AsExpected
    status: "True"
    type: ManifestworkApplied
  placementSummary:
  - availableDecisionGroups: 1 (2 / 2 clusters applied)
    name: edge
    summary:
      applied: 2
      available: 2
      degraded: 0
      desiredTotal: 2
      progressing: 0
      total: 2
      updated: 2
  summary:
    applied: 2
    available: 2
    desiredTotal: 2
    total: 2
    updated: 2
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  creationTimestamp: "2026-12-29T20:10:02Z"
  generation: 1
  name: edge
  namespace: fleet
  resourceVersion: "378"
  uid: fb7d4ca8-a23b-4209-ab16-e7a9c6cc9e45
spec:
  predicates:
  - requiredClusterSelector:
      labelSelector:
        matchLabels:
          tier: edge
  scoreRateLimit: 1m
  sortBy: ClusterName
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: its spec is valid
    observedGeneration: 1
    reason: Succeedconfigured
    status: "False"
    type: PlacementMisconfigured
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: all clusters that it asks for are selected
    observedGeneration: 1
    reason: AllDecisionsScheduled
    status: "True"
    type: PlacementSatisfied
  decisionGroups:
  - clusterCount: 2
    decisionGroupIndex: 0
    decisionGroupName: ""
    decisions:
    - edge-decision-1
  numberOfSelectedClusters: 2
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  creationTimestamp: "2026-12-29T20:10:29Z"
  generation: 1
  name: halted-on-edge-1
  namespace: fleet
  resourceVersion: "840"
  uid: 4b83e1ec-4fbc-4116-90a1-ad2df28b6737
spec:
  decisionStrategy:
    groupStrategy:
      clustersPerDecisionGroup: 100%
      decisionGroups:
      - groupClusterSelector:
          labelSelector:
            matchLabels:
              site: edge-1
        groupName: canary
  scoreRateLimit: 1m
  sortBy: ClusterName
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:29Z"
    message: its spec is valid
    observedGeneration: 1
    reason: Succeedconfigured
    status: "False"
    type: PlacementMisconfigured
  - lastTransitionTime: "2026-12-29T20:10:29Z"
    message: all clusters that it asks for are selected
    observedGeneration: 1
    reason: AllDecisionsScheduled
    status: "True"
    type: PlacementSatisfied
  decisionGroups:
  - clusterCount: 1
    decisionGroupIndex: 0
    decisionGroupName: canary
    decisions:
    - halted-on-edge-1-decision-1
  - clusterCount: 1
    decisionGroupIndex: 1
    decisionGroupName: ""
    decisions:
    - halted-on-edge-1-decision-2
  numberOfSelectedClusters: 2
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  creationTimestamp: "2026-12-29T20:10:32Z"
  generation: 1
  name: halted-on-edge-2
  namespace: fleet
  resourceVersion: "901"
  uid: 760aa546-d0eb-4786-b6af-0c2604f19ead
spec:
  decisionStrategy:
    groupStrategy:
      clustersPerDecisionGroup: 100%
      decisionGroups:
      - groupClusterSelector:
          labelSelector:
            matchLabels:
              site: edge-2
        groupName: canary
  scoreRateLimit: 1m
  sortBy: ClusterName
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:32Z"
    message: its spec is valid
    observedGeneration: 1
    reason: Succeedconfigured
    status: "False"
    type: PlacementMisconfigured
  - lastTransitionTime: "2026-12-29T20:10:32Z"
    message: all clusters that it asks for are selected
    observedGeneration: 1
    reason: AllDecisionsScheduled
    status: "True"
    type: PlacementSatisfied
  decisionGroups:
  - clusterCount: 1
    decisionGroupIndex: 0
    decisionGroupName: canary
    decisions:
    - halted-on-edge-2-decision-1
  - clusterCount: 1
    decisionGroupIndex: 1
    decisionGroupName: ""
    decisions:
    - halted-on-edge-2-decision-2
  numberOfSelectedClusters: 2
---
apiVersion: fleet.espalier.dev/v1alpha1
kind: ClusterBundle
metadata:
  annotations:
    fleet.espalier.dev/last-good-revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"network","specHash":"fb3186cc388961e045270a7dbfeb263f31b53181ba9a7a321eed1a52ba4cbd77","addon":"network"},{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"gateway","specHash":"0f34fcde674032783e2b724077e7010d05262f886d8e3a05db1c1c724e6ae7ad","addon":"gateway"},{"group":"fleet.espalier.dev","resource":"bundles","namespace":"fleet","name":"platform","specHash":"fb5dfae37257af79c9b2f5d1f4e9f9d34f85bc254539a2a2024cc9b77f5bef94","inline":"{\"release\":\"autumn\",\"registries\":[{\"mirror\":\"mirror\",\"source\":\"public\"}],\"members\":[{\"name\":\"network\",\"deletionPolicy\":\"Orphan\",\"configs\":[{\"group\":\"addon.open-cluster-management.io\",\"resource\":\"addontemplates\",\"name\":\"network\"}]},{\"name\":\"gateway\",\"dependsOn\":[\"network\"]}]}"}],"stored":true,"since":"2026-12-29T20:10:18Z"}'
    fleet.espalier.dev/owner: Bundle/fleet/platform
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"network","specHash":"fb3186cc388961e045270a7dbfeb263f31b53181ba9a7a321eed1a52ba4cbd77","addon":"network"},{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"gateway","specHash":"063bdcc05662f8b2a87159d2f1721960a54d32ce2081ef546f084b9e74eda968","addon":"gateway"},{"group":"fleet.espalier.dev","resource":"bundles","namespace":"fleet","name":"platform","specHash":"fb5dfae37257af79c9b2f5d1f4e9f9d34f85bc254539a2a2024cc9b77f5bef94","inline":"{\"release\":\"autumn\",\"registries\":[{\"mirror\":\"mirror\",\"source\":\"public\"}],\"members\":[{\"name\":\"network\",\"deletionPolicy\":\"Orphan\",\"configs\":[{\"group\":\"addon.open-cluster-management.io\",\"resource\":\"addontemplates\",\"name\":\"network\"}]},{\"name\":\"gateway\",\"dependsOn\":[\"network\"]}]}"}],"stored":true,"since":"2026-12-29T20:10:23Z"}'
  creationTimestamp: "2026-12-29T20:10:18Z"
  generation: 1
  name: platform
  namespace: edge-1
  resourceVersion: "739"
  uid: 7556ff67-60d3-4284-8676-3f575e3813d4
spec: {}
status:
  addons:
  - deletionPolicy: Orphan
    name: network
    phase: Ready
  - name: gateway
    phase: Ready
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:24Z"
    message: all 2 add-ons of release autumn are ready or skipped
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-29T20:10:24Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-29T20:10:18Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Stalled
  highestVersion: 1.34.3
  observedGeneration: 1
  phase: Ready
  readyRevision: caa7824ece
  release: autumn
  revision: caa7824ece
  since: "2026-12-29T20:10:24Z"
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/owner: Placement
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"database","specHash":"997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81"}],"stored":true,"from":"fleet/edge","since":"2026-12-29T20:10:03Z"}'
  creationTimestamp: "2026-12-29T20:10:03Z"
  generation: 1
  name: database
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: database
    uid: df89b1aa-0d29-499f-b7e5-b0243e5462d4
  resourceVersion: "963"
  uid: 20e7c397-db24-48b5-acd7-172a99e63cf9
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: it is at the revision that its configs give
    observedGeneration: 1
    reason: ConfigurationsConfigured
    status: "True"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: its Secrets are sealed for the cluster's key 9f98cfb21a3bf178
    observedGeneration: 1
    reason: Sealed
    status: "True"
    type: SecretsSealed
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:04Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:35Z"
    message: the current configuration is applied and running
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:04Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  configReferences:
  - desiredConfig:
      name: database
      specHash: 997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81
    group: addon.open-cluster-management.io
    lastAppliedConfig:
      name: database
      specHash: 997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81
    lastObservedGeneration: 0
    resource: addontemplates
  healthCheck:
    mode: Customized
  namespace: database
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/gardenlet-state: '{"garden":"lab","expiry":"2027-12-29T20:05:40Z","retired":"dee5db7d-9acf-4266-9dd5-d13a4ffa2e7f","renewals":2}'
    fleet.espalier.dev/revision: '{"configs":[{"group":"fleet.espalier.dev","resource":"gardenletconfigs","namespace":"default","name":"gardenlet","specHash":"9adff7ac496c8af922c022314a135b68232ea5a339b8f515cd10b632ef7bb865"}],"stored":true,"since":"2026-12-29T20:10:37Z"}'
  creationTimestamp: "2026-12-29T20:10:37Z"
  finalizers:
  - fleet.espalier.dev/gardenlet
  generation: 1
  name: gardenlet
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: gardenlet
    uid: 98b4c7c2-33de-43e2-ad09-c93a5650062b
  resourceVersion: "1129"
  uid: 307b8226-b302-4364-854f-383d53cd2002
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:37Z"
    message: it is at the revision that its configs give
    observedGeneration: 1
    reason: ConfigurationsConfigured
    status: "True"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:40Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:38Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  - lastTransitionTime: "2026-12-29T20:10:37Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:40Z"
    message: the gardenlet is bootstrapping
    observedGeneration: 1
    reason: Progressing
    status: "True"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:37Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:42Z"
    message: its pods are ready
    observedGeneration: 1
    reason: Deployed
    status: "True"
    type: GardenletDeployed
  - lastTransitionTime: "2026-12-29T20:10:39Z"
    message: the garden has Seed edge-1
    observedGeneration: 1
    reason: Registered
    status: "True"
    type: SeedRegistered
  - lastTransitionTime: "2026-12-29T20:10:40Z"
    message: the garden hears its heartbeats
    observedGeneration: 1
    reason: GardenletReady
    status: "True"
    type: GardenletReady
  - lastTransitionTime: "2026-12-29T20:10:38Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:38Z"
    message: the chart uses nothing that cannot work in pull mode
    observedGeneration: 1
    reason: AllSupported
    status: "True"
    type: ChartSupported
  - lastTransitionTime: "2026-12-29T20:10:41Z"
    message: its Secrets are sealed for the cluster's key 9f98cfb21a3bf178
    observedGeneration: 1
    reason: Sealed
    status: "True"
    type: SecretsSealed
  configReferences:
  - desiredConfig:
      name: gardenlet
      namespace: default
      specHash: 9adff7ac496c8af922c022314a135b68232ea5a339b8f515cd10b632ef7bb865
    group: fleet.espalier.dev
    lastAppliedConfig:
      name: gardenlet
      namespace: default
      specHash: 9adff7ac496c8af922c022314a135b68232ea5a339b8f515cd10b632ef7bb865
    lastObservedGeneration: 0
    resource: gardenletconfigs
  healthCheck:
    mode: Customized
  namespace: garden
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: fleet.espalier.dev
    resource: gardenletconfigs
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/last-good-revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"gateway","specHash":"0f34fcde674032783e2b724077e7010d05262f886d8e3a05db1c1c724e6ae7ad"},{"group":"fleet.espalier.dev","resource":"bundles","namespace":"fleet","name":"platform","specHash":"cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84","inline":"[{\"mirror\":\"mirror\",\"source\":\"public\"}]"}],"stored":true,"since":"2026-12-29T20:10:21Z"}'
    fleet.espalier.dev/member: '{}'
    fleet.espalier.dev/owner: Bundle/fleet/platform
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"gateway","specHash":"063bdcc05662f8b2a87159d2f1721960a54d32ce2081ef546f084b9e74eda968"},{"group":"fleet.espalier.dev","resource":"bundles","namespace":"fleet","name":"platform","specHash":"cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84","inline":"[{\"mirror\":\"mirror\",\"source\":\"public\"}]"}],"stored":true,"since":"2026-12-29T20:10:23Z"}'
  creationTimestamp: "2026-12-29T20:10:21Z"
  generation: 1
  name: gateway
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: gateway
    uid: ee4e97c6-c487-4871-87c9-2ec7265caa01
  resourceVersion: "736"
  uid: 1427534d-0d0d-41f3-872e-9bd84562c727
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:21Z"
    message: it is at the revision that its configs give
    observedGeneration: 1
    reason: ConfigurationsConfigured
    status: "True"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:21Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:22Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:21Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:22Z"
    message: the current configuration is applied and running
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:21Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:22Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  configReferences:
  - desiredConfig:
      name: gateway
      specHash: 063bdcc05662f8b2a87159d2f1721960a54d32ce2081ef546f084b9e74eda968
    group: addon.open-cluster-management.io
    lastAppliedConfig:
      name: gateway
      specHash: 063bdcc05662f8b2a87159d2f1721960a54d32ce2081ef546f084b9e74eda968
    lastObservedGeneration: 0
    resource: addontemplates
  - desiredConfig:
      name: platform
      namespace: fleet
      specHash: cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84
    group: fleet.espalier.dev
    lastAppliedConfig:
      name: platform
      namespace: fleet
      specHash: cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84
    lastObservedGeneration: 0
    resource: bundles
  healthCheck:
    mode: Customized
  namespace: default
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/last-good-revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"halted-on-edge-1","specHash":"258c724af3d59b3ce58038b64653eeaf8bac9eb7ed26e015600b994512f0fbb8"}],"stored":true,"from":"fleet/halted-on-edge-1","since":"2026-12-29T20:10:29Z"}'
    fleet.espalier.dev/owner: Placement
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"halted-on-edge-1","specHash":"1370a47d45062ac36be010ddad6ce9fce2344c1c0d67d43b5c5d3a0ff4256bfc"}],"stored":true,"from":"fleet/halted-on-edge-1","since":"2026-12-29T20:10:31Z"}'
  creationTimestamp: "2026-12-29T20:10:29Z"
  generation: 1
  name: halted-on-edge-1
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: halted-on-edge-1
    uid: 5ef93c05-91f1-4fca-8a16-cd51d66a667a
  resourceVersion: "881"
  uid: e18f2d56-8599-4c98-96d3-2f6c33ad6b9b
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:29Z"
    message: it is at the revision that its configs give
    observedGeneration: 1
    reason: ConfigurationsConfigured
    status: "True"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:29Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:31Z"
    message: 'Widget default/widget: the cluster serves no kind "Widget" in absent.example/v1:
      correct the manifest, or install its CRD'
    observedGeneration: 1
    reason: WorkNotApplied
    status: "False"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:29Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:30Z"
    message: 'Widget default/widget: the cluster serves no kind "Widget" in absent.example/v1:
      correct the manifest, or install its CRD'
    observedGeneration: 1
    reason: Failed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:31Z"
    message: 'Widget default/widget: the cluster serves no kind "Widget" in absent.example/v1:
      correct the manifest, or install its CRD'
    observedGeneration: 1
    reason: AddonManifestAppliedFailed
    status: "True"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:31Z"
    message: 'Widget default/widget: the cluster serves no kind "Widget" in absent.example/v1:
      correct the manifest, or install its CRD'
    observedGeneration: 1
    reason: AddonManifestAppliedFailed
    status: "False"
    type: ManifestApplied
  configReferences:
  - desiredConfig:
      name: halted-on-edge-1
      specHash: 1370a47d45062ac36be010ddad6ce9fce2344c1c0d67d43b5c5d3a0ff4256bfc
    group: addon.open-cluster-management.io
    lastAppliedConfig:
      name: halted-on-edge-1
      specHash: 258c724af3d59b3ce58038b64653eeaf8bac9eb7ed26e015600b994512f0fbb8
    lastObservedGeneration: 0
    resource: addontemplates
  healthCheck:
    mode: Customized
  namespace: default
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/owner: Placement
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"halted-on-edge-2","specHash":"c1186d6bb419f2fd8962627bcdccaaa4bfdcf72cdda9df7969c7a5766255c564"}],"stored":true,"from":"fleet/halted-on-edge-2","since":"2026-12-29T20:10:33Z"}'
  creationTimestamp: "2026-12-29T20:10:32Z"
  generation: 1
  name: halted-on-edge-2
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: halted-on-edge-2
    uid: cae12987-75d8-4f50-b9d8-62fabafbcb8f
  resourceVersion: "946"
  uid: 6cc9ff35-d51b-4047-8d0d-ddc7a3b77b5e
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:34Z"
    message: 'the rollout of revision caa65d8e13 has halted, because too many clusters
      failed: correct the config, or roll back'
    observedGeneration: 1
    reason: ConfigurationsNotConfigured
    status: "False"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:33Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:33Z"
    message: the current configuration is applied and running
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:32Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:33Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:33Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:33Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  configReferences:
  - desiredConfig:
      name: halted-on-edge-2
      specHash: c1186d6bb419f2fd8962627bcdccaaa4bfdcf72cdda9df7969c7a5766255c564
    group: addon.open-cluster-management.io
    lastAppliedConfig:
      name: halted-on-edge-2
      specHash: c1186d6bb419f2fd8962627bcdccaaa4bfdcf72cdda9df7969c7a5766255c564
    lastObservedGeneration: 0
    resource: addontemplates
  healthCheck:
    mode: Customized
  namespace: default
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"manual","specHash":"823a5a2b90c7bb374de60253b194f7f34c79a4868451130b22dc3208115ae8f0"}],"stored":true,"since":"2026-12-29T20:10:03Z"}'
  creationTimestamp: "2026-12-29T20:10:03Z"
  generation: 1
  name: manual
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: manual
    uid: ba31c3fe-7e22-47e2-a0f9-b510bcc57797
  resourceVersion: "962"
  uid: 98d57077-30e8-4e63-b48c-6035f463714a
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: it is at the revision that its configs give
    observedGeneration: 1
    reason: ConfigurationsConfigured
    status: "True"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: its Secrets are sealed for the cluster's key 9f98cfb21a3bf178
    observedGeneration: 1
    reason: Sealed
    status: "True"
    type: SecretsSealed
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:05Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:35Z"
    message: the current configuration is applied and running
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:03Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:05Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  configReferences:
  - desiredConfig:
      name: manual
      specHash: 823a5a2b90c7bb374de60253b194f7f34c79a4868451130b22dc3208115ae8f0
    group: addon.open-cluster-management.io
    lastAppliedConfig:
      name: manual
      specHash: 823a5a2b90c7bb374de60253b194f7f34c79a4868451130b22dc3208115ae8f0
    lastObservedGeneration: 0
    resource: addontemplates
  healthCheck:
    mode: Customized
  namespace: manual
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/member: '{"neededBy":["gateway"],"orphan":true,"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"network"}]}'
    fleet.espalier.dev/owner: Bundle/fleet/platform
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"network","specHash":"fb3186cc388961e045270a7dbfeb263f31b53181ba9a7a321eed1a52ba4cbd77"},{"group":"fleet.espalier.dev","resource":"bundles","namespace":"fleet","name":"platform","specHash":"cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84","inline":"[{\"mirror\":\"mirror\",\"source\":\"public\"}]"}],"stored":true,"since":"2026-12-29T20:10:18Z"}'
  creationTimestamp: "2026-12-29T20:10:18Z"
  generation: 1
  name: network
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: network
    uid: 9301c861-c75c-4b6a-97d6-cb05541eb1f7
  resourceVersion: "666"
  uid: b85c44b4-4bd3-4f8b-95ba-738a023ff233
spec:
  configs:
  - group: addon.open-cluster-management.io
    name: network
    resource: addontemplates
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:19Z"
    message: it is at the revision that its configs give
    observedGeneration: 1
    reason: ConfigurationsConfigured
    status: "True"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:19Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:21Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:19Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:21Z"
    message: the current configuration is applied and running
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:19Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:21Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  configReferences:
  - desiredConfig:
      name: network
      specHash: fb3186cc388961e045270a7dbfeb263f31b53181ba9a7a321eed1a52ba4cbd77
    group: addon.open-cluster-management.io
    lastAppliedConfig:
      name: network
      specHash: fb3186cc388961e045270a7dbfeb263f31b53181ba9a7a321eed1a52ba4cbd77
    lastObservedGeneration: 0
    resource: addontemplates
  - desiredConfig:
      name: platform
      namespace: fleet
      specHash: cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84
    group: fleet.espalier.dev
    lastAppliedConfig:
      name: platform
      namespace: fleet
      specHash: cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84
    lastObservedGeneration: 0
    resource: bundles
  healthCheck:
    mode: Customized
  namespace: default
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/last-good-revision: '{"configs":[{"group":"fleet.espalier.dev","resource":"addonpackages","namespace":"default","name":"shop","specHash":"b860f3219033c223d978b114dbaa88213f7b5471d867804f951e6f64469c5ca7"}],"stored":true,"from":"fleet/edge","since":"2026-12-29T20:10:06Z"}'
    fleet.espalier.dev/owner: Placement
    fleet.espalier.dev/revision: '{"configs":[{"group":"fleet.espalier.dev","resource":"addonpackages","namespace":"default","name":"shop","specHash":"7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3"}],"stored":true,"from":"fleet/edge","since":"2026-12-29T20:10:11Z"}'
  creationTimestamp: "2026-12-29T20:10:06Z"
  finalizers:
  - addon.open-cluster-management.io/addon-pre-delete
  generation: 1
  name: shop
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: shop
    uid: 18ad5453-9671-4058-9c85-4a38f772ed1b
  resourceVersion: "971"
  uid: 3ea2f5f7-b66b-4345-ac55-8ce9ccf86662
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:06Z"
    message: it is at the revision that its configs give
    observedGeneration: 1
    reason: ConfigurationsConfigured
    status: "True"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:11Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:35Z"
    message: the current configuration is applied and running
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:06Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:17Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  - lastTransitionTime: "2026-12-29T20:10:06Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:08Z"
    message: its Secrets are sealed for the cluster's key 9f98cfb21a3bf178
    observedGeneration: 1
    reason: Sealed
    status: "True"
    type: SecretsSealed
  - lastTransitionTime: "2026-12-29T20:10:08Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:08Z"
    message: the chart uses nothing that cannot work in pull mode
    observedGeneration: 1
    reason: AllSupported
    status: "True"
    type: ChartSupported
  configReferences:
  - desiredConfig:
      name: shop
      namespace: default
      specHash: 7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3
    group: fleet.espalier.dev
    lastAppliedConfig:
      name: shop
      namespace: default
      specHash: 7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3
    lastObservedGeneration: 0
    resource: addonpackages
  healthCheck:
    mode: Customized
  namespace: shop
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: fleet.espalier.dev
    resource: addonpackages
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ManagedClusterAddOn
metadata:
  annotations:
    fleet.espalier.dev/last-good-revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"undone","specHash":"e088d906dcee445a6c71dc451b82948488e3babc6fed17081da82cbd6f978f7f"}],"stored":true,"from":"fleet/edge","since":"2026-12-29T20:10:26Z"}'
    fleet.espalier.dev/owner: Placement
    fleet.espalier.dev/revision: '{"configs":[{"group":"addon.open-cluster-management.io","resource":"addontemplates","name":"undone","specHash":"e088d906dcee445a6c71dc451b82948488e3babc6fed17081da82cbd6f978f7f"}],"stored":true,"from":"fleet/edge","since":"2026-12-29T20:10:28Z"}'
  creationTimestamp: "2026-12-29T20:10:26Z"
  generation: 1
  name: undone
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterManagementAddOn
    name: undone
    uid: 9f53d9e7-5319-4815-a061-ec5e5646232b
  resourceVersion: "848"
  uid: ee52a475-7c0a-4f3c-86e4-c04b3ff71e20
spec: {}
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:29Z"
    message: revision b20d98a1f8 was rolled back, and is not tried again until the
      config changes
    observedGeneration: 1
    reason: ConfigurationsNotConfigured
    status: "False"
    type: Configured
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: its objects exist and its workloads serve
    observedGeneration: 1
    reason: ProbeAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: the current configuration is applied and running
    observedGeneration: 1
    reason: Completed
    status: "False"
    type: Progressing
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: no fault is known
    observedGeneration: 1
    reason: AsExpected
    status: "False"
    type: Degraded
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: every variable has a value
    observedGeneration: 1
    reason: AllDefined
    status: "True"
    type: VariablesResolved
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: it has the access to the hub that it asks for
    observedGeneration: 1
    reason: SetPermissionApplied
    status: "True"
    type: RegistrationApplied
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AddonManifestApplied
    status: "True"
    type: ManifestApplied
  configReferences:
  - desiredConfig:
      name: undone
      specHash: e088d906dcee445a6c71dc451b82948488e3babc6fed17081da82cbd6f978f7f
    group: addon.open-cluster-management.io
    lastAppliedConfig:
      name: undone
      specHash: e088d906dcee445a6c71dc451b82948488e3babc6fed17081da82cbd6f978f7f
    lastObservedGeneration: 0
    resource: addontemplates
  healthCheck:
    mode: Customized
  namespace: default
  supportedConfigs:
  - group: addon.open-cluster-management.io
    resource: addondeploymentconfigs
  - group: addon.open-cluster-management.io
    resource: addontemplates
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"0nKQK1Hy9077tN3j5g2W7A","spec":"2cy4GOaFDRvszYz6you8RQ","generation":2,"works":1,"namespace":"database","inventory":{"images":["server:1"]},"sealedFor":"9f98cfb21a3bf178"}'
    open-cluster-management.io/config-spec-hash: '{"addontemplates.addon.open-cluster-management.io//database":"997574516eb3bb39ea9f870db9f6cc7d4da6eb1415d81a8f3464576b451bbf81"}'
  creationTimestamp: "2026-12-29T20:10:03Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 2
  labels:
    open-cluster-management.io/addon-name: database
  name: addon-database-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: database
    uid: 20e7c397-db24-48b5-acd7-172a99e63cf9
  resourceVersion: "957"
  uid: 58a8b130-e619-4bc4-abbb-47fed66708bf
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: server
      namespace: database
      resource: deployments
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        name: database
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
        namespace: database
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
    - apiVersion: v1
      data:
        key: for edge-1
      kind: ConfigMap
      metadata:
        name: settings
        namespace: database
    - apiVersion: v1
      data:
        fleet.espalier.dev/sealed: AZ+Yz7IaO/F4Dmce9AVehW8zOth3kqM//E+lsq4tt28b5QERctz48iI/kj0W4ugGwiLIJdM3YN3N9w1vXjMKYwb1gU1wHinDMbPfNQnA6yMImJT1WHrvuuYSY8lV6MSDIyLJ8Eg=
      kind: Secret
      metadata:
        name: login
        namespace: database
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: server
        namespace: database
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: server
        template:
          metadata:
            labels:
              app: server
          spec:
            containers:
            - env:
              - name: CLUSTER_NAME
                value: edge-1
              image: server:1
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:04Z"
    message: all manifests are applied
    observedGeneration: 2
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:04Z"
    message: all objects exist
    observedGeneration: 2
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Namespace
        name: database
        namespace: ""
        ordinal: 0
        resource: namespaces
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: PersistentVolumeClaim
        name: data
        namespace: database
        ordinal: 1
        resource: persistentvolumeclaims
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: settings
        namespace: database
        ordinal: 2
        resource: configmaps
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Secret
        name: login
        namespace: database
        ordinal: 3
        resource: secrets
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:04Z"
        message: ""
        observedGeneration: 2
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: server
        namespace: database
        ordinal: 4
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"bootstrap","spec":"x24vpje4TPnukfJ3tvOnwA","generation":1,"works":0,"namespace":"","sealedFor":"9f98cfb21a3bf178","note":"{\"mode\":\"BootstrapToken\",\"until\":\"2026-12-29T20:30:41Z\"}"}'
  creationTimestamp: "2026-12-29T20:10:41Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: gardenlet
  name: addon-gardenlet-bootstrap
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: gardenlet
    uid: 307b8226-b302-4364-854f-383d53cd2002
  resourceVersion: "1121"
  uid: a30c93d2-b46e-44e8-833f-5eea662b60dd
spec:
  deleteOption:
    propagationPolicy: SelectivelyOrphan
    selectivelyOrphans:
      orphaningRules:
      - group: ""
        name: garden
        namespace: ""
        resource: namespaces
  manifestConfigs:
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: garden
      namespace: ""
      resource: namespaces
    updateStrategy:
      type: CreateOnly
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        annotations:
          addon.open-cluster-management.io/deletion-orphan: ""
        labels:
          gardener.cloud/role: garden
        name: garden
    - apiVersion: v1
      data:
        fleet.espalier.dev/sealed: AZ+Yz7IaO/F4aWmWc/wUMJi3RRJTnxRZzDCgrAFl5QhdmR3iKc5Lt3zexgUT89qxidc1RW6g5tRG3Q+v2fsgmp579gUcG7w3SqHH0OtBa/8s0q+HBNP2lsh8MZaHBzhg4v5oIzX/mPxDzjbcF5GbdOBAzOm8S9+QAGTAokZct/OJfQjjz0W8nrpmblszZp6VZf3ODBkdsJPb1ejVIMGRJJx5tsjL87yhFUrQxDLy/6VuzcGbeybKT975Xovi+Ql+pKuzsj8nwwkAFLO+yGGbHrZLGLEmeq7pTICH0P0C+CnZlgdV7jpMo848LpUJbsfdDOKkAPF9sLszUviqUUmsBG3/LNYDy2yLzZmbGZeQpMHval0Wj4oYvKQ0Mf8eePnagUVfB0I+hpzIoIadBrY85qOm+WspIhY7RGWX2Lwpv4GobOWoPf57q7FdInC78n60VHdFL8Ca9m8dKl57YnKVNZAH9mEAUKlxttduAvJff7SRuCRo/f7Ja7ttxGYtpwzP6YK/LKM1F8bruFMvwZJPQXedkM0DU1Pj6o678/QDsspuGOXb6Bb1QADWnE7pOVZqeRwV8UEicx/3jcbMlAjmmK5zkyOMmbvDHtzDok3kD7chrZxfYKibHVAfrQ725K9qtp/oTlZ8t8Ckv43mcp5jk9RDMHqlN4wikO9/5g1yjBwJtsupKwWkACMrZOGwQ9B8seUmN1HEWVos0EUeKunNXEEwfgqV2VgaVO2CvnJPV/r4A2RAZc6zBffno+fd2zZHDkPnZhn2rQDpx5DwLK+wQFaAku4UoR2mNIijqwn7nR/CyFVzwiYYvZHUf5GMtkLGYtR1IdrEBbcIdhGnDXPfUvrq+uvsyfMfg0uIv/lqGcfuLzq9Qm4X3fLT7b/FmJvWWIH20yROIS0QIciA4NfjAJDPeOJlOFzy8WKwdzZsvce24Vi8pIKOU84MW3J7OHXAGLUnk32NfxUzDkPTAsDR8pqYM/ZqyoYpG5OmPuG45kgyEBH1epLLzFfJHsf0fV/wsYeS2pl78kn9ryvNzYMn1QDVg07dt78R4gFl6YY3hqwOYNcxLgQ/krAWOvF/69b/LMz19bryGaVI+fuueuHLWR5dE8IQO2bHxoFTcGMaRiBAl0ZZEhHoc8sPdwrnzSZid+/l047eedrud9weq5/I/S3vbLrHHugzsmMwTuZuSagd5+CWw9VPmtHM65HxOUEhMUpk+U09KzKcm42pzYkENktkKf/JMnSeWyCR7gZkjIBSfSX7IokQTialDS1NJ6MhTshLc9LUqes9CWMdG4sbZ/J3tOWfM1Fm6B2zhSVQqT2X8GE39ZMrixmEvmYakBnSUa1VnS6AmyOV6segbeBB8d8TDcf49Bu+5HQU7yVQM8UfwJ6w8VIqJrkfTCJW9cZh1lmDqgr8dDR01R0s0a/e4o+1O5sCmyhDZKJG06Rjp+tA7kM5xJWGiIPvUniOU69tk4JPerd2H9611RAhq1h/CBXbnL/gAcd0ZGKNeJYq1PpZ1yegEy/Z/q7ZA68ul2zX4DBHFXPD4cwhChJq/A==
      kind: Secret
      metadata:
        name: gardenlet-kubeconfig-bootstrap
        namespace: garden
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:41Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:41Z"
    message: all objects exist
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:41Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:41Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:41Z"
        message: ""
        observedGeneration: 1
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Namespace
        name: garden
        namespace: ""
        ordinal: 0
        resource: namespaces
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:41Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:41Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:41Z"
        message: ""
        observedGeneration: 1
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Secret
        name: gardenlet-kubeconfig-bootstrap
        namespace: garden
        ordinal: 1
        resource: secrets
        version: v1
      statusFeedback: {}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"cqgPy1MGFp3SVsGusIQbAg","spec":"B1eNXRw27GU7SxBtOO2pug","generation":3,"works":1,"namespace":"garden","inventory":{"version":"0.1.0","images":["registry.example/gardenlet:v1.155.2"]},"note":"4f84a11b250f"}'
    open-cluster-management.io/config-spec-hash: '{"gardenletconfigs.fleet.espalier.dev/default/gardenlet":"9adff7ac496c8af922c022314a135b68232ea5a339b8f515cd10b632ef7bb865"}'
  creationTimestamp: "2026-12-29T20:10:38Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 3
  labels:
    open-cluster-management.io/addon-name: gardenlet
  name: addon-gardenlet-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: gardenlet
    uid: 307b8226-b302-4364-854f-383d53cd2002
  resourceVersion: "1128"
  uid: 500784a7-4f57-47c9-8196-c7a5d7d1ec5a
spec:
  deleteOption:
    propagationPolicy: SelectivelyOrphan
    selectivelyOrphans:
      orphaningRules:
      - group: ""
        name: garden
        namespace: ""
        resource: namespaces
      - group: ""
        name: gardenlet
        namespace: garden
        resource: serviceaccounts
      - group: ""
        name: gardenlet-configmap-08e19c02
        namespace: garden
        resource: configmaps
      - group: apps
        name: gardenlet
        namespace: garden
        resource: deployments
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: gardenlet
      namespace: garden
      resource: deployments
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: garden
      namespace: ""
      resource: namespaces
    updateStrategy:
      type: CreateOnly
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: '*'
      namespace: '*'
      resource: serviceaccounts
    updateStrategy:
      serverSideApply:
        fieldManager: work-agent
        force: true
      type: ServerSideApply
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: '*'
      namespace: '*'
      resource: configmaps
    updateStrategy:
      serverSideApply:
        fieldManager: work-agent
        force: true
      type: ServerSideApply
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: apps
      name: '*'
      namespace: '*'
      resource: deployments
    updateStrategy:
      serverSideApply:
        fieldManager: work-agent
        force: true
      type: ServerSideApply
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        annotations:
          addon.open-cluster-management.io/deletion-orphan: ""
        labels:
          gardener.cloud/role: garden
        name: garden
    - apiVersion: v1
      kind: ServiceAccount
      metadata:
        name: gardenlet
        namespace: garden
    - apiVersion: v1
      data:
        config.yaml: |-
          apiVersion: gardenlet.config.gardener.cloud/v1alpha1
          gardenClientConnection:
            bootstrapKubeconfig:
              name: gardenlet-kubeconfig-bootstrap
              namespace: garden
            kubeconfigSecret:
              name: gardenlet-kubeconfig
              namespace: garden
          kind: GardenletConfiguration
          leaderElection:
            resourceNamespace: garden
          seedConfig:
            metadata:
              annotations:
                fleet.espalier.dev/gardenlet-stamp: 4f84a11b250f
              name: edge-1
            spec:
              dns:
                internal:
                  credentialsRef:
                    apiVersion: v1
                    kind: Secret
                    name: local
                    namespace: garden
                  domain: internal.seed.example
                  type: local
                provider:
                  credentialsRef:
                    apiVersion: v1
                    kind: Secret
                    name: local
                    namespace: garden
                  type: local
              ingress:
                controller:
                  kind: nginx
                domain: ingress.seed.example
              networks:
                pods: 10.244.0.0/16
                services: 10.96.0.0/16
              provider:
                region: local
                type: local
      immutable: true
      kind: ConfigMap
      metadata:
        labels:
          resources.gardener.cloud/garbage-collectable-reference: "true"
        name: gardenlet-configmap-08e19c02
        namespace: garden
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        labels:
          app: gardener
          role: gardenlet
        name: gardenlet
        namespace: garden
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: gardener
            role: gardenlet
        template:
          metadata:
            annotations:
              fleet.espalier.dev/renewals: "2"
            labels:
              app: gardener
              role: gardenlet
          spec:
            containers:
            - args:
              - --config=/etc/gardenlet/config/config.yaml
              env:
              - name: NAMESPACE
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.namespace
              image: registry.example/gardenlet:v1.155.2
              imagePullPolicy: IfNotPresent
              name: gardenlet
              volumeMounts:
              - mountPath: /etc/gardenlet/config
                name: gardenlet-config
            serviceAccountName: gardenlet
            volumes:
            - configMap:
                name: gardenlet-configmap-08e19c02
              name: gardenlet-config
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:38Z"
    message: all manifests are applied
    observedGeneration: 3
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:38Z"
    message: all objects exist
    observedGeneration: 3
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: ""
        observedGeneration: 3
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Namespace
        name: garden
        namespace: ""
        ordinal: 0
        resource: namespaces
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: ""
        observedGeneration: 3
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: ServiceAccount
        name: gardenlet
        namespace: garden
        ordinal: 1
        resource: serviceaccounts
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:42Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:42Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:42Z"
        message: ""
        observedGeneration: 3
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: gardenlet-configmap-08e19c02
        namespace: garden
        ordinal: 2
        resource: configmaps
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:38Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:42Z"
        message: ""
        observedGeneration: 3
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: gardenlet
        namespace: garden
        ordinal: 3
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 3
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 3
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"probe","spec":"ZSo7iI7UiPFxk6QheKf6aA","generation":2,"works":0,"namespace":""}'
  creationTimestamp: "2026-12-29T20:10:37Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 2
  labels:
    open-cluster-management.io/addon-name: gardenlet
  name: addon-gardenlet-probe
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: gardenlet
    uid: 307b8226-b302-4364-854f-383d53cd2002
  resourceVersion: "1115"
  uid: 067fddcc-b790-45eb-95f6-626663dcbcc9
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: value
        path: .metadata.uid
      type: JSONPaths
    feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: gardenlet-kubeconfig
      namespace: garden
      resource: secrets
    updateStrategy:
      type: ReadOnly
  - feedbackRules:
    - jsonPaths:
      - name: value
        path: .metadata.name
      type: JSONPaths
    feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: virtual-garden-kube-apiserver
      namespace: garden
      resource: services
    updateStrategy:
      type: ReadOnly
  workload:
    manifests:
    - apiVersion: v1
      kind: Secret
      metadata:
        name: gardenlet-kubeconfig
        namespace: garden
    - apiVersion: v1
      kind: Service
      metadata:
        name: virtual-garden-kube-apiserver
        namespace: garden
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:37Z"
    message: all manifests are applied
    observedGeneration: 2
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:37Z"
    message: 'Secret garden/gardenlet-kubeconfig: the object does not exist; Service
      garden/virtual-garden-kube-apiserver: the object does not exist'
    observedGeneration: 2
    reason: ResourcesNotAvailable
    status: "False"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:37Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:41Z"
        message: the object does not exist
        observedGeneration: 2
        reason: ResourceNotAvailable
        status: "False"
        type: Available
      resourceMeta:
        group: ""
        kind: Secret
        name: gardenlet-kubeconfig
        namespace: garden
        ordinal: 0
        resource: secrets
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:37Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:37Z"
        message: the object does not exist
        observedGeneration: 2
        reason: ResourceNotAvailable
        status: "False"
        type: Available
      resourceMeta:
        group: ""
        kind: Service
        name: virtual-garden-kube-apiserver
        namespace: garden
        ordinal: 1
        resource: services
        version: v1
      statusFeedback: {}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"LCC01QPVkRCUqWz0FYK_Ww","spec":"k1aAJIwH6UbmLcZ-aTLxfQ","generation":2,"works":1,"namespace":"default","inventory":{"images":["mirror/gateway:2"]}}'
    open-cluster-management.io/config-spec-hash: '{"addontemplates.addon.open-cluster-management.io//gateway":"063bdcc05662f8b2a87159d2f1721960a54d32ce2081ef546f084b9e74eda968","bundles.fleet.espalier.dev/fleet/platform":"cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84"}'
  creationTimestamp: "2026-12-29T20:10:21Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 2
  labels:
    open-cluster-management.io/addon-name: gateway
  name: addon-gateway-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: gateway
    uid: 1427534d-0d0d-41f3-872e-9bd84562c727
  resourceVersion: "734"
  uid: 46e9697c-1810-439b-b149-31de39e06211
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: gateway
      namespace: default
      resource: deployments
  workload:
    manifests:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: gateway
        namespace: default
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: gateway
        namespace: default
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: gateway
        template:
          metadata:
            labels:
              app: gateway
          spec:
            containers:
            - env:
              - name: CLUSTER_NAME
                value: edge-1
              image: mirror/gateway:2
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:22Z"
    message: all manifests are applied
    observedGeneration: 2
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:22Z"
    message: all objects exist
    observedGeneration: 2
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:22Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:22Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:22Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: PersistentVolumeClaim
        name: gateway
        namespace: default
        ordinal: 0
        resource: persistentvolumeclaims
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:22Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:22Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:24Z"
        message: ""
        observedGeneration: 2
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: gateway
        namespace: default
        ordinal: 1
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 2
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 2
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"te4Ccbfw2pvRXnRTMFHqHA","spec":"ju3r9AGnVrCLvaG6RQBDNg","generation":2,"works":1,"namespace":"default","inventory":{"images":["web:2"]}}'
    open-cluster-management.io/config-spec-hash: '{"addontemplates.addon.open-cluster-management.io//halted-on-edge-1":"1370a47d45062ac36be010ddad6ce9fce2344c1c0d67d43b5c5d3a0ff4256bfc"}'
  creationTimestamp: "2026-12-29T20:10:29Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 2
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-1
  name: addon-halted-on-edge-1-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: halted-on-edge-1
    uid: e18f2d56-8599-4c98-96d3-2f6c33ad6b9b
  resourceVersion: "895"
  uid: 1642ad70-6a80-451d-8364-da1897b45451
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: halted-on-edge-1
      namespace: default
      resource: deployments
  workload:
    manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: halted-on-edge-1
        namespace: default
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: halted-on-edge-1
        template:
          metadata:
            labels:
              app: halted-on-edge-1
          spec:
            containers:
            - env:
              - name: CLUSTER_NAME
                value: edge-1
              image: web:2
              name: app
    - apiVersion: absent.example/v1
      kind: Widget
      metadata:
        name: widget
        namespace: default
      spec:
        size: 1
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:31Z"
    message: 'Widget default/widget: the cluster serves no kind "Widget" in absent.example/v1:
      correct the manifest, or install its CRD'
    observedGeneration: 2
    reason: AppliedManifestWorkFailed
    status: "False"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:31Z"
    message: 'Widget default/widget: the manifest does not name an object that the
      cluster can hold'
    observedGeneration: 2
    reason: ResourcesStatusUnknown
    status: Unknown
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:30Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:30Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:32Z"
        message: ""
        observedGeneration: 2
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: halted-on-edge-1
        namespace: default
        ordinal: 0
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 2
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 2
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:31Z"
        message: 'the cluster serves no kind "Widget" in absent.example/v1: correct
          the manifest, or install its CRD'
        observedGeneration: 2
        reason: AppliedManifestFailed
        status: "False"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:31Z"
        message: the manifest does not name an object that the cluster can hold
        observedGeneration: 2
        reason: IncompleteResourceMeta
        status: Unknown
        type: Available
      resourceMeta:
        group: absent.example
        kind: Widget
        name: widget
        namespace: default
        ordinal: 1
        resource: ""
        version: v1
      statusFeedback: {}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"KV-ItgU9cD7vzGq-VGHbVA","spec":"kaSS_XaxmyLPdYppkBykYA","generation":1,"works":1,"namespace":"default","inventory":{"images":["web:1"]}}'
    open-cluster-management.io/config-spec-hash: '{"addontemplates.addon.open-cluster-management.io//halted-on-edge-2":"c1186d6bb419f2fd8962627bcdccaaa4bfdcf72cdda9df7969c7a5766255c564"}'
  creationTimestamp: "2026-12-29T20:10:33Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-2
  name: addon-halted-on-edge-2-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: halted-on-edge-2
    uid: 6cc9ff35-d51b-4047-8d0d-ddc7a3b77b5e
  resourceVersion: "923"
  uid: 1ac0a35b-27f5-4f32-a753-4ed899a15efc
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: halted-on-edge-2
      namespace: default
      resource: deployments
  workload:
    manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: halted-on-edge-2
        namespace: default
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: halted-on-edge-2
        template:
          metadata:
            labels:
              app: halted-on-edge-2
          spec:
            containers:
            - env:
              - name: CLUSTER_NAME
                value: edge-1
              image: web:1
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:33Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:33Z"
    message: all objects exist
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:33Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:33Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:33Z"
        message: ""
        observedGeneration: 1
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: halted-on-edge-2
        namespace: default
        ordinal: 0
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"L488IwTHep30C0GeralaLw","spec":"6MydNBMAXrf2QBgGnEOc-Q","generation":2,"works":1,"namespace":"manual","inventory":{"images":["server:1"]},"sealedFor":"9f98cfb21a3bf178"}'
    open-cluster-management.io/config-spec-hash: '{"addontemplates.addon.open-cluster-management.io//manual":"823a5a2b90c7bb374de60253b194f7f34c79a4868451130b22dc3208115ae8f0"}'
  creationTimestamp: "2026-12-29T20:10:03Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 2
  labels:
    open-cluster-management.io/addon-name: manual
  name: addon-manual-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: manual
    uid: 98d57077-30e8-4e63-b48c-6035f463714a
  resourceVersion: "955"
  uid: 3c435081-edca-4adf-8c6d-609b3b866369
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: server
      namespace: manual
      resource: deployments
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        name: manual
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
        namespace: manual
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
    - apiVersion: v1
      data:
        key: for edge-1
      kind: ConfigMap
      metadata:
        name: settings
        namespace: manual
    - apiVersion: v1
      data:
        fleet.espalier.dev/sealed: AZ+Yz7IaO/F444W6P9EEOthn/I1vnwreMHx+okVe+FWkTp5wHl2qK2F6vJ8k3XMjYmJkPwgTVIhIhzgzWol7qBeMypj7m48A0+P3uDxw5ospJxzra4GaDlE9WKBN/QpkOzm+KGw=
      kind: Secret
      metadata:
        name: login
        namespace: manual
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: server
        namespace: manual
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: server
        template:
          metadata:
            labels:
              app: server
          spec:
            containers:
            - env:
              - name: CLUSTER_NAME
                value: edge-1
              image: server:1
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:05Z"
    message: all manifests are applied
    observedGeneration: 2
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:05Z"
    message: all objects exist
    observedGeneration: 2
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Namespace
        name: manual
        namespace: ""
        ordinal: 0
        resource: namespaces
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: PersistentVolumeClaim
        name: data
        namespace: manual
        ordinal: 1
        resource: persistentvolumeclaims
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: settings
        namespace: manual
        ordinal: 2
        resource: configmaps
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: ""
        observedGeneration: 2
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Secret
        name: login
        namespace: manual
        ordinal: 3
        resource: secrets
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:05Z"
        message: ""
        observedGeneration: 2
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: server
        namespace: manual
        ordinal: 4
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"mNhyuQepPzZqsNpA1OKzfw","spec":"48CpwTA6xt4ffUN4jzlQng","generation":1,"works":1,"namespace":"default","inventory":{"images":["mirror/network:1"]}}'
    open-cluster-management.io/config-spec-hash: '{"addontemplates.addon.open-cluster-management.io//network":"fb3186cc388961e045270a7dbfeb263f31b53181ba9a7a321eed1a52ba4cbd77","bundles.fleet.espalier.dev/fleet/platform":"cdb5657c22c2396605c5e2448d02333cbcfe7fef7a9ca4a70b58ec2c96df9c84"}'
  creationTimestamp: "2026-12-29T20:10:18Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: network
  name: addon-network-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: network
    uid: b85c44b4-4bd3-4f8b-95ba-738a023ff233
  resourceVersion: "658"
  uid: a78cf822-b1a0-43be-8900-b6272c292ca0
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: network
      namespace: default
      resource: deployments
  workload:
    manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: network
        namespace: default
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: network
        template:
          metadata:
            labels:
              app: network
          spec:
            containers:
            - env:
              - name: CLUSTER_NAME
                value: edge-1
              image: mirror/network:1
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:20Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:20Z"
    message: all objects exist
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: ""
        observedGeneration: 1
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: network
        namespace: default
        ordinal: 0
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"nHxW_2kQ5RuOQxfW5NHTTQ","spec":"gIF_-gMxOAO0gmwUJ6pS0w","generation":3,"works":1,"namespace":"shop","inventory":{"version":"1.1.0","images":["hook:1.1.0","web:1.1.0"]},"hooks":true,"sealedFor":"9f98cfb21a3bf178","release":{"stamp":"l7M1gW-OAFbxLt3WbTqFpg","number":2}}'
    open-cluster-management.io/config-spec-hash: '{"addonpackages.fleet.espalier.dev/default/shop":"7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3"}'
  creationTimestamp: "2026-12-29T20:10:08Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 3
  labels:
    open-cluster-management.io/addon-name: shop
  name: addon-shop-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: shop
    uid: 3ea2f5f7-b66b-4345-ac55-8ce9ccf86662
  resourceVersion: "965"
  uid: 75019697-e10b-47a1-8368-2387f07d1c00
spec:
  deleteOption:
    propagationPolicy: SelectivelyOrphan
    selectivelyOrphans:
      orphaningRules:
      - group: ""
        name: shop
        namespace: ""
        resource: namespaces
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: web
      namespace: shop
      resource: deployments
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: shop
      namespace: ""
      resource: namespaces
    updateStrategy:
      type: CreateOnly
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: '*'
      namespace: '*'
      resource: secrets
    updateStrategy:
      serverSideApply:
        fieldManager: work-agent
        force: true
      type: ServerSideApply
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: ""
      name: '*'
      namespace: '*'
      resource: persistentvolumeclaims
    updateStrategy:
      serverSideApply:
        fieldManager: work-agent
        force: true
      type: ServerSideApply
  - feedbackScrapeType: Poll
    resourceIdentifier:
      group: apps
      name: '*'
      namespace: '*'
      resource: deployments
    updateStrategy:
      serverSideApply:
        fieldManager: work-agent
        force: true
      type: ServerSideApply
  workload:
    manifests:
    - apiVersion: v1
      kind: Namespace
      metadata:
        annotations:
          addon.open-cluster-management.io/deletion-orphan: ""
        name: shop
    - apiVersion: v1
      data:
        fleet.espalier.dev/sealed: AZ+Yz7IaO/F4nJieBe8MNUxB921ky6TsfuA/WqovlTzra+x582xMWAhrgnCe90/CfZ9O5Kx8lMqmP55Tvyn6MZk2aMEXY47GyzUhnT6fjGREeekz3j61ujDHD23Tnma5WflbSLTKY3bhbRaGJc8nRVN+x5JqL3sFi0k11EzQkIrI+CksUc+v1xE5
      kind: Secret
      metadata:
        name: login
        namespace: shop
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
        namespace: shop
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        namespace: shop
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: web
        template:
          metadata:
            labels:
              app: web
          spec:
            containers:
            - image: web:1.1.0
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:09Z"
    message: all manifests are applied
    observedGeneration: 3
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:09Z"
    message: all objects exist
    observedGeneration: 3
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: ""
        observedGeneration: 3
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Namespace
        name: shop
        namespace: ""
        ordinal: 0
        resource: namespaces
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: ""
        observedGeneration: 3
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: Secret
        name: login
        namespace: shop
        ordinal: 1
        resource: secrets
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: ""
        observedGeneration: 3
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: PersistentVolumeClaim
        name: data
        namespace: shop
        ordinal: 2
        resource: persistentvolumeclaims
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:15Z"
        message: ""
        observedGeneration: 3
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: web
        namespace: shop
        ordinal: 3
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 2
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 2
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"nHxW_2kQ5RuOQxfW5NHTTQ","spec":"pns_xkQjfVew8O0AFvBMyg","generation":1,"works":0,"namespace":"","release":{"stamp":"l7M1gW-OAFbxLt3WbTqFpg","number":2},"hook":{"phase":"before","runs":true,"stays":true}}'
  creationTimestamp: "2026-12-29T20:10:13Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: shop
  name: addon-shop-hook-48f4cfa481
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: shop
    uid: 3ea2f5f7-b66b-4345-ac55-8ce9ccf86662
  resourceVersion: "562"
  uid: 82daafa3-7ca9-400f-8d1c-aa8b482c78f7
spec:
  manifestConfigs:
  - conditionRules:
    - celExpressions: []
      condition: Complete
      message: ""
      messageExpression: ""
      type: WellKnownConditions
    feedbackRules:
    - type: WellKnownStatus
    - jsonPaths:
      - name: EspalierFailed
        path: .status.conditions[?(@.type=="Failed")].reason
      type: JSONPaths
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: batch
      name: '*'
      namespace: '*'
      resource: jobs
  - conditionRules:
    - celExpressions: []
      condition: Complete
      message: ""
      messageExpression: ""
      type: WellKnownConditions
    feedbackRules:
    - type: WellKnownStatus
    - jsonPaths:
      - name: EspalierFailed
        path: .status.conditions[?(@.type=="Failed")].reason
      type: JSONPaths
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: ""
      name: '*'
      namespace: '*'
      resource: pods
  workload:
    manifests:
    - apiVersion: batch/v1
      kind: Job
      metadata:
        annotations:
          fleet.espalier.dev/recreate: "true"
          helm.sh/hook: pre-install,pre-upgrade
        name: migrate
        namespace: shop
      spec:
        template:
          spec:
            containers:
            - image: hook:1.1.0
              name: app
            restartPolicy: Never
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:13Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:13Z"
    message: all objects exist
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:14Z"
    message: 'Job shop/migrate: the object is Complete'
    observedGeneration: 1
    reason: ConditionRulesAggregated
    status: "True"
    type: Complete
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:13Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:13Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:14Z"
        message: ""
        observedGeneration: 1
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2026-12-29T20:10:14Z"
        message: the object is Complete
        observedGeneration: 1
        reason: ConditionRuleEvaluated
        status: "True"
        type: Complete
      resourceMeta:
        group: batch
        kind: Job
        name: migrate
        namespace: shop
        ordinal: 0
        resource: jobs
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            string: "True"
            type: String
          name: JobComplete
        - fieldValue:
            integer: 1
            type: Integer
          name: JobSucceeded
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"nHxW_2kQ5RuOQxfW5NHTTQ","spec":"WIsdDi5zCGojCZSU5bGYZg","generation":1,"works":0,"namespace":"","release":{"stamp":"l7M1gW-OAFbxLt3WbTqFpg","number":2},"hook":{"phase":"after","runs":true,"stays":true}}'
  creationTimestamp: "2026-12-29T20:10:16Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: shop
  name: addon-shop-hook-6b5ac17e03
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: shop
    uid: 3ea2f5f7-b66b-4345-ac55-8ce9ccf86662
  resourceVersion: "586"
  uid: 2d61b19f-1bc2-40db-b885-5adf328edc7a
spec:
  manifestConfigs:
  - conditionRules:
    - celExpressions: []
      condition: Complete
      message: ""
      messageExpression: ""
      type: WellKnownConditions
    feedbackRules:
    - type: WellKnownStatus
    - jsonPaths:
      - name: EspalierFailed
        path: .status.conditions[?(@.type=="Failed")].reason
      type: JSONPaths
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: batch
      name: '*'
      namespace: '*'
      resource: jobs
  - conditionRules:
    - celExpressions: []
      condition: Complete
      message: ""
      messageExpression: ""
      type: WellKnownConditions
    feedbackRules:
    - type: WellKnownStatus
    - jsonPaths:
      - name: EspalierFailed
        path: .status.conditions[?(@.type=="Failed")].reason
      type: JSONPaths
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: ""
      name: '*'
      namespace: '*'
      resource: pods
  workload:
    manifests:
    - apiVersion: batch/v1
      kind: Job
      metadata:
        annotations:
          fleet.espalier.dev/recreate: "true"
          helm.sh/hook: post-install,post-upgrade
        name: announce
        namespace: shop
      spec:
        template:
          spec:
            containers:
            - image: hook:1.1.0
              name: app
            restartPolicy: Never
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:16Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:16Z"
    message: all objects exist
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  - lastTransitionTime: "2026-12-29T20:10:17Z"
    message: 'Job shop/announce: the object is Complete'
    observedGeneration: 1
    reason: ConditionRulesAggregated
    status: "True"
    type: Complete
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:16Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:16Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:17Z"
        message: ""
        observedGeneration: 1
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      - lastTransitionTime: "2026-12-29T20:10:17Z"
        message: the object is Complete
        observedGeneration: 1
        reason: ConditionRuleEvaluated
        status: "True"
        type: Complete
      resourceMeta:
        group: batch
        kind: Job
        name: announce
        namespace: shop
        ordinal: 0
        resource: jobs
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            string: "True"
            type: String
          name: JobComplete
        - fieldValue:
            integer: 1
            type: Integer
          name: JobSucceeded
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"gKOiRjVdQL825o3lzFz-yg","spec":"kuTM2UdNHkYTfsM_1n35UA","generation":3,"works":1,"namespace":"default","inventory":{"images":["undone:1"]}}'
    open-cluster-management.io/config-spec-hash: '{"addontemplates.addon.open-cluster-management.io//undone":"e088d906dcee445a6c71dc451b82948488e3babc6fed17081da82cbd6f978f7f"}'
  creationTimestamp: "2026-12-29T20:10:26Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 3
  labels:
    open-cluster-management.io/addon-name: undone
  name: addon-undone-deploy-0
  namespace: edge-1
  ownerReferences:
  - apiVersion: addon.open-cluster-management.io/v1beta1
    blockOwnerDeletion: true
    controller: true
    kind: ManagedClusterAddOn
    name: undone
    uid: ee52a475-7c0a-4f3c-86e4-c04b3ff71e20
  resourceVersion: "843"
  uid: fde508ac-d564-4665-8385-206ff90b8e4a
spec:
  manifestConfigs:
  - feedbackRules:
    - jsonPaths:
      - name: EspalierGeneration
        path: .metadata.generation
      - name: EspalierObservedGeneration
        path: .status.observedGeneration
      - name: EspalierWanted
        path: .spec.replicas
      - name: EspalierUpdated
        path: .status.updatedReplicas
      - name: EspalierTotal
        path: .status.replicas
      - name: EspalierReady
        path: .status.availableReplicas
      - name: EspalierProgress
        path: .status.conditions[?(@.type=="Progressing")].reason
      - name: EspalierFailure
        path: .status.conditions[?(@.type=="ReplicaFailure")].reason
      type: JSONPaths
    - type: WellKnownStatus
    feedbackScrapeType: Watch
    resourceIdentifier:
      group: apps
      name: undone
      namespace: default
      resource: deployments
  workload:
    manifests:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: undone
        namespace: default
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: undone
        template:
          metadata:
            labels:
              app: undone
          spec:
            containers:
            - env:
              - name: CLUSTER_NAME
                value: edge-1
              image: undone:1
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: all manifests are applied
    observedGeneration: 3
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:26Z"
    message: all objects exist
    observedGeneration: 3
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:26Z"
        message: the manifest is applied
        observedGeneration: 3
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:26Z"
        message: the object exists
        observedGeneration: 3
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:29Z"
        message: ""
        observedGeneration: 3
        reason: StatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: undone
        namespace: default
        ordinal: 0
        resource: deployments
        version: v1
      statusFeedback:
        values:
        - fieldValue:
            integer: 3
            type: Integer
          name: EspalierGeneration
        - fieldValue:
            integer: 3
            type: Integer
          name: EspalierObservedGeneration
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierWanted
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierUpdated
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierTotal
        - fieldValue:
            integer: 1
            type: Integer
          name: EspalierReady
        - fieldValue:
            string: NewReplicaSetAvailable
            type: String
          name: EspalierProgress
        - fieldValue:
            integer: 1
            type: Integer
          name: ReadyReplicas
        - fieldValue:
            integer: 1
            type: Integer
          name: Replicas
        - fieldValue:
            integer: 1
            type: Integer
          name: AvailableReplicas
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/content: c44fe29ad2cc553700976556
  creationTimestamp: "2026-12-29T20:10:18Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 6
  name: bundle-platform-metadata
  namespace: edge-1
  ownerReferences:
  - apiVersion: fleet.espalier.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: ClusterBundle
    name: platform
    uid: 7556ff67-60d3-4284-8676-3f575e3813d4
  resourceVersion: "731"
  uid: 01cba471-6599-4155-b82b-1f4e6a3465f0
spec:
  workload:
    manifests:
    - apiVersion: v1
      data:
        addons.yaml: |
          - images:
            - mirror/network:1
            name: network
            version: network
          - images:
            - mirror/gateway:2
            name: gateway
            version: gateway
        bundle: platform
        cluster: edge-1
        clusterClass: "false"
        release: autumn
      kind: ConfigMap
      metadata:
        name: espalier-bundle-platform
        namespace: kube-public
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        name: espalier-bundle-platform
        namespace: kube-public
      rules:
      - apiGroups:
        - ""
        resourceNames:
        - espalier-bundle-platform
        resources:
        - configmaps
        verbs:
        - get
        - list
        - watch
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        name: espalier-bundle-platform
        namespace: kube-public
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: espalier-bundle-platform
      subjects:
      - apiGroup: rbac.authorization.k8s.io
        kind: Group
        name: system:authenticated
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:20Z"
    message: all manifests are applied
    observedGeneration: 6
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:20Z"
    message: all objects exist
    observedGeneration: 6
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the manifest is applied
        observedGeneration: 6
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the object exists
        observedGeneration: 6
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: ""
        observedGeneration: 6
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: ConfigMap
        name: espalier-bundle-platform
        namespace: kube-public
        ordinal: 0
        resource: configmaps
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the manifest is applied
        observedGeneration: 6
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the object exists
        observedGeneration: 6
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: ""
        observedGeneration: 6
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: rbac.authorization.k8s.io
        kind: Role
        name: espalier-bundle-platform
        namespace: kube-public
        ordinal: 1
        resource: roles
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the manifest is applied
        observedGeneration: 6
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: the object exists
        observedGeneration: 6
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:20Z"
        message: ""
        observedGeneration: 6
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: rbac.authorization.k8s.io
        kind: RoleBinding
        name: espalier-bundle-platform
        namespace: kube-public
        ordinal: 2
        resource: rolebindings
        version: v1
      statusFeedback: {}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/since: "2026-12-29T20:10:25Z"
    fleet.espalier.dev/template: 1cb108354ff34a1fc87377ab56cd44c01cfb0907313728afb8abbfb6a90f318c
  creationTimestamp: "2026-12-29T20:10:25Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  labels:
    work.open-cluster-management.io/manifestworkreplicaset: fleet.cache
    work.open-cluster-management.io/placementname: edge
  name: cache-e62b6b
  namespace: edge-1
  resourceVersion: "756"
  uid: e45f14d1-b7e1-4e1f-9803-7c8f76cd3d71
spec:
  workload:
    manifests:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: cache
        namespace: default
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 1Gi
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: cache
        namespace: default
      spec:
        replicas: 1
        selector:
          matchLabels:
            app: cache
        template:
          metadata:
            labels:
              app: cache
          spec:
            containers:
            - image: cache:1
              name: app
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:25Z"
    message: all manifests are applied
    observedGeneration: 1
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:25Z"
    message: all objects exist
    observedGeneration: 1
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:25Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:25Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:25Z"
        message: ""
        observedGeneration: 1
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: ""
        kind: PersistentVolumeClaim
        name: cache
        namespace: default
        ordinal: 0
        resource: persistentvolumeclaims
        version: v1
      statusFeedback: {}
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:25Z"
        message: the manifest is applied
        observedGeneration: 1
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:25Z"
        message: the object exists
        observedGeneration: 1
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:25Z"
        message: ""
        observedGeneration: 1
        reason: NoStatusFeedbackSynced
        status: "True"
        type: StatusFeedbackSynced
      resourceMeta:
        group: apps
        kind: Deployment
        name: cache
        namespace: default
        ordinal: 1
        resource: deployments
        version: v1
      statusFeedback: {}
---
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  creationTimestamp: "2026-12-29T20:10:35Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 1
  name: doubted
  namespace: edge-1
  resourceVersion: "985"
  uid: 3e62539d-32a8-4d94-90c3-722a5d22ae1c
spec:
  workload:
    manifests:
    - apiVersion: v1
      data:
        key: old
      kind: ConfigMap
      metadata:
        name: doubted
        namespace: default
status:
  conditions:
  - lastTransitionTime: "2026-12-29T20:10:36Z"
    message: 'the hub has forgotten what the cluster last got, as after a restore,
      so work doubted changes nothing until 2026-12-29T21:10:36Z: bring it up to date,
      then run "kubectl annotate --overwrite manifestworks -n edge-1 doubted fleet.espalier.dev/confirmed=$(date
      -u +%FT%TZ)"'
    observedGeneration: 1
    reason: HubWentBack
    status: Unknown
    type: Applied
  resourceStatus: {}
---
apiVersion: apps/v1
data:
  spec:
    addonName: database
    agentSpec:
      workload:
        manifests:
        - apiVersion: v1
          kind: Namespace
          metadata:
            name: database
        - apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: data
            namespace: database
          spec:
            accessModes:
            - ReadWriteOnce
            resources:
              requests:
                storage: 1Gi
        - apiVersion: v1
          data:
            key: for {{CLUSTER_NAME}}
          kind: ConfigMap
          metadata:
            name: settings
            namespace: database
        - apiVersion: v1
          data:
            password: ZnJvbS1hLXRlbXBsYXRl
          kind: Secret
          metadata:
            name: login
            namespace: database
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: server
            namespace: database
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: server
            template:
              metadata:
                labels:
                  app: server
              spec:
                containers:
                - image: server:1
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:03Z"
  labels:
    open-cluster-management.io/addon-name: database
  name: database-addontemplates-997574516eb3bb39ea9f870db9f6cc7d
  namespace: open-cluster-management-hub
  resourceVersion: "382"
  uid: 66d5ad8c-cb8c-48f4-b4a8-837c1c7defbd
revision: 1
---
apiVersion: apps/v1
data:
  chart:
    archive: fe1c2eb9023cd26c9f1386e55a07accd197fa46d24a8f98ec21e866c0ec24a34
    digest: sha256:fe1c2eb9023cd26c9f1386e55a07accd197fa46d24a8f98ec21e866c0ec24a34
    name: gardenlet
    version: 0.1.0
  spec:
    chart:
      configMapRef:
        name: gardenlet
    config:
      seedConfig:
        spec:
          dns:
            internal:
              credentialsRef:
                apiVersion: v1
                kind: Secret
                name: local
                namespace: garden
              domain: internal.seed.example
              type: local
            provider:
              credentialsRef:
                apiVersion: v1
                kind: Secret
                name: local
                namespace: garden
              type: local
          ingress:
            controller:
              kind: nginx
            domain: ingress.seed.example
          networks:
            pods: 10.244.0.0/16
            services: 10.96.0.0/16
          provider:
            region: local
            type: local
    deployment:
      image:
        repository: registry.example/gardenlet
        tag: v1.155.2
      replicaCount: 1
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:37Z"
  labels:
    open-cluster-management.io/addon-name: gardenlet
  name: gardenlet-gardenletconfigs-9adff7ac496c8af922c022314a135b68
  namespace: open-cluster-management-hub
  resourceVersion: "1032"
  uid: 9ee53c0d-1abe-43d8-8269-b77025e96abb
revision: 1
---
apiVersion: apps/v1
data:
  spec:
    addonName: gateway
    agentSpec:
      workload:
        manifests:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: gateway
            namespace: default
          spec:
            accessModes:
            - ReadWriteOnce
            resources:
              requests:
                storage: 1Gi
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: gateway
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: gateway
            template:
              metadata:
                labels:
                  app: gateway
              spec:
                containers:
                - image: public/gateway:2
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:23Z"
  labels:
    open-cluster-management.io/addon-name: gateway
  name: gateway-addontemplates-063bdcc05662f8b2a87159d2f1721960
  namespace: open-cluster-management-hub
  resourceVersion: "709"
  uid: 39ef0b91-d9e7-4138-b05f-0b91bc3f8610
revision: 2
---
apiVersion: apps/v1
data:
  spec:
    addonName: gateway
    agentSpec:
      workload:
        manifests:
        - apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: gateway
            namespace: default
          spec:
            accessModes:
            - ReadWriteOnce
            resources:
              requests:
                storage: 1Gi
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: gateway
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: gateway
            template:
              metadata:
                labels:
                  app: gateway
              spec:
                containers:
                - image: public/gateway:1
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:18Z"
  labels:
    open-cluster-management.io/addon-name: gateway
  name: gateway-addontemplates-0f34fcde674032783e2b724077e7010d
  namespace: open-cluster-management-hub
  resourceVersion: "609"
  uid: 1d4b704a-8205-40e1-91ea-7540413f8219
revision: 1
---
apiVersion: apps/v1
data:
  spec:
    addonName: halted-on-edge-1
    agentSpec:
      workload:
        manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: halted-on-edge-1
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: halted-on-edge-1
            template:
              metadata:
                labels:
                  app: halted-on-edge-1
              spec:
                containers:
                - image: web:2
                  name: app
        - apiVersion: absent.example/v1
          kind: Widget
          metadata:
            name: widget
            namespace: default
          spec:
            size: 1
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:31Z"
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-1
  name: halted-on-edge-1-addontemplates-1370a47d45062ac36be010ddad6ce9fc
  namespace: open-cluster-management-hub
  resourceVersion: "876"
  uid: fd8c8d00-992b-4632-9c0e-641a123b1829
revision: 2
---
apiVersion: apps/v1
data:
  spec:
    addonName: halted-on-edge-1
    agentSpec:
      workload:
        manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: halted-on-edge-1
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: halted-on-edge-1
            template:
              metadata:
                labels:
                  app: halted-on-edge-1
              spec:
                containers:
                - image: web:1
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:29Z"
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-1
  name: halted-on-edge-1-addontemplates-258c724af3d59b3ce58038b64653eeaf
  namespace: open-cluster-management-hub
  resourceVersion: "841"
  uid: 93754441-da31-4c53-8ec8-ad9ce1fafeaa
revision: 1
---
apiVersion: apps/v1
data:
  spec:
    addonName: halted-on-edge-2
    agentSpec:
      workload:
        manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: halted-on-edge-2
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: halted-on-edge-2
            template:
              metadata:
                labels:
                  app: halted-on-edge-2
              spec:
                containers:
                - image: web:1
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:32Z"
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-2
  name: halted-on-edge-2-addontemplates-c1186d6bb419f2fd8962627bcdccaaa4
  namespace: open-cluster-management-hub
  resourceVersion: "900"
  uid: f51eac44-28b9-4ee2-9a8f-f121c1b1388e
revision: 1
---
apiVersion: apps/v1
data:
  spec:
    addonName: halted-on-edge-2
    agentSpec:
      workload:
        manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: halted-on-edge-2
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: halted-on-edge-2
            template:
              metadata:
                labels:
                  app: halted-on-edge-2
              spec:
                containers:
                - image: web:2
                  name: app
        - apiVersion: absent.example/v1
          kind: Widget
          metadata:
            name: widget
            namespace: default
          spec:
            size: 1
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:34Z"
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-2
  name: halted-on-edge-2-addontemplates-d63707b3297419c76483242a79093c2a
  namespace: open-cluster-management-hub
  resourceVersion: "934"
  uid: b2fde0a5-c01e-4eca-b2c3-52a23e5aba90
revision: 2
---
apiVersion: apps/v1
data:
  spec:
    addonName: manual
    agentSpec:
      workload:
        manifests:
        - apiVersion: v1
          kind: Namespace
          metadata:
            name: manual
        - apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            name: data
            namespace: manual
          spec:
            accessModes:
            - ReadWriteOnce
            resources:
              requests:
                storage: 1Gi
        - apiVersion: v1
          data:
            key: for {{CLUSTER_NAME}}
          kind: ConfigMap
          metadata:
            name: settings
            namespace: manual
        - apiVersion: v1
          data:
            password: ZnJvbS1hLXRlbXBsYXRl
          kind: Secret
          metadata:
            name: login
            namespace: manual
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: server
            namespace: manual
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: server
            template:
              metadata:
                labels:
                  app: server
              spec:
                containers:
                - image: server:1
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:03Z"
  labels:
    open-cluster-management.io/addon-name: manual
  name: manual-addontemplates-823a5a2b90c7bb374de60253b194f7f3
  namespace: open-cluster-management-hub
  resourceVersion: "397"
  uid: 0cd78767-5cb9-41be-8659-e70bdc06df7d
revision: 1
---
apiVersion: apps/v1
data:
  spec:
    addonName: network
    agentSpec:
      workload:
        manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: network
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: network
            template:
              metadata:
                labels:
                  app: network
              spec:
                containers:
                - image: public/network:1
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:18Z"
  labels:
    open-cluster-management.io/addon-name: network
  name: network-addontemplates-fb3186cc388961e045270a7dbfeb263f
  namespace: open-cluster-management-hub
  resourceVersion: "608"
  uid: ce2e2d83-6893-4c4c-aa20-af0f262b53f1
revision: 1
---
apiVersion: apps/v1
data:
  chart:
    archive: be1298409f87412bcdbe01ff4fec7a73370744054a87e410b2f388468d2520b8
    digest: sha256:be1298409f87412bcdbe01ff4fec7a73370744054a87e410b2f388468d2520b8
    name: shop
    version: 1.1.0
  spec:
    helm:
      chart:
        configMapRef:
          name: shop
    installNamespace: shop
    valuesFrom:
    - secretRef:
        name: shop-values
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:12Z"
  labels:
    open-cluster-management.io/addon-name: shop
  name: shop-addonpackages-7e4d777865826aa0e7f80f43c2165452
  namespace: open-cluster-management-hub
  resourceVersion: "526"
  uid: 5851b2e1-ac24-481b-806f-a217642df4a4
revision: 1
---
apiVersion: apps/v1
data:
  chart:
    archive: 3522a230cb94b25423e2746026acc5319e90b1cf165461ff6b5c0e0f3935b1d7
    digest: sha256:3522a230cb94b25423e2746026acc5319e90b1cf165461ff6b5c0e0f3935b1d7
    name: shop
    version: 1.0.0
  spec:
    helm:
      chart:
        configMapRef:
          name: shop
    installNamespace: shop
    valuesFrom:
    - secretRef:
        name: shop-values
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:06Z"
  labels:
    open-cluster-management.io/addon-name: shop
  name: shop-addonpackages-b860f3219033c223d978b114dbaa8821
  namespace: open-cluster-management-hub
  resourceVersion: "455"
  uid: 5224ba44-e0f7-4d4c-9501-d3ec247eb34c
revision: 1
---
apiVersion: apps/v1
data:
  spec:
    addonName: undone
    agentSpec:
      workload:
        manifests:
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: undone
            namespace: default
          spec:
            replicas: 1
            selector:
              matchLabels:
                app: undone
            template:
              metadata:
                labels:
                  app: undone
              spec:
                containers:
                - image: undone:1
                  name: app
kind: ControllerRevision
metadata:
  creationTimestamp: "2026-12-29T20:10:26Z"
  labels:
    open-cluster-management.io/addon-name: undone
  name: undone-addontemplates-e088d906dcee445a6c71dc451b829484
  namespace: open-cluster-management-hub
  resourceVersion: "778"
  uid: ba0d7d1d-eff1-4458-b972-2b0ef841b374
revision: 1
---
apiVersion: v1
binaryData:
  part: H4sIAAAAAAAA/+yYT2/iOBiHe+ZTvMo5BSf8qZTbqpVWWu12q12pe1j18JK8ggjHdm0HVGX83UcOZSiBDpWGgmbk55Jgh9gBPz87NnOpBrdz1Lb/ghW/+gwYY2wyGrVHxlj3yNh4vD335UmasOEVsE/pTYfaWNRX7Ifb6j7cTwKq8pG0KaXIYJn2BFaUQeRHRdRbbiqipM/6LOpdurOBk9P6b6lSHC2ZQYEWTx4Ex/xPt3Wv/g9vxknw/xw0OwGQxLAoRZHBgy8yloR9lLyu6JZjWcVQkUU/RDJofFIYhTll4MdQDOvo8LUu7oFRlGfQYJ6TMX/JgkwG//9DWPynS0t/i5yeYtBkZK1zX9doeq7JWH9qrNQ4owyS30vnnLv0b/Qr0/GfEy7p1AFwzP/hmHX8HyXDNPh/Dnb8n6LN54NtCvwhpzvOoxDSoi2l8JrOiVd9Mx/MpVxkEClN1wVxshS5dRociIcp5otauXiTD5uR561fl2jyf4h9kLzMXzK4pyXpGHIpLJaCtI+RZn0vVCqGsmqTImo70TTQX69lXx8JnIvcU8iQ9+n6L2elOLf/aTLc8380Cv6fg3fm/38p12T3JvwM2gHi/bW6FLO7dZVCY1ZSFxk0DWgUxW9czfG+riBl8AWea2kJnIvBygWJ9qr+I/KaTL8tAecgKHoROv4raU6/EXB0/r9Juv6zdBL8PwcnnP+lsdelMBY5j9sPtZppLL63HPA3rEVOYUFwKbr+65Ov/j/g/2TSff+fDMP+31k47fr/m/6aPmB/Vc402iD/Jen4v6LpBfy/2dv/m6Rh/+8s7PiPSpk3+t+R4vKlIrH/InDA5hVNtyZrUrzM0WSQxGCIU26lzqCpfML8iVPiPkFQqfX3XNyDN/K/aYwfuHbTyNEYWNE0pEAgEAgc5msAAAD//yFKaasAIAAA
immutable: true
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-29T20:10:06Z"
  labels:
    fleet.espalier.dev/chart: 3522a230cb94b25423e2746026acc5319e90b1cf165461ff
  name: chart-3522a230cb94b25423e2746026acc5319e90b1cf165461ff-0
  namespace: open-cluster-management-hub
  resourceVersion: "447"
  uid: 9b5c6f03-3696-43bb-a2dd-394dd5c243c2
---
apiVersion: v1
binaryData:
  part: H4sIAAAAAAAA/+yYT2/iOBiHe+ZTvMo5BSf8qZTbqpVWWu12q12pe1j18JK8ggjHdm0HVGX83UcOZSiBDpWGgmbk55Jgh9gBPz87NnOpBrdz1Lb/ghW/+gwYY2wyGrVHxlj3yNh4vD335UmasOEVsE/pTYfaWNRX7Ifb6j7cTwKq8pG0KaXIYJn2BFaUQeRHRdRbbiqipJ/0WdS7dGcDJ6f131KlOFoygwItnjwIjvmfbute/R/ejJPg/zlodgIgiWFRiiKDB19kLAn7KHld0S3HsoqhIot+iGTQ+KQwCnPKwI+hGNbR4Wtd3AOjKM+gwTwnY/6SBZkM/v+HsPhPl5b+Fjk9xaDJyFrnvq7R9FyTsf7UWKlxRhkkv5fOOXfp3+hXpuM/J1zSqQPgmP/DMev4P0qGafD/HOz4P0WbzwfbFPhDTnecRyGkRVtK4TWdE6/6Zj6YS7nIIFKargviZCly6zQ4EA9TzBe1cvEmHzYjz1u/LtHk/xD7IHmZv2RwT0vSMeRSWCwFaR8jzfpeqFQMZdUmRdR2ommgv17Lvj4SOBe5p5Ah79P1X85KcW7/02S45/9oFPw/B+/M//9SrsnuTfgZtAPE+2t1KWZ36yqFxqykLjJoGtAoit+4muN9XUHK4As819ISOBeDlQsS7VX9R+Q1mX5bAs5BUPQidPxX0px+I+Do/H+TdP1n6ST4fw5OOP9LY69LYSxyHrcfajXTWHxvOeBvWIucwoLgUnT91ydf/X/A/8mk+/4/GYb9v7Nw2vX/N/01fcD+qpxptEH+S9Lxf0XTC/h/s7f/N0nD/t9Z2PEflTJv9L8jxeVLRWL/ReCAzSuabk3WpHiZo8kgicEQp9xKnUFT+YT5E6fEfYKgUuvvubgHb+R/0xg/cO2mkaMxsKJpSIFAIBA4zNcAAAD//2DlelwAIAAA
immutable: true
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-29T20:10:11Z"
  labels:
    fleet.espalier.dev/chart: be1298409f87412bcdbe01ff4fec7a73370744054a87e410
  name: chart-be1298409f87412bcdbe01ff4fec7a73370744054a87e410-0
  namespace: open-cluster-management-hub
  resourceVersion: "521"
  uid: 3fe78ef2-dca7-4606-95ef-a52f4d7af56f
---
apiVersion: v1
binaryData:
  part: H4sIAAAAAAAA/+xa/2/buhHvz/4rDkSGJQ+1/CVOOgh4wIIsK7qtaZB2GYaHh4KRzrYQidQjKfcFjv/3QaREUV9iu32Jg65mgdqWjrzj3enzOZ4SzKlQg1fPOobD4fDk5ER/DofD5mf7+2h4PJy8gpPnNcuMTCoqXg2Hf3Sd5ua+k2Hif57/793TJH4OHbk/JpPJo/Efj9404j8eH49ewU6c+IPHn6bRDQoZcebDYtxjNEEfZlSEyGJUvRBlIKJU6fuf6B1KUHOEhEYMFjTOUAKfwlstj+LPspoKOrNew5QLUChVPpEqEBmDL5Ga80xBpLzeolQ+9EbesPfS7vjhhnn+FSZpTBXKZ2GCr8f/8fFwvMf/XYxm/D/PMU5RSE+lT8YFG/B/PDkdNeI/OR2/2eP/LsZyOfgJPs0RAs6m0SwTNMd6oAbnU8FngiYgkIYSIuVr7AaBUxTIApRAWQgpVXMJX+YoUM8qiGFOFwiBwBCZimgsPfhpsFr1lss+hDiNGAIxSgn0i+sH5gL4P0OCYoZwGEaBAlKxFAFiKcYz0t6soB8viHkWDhYjGqdzOiJA7iIWEiBvyxnn7ibJERyGiOk5T+/Bu9FGF0seVRaZxXOLDmrqzuMIWb4gw0C7rJyhPVRM8245V1IJmv4zu8Vic3bpz/mqEpVVQjrECRymUXAHh57EQKC6xik85A6kWazAOwKSczYxHzKlAZLKemSh/R5NrVV3Wxlz59hABqiCgfX8oLrXNxcHrnSXesX/S5PYRrgpUkuLOZXzchWQczo+OZVZAh48gBIZC+AvsG56ESfjl/yutbtvbiU07S+XELEgzkKr79D+LvfhHa3VEyV0hrJTj761wEBx0ecLFF9EpLBDZ5l2Wv5Gy38oxdfqrtzdqb8VnzW616a1myvrfR7HGCh6Gxe2LAVKnokAZfP5nFFxS2fYd6b0LaL4QJTIkGxye5Vknqg9EYepiJiaAvmTzP+R/H7KZaS4uIdDhYJRcQ/krwSIT+BwTuWVwGn0OxCTaD4BT9HZ0ZH5aCXqSwP2E48m/9sHRD7dcXAj/580+f/keHS65/9djNr5b9TLCdMHQ5PvadpLUNGQKur3AMzZ0MWRGgB5OT4YKU1DWtS7xhipRO+yvGykYnqLsWyu5kCIXi1Kkkz/9nPcx15pSaE3T9Aug4hhCv4PyRlU7LcJa/v9fu8PuaPGBzt0h9H72fJM5ZjCB9uyjFvBlHMkxtN/pzNBQyvqVGktzx/AA0wFTzTZl/K5E3Jp7RoHq8uKSiKGxsle6WEjWitOMqbLk8fnlKXQt8ayos9805nZdFEytEJ50B3Lx2JUFa0mOA89AADXxHxDCWV0hgky9VhRq6eZrdiqVl+z24GlzczfMq6wcP9q9bqZjPanE5Kius6duNLryhQDX38rnzs3sw6q0sCIhJjG/D7fQTkJQGAaRwE95xlThe+K5HLvVGsAzDFOqvkAPIiuLYvrJQT+lkUCQyBugjLEUDo2ePlCXm02AW/t/RZyFA/GSwP1M40m/zu+2RX/T8bHkxb/n+z7vzsZGl4lxpoUcpQtD9ypPWmjIEAEz2moOnsTi838C3MOtznKf8O5ohOrP6JYRAGeBUGOD+sAe0uibbICTVM5sOr+ZlP/CVTVOL0ES+vn1apX4moBgUbwcVwspxpUTKgK5v9arwCgfKr9OkEUuOrY5/RajpxFSmtSHhpdNWw0q7TqhZSHZ4xxpVssshKk1cVaaVJfqgDbJvHIWiZctiJSkJOiEUMhK+bod0SvHLoY6ijgGodyeCho1KGnYvJVFsdXPI6C+1rw9D0vtTfrM6mYSR9+6Rd1xc+Nxoq5OnAq3F+dycgWLi3mGyzY/vLs/cXHq7Pzi9em/fZ3wRMfltMI4/Aap+XXK6rmPtSKLJ2yq5qNJhZblMydprx7f/b24ubi/NOH688fbi6u/3P97lNplg8DpzVSlayDzhq2bZOTH+5lQdkMrbXIFh3GLUH30TzbMNMGkY6cXqNuweMswfd5Fkq/y2MNOHzMR2s6Na8hyZc3kdrUdtvaQ98azA0trbqxnaHdysQOfWaf67xhJMqFTGicqGyMSAsd2sFwjDTt13rQzbXL1kmw1Z3zXL0dPvjKELUt74yOY2tQnnvqG9juEPuo2W077GnpqxW3/fXStdGPMJr1v8noJ2z+ba7/R6NW/29yejzZ1/+7GI13XFvV7rDtm66q98a4AucF1roOzUct1d1qs12hVhHO3OK7nFfBcKNn0GWs6R1QqKzkAii477XcQ8sD3J5OkAUd/TPna/dLt2/d/kZ+2UW3seHUwgvdu/z/759878Pgv3lj/1x/ALgB/4fj09bf/03e7PF/J6Pemx33zKnY9CVsv1XgLJJK3Hv4O03SGAfueVrRmQ+6eMh/pc6Z+N30kqsrgRKZ6tX7Aj4sVz3bV9C/8rMt/PJrr8AW2zNvso8Wfmm37cd+7Md+fPfjfwEAAP//AWcO/gAyAAA=
immutable: true
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-29T20:10:37Z"
  labels:
    fleet.espalier.dev/chart: fe1c2eb9023cd26c9f1386e55a07accd197fa46d24a8f98e
  name: chart-fe1c2eb9023cd26c9f1386e55a07accd197fa46d24a8f98e-0
  namespace: open-cluster-management-hub
  resourceVersion: "1027"
  uid: 347943de-051a-4858-a5de-a285363e2b0c
