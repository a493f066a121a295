apiVersion: v1
kind: Service
metadata:
  name: espalier-hub
  namespace: open-cluster-management-hub
spec:
  selector: {app.kubernetes.io/name: espalier-hub}
  ports:
    - {name: webhooks, port: 9443, protocol: TCP}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: espalier-hub
  namespace: open-cluster-management-hub
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: espalier-hub}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: espalier-hub
  namespace: open-cluster-management-hub
spec:
  # An old pod goes only when a new one has stayed ready, so a bad image stops nothing.
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: espalier-hub}
  template:
    metadata:
      labels: {app.kubernetes.io/name: espalier-hub}
    spec:
      serviceAccountName: espalier-hub
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: espalier-hub}
      containers:
        - name: hub
          args: ["--webhook-url=https://espalier-hub.open-cluster-management-hub.svc:9443", "--metrics-listen=:8080"]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          ports:
            - {name: webhooks, containerPort: 9443}
          readinessProbe:
            httpGet: {path: /readyz, port: webhooks, scheme: HTTPS}
            periodSeconds: 3
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /livez, port: webhooks, scheme: HTTPS}
            periodSeconds: 30
            timeoutSeconds: 5
          # Webhooks are served until the Service has stopped sending calls here.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
          # No limit: charts render in up to four child processes, each bounded at 512 MiB.
          resources:
            requests: {cpu: 50m, memory: 128Mi}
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
