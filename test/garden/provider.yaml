# The provider "local", which Gardener's admission must know before it takes a Seed or a Shoot of that type.
apiVersion: core.gardener.cloud/v1beta1
kind: ControllerRegistration
metadata: {name: local}
spec:
  resources:
    - {kind: BackupBucket, type: local}
    - {kind: BackupEntry, type: local}
    - {kind: ControlPlane, type: local}
    - {kind: DNSRecord, type: local}
    - {kind: Infrastructure, type: local}
    - {kind: Network, type: local}
    - {kind: OperatingSystemConfig, type: local}
    - {kind: Worker, type: local}
---
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata: {name: local}
spec:
  type: local
  regions: [{name: local}]
  kubernetes: {versions: [{version: 1.34.3}]}
  machineTypes: [{name: local, cpu: "2", gpu: "0", memory: 8Gi, architecture: amd64}]
  machineImages: [{name: local, versions: [{version: 1.0.0, architectures: [amd64], cri: [{name: containerd}]}]}]
---
apiVersion: security.gardener.cloud/v1alpha1
kind: CredentialsBinding
metadata: {namespace: garden, name: local}
provider: {type: local}
credentialsRef: {apiVersion: v1, kind: Secret, namespace: garden, name: local}
---
# A Shoot can be deleted only in a Project's namespace.
apiVersion: v1
kind: Namespace
metadata:
  name: garden
  labels: {gardener.cloud/role: project, project.gardener.cloud/name: garden}
---
apiVersion: core.gardener.cloud/v1beta1
kind: Project
metadata: {name: garden}
spec: {namespace: garden}
