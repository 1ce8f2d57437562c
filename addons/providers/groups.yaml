# Who provides the CRDs of an API group. An entry also covers the groups that end in it.
argoproj.io: Argo
autoscaling.k8s.io: Vertical Pod Autoscaler
cert-manager.io: cert-manager
cilium.io: Cilium
cluster.x-k8s.io: Cluster API
crossplane.io: Crossplane
external-secrets.io: External Secrets Operator
gatekeeper.sh: Gatekeeper
gateway.networking.k8s.io: Gateway API
groupsnapshot.storage.k8s.io: CSI external-snapshotter
istio.io: Istio
jobset.x-k8s.io: JobSet
k8s.cni.cncf.io: Multus
karpenter.sh: Karpenter
keda.sh: KEDA
knative.dev: Knative
kubeflow.org: Kubeflow
kueue.x-k8s.io: Kueue
kyverno.io: Kyverno
leaderworkerset.x-k8s.io: LeaderWorkerSet
metallb.io: MetalLB
monitoring.coreos.com: Prometheus Operator
nfd.k8s-sigs.io: Node Feature Discovery
openshift.io: OpenShift
opentelemetry.io: OpenTelemetry Operator
operators.coreos.com: Operator Lifecycle Manager
projectcalico.org: Calico
ray.io: KubeRay
secrets-store.csi.x-k8s.io: Secrets Store CSI Driver
snapshot.storage.k8s.io: CSI external-snapshotter
tekton.dev: Tekton
toolkit.fluxcd.io: Flux
traefik.io: Traefik
trust.cert-manager.io: trust-manager
velero.io: Velero
volcano.sh: Volcano
