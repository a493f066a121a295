# Recorded from the programs of commit 9b28a6e by test/upgrade. Do not edit. The keys are a discarded lab's.
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata:
  annotations:
    fleet.espalier.dev/agent-proof: rR9Vk8i6ZCIzxkVe3jRuJASmvapsInIPayrOCf0UO7Z01OkgWIZK383xXGWHBSZYLEiy4mNIh1Mbb/TNDcljDm4CiwUnn9Nfhkg4jPLD6WymZEB5LXzQH6fP5je3hba6
  creationTimestamp: "2026-12-29T20:09:58Z"
  labels:
    open-cluster-management.io/cluster-name: edge-1
  name: edge-1-175f8224f94acc63
  resourceVersion: "314"
  uid: 062f8dc1-069e-4128-9cbc-d525e8e54a69
spec:
  extra:
    authentication.kubernetes.io/credential-id:
    - JTI=1c3ebe9e-c377-47ac-b39c-94a4cd3240d0
  groups:
  - system:serviceaccounts
  - system:serviceaccounts:open-cluster-management
  - system:authenticated
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlJQmR6Q0NBUndDQVFBd2dia3haakFzQmdOVkJBb1RKWE41YzNSbGJUcHZjR1Z1TFdOc2RYTjBaWEl0YldGdQpZV2RsYldWdWREcGxaR2RsTFRFd05nWURWUVFLRXk5emVYTjBaVzA2YjNCbGJpMWpiSFZ6ZEdWeUxXMWhibUZuClpXMWxiblE2YldGdVlXZGxaQzFqYkhWemRHVnljekZQTUUwR0ExVUVBeE5HYzNsemRHVnRPbTl3Wlc0dFkyeDEKYzNSbGNpMXRZVzVoWjJWdFpXNTBPbVZrWjJVdE1UbzROalkzTm1ZM05XSXdZbVZoTVdKaU9UTXdORFJtTURWaApaR1ZrTlRObVpqQlpNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQTBJQUJDYkZTeUo4VEZkcCtORVR0Vmg3CnVEbDVydDlLQ3BVbkMrQlhsYVJ3K2licEJMUHhBY2pRcHhPUC9IS3grOTBnUG5NL0VXSGRST2gyQWNRL05HcngKdUVPZ0FEQUtCZ2dxaGtqT1BRUURBZ05KQURCR0FpRUFrNFdUSXBFdUR3dXJhNGhYT0FFYW9MWElHZnJ0dkN5UwpjUGJzWWlRUFZHSUNJUUM4NURXWlR2ZXRzRUVuZ1NiMFZvZ0l4K0ZqeW1kbERKWXNGTXZmNlpYemdRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
  signerName: kubernetes.io/kube-apiserver-client
  uid: 550e037c-bcbb-412a-80e2-95d5d65e81cf
  usages:
  - digital signature
  - key encipherment
  - client auth
  username: system:serviceaccount:open-cluster-management:agent-registration-bootstrap-x6au3cr2
status: {}
---
apiVersion: v1
data:
  identity.seed: ZAGv+sRzhRvvqaP+GhHfokzDpVSLV0N23pbygerD8b4=
  pending.key: LS0tLS1CRUdJTiBFQyBQUklWQVRFIEtFWS0tLS0tCk1IY0NBUUVFSUFQdzMvSXhrNk9pSXJDcFQvT0RBeVRMdWVSNTI2YnlKRmZwYWtpbzNBbjhvQW9HQ0NxR1NNNDkKQXdFSG9VUURRZ0FFSnNWTElueE1WMm40MFJPMVdIdTRPWG11MzBvS2xTY0w0RmVWcEhENkp1a0VzL0VCeU5DbgpFNC84Y3JINzNTQStjejhSWWQxRTZIWUJ4RDgwYXZHNFF3PT0KLS0tLS1FTkQgRUMgUFJJVkFURSBLRVktLS0tLQo=
kind: Secret
metadata:
  creationTimestamp: "2026-12-29T20:09:58Z"
  name: espalier-agent-identity
  namespace: open-cluster-management-agent
  resourceVersion: "241"
  uid: b2687b79-786c-46f7-80bb-63bc5fd4a5d4
type: Opaque
