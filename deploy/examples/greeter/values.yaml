image: registry.k8s.io/e2e-test-images/agnhost:2.53
replicas: 1
