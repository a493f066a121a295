apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "config.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{ include "collectable" . }}
immutable: true
data:
  config.yaml: {{ include "config" . | toJson }}
{{- if .Values.imageVectorOverwrite }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "images.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{ include "collectable" . }}
immutable: true
data:
  images_overwrite.yaml: {{ toJson .Values.imageVectorOverwrite }}
{{- end }}
{{- with .Values.selfUpgrade }}
{{- $config := include "config" $ | fromYaml }}
{{- $name := .name | default $config.seedConfig.metadata.name }}
{{- $_ := unset $config.seedConfig.metadata "name" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: gardenlet-selfupgrade-config
  namespace: {{ $.Release.Namespace }}
immutable: true
data:
  gardenlet.yaml: |
    apiVersion: seedmanagement.gardener.cloud/v1alpha1
    kind: Gardenlet
    metadata: {name: {{ quote $name }}, namespace: {{ .namespace | default "garden" }}}
    spec:
      config: {{ toJson $config }}
      deployment:
        replicaCount: {{ $.Values.replicaCount }}
        helm:
          ociRepository: {{ required "selfUpgrade needs deployment.helm.ociRepository" .deployment.helm.ociRepository | toJson }}
{{- end }}
