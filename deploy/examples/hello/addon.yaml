# The smallest useful add-on. Apply it to the hub, then:
#   espalier addon enable hello CLUSTER
apiVersion: addon.open-cluster-management.io/v1beta1
kind: AddOnTemplate
metadata:
  name: hello-v1
spec:
  addonName: hello
  agentSpec:
    workload:
      manifests:
        - apiVersion: v1
          kind: Namespace
          metadata:
            name: hello
        - apiVersion: v1
          kind: ConfigMap
          metadata:
            name: greeting
            namespace: hello
          data:
            index.html: "Hello from {{CLUSTER_NAME}}"
        - apiVersion: apps/v1
          kind: Deployment
          metadata:
            name: hello
            namespace: hello
          spec:
            replicas: 1
            selector:
              matchLabels: {app: hello}
            template:
              metadata:
                labels: {app: hello}
              spec:
                containers:
                  - name: web
                    image: docker.io/library/busybox:1.37
                    command: [httpd, -f, -p, "8080", -h, /www]
                    volumeMounts:
                      - {name: greeting, mountPath: /www}
                volumes:
                  - name: greeting
                    configMap: {name: greeting}
---
apiVersion: addon.open-cluster-management.io/v1beta1
kind: ClusterManagementAddOn
metadata:
  name: hello
spec:
  defaultConfigs:
    - {group: addon.open-cluster-management.io, resource: addontemplates, name: hello-v1}
