# Code generated from pkg/apis by "make generate". DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: gardenletconfigs.fleet.espalier.dev
spec:
  group: fleet.espalier.dev
  names:
    kind: GardenletConfig
    listKind: GardenletConfigList
    plural: gardenletconfigs
    singular: gardenletconfig
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.chart.version
      name: Chart
      type: string
    - jsonPath: .spec.bootstrap
      name: Bootstrap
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
        description: |-
          GardenletConfig says how to deploy Gardener's gardenlet. It is a config of the add-on "gardenlet". One of
          that name in a cluster's namespace is an overlay: it is laid over the fleet's, its parent, for that cluster.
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
            description: GardenletConfigSpec has no defaults in its schema, for an
              overlay's would beat its parent's values.
            properties:
              bootstrap:
                description: Bootstrap defaults to BootstrapToken.
                enum:
                - BootstrapToken
                - ServiceAccount
                - None
                type: string
              chart:
                description: Chart is Gardener's gardenlet chart. It may be left out
                  only in an overlay.
                properties:
                  configMapRef:
                    description: ConfigMapRef holds the packaged chart, by default
                      under chart.tgz.
                    properties:
                      key:
                        description: Key defaults to the usual one for its purpose,
                          or else to the only one that there is.
                        maxLength: 253
                        type: string
                      name:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: Namespace defaults to that of the referring object.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  oci:
                    description: OCIChart is a chart in an OCI registry.
                    properties:
                      caSecretRef:
                        description: CASecretRef holds further trusted CAs, by default
                          under ca.crt.
                        properties:
                          key:
                            description: Key defaults to the usual one for its purpose,
                              or else to the only one that there is.
                            maxLength: 253
                            type: string
                          name:
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace defaults to that of the referring
                              object.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      plainHTTP:
                        description: PlainHTTP speaks to the registry without TLS.
                        type: boolean
                      pullSecretRef:
                        description: PullSecretRef is a Secret with .dockerconfigjson,
                          or with username and password.
                        properties:
                          name:
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace defaults to that of the referring
                              object.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      ref:
                        description: Ref is oci://HOST/PATH with :TAG, @DIGEST or
                          both.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: it must look like oci://HOST/PATH:TAG or oci://HOST/PATH@sha256:DIGEST
                          rule: self.matches('^oci://[^/@]+/[^:@]+[:@].+$')
                    required:
                    - ref
                    type: object
                  repository:
                    description: RepositoryChart is a chart in an HTTP repository.
                    properties:
                      caSecretRef:
                        description: CASecretRef holds further trusted CAs, by default
                          under ca.crt.
                        properties:
                          key:
                            description: Key defaults to the usual one for its purpose,
                              or else to the only one that there is.
                            maxLength: 253
                            type: string
                          name:
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace defaults to that of the referring
                              object.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      name:
                        maxLength: 253
                        minLength: 1
                        type: string
                      plainHTTP:
                        description: PlainHTTP allows a login to be sent without TLS,
                          and an https index to name an http archive.
                        type: boolean
                      secretRef:
                        description: SecretRef is a Secret with username and password.
                        properties:
                          name:
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                          namespace:
                            description: Namespace defaults to that of the referring
                              object.
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: URL is the folder that holds index.yaml.
                        maxLength: 1024
                        type: string
                        x-kubernetes-validations:
                        - message: it must look like https://HOST/PATH; credentials
                            go into secretRef
                          rule: self.matches('^https?://[^/@]+(/.*)?$')
                      version:
                        description: Version is exact or a range, and defaults to
                          the newest. It is resolved once.
                        maxLength: 253
                        type: string
                    required:
                    - name
                    - url
                    type: object
                type: object
                x-kubernetes-validations:
                - message: give exactly one of oci, repository and configMapRef
                  rule: '[has(self.oci), has(self.repository), has(self.configMapRef)].filter(set,
                    set).size() == 1'
              config:
                description: Config is a GardenletConfiguration. Its Seed takes the
                  cluster's name.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              deleteNamespace:
                description: DeleteNamespace lets the namespace "garden", with all
                  that is in it, go with the add-on.
                type: boolean
              deployment:
                description: GardenletDeployment has the fields of the same name in
                  Gardener's Gardenlet resource.
                properties:
                  additionalVolumeMounts:
                    items:
                      description: VolumeMount describes a mounting of a Volume within
                        a container.
                      properties:
                        bindMountOptions:
                          description: |-
                            bindMountOptions is the list of additional bind mount options to apply when
                            mounting this volume into the container. Allowed values are noexec,
                            nodev, and nosuid. These are Linux mount options and have no effect on
                            Windows nodes.
                            This field is not supported with image volumes.
                            This is an alpha field and requires enabling the VolumeBindMountOptions feature gate.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: set
                        mountPath:
                          description: Path within the container at which the volume
                            should be mounted.
                          type: string
                        mountPropagation:
                          description: |-
                            mountPropagation determines how mounts are propagated from the host
                            to container and the other way around.
                            When not set, MountPropagationNone is used.
                            This field is beta in 1.10.
                            When RecursiveReadOnly is set to IfPossible or to Enabled, MountPropagation must be None or unspecified
                            (which defaults to None).
                          type: string
                        name:
                          description: This must match the Name of a Volume.
                          type: string
                        readOnly:
                          description: |-
                            Mounted read-only if true, read-write otherwise (false or unspecified).
                            Defaults to false.
                          type: boolean
                        recursiveReadOnly:
                          description: |-
                            RecursiveReadOnly specifies whether read-only mounts should be handled
                            recursively.

                            If ReadOnly is false, this field has no meaning and must be unspecified.

                            If ReadOnly is true, and this field is set to Disabled, the mount is not made
                            recursively read-only.  If this field is set to IfPossible, the mount is made
                            recursively read-only, if it is supported by the container runtime.  If this
                            field is set to Enabled, the mount is made recursively read-only if it is
                            supported by the container runtime, otherwise the pod will not be started and
                            an error will be generated to indicate the reason.

                            If this field is set to IfPossible or Enabled, MountPropagation must be set to
                            None (or be unspecified, which defaults to None).

                            If this field is not specified, it is treated as an equivalent of Disabled.
                          type: string
                        subPath:
                          description: |-
                            Path within the volume from which the container's volume should be mounted.
                            Defaults to "" (volume's root).
                          type: string
                        subPathExpr:
                          description: |-
                            Expanded path within the volume from which the container's volume should be mounted.
                            Behaves similarly to SubPath but environment variable references $(VAR_NAME) are expanded using the container's environment.
                            Defaults to "" (volume's root).
                            SubPathExpr and SubPath are mutually exclusive.
                          type: string
                      required:
                      - mountPath
                      - name
                      type: object
                    type: array
                  additionalVolumes:
                    description: AdditionalVolumes are a pod's volumes.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  chartsImageVectorOverwrite:
                    type: string
                  componentImageVectorOverwrite:
                    type: string
                  enableHealthProbes:
                    type: boolean
                  env:
                    items:
                      description: EnvVar represents an environment variable present
                        in a Container.
                      properties:
                        name:
                          description: |-
                            Name of the environment variable.
                            May consist of any printable ASCII characters except '='.
                          type: string
                        value:
                          description: |-
                            Variable references $(VAR_NAME) are expanded
                            using the previously defined environment variables in the container and
                            any service environment variables. If a variable cannot be resolved,
                            the reference in the input string will be unchanged. Double $$ are reduced
                            to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                            "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                            Escaped references will never be expanded, regardless of whether the variable
                            exists or not.
                            Defaults to "".
                          type: string
                        valueFrom:
                          description: Source for the environment variable's value.
                            Cannot be used if value is not empty.
                          properties:
                            configMapKeyRef:
                              description: Selects a key of a ConfigMap.
                              properties:
                                key:
                                  description: |-
                                    The key to select from the ConfigMap's Data field.
                                    Keys in the BinaryData field are not currently propagated to container env vars.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the ConfigMap or its
                                    key must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                            fieldRef:
                              description: |-
                                Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                              properties:
                                apiVersion:
                                  description: Version of the schema the FieldPath
                                    is written in terms of, defaults to "v1".
                                  type: string
                                fieldPath:
                                  description: Path of the field to select in the
                                    specified API version.
                                  type: string
                              required:
                              - fieldPath
                              type: object
                              x-kubernetes-map-type: atomic
                            fileKeyRef:
                              description: |-
                                FileKeyRef selects a key of the env file.
                                Requires the EnvFiles feature gate to be enabled.
                              properties:
                                key:
                                  description: |-
                                    The key within the env file. An invalid key will prevent the pod from starting.
                                    The keys defined within a source may consist of any printable ASCII characters except '='.
                                    During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                  type: string
                                optional:
                                  default: false
                                  description: |-
                                    Specify whether the file or its key must be defined. If the file or key
                                    does not exist, then the env var is not published.
                                    If optional is set to true and the specified key does not exist,
                                    the environment variable will not be set in the Pod's containers.

                                    If optional is set to false and the specified key does not exist,
                                    an error will be returned during Pod creation.
                                  type: boolean
                                path:
                                  description: |-
                                    The path within the volume from which to select the file.
                                    Must be relative and may not contain the '..' path or start with '..'.
                                  type: string
                                volumeName:
                                  description: The name of the volume mount containing
                                    the env file.
                                  type: string
                              required:
                              - key
                              - path
                              - volumeName
                              type: object
                              x-kubernetes-map-type: atomic
                            resourceFieldRef:
                              description: |-
                                Selects a resource of the container: only resources limits and requests
                                (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                              properties:
                                containerName:
                                  description: 'Container name: required for volumes,
                                    optional for env vars'
                                  type: string
                                divisor:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  description: Specifies the output format of the
                                    exposed resources, defaults to "1"
                                  pattern: ^[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                  x-kubernetes-int-or-string: true
                                resource:
                                  description: 'Required: resource to select'
                                  type: string
                              required:
                              - resource
                              type: object
                              x-kubernetes-map-type: atomic
                            secretKeyRef:
                              description: Selects a key of a secret in the pod's
                                namespace
                              properties:
                                key:
                                  description: The key of the secret to select from.  Must
                                    be a valid secret key.
                                  type: string
                                name:
                                  default: ""
                                  description: |-
                                    Name of the referent.
                                    This field is effectively required, but due to backwards compatibility is
                                    allowed to be empty. Instances of this type with an empty value here are
                                    almost certainly wrong.
                                    More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                  type: string
                                optional:
                                  description: Specify whether the Secret or its key
                                    must be defined
                                  type: boolean
                              required:
                              - key
                              type: object
                              x-kubernetes-map-type: atomic
                          type: object
                      required:
                      - name
                      type: object
                    maxItems: 128
                    type: array
                    x-kubernetes-validations:
                    - message: 'the gardenlet''s chart drops valueFrom: give a value'
                      rule: self.all(e, !has(e.valueFrom))
                  image:
                    description: GardenletImage is either Ref, or Repository and Tag.
                    properties:
                      pullPolicy:
                        description: PullPolicy describes a policy for if/when to
                          pull a container image
                        enum:
                        - Always
                        - IfNotPresent
                        - Never
                        type: string
                      ref:
                        type: string
                      repository:
                        type: string
                      tag:
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: give either ref, or repository and tag
                      rule: '!has(self.ref) || !has(self.repository) && !has(self.tag)'
                  imageVectorOverwrite:
                    type: string
                  podAnnotations:
                    additionalProperties:
                      type: string
                    type: object
                  podLabels:
                    additionalProperties:
                      type: string
                    type: object
                  replicaCount:
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  resources:
                    description: ResourceRequirements describes the compute resource
                      requirements.
                    properties:
                      claims:
                        description: |-
                          Claims lists the names of resources, defined in spec.resourceClaims,
                          that are used by this container.

                          This field depends on the
                          DynamicResourceAllocation feature gate.

                          This field is immutable. It can only be set for containers.
                        items:
                          description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                          properties:
                            name:
                              description: |-
                                Name must match the name of one entry in pod.spec.resourceClaims of
                                the Pod where this field is used. It makes that resource available
                                inside a container.
                              type: string
                            request:
                              description: |-
                                Request is the name chosen for a request in the referenced claim.
                                If empty, everything from the claim is made available, otherwise
                                only the result of this request.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Limits describes the maximum amount of compute resources allowed.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^[+-]?([0-9]{1,30}(\.[0-9]{0,30})?|\.[0-9]{1,30})([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                          x-kubernetes-int-or-string: true
                        description: |-
                          Requests describes the minimum amount of compute resources required.
                          If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                          otherwise to an implementation-defined value. Requests cannot exceed Limits.
                          More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                        type: object
                    type: object
                  revisionHistoryLimit:
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  serviceAccountName:
                    type: string
                  tolerations:
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          description: |-
                            Effect indicates the taint effect to match. Empty means match all taint effects.
                            When specified, allowed values are NoSchedule, PreferNoSchedule and NoExecute.
                          type: string
                        key:
                          description: |-
                            Key is the taint key that the toleration applies to. Empty means match all taint keys.
                            If the key is empty, operator must be Exists; this combination means to match all values and all keys.
                          type: string
                        operator:
                          description: |-
                            Operator represents a key's relationship to the value.
                            Valid operators are Exists, Equal, Lt, and Gt. Defaults to Equal.
                            Exists is equivalent to wildcard for value, so that a pod can
                            tolerate all taints of a particular category.
                            Lt and Gt perform numeric comparisons (requires feature gate TaintTolerationComparisonOperators).
                          type: string
                        tolerationSeconds:
                          description: |-
                            TolerationSeconds represents the period of time the toleration (which must be
                            of effect NoExecute, otherwise this field is ignored) tolerates the taint. By default,
                            it is not set, which means tolerate the taint forever (do not evict). Zero and
                            negative values will be treated as 0 (evict immediately) by the system.
                          format: int64
                          type: integer
                        value:
                          description: |-
                            Value is the taint value the toleration matches to.
                            If the operator is Exists, the value should be empty, otherwise just a regular string.
                          type: string
                      type: object
                    type: array
                type: object
              domain:
                description: Domain is the cluster's DNS domain. With it, the gardenlet
                  reaches its own API server at api.DOMAIN.
                maxLength: 253
                type: string
              garden:
                description: Garden defaults to the hub.
                properties:
                  kubeconfigSecretRef:
                    description: KubeconfigSecretRef holds the hub's way to it, by
                      default under kubeconfig. Without it, the hub is the garden.
                    properties:
                      key:
                        description: Key defaults to the usual one for its purpose,
                          or else to the only one that there is.
                        maxLength: 253
                        type: string
                      name:
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: Namespace defaults to that of the referring object.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  lifecycle:
                    description: Lifecycle makes the hub watch the heartbeats of all
                      the garden's gardenlets. Leave it out where gardener-controller-manager
                      does.
                    properties:
                      monitorPeriod:
                        description: MonitorPeriod is how long it may be silent until
                          GardenletReady turns Unknown. It defaults to 40s.
                        pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?h|[0-9]{1,7}(\.[0-9]{1,9})?m|[0-9]{1,9}(\.[0-9]{1,9})?(s|ms|us|µs|ns)){1,6})$
                        type: string
                        x-kubernetes-validations:
                        - message: it must be a duration of at least 3s
                          rule: duration(self) >= duration('3s')
                      shootMonitorPeriod:
                        description: ShootMonitorPeriod is how much longer until its
                          Shoots' conditions do too. It defaults to five times monitorPeriod.
                        pattern: ^(0|([0-9]{1,5}(\.[0-9]{1,9})?h|[0-9]{1,7}(\.[0-9]{1,9})?m|[0-9]{1,9}(\.[0-9]{1,9})?(s|ms|us|µs|ns)){1,6})$
                        type: string
                        x-kubernetes-validations:
                        - message: it must be a duration such as 200s
                          rule: duration(self) >= duration('0s')
                    type: object
                type: object
              gardenletKubeconfigSecretRef:
                description: GardenletKubeconfigSecretRef holds the gardenlet's own
                  kubeconfig for the garden, for the bootstrap mode None.
                properties:
                  key:
                    description: Key defaults to the usual one for its purpose, or
                      else to the only one that there is.
                    maxLength: 253
                    type: string
                  name:
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: Namespace defaults to that of the referring object.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
              handOver:
                description: HandOver leaves a ready gardenlet to Gardener's self-upgrade.
                  It needs an OCI chart.
                type: boolean
              mergeWithParent:
                description: MergeWithParent, if false in an overlay, drops the parent's
                  config.
                type: boolean
            type: object
          status:
            description: ConfigStatus is the status of a config that may name a chart.
            properties:
              chart:
                description: Chart is what the hub renders.
                properties:
                  archive:
                    description: Archive is the SHA-256 under which the hub keeps
                      its copy.
                    pattern: ^[0-9a-f]{64}$
                    type: string
                  digest:
                    description: Digest is that of the OCI manifest, or else of the
                      archive.
                    type: string
                  name:
                    type: string
                  version:
                    type: string
                required:
                - archive
                - digest
                - name
                - version
                type: object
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
              observedGeneration:
                format: int64
                type: integer
              refreshed:
                description: Refreshed is the value of the refresh annotation when
                  Chart was fetched.
                type: string
              sourceHash:
                description: SourceHash identifies the source that Chart came from.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
