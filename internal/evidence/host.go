package evidence

// DefaultDomain is the DNS domain of a cluster whose owner has chosen none.
const DefaultDomain = "cluster.local"

// A Host is a name in a document that a program may look up in the cluster's DNS.
type Host struct {
	// Path is the field that holds it, and Line its line in the file.
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	Name string `json:"name"`
	// Service and Namespace are what the name stands for. Both are empty for a bare domain, and Namespace for a short name.
	Service   string `json:"service,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// ServiceOf names the Service that one of the document's hosts stands for.
func (d Document) ServiceOf(h Host) Ref {
	if h.Namespace == "" {
		h.Namespace = d.Namespace
	}
	return Ref{Kind: "Service", Namespace: h.Namespace, Name: h.Service}
}
