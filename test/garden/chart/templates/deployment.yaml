{{- $selector := dict "app" "gardener" "role" "gardenlet" }}
{{- $ownKubeconfig := .Values.config.gardenClientConnection.kubeconfig }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: gardenlet
  namespace: {{ .Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gardenlet
  namespace: {{ .Release.Namespace }}
  labels: {{ toJson $selector }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      labels: {{ merge (dict) $selector .Values.podLabels | toJson }}
      {{- with .Values.podAnnotations }}
      annotations: {{ toJson . }}
      {{- end }}
    spec:
      serviceAccountName: gardenlet
      containers:
        - name: gardenlet
          image: {{ include "image" .Values.image | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [--config=/etc/gardenlet/config/config.yaml]
          env:
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            {{- if .Values.imageVectorOverwrite }}
            - {name: IMAGEVECTOR_OVERWRITE, value: /imagevector_overwrite/images_overwrite.yaml}
            {{- end }}
            {{- range .Values.env }}
            - {{ pick . "name" "value" | toJson }}
            {{- end }}
          volumeMounts:
            {{- if $ownKubeconfig }}
            - {name: gardenlet-kubeconfig-garden, mountPath: /etc/gardenlet/kubeconfig-garden}
            {{- end }}
            {{- if .Values.imageVectorOverwrite }}
            - {name: gardenlet-imagevector-overwrite, mountPath: /imagevector_overwrite}
            {{- end }}
            - {name: gardenlet-config, mountPath: /etc/gardenlet/config}
      volumes:
        {{- if $ownKubeconfig }}
        - name: gardenlet-kubeconfig-garden
          secret:
            secretName: {{ include "kubeconfig.name" . }}
        {{- end }}
        {{- if .Values.imageVectorOverwrite }}
        - name: gardenlet-imagevector-overwrite
          configMap:
            name: {{ include "images.name" . }}
        {{- end }}
        - name: gardenlet-config
          configMap:
            name: {{ include "config.name" . }}
