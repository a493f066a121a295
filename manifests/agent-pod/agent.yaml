apiVersion: apps/v1
kind: Deployment
metadata:
  name: espalier-agent
  namespace: open-cluster-management-agent
spec:
  # An old pod goes only when a new one has stayed ready, so a bad image stops nothing.
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: espalier-agent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: espalier-agent}
    spec:
      serviceAccountName: espalier-agent
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: espalier-agent}
      containers:
        - name: agent
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          # Commands, so that it needs no port, on the host's network either.
          startupProbe:
            exec: {command: [/usr/local/bin/espalier-agent, ready]}
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 60
          readinessProbe:
            exec: {command: [/usr/local/bin/espalier-agent, ready]}
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            requests: {cpu: 10m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
