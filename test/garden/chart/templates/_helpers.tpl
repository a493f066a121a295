{{/* The configuration as the program reads it: with references and paths where the values have credentials. */}}
{{- define "config" -}}
{{- $config := merge (dict "apiVersion" "gardenlet.config.gardener.cloud/v1alpha1" "kind" "GardenletConfiguration") (deepCopy .Values.config) -}}
{{- $garden := $config.gardenClientConnection -}}
{{- with $garden.bootstrapKubeconfig -}}
{{- $_ := set $garden "bootstrapKubeconfig" (pick (.secretRef | default .) "name" "namespace") -}}
{{- end -}}
{{- if $garden.kubeconfig -}}
{{- $_ := set $garden "kubeconfig" "/etc/gardenlet/kubeconfig-garden/kubeconfig" -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{- define "hash" -}}
{{ sha256sum . | trunc 8 }}
{{- end -}}

{{- define "config.name" -}}
gardenlet-configmap-{{ include "hash" (include "config" .) }}
{{- end -}}

{{- define "images.name" -}}
gardenlet-imagevector-overwrite-{{ include "hash" .Values.imageVectorOverwrite }}
{{- end -}}

{{- define "kubeconfig.name" -}}
gardenlet-kubeconfig-garden-{{ include "hash" .Values.config.gardenClientConnection.kubeconfig }}
{{- end -}}

{{- define "collectable" -}}
{resources.gardener.cloud/garbage-collectable-reference: "true"}
{{- end -}}

{{- define "image" -}}
{{- .ref | default (printf "%s%s%s" .repository (ternary "@" ":" (hasPrefix "sha256:" .tag)) .tag) -}}
{{- end -}}
