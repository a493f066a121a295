{{- $garden := .Values.config.gardenClientConnection }}
{{- with $garden.bootstrapKubeconfig }}
{{- if not .secretRef }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ .name }}
  namespace: {{ .namespace }}
data:
  kubeconfig: {{ required "bootstrapKubeconfig needs a secretRef or a kubeconfig" .kubeconfig | b64enc }}
{{- end }}
{{- end }}
{{- if $garden.kubeconfig }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "kubeconfig.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{ include "collectable" . }}
immutable: true
data:
  kubeconfig: {{ b64enc $garden.kubeconfig }}
{{- end }}
