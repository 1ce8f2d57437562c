package kubectl

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/openapi3"
	"k8s.io/kube-openapi/pkg/spec3"
)

// parsedSpecs parses each OpenAPI document once. kubectl does so twice for each object that it patches, which is most of its work:
// https://github.com/kubernetes/kubectl/blob/v0.37.2/pkg/cmd/apply/patcher.go
type parsedSpecs struct {
	openapi3.Root
	specs map[schema.GroupVersion]*spec3.OpenAPI
}

func (p parsedSpecs) GVSpec(version schema.GroupVersion) (*spec3.OpenAPI, error) {
	if parsed, known := p.specs[version]; known {
		return parsed, nil
	}
	parsed, err := p.Root.GVSpec(version)
	if err == nil {
		p.specs[version] = parsed
	}
	return parsed, err
}
