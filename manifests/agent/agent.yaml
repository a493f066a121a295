apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management-agent
---
apiVersion: v1
kind: Namespace
metadata:
  name: open-cluster-management-agent-addon
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: espalier-agent
  namespace: open-cluster-management-agent
---
# A work may hold any kind, roles among them, so the agent can reach whatever an
# administrator can. A work's executor is how to bound that.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: espalier:agent
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, clusterroles]
    verbs: [escalate, bind]
  # To ask whether an executor could create a role or binding itself.
  - apiGroups: [""]
    resources: [serviceaccounts]
    verbs: [impersonate]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: espalier:agent
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "espalier:agent"}
subjects:
  - {kind: ServiceAccount, name: espalier-agent, namespace: open-cluster-management-agent}
---
# In the foreground the garbage collector deletes all that a record owns, and no
# finalizer stops it. Any other deletion of a record leaves the objects.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-guard-records
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [work.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [appliedmanifestworks]
        operations: [DELETE]
  validations:
    - expression: request.?options.?propagationPolicy.orValue("") != "Foreground"
      reason: Forbidden
      message: a deletion in the foreground would delete all that this AppliedManifestWork delivered, so delete it without --cascade=foreground, or delete its ManifestWork on the hub
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-guard-records
spec:
  policyName: espalier-guard-records
  validationActions: [Deny]
