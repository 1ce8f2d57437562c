version: 1
does: Installs on a cluster that, like OpenShift, gives each pod a user ID from its namespace's range and checks the rights on owner references.
catches: A fixed runAsUser or fsGroup, an image that works under one user only, and a controller that may not update its resources' finalizers.
passes: The same checks as in install hold.
onlyWhenNamed: true
kubernetes: 1.34+
cluster:
  featureGates: {MutatingAdmissionPolicy: true}
  runtimeConfig: {admissionregistration.k8s.io/v1beta1: "true"}
  kubeadmPatches:
    - |
      kind: ClusterConfiguration
      apiServer: {extraArgs: {enable-admission-plugins: "NodeRestriction,OwnerReferencesPermissionEnforcement"}}
steps:
  - apply:
      objects:
        - apiVersion: v1
          kind: Namespace
          metadata:
            name: "{namespace}"
            # OpenShift's own ranges are far higher, but a node in a user namespace may have only 65536 IDs.
            annotations: {openshift.io/sa.scc.uid-range: 50000/10000}
        # Charts recognise OpenShift by this API. Its objects have no effect here.
        - apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: securitycontextconstraints.security.openshift.io}
          spec:
            group: security.openshift.io
            scope: Cluster
            names: {kind: SecurityContextConstraints, plural: securitycontextconstraints}
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata: {name: "system:openshift:scc:privileged"}
          rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [privileged], verbs: [use]}]
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata: {name: "system:openshift:scc:anyuid"}
          rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [anyuid], verbs: [use]}]
        - apiVersion: rbac.authorization.k8s.io/v1
          kind: ClusterRole
          metadata: {name: "system:openshift:scc:nonroot-v2"}
          rules: [{apiGroups: [security.openshift.io], resources: [securitycontextconstraints], resourceNames: [nonroot-v2], verbs: [use]}]
        - apiVersion: admissionregistration.k8s.io/v1beta1
          kind: MutatingAdmissionPolicy
          metadata: {name: assign-user}
          spec:
            reinvocationPolicy: Never
            matchConstraints: &pods
              namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "{namespace}"}}
              resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
            # A pod whose account may use one of these constraints keeps its user. One expression may not make three such checks.
            matchConditions: &restricted
              - name: not-privileged
                expression: >-
                  !authorizer.serviceAccount(request.namespace, object.spec.?serviceAccountName.orValue('default'))
                  .group('security.openshift.io').resource('securitycontextconstraints').namespace(request.namespace)
                  .name('privileged').check('use').allowed()
              - name: not-any-user
                expression: >-
                  !['anyuid', 'nonroot-v2'].exists(name,
                  authorizer.serviceAccount(request.namespace, object.spec.?serviceAccountName.orValue('default'))
                  .group('security.openshift.io').resource('securitycontextconstraints').namespace(request.namespace)
                  .name(name).check('use').allowed())
            mutations:
              - patchType: ApplyConfiguration
                applyConfiguration:
                  expression: >-
                    Object{spec: Object.spec{securityContext: Object.spec.securityContext{
                    runAsUser: object.spec.?securityContext.?runAsUser.orValue(50000),
                    fsGroup: object.spec.?securityContext.?fsGroup.orValue(50000)}}}
        - apiVersion: admissionregistration.k8s.io/v1beta1
          kind: MutatingAdmissionPolicyBinding
          metadata: {name: assign-user}
          spec: {policyName: assign-user}
        - apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingAdmissionPolicy
          metadata: {name: user-range}
          spec:
            matchConstraints: *pods
            matchConditions: *restricted
            validations:
              - message: runAsUser must be left out, or lie in the namespace's range 50000/10000
                reason: Forbidden
                expression: >-
                  ([object.spec.?securityContext.?runAsUser.orValue(0)] +
                  (object.spec.containers + object.spec.?initContainers.orValue([]))
                  .map(c, c.?securityContext.?runAsUser.orValue(50000)))
                  .all(user, user >= 50000 && user < 60000)
              - message: fsGroup must be left out, or be 50000
                reason: Forbidden
                expression: object.spec.?securityContext.?fsGroup.orValue(0) == 50000
        - apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingAdmissionPolicyBinding
          metadata: {name: user-range}
          spec: {policyName: user-range, validationActions: [Deny]}
  - expect:
      refused:
        - object:
            apiVersion: v1
            kind: Pod
            metadata: {name: fixed-user}
            spec:
              containers: [{name: probe, image: "seatrial.local/probe:1", securityContext: {runAsUser: 1000}}]
          message: the namespace's range
      # Only an assigned user gets this one past the same policy.
      accepted:
        - apiVersion: v1
          kind: Pod
          metadata: {name: any-user}
          spec:
            containers: [{name: probe, image: "seatrial.local/probe:1"}]
  - install: {}
  - expect: {checks: [installed]}
