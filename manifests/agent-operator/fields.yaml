# OCM acts on these fields of a Klusterlet, and Espalier cannot, or not with these values.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: espalier-refused-agent-fields
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [operator.open-cluster-management.io]
        apiVersions: ["*"]
        resources: [klusterlets]
        resourceNames: [espalier]
        operations: [CREATE, UPDATE]
  variables:
    # Each test is made on the new spec and on the stored one. What is stored already stands in the way of no other change.
    - name: specs
      expression: 'oldObject == null ? [object.spec] : [object.spec, oldObject.spec]'
    - name: newlyTrue
      expression: '[[true], [true, false]]'
  validations:
    - expression: >-
        !(variables.specs.map(spec,
        spec.?deployOption.?mode.orValue("").endsWith("Hosted")
        ) in variables.newlyTrue)
      message: 'a hosted agent has no Klusterlet: use "espalier join --hosted-on"'
    - expression: >-
        !(variables.specs.map(spec,
        !(spec.?namespace.orValue("") in ["", "open-cluster-management-agent"])
        ) in variables.newlyTrue)
      message: 'the agent runs only in the namespace open-cluster-management-agent: remove spec.namespace'
    - expression: >-
        variables.specs.exists(spec, spec.?clusterName.orValue("") == "") ||
        variables.specs.all(spec, spec.clusterName == object.spec.clusterName)
      message: 'a cluster keeps the name that it joined under: run "espalier unjoin", and join it again'
    - expression: >-
        !(variables.specs.map(spec,
        spec.?registrationConfiguration.?registrationDriver.?authType.orValue("csr") != "csr"
        ) in variables.newlyTrue)
      message: 'the agent reaches the hub only through its API server, with a certificate: use the driver csr'
    - expression: >-
        !(variables.specs.map(spec,
        spec.?registrationConfiguration.?bootstrapKubeConfigs.?type.orValue("None") != "None"
        ) in variables.newlyTrue)
      message: 'the agent knows one hub: remove bootstrapKubeConfigs, and change hubs with "espalier join"'
    - expression: >-
        !(variables.specs.map(spec,
        [spec.?registrationConfiguration.orValue({}), spec.?workConfiguration.orValue({})].exists(section, section.exists(key,
        key.endsWith("APIQPS") && section[key] != 50 || key.endsWith("APIBurst") && section[key] != 100))
        ) in variables.newlyTrue)
      message: 'the agent leaves pacing to the API servers'' priority and fairness: remove the QPS and burst'
    - expression: >-
        !(variables.specs.map(spec,
        [spec.?registrationConfiguration.?clientCertExpirationSeconds.orValue(0),
        spec.?registrationConfiguration.?addOnKubeClientRegistrationDriver.?token.?expirationSeconds.orValue(0)].exists(seconds, seconds != 0 && seconds < 600)
        ) in variables.newlyTrue)
      message: 'Kubernetes issues no certificate or token for less than 600 seconds: raise the lifetime'
    - expression: >-
        !(variables.specs.map(spec,
        spec.?registrationConfiguration.?addOnKubeClientRegistrationDriver.?token.?expirationSeconds.orValue(0) > 86400
        ) in variables.newlyTrue)
      message: 'an add-on''s token lasts at most a day: lower expirationSeconds to 86400'
    - expression: >-
        !(variables.specs.map(spec,
        spec.?externalServerURLs.orValue([]).exists(server, !server.?url.orValue("").matches("^(https://[^/ ]+.*)?$"))
        ) in variables.newlyTrue)
      message: 'each of externalServerURLs must look like https://HOST:PORT'
    - expression: >-
        !(variables.specs.map(spec,
        spec.?registrationConfiguration.?clusterAnnotations.orValue({}).exists(key, !key.startsWith("agent.open-cluster-management.io/"))
        ) in variables.newlyTrue)
      message: 'an agent may set only annotations under agent.open-cluster-management.io/: set the others on the hub'
    - expression: >-
        !(variables.specs.map(spec,
        [spec.?registrationConfiguration.?featureGates.orValue([]), spec.?workConfiguration.?featureGates.orValue([])].exists(gates, gates.exists(gate,
        gate.feature in (gate.?mode.orValue("") == "Enable" ?
        ["ManifestWorkApplyLogs", "ManifestWorkApplyMetrics", "MultipleHubs", "V1beta1CSRAPICompatibility"] :
        ["AddonManagement", "ClusterClaim"])))
        ) in variables.newlyTrue)
      message: 'the agent can switch only the feature gates ClusterProperty and RawFeedbackJsonString: remove the other'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: espalier-refused-agent-fields
spec:
  policyName: espalier-refused-agent-fields
  validationActions: [Deny]
