// Package reference knows how Kubernetes objects name each other, and finds the references of a package that lead nowhere.
package reference

// A row is one way in which an object names another.
//
// A path has keys with dots between them. A key may be a pattern with *, and lists on the way are entered.
type row struct {
	// from is a pattern for the kind of the object, or pods for the spec of a workload's pods.
	from string
	// at is the path to the mapping that holds the reference. The other paths start there.
	at string
	// to is the kind that is meant, unless the field at kind gives another.
	to, kind string
	// name or selector picks the objects. With neither, the parts are those of the mapping itself.
	name, selector string
	// namespace defaults to that of the referring object.
	namespace string
	// parts are keys of a Secret or a ConfigMap, or ports. With anyPart, one that exists is enough.
	parts   string
	anyPart bool
	vital   bool
	// spare is set where an object of the kind serves no purpose unless such a reference leads to it.
	spare bool
}

const pods = "Pod"

var table = []row{
	{from: pods, to: "ServiceAccount", name: "serviceAccount*", vital: true, spare: true},
	{from: pods, at: "*ontainers.env.valueFrom.secretKeyRef", to: "Secret", name: "name", parts: "key", vital: true},
	{from: pods, at: "*ontainers.env.valueFrom.configMapKeyRef", to: "ConfigMap", name: "name", parts: "key", vital: true},
	{from: pods, at: "*ontainers.envFrom.secretRef", to: "Secret", name: "name", vital: true},
	{from: pods, at: "*ontainers.envFrom.configMapRef", to: "ConfigMap", name: "name", vital: true},
	{from: pods, at: "volumes.secret", to: "Secret", name: "secretName", parts: "items.key", vital: true},
	{from: pods, at: "volumes.configMap", to: "ConfigMap", name: "name", parts: "items.key", vital: true},
	{from: pods, at: "volumes.projected.sources.secret", to: "Secret", name: "name", parts: "items.key", vital: true},
	{from: pods, at: "volumes.projected.sources.configMap", to: "ConfigMap", name: "name", parts: "items.key", vital: true},
	{from: pods, at: "volumes.persistentVolumeClaim", to: "PersistentVolumeClaim", name: "claimName", vital: true},
	{from: pods, at: "imagePullSecrets", to: "Secret", name: "name"},
	{from: pods, to: "PriorityClass", name: "priorityClassName", vital: true},
	{from: pods, at: "containers", to: pods, parts: "*Probe.*.port"},

	{from: "*RoleBinding", at: "roleRef", kind: "kind", name: "name"},
	{from: "*RoleBinding", at: "subjects", kind: "kind", name: "name", namespace: "namespace", spare: true},

	{from: "*WebhookConfiguration", at: "webhooks.clientConfig.service", to: "Service", name: "name", namespace: "namespace", parts: "port"},
	{from: "APIService", at: "spec.service", to: "Service", name: "name", namespace: "namespace", parts: "port"},
	{
		from: "CustomResourceDefinition", at: "spec.conversion.webhook.clientConfig.service",
		to: "Service", name: "name", namespace: "namespace", parts: "port",
	},
	{from: "Ingress", at: "spec.rules.http.paths.backend.service", to: "Service", name: "name", parts: "port.*"},
	{from: "Ingress", at: "spec.defaultBackend.service", to: "Service", name: "name", parts: "port.*"},
	{from: "*Route", at: "spec.rules.backendRefs", to: "Service", kind: "kind", name: "name", namespace: "namespace", parts: "port"},

	{from: "HorizontalPodAutoscaler", at: "spec.scaleTargetRef", kind: "kind", name: "name", spare: true},
	{from: "ScaledObject", at: "spec.scaleTargetRef", to: "Deployment", kind: "kind", name: "name", spare: true},
	{from: "VerticalPodAutoscaler", at: "spec.targetRef", kind: "kind", name: "name", spare: true},
	{from: "PodDisruptionBudget", at: "spec", to: pods, selector: "selector"},
	{
		from: "PodMonitor", at: "spec", to: pods, selector: "selector", namespace: "namespaceSelector.matchNames",
		parts: "podMetricsEndpoints.port", anyPart: true,
	},
	{
		from: "ServiceMonitor", at: "spec", to: "Service", selector: "selector", namespace: "namespaceSelector.matchNames",
		parts: "endpoints.port", anyPart: true,
	},

	{from: "Certificate", at: "spec.issuerRef", to: "Issuer", kind: "kind", name: "name"},
	{from: "Issuer", at: "spec.ca", to: "Secret", name: "secretName"},
	{from: "*", at: "metadata.annotations", to: "Certificate", name: "*/inject-ca-from"},
}

// customary has the endings of the paths at which an object of any kind may have a name. What they lead to is not known,
// so they cannot dangle, but they can keep a name that a rename has taken away.
var customary = []string{
	".namespace", "Ref.name", "service.name", "configMap.name", "secret.name", ".secretName", ".serviceName", ".serviceAccountName",
	".claimName", ".priorityClassName", ".resourceNames", ".dnsNames", "/inject-ca-from", "/inject-ca-from-secret",
}

// clusterScoped has the kinds in the table that have no namespace.
var clusterScoped = []string{
	"ClusterRole", "ClusterRoleBinding", "ClusterIssuer", "PriorityClass", "APIService", "CustomResourceDefinition",
	"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
}

// mistakable maps a kind to the one that it is easily mistaken for.
var mistakable = map[string]string{
	"Role": "ClusterRole", "ClusterRole": "Role",
	"Issuer": "ClusterIssuer", "ClusterIssuer": "Issuer",
	"Deployment": "StatefulSet", "StatefulSet": "Deployment",
}
