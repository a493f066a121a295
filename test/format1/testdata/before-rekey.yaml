# Recorded from the programs of commit 9b28a6e by test/upgrade. Do not edit. The keys are a discarded lab's.
apiVersion: work.open-cluster-management.io/v1
kind: ManifestWork
metadata:
  annotations:
    fleet.espalier.dev/rendered: '{"input":"nHxW_2kQ5RuOQxfW5NHTTQ","spec":"cmjTWXiyGvo9sv4rGBuOGw","generation":2,"works":1,"namespace":"shop","inventory":{"version":"1.1.0","images":["hook:1.1.0","web:1.1.0"]},"hooks":true,"sealedFor":"2edd0a13e631dafa","release":{"stamp":"l7M1gW-OAFbxLt3WbTqFpg","number":2}}'
    open-cluster-management.io/config-spec-hash: '{"addonpackages.fleet.espalier.dev/default/shop":"7e4d777865826aa0e7f80f43c21654525e9a8e940225b48253197d9b63853ec3"}'
  creationTimestamp: "2026-12-29T20:10:08Z"
  finalizers:
  - cluster.open-cluster-management.io/manifest-work-cleanup
  generation: 2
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
  resourceVersion: "587"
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
        fleet.espalier.dev/sealed: AS7dChPmMdr6vhy82iKX7SBHTGMQE/qSflTldb7Mb7qdOslpJqVyq0RwFHIAxx4ZEsZ4w3W92jtMGFK3k2s2DgnX1B9ZKW4xenTYsiVvOu8g5lOWuKY82qHrY8urvpfssJNQvdRE9uF0Hro2nsD+RGJqDFD4p/lqzS9iqA6dXD7Au9iigm1cH/SD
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
    observedGeneration: 2
    reason: AppliedManifestWorkComplete
    status: "True"
    type: Applied
  - lastTransitionTime: "2026-12-29T20:10:09Z"
    message: all objects exist
    observedGeneration: 2
    reason: ResourcesAvailable
    status: "True"
    type: Available
  resourceStatus:
    manifests:
    - conditions:
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the manifest is applied
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: ""
        observedGeneration: 2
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
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: ""
        observedGeneration: 2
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
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: ""
        observedGeneration: 2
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
        observedGeneration: 2
        reason: AppliedManifestComplete
        status: "True"
        type: Applied
      - lastTransitionTime: "2026-12-29T20:10:09Z"
        message: the object exists
        observedGeneration: 2
        reason: ResourceAvailable
        status: "True"
        type: Available
      - lastTransitionTime: "2026-12-29T20:10:15Z"
        message: ""
        observedGeneration: 2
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
