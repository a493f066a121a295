{{/* The objects in files/, as a JSON list. They are what the espalier command embeds. */}}
{{- define "espalier.objects" -}}
{{- $objects := list -}}
{{- range $path, $_ := .Files.Glob "files/*/*.yaml" -}}
  {{- range splitList "\n---\n" ($.Files.Get $path) -}}
    {{- $object := fromYaml . -}}
    {{- if $object.Error }}{{ fail (printf "%s: %s" $path $object.Error) }}{{ end -}}
    {{- if $object -}}
      {{- $_ := set $object.metadata "labels" (merge (dict "fleet.espalier.dev/installed" $.Chart.Name) (default dict $object.metadata.labels)) -}}
      {{- /* Deleting one of these would delete workloads, or let another deletion do so. */ -}}
      {{- if has $object.kind (list "CustomResourceDefinition" "Namespace" "ValidatingAdmissionPolicy" "ValidatingAdmissionPolicyBinding") -}}
        {{- $_ := set $object.metadata "annotations" (merge (dict "helm.sh/resource-policy" "keep") (default dict $object.metadata.annotations)) -}}
      {{- end -}}
      {{- if eq $object.kind "Deployment" }}{{ include "espalier.pod" (list $object $.Values) }}{{ end -}}
      {{- $objects = append $objects $object -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if not $objects }}{{ fail "the links in files/ lead nowhere: use the chart inside a checkout, or as \"helm package\" packs it" }}{{ end -}}
{{- toJson $objects -}}
{{- end -}}

{{/* Puts the values into a Deployment. */}}
{{- define "espalier.pod" -}}
{{- $deployment := index . 0 }}{{ $values := index . 1 -}}
{{- $pod := $deployment.spec.template.spec }}{{ $container := first $pod.containers -}}
{{- $_ := set $deployment.spec "replicas" (int $values.replicas) -}}
{{- $_ := set $container "image" (required "set image: none is published, and \"make push REGISTRY=HOST/PATH\" in a checkout builds one" $values.image) -}}
{{- with $values.args }}{{ $_ := set $container "args" (concat (default list $container.args) .) }}{{ end -}}
{{- $port := 0 -}}
{{- range $container.args }}{{ if hasPrefix "--metrics-listen=" . }}{{ $port = regexFind "[0-9]+$" . | atoi }}{{ end }}{{ end -}}
{{- if $port -}}
  {{- $_ := set $container "ports" (append (default list $container.ports) (dict "name" "metrics" "containerPort" $port)) -}}
  {{- $_ := set $deployment.spec.template.metadata "annotations" (dict "prometheus.io/scrape" "true" "prometheus.io/scheme" "https" "prometheus.io/port" (toString $port)) -}}
{{- end -}}
{{- with $values.resources }}{{ $_ := set $container "resources" . }}{{ end -}}
{{- range $field := list "imagePullSecrets" "nodeSelector" "priorityClassName" "tolerations" -}}
  {{- with get $values $field }}{{ $_ := set $pod $field . }}{{ end -}}
{{- end -}}
{{- end -}}
