replicaCount: 2
image:
  repository: registry.example/gardenlet
  tag: latest
  pullPolicy: IfNotPresent
podAnnotations: {}
podLabels: {}
env: []
config:
  gardenClientConnection: {}
