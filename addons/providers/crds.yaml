# The built-in definitions that hold only CRDs, and the kinds that each serves.
gateway-api-crds:
  - gateway.networking.k8s.io/v1/GatewayClass
  - gateway.networking.k8s.io/v1/Gateway
  - gateway.networking.k8s.io/v1/GRPCRoute
  - gateway.networking.k8s.io/v1/HTTPRoute
  - gateway.networking.k8s.io/v1beta1/GatewayClass
  - gateway.networking.k8s.io/v1beta1/Gateway
  - gateway.networking.k8s.io/v1beta1/HTTPRoute
  - gateway.networking.k8s.io/v1beta1/ReferenceGrant
keda-crds:
  - keda.sh/v1alpha1/ClusterTriggerAuthentication
  - keda.sh/v1alpha1/ScaledJob
  - keda.sh/v1alpha1/ScaledObject
  - keda.sh/v1alpha1/TriggerAuthentication
openshift-crds:
  - route.openshift.io/v1/Route
  - security.openshift.io/v1/SecurityContextConstraints
prometheus-operator-crds:
  - monitoring.coreos.com/v1/PodMonitor
  - monitoring.coreos.com/v1/Probe
  - monitoring.coreos.com/v1/PrometheusRule
  - monitoring.coreos.com/v1/ServiceMonitor
vpa-crds:
  - autoscaling.k8s.io/v1/VerticalPodAutoscaler
