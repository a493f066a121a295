# Recorded from the programs of commit 9b28a6e by test/upgrade. Do not edit. The keys are a discarded lab's.
apiVersion: v1
data:
  identity.seed: ZAGv+sRzhRvvqaP+GhHfokzDpVSLV0N23pbygerD8b4=
kind: Secret
metadata:
  creationTimestamp: "2026-12-29T20:09:58Z"
  name: espalier-agent-identity
  namespace: open-cluster-management-agent
  resourceVersion: "244"
  uid: b2687b79-786c-46f7-80bb-63bc5fd4a5d4
type: Opaque
---
apiVersion: v1
data:
  current.key: OGa85Xg50EQ6EajBBsNI3BVhQqAC7WiD9PixNzxtOmE=
  previous.key: eIkB0fZWoQ6BdLrqmj6dJl38OQIK0Fkh0fmzqKzfX1E=
kind: Secret
metadata:
  creationTimestamp: "2026-12-29T20:09:58Z"
  name: espalier-agent-sealing
  namespace: open-cluster-management-agent
  resourceVersion: "692"
  uid: af65202c-fd44-4438-b15e-6027c0f5c0a5
type: Opaque
---
apiVersion: v1
data:
  password: bU9IRXJCckdvSVZpNEFHM1JnY1c=
  token: ZnJvbS1hLXZhbHVlcy1zZWNyZXQ=
kind: Secret
metadata:
  creationTimestamp: "2026-12-29T20:10:08Z"
  labels:
    fleet.espalier.dev/delivered: "true"
  name: login
  namespace: shop
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-shop-deploy-0
    uid: f4c137a5-5499-47a5-95b0-6036d8e90e5d
  resourceVersion: "327"
  uid: 0556a1eb-c903-4d70-a862-7536a8b11c05
type: Opaque
---
apiVersion: v1
data:
  key: for edge-1
kind: ConfigMap
metadata:
  creationTimestamp: "2026-12-29T20:10:03Z"
  labels:
    fleet.espalier.dev/delivered: "true"
  name: settings
  namespace: database
  ownerReferences:
  - apiVersion: work.open-cluster-management.io/v1
    kind: AppliedManifestWork
    name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-database-deploy-0
    uid: 5f27894b-a393-4e65-8b1b-e047d4e3f2f9
  resourceVersion: "255"
  uid: 8bd3a956-b6ea-4f97-80d2-355f341a55cf
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: AAAOtSTBTNNWZhlw YcvsenGwVLKdnZ1s dMmlI03kHBPxP7Z4
      jeJMoOtzspLsq31O ladIVhw3ETFk5abK
    fleet.espalier.dev/last-seen: '{"uid":"58a8b130-e619-4bc4-abbb-47fed66708bf","generation":2,"manifests":"Pjdhq-FMFR89ztkY","reported":2,"confirmed":"2026-12-29T20:10:03Z","content":"anDu2g33Hq1236Z2"}'
  creationTimestamp: "2026-12-29T20:10:03Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: database
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-database-deploy-0
  resourceVersion: "697"
  uid: 5f27894b-a393-4e65-8b1b-e047d4e3f2f9
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-database-deploy-0
status:
  appliedResources:
  - group: ""
    name: settings
    namespace: database
    resource: configmaps
    uid: 8bd3a956-b6ea-4f97-80d2-355f341a55cf
    version: v1
  - group: ""
    name: database
    namespace: ""
    resource: namespaces
    uid: d1561c5d-cfb8-4135-993c-33f193265fa6
    version: v1
  - group: ""
    name: data
    namespace: database
    resource: persistentvolumeclaims
    uid: e53ab0f0-9b85-4b55-8fab-f2eada76af2a
    version: v1
  - group: ""
    name: login
    namespace: database
    resource: secrets
    uid: 6ea938da-cb74-4a0a-9b7f-ec70b1439892
    version: v1
  - group: apps
    name: server
    namespace: database
    resource: deployments
    uid: d54f5407-fc3c-4238-803f-48309489876d
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: 6JUAL6UdNWQ_5wmD 94iafiWP-XVt9vu9
    fleet.espalier.dev/last-seen: '{"uid":"a30c93d2-b46e-44e8-833f-5eea662b60dd","generation":1,"manifests":"ubhoww-yzP3jWLpq","reported":1,"confirmed":"2026-12-29T20:10:41Z","content":"JpZ7kGHHpPAQ1po0"}'
  creationTimestamp: "2026-12-29T20:10:41Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: gardenlet
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-gardenlet-bootstrap
  resourceVersion: "825"
  uid: 82a57c28-f110-4555-97e7-941e01ea4f53
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-gardenlet-bootstrap
status:
  appliedResources:
  - group: ""
    name: garden
    namespace: ""
    resource: namespaces
    uid: e8691c50-2d49-49c5-918b-682d76619923
    version: v1
  - group: ""
    name: gardenlet-kubeconfig-bootstrap
    namespace: garden
    resource: secrets
    uid: 2f636b92-3f70-4c83-b0e9-c9b33dcd663a
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: 6JUAL6UdNWQ_5wmD CQ49X_qJBEWIlInl TqevlT_EFjdQLzxs
      W6zYH81EizUSFJV7
    fleet.espalier.dev/last-seen: '{"uid":"500784a7-4f57-47c9-8196-c7a5d7d1ec5a","generation":3,"manifests":"YV1aoxf5QP7RJqbH","reported":3,"confirmed":"2026-12-29T20:10:38Z","content":"PKrCRcZVTwr6krz6"}'
  creationTimestamp: "2026-12-29T20:10:38Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: gardenlet
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-gardenlet-deploy-0
  resourceVersion: "856"
  uid: 6989f325-1b7e-49c3-8831-fab4daee7cfc
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-gardenlet-deploy-0
status:
  appliedResources:
  - group: ""
    name: gardenlet-configmap-08e19c02
    namespace: garden
    resource: configmaps
    uid: 27b2ac9d-de88-4e93-b11d-75ec5acca3ce
    version: v1
  - group: ""
    name: garden
    namespace: ""
    resource: namespaces
    uid: e8691c50-2d49-49c5-918b-682d76619923
    version: v1
  - group: ""
    name: gardenlet
    namespace: garden
    resource: serviceaccounts
    uid: 874cd676-dbd7-4449-b783-bb4d460ebfc3
    version: v1
  - group: apps
    name: gardenlet
    namespace: garden
    resource: deployments
    uid: 35420c8b-4e4a-4e9e-a5f5-2f697862497a
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: ""
    fleet.espalier.dev/last-seen: '{"uid":"067fddcc-b790-45eb-95f6-626663dcbcc9","generation":2,"manifests":"DKRz_kiPOjTdXiKw","reported":2,"confirmed":"2026-12-29T20:10:37Z","content":"tTc-psSjLqoqBroI"}'
  creationTimestamp: "2026-12-29T20:10:37Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: gardenlet
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-gardenlet-probe
  resourceVersion: "731"
  uid: 5155924e-3d0f-4a03-8f60-089ad64ae65e
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-gardenlet-probe
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: lVFwPFOq1OKdGFg1 pY-kFBnTpdZxs9xQ
    fleet.espalier.dev/last-seen: '{"uid":"46e9697c-1810-439b-b149-31de39e06211","generation":2,"manifests":"SMiZpB7-8Z-G78Yx","reported":2,"confirmed":"2026-12-29T20:10:21Z","content":"4KKHmnw1rMpkHTfa"}'
  creationTimestamp: "2026-12-29T20:10:21Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: gateway
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-gateway-deploy-0
  resourceVersion: "533"
  uid: 3401a9ee-3e3e-435e-a50a-f07040626f6e
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-gateway-deploy-0
status:
  appliedResources:
  - group: ""
    name: gateway
    namespace: default
    resource: persistentvolumeclaims
    uid: d9f57e19-903e-4e0e-bcc8-3e7f73d483fd
    version: v1
  - group: apps
    name: gateway
    namespace: default
    resource: deployments
    uid: 49604505-d883-4325-8666-1d215460673d
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: Ili5lpKlngsIDQZW
    fleet.espalier.dev/last-seen: '{"uid":"1642ad70-6a80-451d-8364-da1897b45451","generation":2,"manifests":"ecnQ79Tf5-EdHS1K","reported":2,"confirmed":"2026-12-29T20:10:29Z","content":"nWd6pfSxkXT7W5Hu"}'
  creationTimestamp: "2026-12-29T20:10:29Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-1
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-halted-on-edge-1-deploy-0
  resourceVersion: "659"
  uid: e96e0d60-8f4f-421e-9402-edb2fa88523c
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-halted-on-edge-1-deploy-0
status:
  appliedResources:
  - group: apps
    name: halted-on-edge-1
    namespace: default
    resource: deployments
    uid: de9c31d6-0e24-4619-acd7-8fbbc1d37943
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: YDNLh9drWbY_jhrn
    fleet.espalier.dev/last-seen: '{"uid":"1ac0a35b-27f5-4f32-a753-4ed899a15efc","generation":1,"manifests":"2YMFeJk8myEK9AQq","reported":1,"confirmed":"2026-12-29T20:10:33Z","content":"RY5bQ3SOO6CQQ2A2"}'
  creationTimestamp: "2026-12-29T20:10:33Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: halted-on-edge-2
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-halted-on-edge-2-deploy-0
  resourceVersion: "691"
  uid: 0e15d0a7-f4e8-4da0-a48f-4ef575cf3a69
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-halted-on-edge-2-deploy-0
status:
  appliedResources:
  - group: apps
    name: halted-on-edge-2
    namespace: default
    resource: deployments
    uid: f00879bc-a1f6-4059-953e-5c7e7fa9487c
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: G4ybLzdQAFAKttsh MRzpdry05lI4H3QS MUbp3Ut6dHYvucpg
      UmgNmoRUfqmDlngZ ilz9tS-T1pHJF2wQ
    fleet.espalier.dev/last-seen: '{"uid":"3c435081-edca-4adf-8c6d-609b3b866369","generation":2,"manifests":"3DKWyqDKyKu13ll0","reported":2,"confirmed":"2026-12-29T20:10:03Z","content":"7BdgWhy-Pp8xmnbh"}'
  creationTimestamp: "2026-12-29T20:10:03Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: manual
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-manual-deploy-0
  resourceVersion: "696"
  uid: ac738c66-67b7-4f5b-a9ea-9ad6d1932881
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-manual-deploy-0
status:
  appliedResources:
  - group: ""
    name: settings
    namespace: manual
    resource: configmaps
    uid: 056de562-49dd-45bb-ba52-95b17cbe30e4
    version: v1
  - group: ""
    name: manual
    namespace: ""
    resource: namespaces
    uid: 40a0cc1e-e1f2-4489-b743-7dc3478a7565
    version: v1
  - group: ""
    name: data
    namespace: manual
    resource: persistentvolumeclaims
    uid: 8e69acdf-aa52-4557-ba55-b0e5d27e40c8
    version: v1
  - group: ""
    name: login
    namespace: manual
    resource: secrets
    uid: 38248c96-fc91-42c4-ad71-60c4cc5d84f9
    version: v1
  - group: apps
    name: server
    namespace: manual
    resource: deployments
    uid: 5b217ea6-16fb-4a35-babc-2515df0b9b53
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: KnEJJ-bftNlU-Hxu
    fleet.espalier.dev/last-seen: '{"uid":"a78cf822-b1a0-43be-8900-b6272c292ca0","generation":1,"manifests":"nmWtIZw8IfsX_9GO","reported":1,"confirmed":"2026-12-29T20:10:18Z","content":"Xq49JxSVdSrqhKxK"}'
  creationTimestamp: "2026-12-29T20:10:19Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: network
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-network-deploy-0
  resourceVersion: "473"
  uid: 5ccdccee-d645-41ac-a0a9-d24f9de73c84
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-network-deploy-0
status:
  appliedResources:
  - group: apps
    name: network
    namespace: default
    resource: deployments
    uid: 83f29e66-42a3-4f4a-9154-b39e6f9d0f77
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: 5US7rH4xfLN8HO1u IHgwd52mjnk3ByEJ Q5i7WNRNlzwvO0-q
      Q6Zn7ZCW7cs5c3LW
    fleet.espalier.dev/last-seen: '{"uid":"75019697-e10b-47a1-8368-2387f07d1c00","generation":3,"manifests":"IsrqIX5Jj-1maB3U","reported":3,"confirmed":"2026-12-29T20:10:08Z","content":"DmhY5hecjgDTKs3j"}'
  creationTimestamp: "2026-12-29T20:10:08Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: shop
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-shop-deploy-0
  resourceVersion: "699"
  uid: f4c137a5-5499-47a5-95b0-6036d8e90e5d
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-shop-deploy-0
status:
  appliedResources:
  - group: ""
    name: shop
    namespace: ""
    resource: namespaces
    uid: dfd1bd24-b1fa-43ce-b53d-a1763082d98b
    version: v1
  - group: ""
    name: data
    namespace: shop
    resource: persistentvolumeclaims
    uid: bebb9a7d-b93a-4007-9909-b2f77c0202f2
    version: v1
  - group: ""
    name: login
    namespace: shop
    resource: secrets
    uid: 0556a1eb-c903-4d70-a862-7536a8b11c05
    version: v1
  - group: apps
    name: web
    namespace: shop
    resource: deployments
    uid: 91108cf2-1f0a-4d42-8c6a-67324e8f6bca
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: ""
    fleet.espalier.dev/last-seen: '{"uid":"82daafa3-7ca9-400f-8d1c-aa8b482c78f7","generation":1,"manifests":"1d45vWlGDS1gQjaQ","reported":1,"confirmed":"2026-12-29T20:10:13Z","content":"czq_9QDNNWCeNMVh"}'
  creationTimestamp: "2026-12-29T20:10:13Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: shop
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-shop-hook-48f4cfa481
  resourceVersion: "397"
  uid: 6762cbd4-4cbd-46d9-990e-d20eac24837e
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-shop-hook-48f4cfa481
status:
  appliedResources:
  - group: batch
    name: migrate
    namespace: shop
    resource: jobs
    uid: f4f2a746-675c-4f14-866e-8bfd061c8a65
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: ""
    fleet.espalier.dev/last-seen: '{"uid":"2d61b19f-1bc2-40db-b885-5adf328edc7a","generation":1,"manifests":"kLpB55W89MPMmNCj","reported":1,"confirmed":"2026-12-29T20:10:16Z","content":"FWKipdYz8alCOAgT"}'
  creationTimestamp: "2026-12-29T20:10:16Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: shop
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-shop-hook-6b5ac17e03
  resourceVersion: "443"
  uid: af035e38-7e2e-4d01-91dc-5a823f88c12c
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-shop-hook-6b5ac17e03
status:
  appliedResources:
  - group: batch
    name: announce
    namespace: shop
    resource: jobs
    uid: 8ce8d77c-aaf7-4943-b33d-6055c828a453
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: A0rRu7IaFF-RfzuI
    fleet.espalier.dev/last-seen: '{"uid":"fde508ac-d564-4665-8385-206ff90b8e4a","generation":3,"manifests":"qPT7JL4Owq3ITvBF","reported":3,"confirmed":"2026-12-29T20:10:26Z","content":"1sglY7YX7bSXmoxJ"}'
  creationTimestamp: "2026-12-29T20:10:26Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    open-cluster-management.io/addon-name: undone
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-addon-undone-deploy-0
  resourceVersion: "626"
  uid: 58624f02-9b7a-47c7-b838-a43bc76b6318
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: addon-undone-deploy-0
status:
  appliedResources:
  - group: apps
    name: undone
    namespace: default
    resource: deployments
    uid: 19a3735c-0846-4229-8f13-9572c0a0e5a7
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: 0_KIqm4TCpJcTumv _sIxFd27C1vBCBRz zW1O4XZ-cGdsnEGo
    fleet.espalier.dev/last-seen: '{"uid":"01cba471-6599-4155-b82b-1f4e6a3465f0","generation":6,"manifests":"yVfYp62ZiCnVthSS","reported":6,"confirmed":"2026-12-29T20:10:18Z","content":"IoLjF620Y02LIrGD"}'
  creationTimestamp: "2026-12-29T20:10:18Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-bundle-platform-metadata
  resourceVersion: "532"
  uid: 4f9f5b0a-1510-4afc-9170-198f4fa4f98b
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: bundle-platform-metadata
status:
  appliedResources:
  - group: ""
    name: espalier-bundle-platform
    namespace: kube-public
    resource: configmaps
    uid: 0ddb0691-9272-450e-a7db-15cbd4040cd7
    version: v1
  - group: rbac.authorization.k8s.io
    name: espalier-bundle-platform
    namespace: kube-public
    resource: rolebindings
    uid: de9d1114-e82b-4c4e-9b57-9f2a266e3d28
    version: v1
  - group: rbac.authorization.k8s.io
    name: espalier-bundle-platform
    namespace: kube-public
    resource: roles
    uid: a02a8786-6ac5-4633-9fd9-8b206066a808
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: 7vEMz2kU4vy1vTyS egxIilZw69MbmRB5
    fleet.espalier.dev/last-seen: '{"uid":"e45f14d1-b7e1-4e1f-9803-7c8f76cd3d71","generation":1,"manifests":"F2y8E53q3PwOK1lZ","reported":1,"confirmed":"2026-12-29T20:10:25Z","content":"WWIeHU3xe_cJvkd1"}'
  creationTimestamp: "2026-12-29T20:10:25Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  labels:
    work.open-cluster-management.io/manifestworkreplicaset: fleet.cache
    work.open-cluster-management.io/placementname: edge
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-cache-e62b6b
  resourceVersion: "552"
  uid: 0a0bcb76-d4e0-4a9c-b1de-4e3d88bce558
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: cache-e62b6b
status:
  appliedResources:
  - group: ""
    name: cache
    namespace: default
    resource: persistentvolumeclaims
    uid: e7fe91ef-5a7c-4d2e-bd36-05e1a17284d8
    version: v1
  - group: apps
    name: cache
    namespace: default
    resource: deployments
    uid: 8ff51015-8e71-4ee5-ac69-ca8f5ed2c43c
    version: v1
---
apiVersion: work.open-cluster-management.io/v1
kind: AppliedManifestWork
metadata:
  annotations:
    fleet.espalier.dev/in-sync: EtzMpJH5G31IvRno
    fleet.espalier.dev/last-seen: '{"uid":"3e62539d-32a8-4d94-90c3-722a5d22ae1c","generation":1,"manifests":"i1z9d0t975RZ2wPo","reported":1,"confirmed":"2026-12-29T20:10:35Z","content":"7DOFkmRz-dwpA6pA","doubtedSince":"2026-12-29T20:10:36.360993018Z"}'
  creationTimestamp: "2026-12-29T20:10:35Z"
  finalizers:
  - cluster.open-cluster-management.io/applied-manifest-work-cleanup
  generation: 1
  name: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f-doubted
  resourceVersion: "711"
  uid: 50012441-0061-4a6b-829f-1b4bcd13fbf6
spec:
  agentID: 86676f75b0bea1bb93044f05aded53ff
  hubHash: cdee025031fb010dd6e9ff19721feed10d407f458e3715b9c6ac32549b72ac4f
  manifestWorkName: doubted
status:
  appliedResources:
  - group: ""
    name: doubted
    namespace: default
    resource: configmaps
    uid: 91841705-e95a-43f2-92dc-da9419c862f3
    version: v1
