{{- range $object := include "espalier.objects" . | fromJsonArray }}
  {{- if and $.Values.hostNetwork (eq $object.kind "Namespace") (eq $object.metadata.name "open-cluster-management-agent") }}
    {{- $_ := set $object.metadata.labels "pod-security.kubernetes.io/enforce" "privileged" }}
  {{- end }}
  {{- if eq $object.kind "Deployment" }}
    {{- $pod := $object.spec.template.spec }}
    {{- if $.Values.hostNetwork }}
      {{- $_ := merge $pod (dict "hostNetwork" true "dnsPolicy" "Default") }}
      {{- range list "node.kubernetes.io/not-ready" "node.kubernetes.io/network-unavailable" "node.cloudprovider.kubernetes.io/uninitialized" "node-role.kubernetes.io/control-plane" "node.cilium.io/agent-not-ready" }}
        {{- $_ := set $pod "tolerations" (append (default list $pod.tolerations) (dict "key" . "operator" "Exists")) }}
      {{- end }}
    {{- end }}
    {{- with $.Values.clusterAPIServer }}
      {{- $server := urlParse . }}
      {{- $port := regexFind ":[0-9]+$" $server.host | trimPrefix ":" | default "443" }}
      {{- $container := first $pod.containers }}
      {{- $_ := set $container "env" (concat $container.env (list (dict "name" "KUBERNETES_SERVICE_HOST" "value" $server.hostname) (dict "name" "KUBERNETES_SERVICE_PORT" "value" $port))) }}
    {{- end }}
  {{- end }}
---
{{ toYaml $object }}
{{- end }}
