# kind creates this once kubeadm is done. The network itself comes from /usr/local/bin/pod-network.
# CoreDNS 1.8.4 reads EndpointSlices, which kubeadm before 1.22 does not allow it to.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "lab:coredns"}
rules:
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "lab:coredns"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "lab:coredns"}
subjects:
  - {kind: ServiceAccount, name: coredns, namespace: kube-system}
