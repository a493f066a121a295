# Code generated from sigs.k8s.io/cluster-inventory-api v0.2.0 by "make generate". DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.20.0
  name: clusterprofiles.multicluster.x-k8s.io
spec:
  group: multicluster.x-k8s.io
  names:
    categories:
    - multicluster
    kind: ClusterProfile
    listKind: ClusterProfileList
    plural: clusterprofiles
    singular: clusterprofile
  scope: Namespaced
  versions:
  - deprecated: true
    deprecationWarning: multicluster.x-k8s.io/v1alpha1 ClusterProfile is deprecated;
      use multicluster.x-k8s.io/v1alpha2
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ClusterProfile represents a single cluster in a multi-cluster
          deployment.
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
            description: ClusterProfileSpec defines the desired state of ClusterProfile.
            properties:
              clusterManager:
                description: ClusterManager defines which cluster manager owns this
                  ClusterProfile resource
                properties:
                  name:
                    description: Name defines the name of the cluster manager
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: ClusterManager is immutable
                  rule: self == oldSelf
              displayName:
                description: DisplayName defines a human-readable name of the ClusterProfile
                type: string
            required:
            - clusterManager
            type: object
          status:
            description: ClusterProfileStatus defines the observed state of ClusterProfile.
            properties:
              accessProviders:
                description: |-
                  AccessProviders is a list of cluster access providers that can provide access
                  information for clusters.
                items:
                  description: |-
                    AccessProvider defines how to access the cluster.
                    It contains the name of the provider name and the cluster connection details.
                    The name is used to identify different access info types, such as "kubeconfig" or "oidc".
                    The Cluster field contains the actual cluster connection details, such as server address,
                    certificate authority data, and authentication information.
                  properties:
                    cluster:
                      description: Cluster contains information about how to communicate
                        with a kubernetes cluster
                      properties:
                        certificate-authority:
                          description: CertificateAuthority is the path to a cert
                            file for the certificate authority.
                          type: string
                        certificate-authority-data:
                          description: CertificateAuthorityData contains PEM-encoded
                            certificate authority certificates. Overrides CertificateAuthority
                          format: byte
                          type: string
                        disable-compression:
                          description: |-
                            DisableCompression allows client to opt-out of response compression for all requests to the server. This is useful
                            to speed up requests (specifically lists) when client-server network bandwidth is ample, by saving time on
                            compression (server-side) and decompression (client-side): https://github.com/kubernetes/kubernetes/issues/112296.
                          type: boolean
                        extensions:
                          description: Extensions holds additional information. This
                            is useful for extenders so that reads and writes don't
                            clobber unknown fields
                          items:
                            description: NamedExtension relates nicknames to extension
                              information
                            properties:
                              extension:
                                description: Extension holds the extension information
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              name:
                                description: Name is the nickname for this Extension
                                type: string
                            required:
                            - extension
                            - name
                            type: object
                          type: array
                        insecure-skip-tls-verify:
                          description: InsecureSkipTLSVerify skips the validity check
                            for the server's certificate. This will make your HTTPS
                            connections insecure.
                          type: boolean
                        proxy-url:
                          description: |-
                            ProxyURL is the URL to the proxy to be used for all requests made by this
                            client. URLs with "http", "https", and "socks5" schemes are supported.  If
                            this configuration is not provided or the empty string, the client
                            attempts to construct a proxy configuration from http_proxy and
                            https_proxy environment variables. If these environment variables are not
                            set, the client does not attempt to proxy requests.

                            socks5 proxying does not currently support spdy streaming endpoints (exec,
                            attach, port forward).
                          type: string
                        server:
                          description: Server is the address of the kubernetes cluster
                            (https://hostname:port).
                          type: string
                        tls-server-name:
                          description: TLSServerName is used to check server certificate.
                            If TLSServerName is empty, the hostname used to contact
                            the server is used.
                          type: string
                      required:
                      - server
                      type: object
                    name:
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              conditions:
                description: Conditions contains the different condition statuses
                  for this cluster.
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
              credentialProviders:
                description: |-
                  CredentialProviders is a list of cluster access providers that can provide access
                  information for clusters.
                  Deprecated: Use AccessProviders instead. This field is kept for v1alpha1 compatibility.
                items:
                  description: |-
                    AccessProvider defines how to access the cluster.
                    It contains the name of the provider name and the cluster connection details.
                    The name is used to identify different access info types, such as "kubeconfig" or "oidc".
                    The Cluster field contains the actual cluster connection details, such as server address,
                    certificate authority data, and authentication information.
                  properties:
                    cluster:
                      description: Cluster contains information about how to communicate
                        with a kubernetes cluster
                      properties:
                        certificate-authority:
                          description: CertificateAuthority is the path to a cert
                            file for the certificate authority.
                          type: string
                        certificate-authority-data:
                          description: CertificateAuthorityData contains PEM-encoded
                            certificate authority certificates. Overrides CertificateAuthority
                          format: byte
                          type: string
                        disable-compression:
                          description: |-
                            DisableCompression allows client to opt-out of response compression for all requests to the server. This is useful
                            to speed up requests (specifically lists) when client-server network bandwidth is ample, by saving time on
                            compression (server-side) and decompression (client-side): https://github.com/kubernetes/kubernetes/issues/112296.
                          type: boolean
                        extensions:
                          description: Extensions holds additional information. This
                            is useful for extenders so that reads and writes don't
                            clobber unknown fields
                          items:
                            description: NamedExtension relates nicknames to extension
                              information
                            properties:
                              extension:
                                description: Extension holds the extension information
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              name:
                                description: Name is the nickname for this Extension
                                type: string
                            required:
                            - extension
                            - name
                            type: object
                          type: array
                        insecure-skip-tls-verify:
                          description: InsecureSkipTLSVerify skips the validity check
                            for the server's certificate. This will make your HTTPS
                            connections insecure.
                          type: boolean
                        proxy-url:
                          description: |-
                            ProxyURL is the URL to the proxy to be used for all requests made by this
                            client. URLs with "http", "https", and "socks5" schemes are supported.  If
                            this configuration is not provided or the empty string, the client
                            attempts to construct a proxy configuration from http_proxy and
                            https_proxy environment variables. If these environment variables are not
                            set, the client does not attempt to proxy requests.

                            socks5 proxying does not currently support spdy streaming endpoints (exec,
                            attach, port forward).
                          type: string
                        server:
                          description: Server is the address of the kubernetes cluster
                            (https://hostname:port).
                          type: string
                        tls-server-name:
                          description: TLSServerName is used to check server certificate.
                            If TLSServerName is empty, the hostname used to contact
                            the server is used.
                          type: string
                      required:
                      - server
                      type: object
                    name:
                      type: string
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              properties:
                description: |-
                  Properties defines cluster characteristics through a list of Property objects.
                  Each Property can be one of:
                  1. A ClusterProperty resource (as defined in KEP-2149)
                  2. Custom information from cluster manager implementations
                  Property names support both:
                  - Standard names from ClusterProperty resources
                  - Custom names defined by cluster managers
                items:
                  description: |-
                    Property defines the data structure to represent a property of a cluster.
                    It contains a name/value pair and the last observed time of the property on the cluster.
                    This property can store various configurable details and metrics of a cluster,
                    which may include information such as the entry point of the cluster, types of nodes, location,
                    etc. according to KEP 4322.
                  properties:
                    lastObservedTime:
                      description: |-
                        LastObservedTime is the last time the property was observed on the corresponding cluster.
                        The value is the timestamp when the property was observed not the time when the property
                        was updated in the cluster-profile.
                      format: date-time
                      pattern: ^[1-8][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    name:
                      description: |-
                        Name is the name of a property resource on cluster. It's a well-known
                        or customized name to identify the property.
                      maxLength: 253
                      minLength: 1
                      type: string
                    value:
                      description: Value is a property-dependent string
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              version:
                description: Version defines the version information of the cluster.
                properties:
                  kubernetes:
                    description: Kubernetes is the kubernetes version of the cluster.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .spec.displayName
      name: Display Name
      type: string
    - jsonPath: .spec.clusterManager.name
      name: Manager
      type: string
    - jsonPath: .status.version.kubernetes
      name: Version
      type: string
    - jsonPath: .status.conditions[?(@.type=="ControlPlaneHealthy")].status
      name: Healthy
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: ClusterProfile represents a single cluster in a multi-cluster
          deployment.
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
            description: ClusterProfileSpec defines the desired state of ClusterProfile.
            properties:
              clusterManager:
                description: ClusterManager defines which cluster manager owns this
                  ClusterProfile resource
                properties:
                  name:
                    description: |-
                      Name defines the name of the cluster manager.
                      It must be a valid Kubernetes label value.
                    maxLength: 63
                    minLength: 1
                    type: string
                    x-kubernetes-validations:
                    - message: must be a valid Kubernetes label value
                      rule: '!format.labelValue().validate(self).hasValue()'
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: ClusterManager is immutable
                  rule: self == oldSelf
              displayName:
                description: DisplayName defines a human-readable name of the ClusterProfile
                type: string
            required:
            - clusterManager
            type: object
          status:
            description: ClusterProfileStatus defines the observed state of ClusterProfile.
            properties:
              accessProviders:
                description: |-
                  AccessProviders is a list of cluster access providers that can provide access
                  information for clusters.
                items:
                  description: AccessProvider describes one way a consumer can connect
                    to the cluster.
                  properties:
                    cluster:
                      description: |-
                        Cluster contains the cluster connection details, such as the server
                        address and certificate authority data.
                      properties:
                        certificate-authority-data:
                          description: |-
                            CertificateAuthorityData contains PEM-encoded CA certificate bytes.
                            In YAML or JSON, these bytes must be base64-encoded.
                          format: byte
                          type: string
                        disable-compression:
                          description: |-
                            DisableCompression disables response compression for requests to the
                            cluster. This can reduce CPU usage when network bandwidth is sufficient.
                          type: boolean
                        extensions:
                          description: |-
                            Extensions contains provider-specific cluster configuration. For example,
                            an extension named "client.authentication.k8s.io/exec" supplies
                            configuration to an exec credential plugin.
                          items:
                            description: NamedExtension associates a name with provider-specific
                              configuration.
                            properties:
                              extension:
                                description: Extension contains the provider-specific
                                  configuration.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              name:
                                description: |-
                                  Name identifies the extension, for example,
                                  "client.authentication.k8s.io/exec".
                                maxLength: 253
                                minLength: 1
                                type: string
                            required:
                            - extension
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        insecure-skip-tls-verify:
                          description: |-
                            InsecureSkipTLSVerify disables server certificate verification.
                            Enabling this field makes HTTPS connections insecure.
                          type: boolean
                        proxy-url:
                          description: |-
                            ProxyURL is the proxy URL used for requests to the cluster. Supported
                            schemes are "http", "https", and "socks5". If empty, the ClusterProfile
                            does not specify a proxy.

                            SOCKS5 proxying does not support SPDY streaming endpoints such as exec,
                            attach, and port-forward.
                          maxLength: 2048
                          type: string
                          x-kubernetes-validations:
                          - message: proxy-url must be a valid URL with scheme http,
                              https, or socks5 and a host
                            rule: self == '' || (isURL(self) && url(self).getScheme()
                              in ['http', 'https', 'socks5'] && url(self).getHost()
                              != '')
                        server:
                          description: |-
                            Server is the URL of the Kubernetes API server, for example,
                            "https://api.example.com:6443".
                          maxLength: 2048
                          type: string
                          x-kubernetes-validations:
                          - message: server must be a valid absolute URL with a host
                            rule: isURL(self) && url(self).getHost() != ''
                        tls-server-name:
                          description: |-
                            TLSServerName is the server name used to verify the server certificate.
                            If empty, the hostname in Server is used.
                          maxLength: 253
                          type: string
                      required:
                      - server
                      type: object
                    name:
                      description: Name matches one of the consumer's configured access
                        provider names.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - cluster
                  - name
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              conditions:
                description: Conditions contains the different condition statuses
                  for this cluster.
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
              properties:
                description: |-
                  Properties defines cluster characteristics through a list of Property objects.
                  Each Property can be one of:
                  1. A ClusterProperty resource (as defined in KEP-2149)
                  2. Custom information from cluster manager implementations
                  Property names support both:
                  - Standard names from ClusterProperty resources
                  - Custom names defined by cluster managers
                items:
                  description: |-
                    Property defines the data structure to represent a property of a cluster.
                    It contains a name/value pair and the last observed time of the property on the cluster.
                    This property can store various configurable details and metrics of a cluster,
                    which may include information such as the entry point of the cluster, types of nodes, location,
                    etc. according to KEP 4322.
                  properties:
                    lastObservedTime:
                      description: |-
                        LastObservedTime is the last time the property was observed on the corresponding cluster.
                        The value is the timestamp when the property was observed not the time when the property
                        was updated in the cluster-profile.
                      format: date-time
                      pattern: ^[1-8][0-9]{3}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]{1,9})?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$
                      type: string
                    name:
                      description: |-
                        Name is the name of a property resource on cluster. It's a well-known
                        or customized name to identify the property.
                      maxLength: 253
                      minLength: 1
                      type: string
                    value:
                      description: Value is a property-dependent string
                      maxLength: 1024
                      minLength: 1
                      type: string
                  required:
                  - name
                  - value
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              version:
                description: Version defines the version information of the cluster.
                properties:
                  kubernetes:
                    description: Kubernetes is the kubernetes version of the cluster.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: false
    subresources:
      status: {}
