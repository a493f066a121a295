{{- $service := dict "namespace" "open-cluster-management-hub" "name" "espalier-hub" "port" 9443 }}
{{- $converted := list "clustermanagementaddons.addon.open-cluster-management.io" "managedclusteraddons.addon.open-cluster-management.io" }}
{{- range $object := include "espalier.objects" . | fromJsonArray }}
  {{- /* The hub fills in each caBundle. */}}
  {{- range $object.webhooks }}
    {{- $_ := set . "clientConfig" (dict "service" (merge (dict "path" "/admit") $service)) }}
  {{- end }}
  {{- if has $object.metadata.name $converted }}
    {{- $webhook := dict "conversionReviewVersions" (list "v1") "clientConfig" (dict "service" (merge (dict "path" "/convert") $service)) }}
    {{- $_ := set $object.spec "conversion" (dict "strategy" "Webhook" "webhook" $webhook) }}
  {{- end }}
---
{{ toYaml $object }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: espalier-hub
  namespace: open-cluster-management
data:
  agent-image: {{ quote .Values.agentImage }}
