# Code generated from pkg/apis by "make generate". DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: clusterbundles.fleet.espalier.dev
spec:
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
                    waitsFor:
                      description: WaitsFor names the member that must be ready first,
                        while there is one.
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
                      pattern: ^[1-8][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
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
                pattern: ^[1-8][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
