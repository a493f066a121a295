apiVersion: v1
kind: ConfigMap
metadata:
  name: espalier-agent
  namespace: open-cluster-management-agent
data:
  cluster-name: {{ required "set clusterName: this cluster's name on the hub" .Values.clusterName | quote }}
{{- with .Values.token }}
{{- $hub := dict "server" (required "set hubAPIServer: the https://HOST:PORT of the hub's API server" $.Values.hubAPIServer) }}
{{- with $.Values.hubCAData }}{{ $_ := set $hub "certificate-authority-data" . }}{{ end }}
{{- with $.Values.proxyURL }}{{ $_ := set $hub "proxy-url" . }}{{ end }}
{{- $kubeconfig := dict "apiVersion" "v1" "kind" "Config" "current-context" "default-context"
  "clusters" (list (dict "name" "hub" "cluster" $hub))
  "contexts" (list (dict "name" "default-context" "context" (dict "cluster" "hub" "user" "default-auth")))
  "users" (list (dict "name" "default-auth" "user" (dict "token" .))) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: bootstrap-hub-kubeconfig
  namespace: open-cluster-management-agent
data:
  kubeconfig: {{ printf "%s\n" (toYaml $kubeconfig) | b64enc }}
{{- end }}
