# Code generated from pkg/apis by "make generate". DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: sharedcontents.fleet.espalier.dev
spec:
  group: fleet.espalier.dev
  names:
    kind: SharedContent
    listKind: SharedContentList
    plural: sharedcontents
    singular: sharedcontent
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.open-cluster-management\.io/addon-name
      name: Add-on
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          SharedContent holds manifests that the works of many clusters refer to. Only the hub writes it.
          An agent may get one by its name, which it learns from its own works, and may not list or watch any.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          data:
            description: Data is manifests as JSON, one to a line, compressed with
              gzip. A very large manifest goes on in further SharedContents.
            format: byte
            maxLength: 1400000
            type: string
            x-kubernetes-validations:
            - message: content is immutable
              rule: self == oldSelf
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
        required:
        - data
        type: object
    served: true
    storage: true
    subresources: {}
