# Code generated from pkg/apis by "make generate". DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: addonpackages.fleet.espalier.dev
spec:
  group: fleet.espalier.dev
  names:
    kind: AddOnPackage
    listKind: AddOnPackageList
    plural: addonpackages
    singular: addonpackage
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.chart.name
      name: Chart
      type: string
    - jsonPath: .status.chart.version
      name: Version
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
          AddOnPackage is a Helm chart or a Carvel package with its values. It is a config of an add-on. One in a
          cluster's namespace that is named after the add-on is an overlay: it is laid over the fleet's for that cluster.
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
            description: AddOnPackageSpec has one of helm, carvelApp and carvelPackage.
              An overlay needs none.
            properties:
              carvelApp:
                description: CarvelApp is the spec of a kapp-controller App. Its steps
                  are passed on as they are.
                properties:
                  deploy:
                    description: Deploy defaults to one kapp step.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  fetch:
                    description: Fetch may be left out only in an overlay.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  serviceAccountName:
                    description: ServiceAccountName is the account that kapp-controller
                      deploys with. If it is left out, one is made with all rights.
                    type: string
                  syncPeriod:
                    description: SyncPeriod is how often kapp-controller deploys again.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  template:
                    description: Template defaults to one ytt step. The first ytt,
                      helmTemplate or cue step gets the values.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              carvelPackage:
                description: CarvelPackage is a Package that the cluster has from
                  a PackageRepository.
                properties:
                  refName:
                    description: RefName may be left out only in an overlay.
                    type: string
                  serviceAccountName:
                    description: ServiceAccountName is the account that kapp-controller
                      deploys with. If it is left out, one is made with all rights.
                    type: string
                  syncPeriod:
                    description: SyncPeriod is how often kapp-controller deploys again.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  version:
                    description: Version is exact or a constraint. It may be left
                      out only in an overlay.
                    type: string
                type: object
              executor:
                description: |-
                  Executor is the service account on each cluster whose rights bound what the package may write there.
                  Only an author who may administer the clusters can leave it out.
                properties:
                  name:
                    description: Name is that of the service account.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  namespace:
                    description: Namespace is that of the service account.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                - namespace
                type: object
              helm:
                description: Helm is a chart that the hub renders for each cluster.
                properties:
                  apiVersions:
                    description: APIVersions are added to .Capabilities.APIVersions,
                      as GROUP/VERSION or GROUP/VERSION/KIND.
                    items:
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: set
                  chart:
                    description: Chart may be left out only in an overlay.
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
                            description: Namespace defaults to that of the referring
                              object.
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
                            description: CASecretRef holds further trusted CAs, by
                              default under ca.crt.
                            properties:
                              key:
                                description: Key defaults to the usual one for its
                                  purpose, or else to the only one that there is.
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
                            description: PlainHTTP speaks to the registry without
                              TLS.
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
                            description: Ref is oci://HOST/PATH with :TAG, @DIGEST
                              or both.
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
                            description: CASecretRef holds further trusted CAs, by
                              default under ca.crt.
                            properties:
                              key:
                                description: Key defaults to the usual one for its
                                  purpose, or else to the only one that there is.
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
                            description: PlainHTTP allows a login to be sent without
                              TLS, and an https index to name an http archive.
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
                            description: Version is exact or a range, and defaults
                              to the newest. It is resolved once.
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
                  deleteCRDs:
                    description: DeleteCRDs lets the chart's CRDs, and with them all
                      objects of their kinds, go with the add-on.
                    type: boolean
                  releaseName:
                    description: ReleaseName defaults to the add-on's name.
                    maxLength: 53
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                type: object
              installNamespace:
                description: InstallNamespace is made if it is missing, and stays
                  when the add-on goes.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              valuesFrom:
                description: 'ValuesFrom are merged in order: maps key by key, anything
                  else is replaced.'
                items:
                  description: ValuesSource is one layer of values.
                  properties:
                    inline:
                      description: Inline values may use the add-on's variables, such
                        as {{CLUSTER_NAME}}.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    providerRef:
                      description: ProviderReference names an object of any kind whose
                        status.secretRef names a values Secret in its namespace.
                      properties:
                        apiGroup:
                          maxLength: 253
                          minLength: 1
                          type: string
                        kind:
                          maxLength: 63
                          minLength: 1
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
                      - apiGroup
                      - kind
                      - name
                      type: object
                    secretRef:
                      description: SecretRef holds a values file, by default under
                        values.yaml.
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
                    targetPath:
                      description: TargetPath, such as auth.password, takes the Secret's
                        key as one text and puts it there.
                      maxLength: 200
                      pattern: ^[^.]+(\.[^.]+)*$
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: give exactly one of inline, secretRef and providerRef
                    rule: '[has(self.inline), has(self.secretRef), has(self.providerRef)].filter(set,
                      set).size() == 1'
                  - message: targetPath goes with secretRef
                    rule: '!has(self.targetPath) || has(self.secretRef)'
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - message: give only one of helm, carvelApp and carvelPackage
              rule: '[has(self.helm), has(self.carvelApp), has(self.carvelPackage)].filter(set,
                set).size() <= 1'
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
