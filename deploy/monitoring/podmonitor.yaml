# For the Prometheus Operator. Apply it on the hub, and on each cluster whose agent has --metrics-listen.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: espalier
spec:
  namespaceSelector: {any: true}
  selector:
    matchExpressions:
      - {key: app.kubernetes.io/name, operator: In, values: [espalier-hub, espalier-agent]}
  podMetricsEndpoints:
    - port: metrics
      scheme: https
      tlsConfig: {insecureSkipVerify: true}
      # A Secret in this namespace, with the token of an account that may get /metrics.
      authorization:
        credentials: {name: espalier-metrics-token, key: token}
