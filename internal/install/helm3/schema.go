package helm3

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/seatrial/seatrial/internal/evidence"
	"github.com/seatrial/seatrial/internal/install"
	"github.com/seatrial/seatrial/internal/redact"
)

// Helm 3 downloads what a $ref in values.schema.json names, with a client of its own:
// https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/jsonschema.go

var notDownloaded = regexp.MustCompile(`HTTP request failed for |HTTP request to \S+ returned status (?:429|5\d\d)`)

// schemaFailure tells a schema that refuses the values from one that did not come.
func schemaFailure(err error) error {
	if notDownloaded.MatchString(err.Error()) {
		return install.Failed(evidence.NotRun, err)
	}
	return install.Failed(evidence.ValuesSchema, err)
}

// checkOffline returns an error if the package is offline, and Helm would download a schema for the chart or a subchart.
func checkOffline(p *install.Package, c *chart.Chart) error {
	if !p.Offline {
		return nil
	}
	if address := remoteReference(c.Schema); address != "" {
		return install.Failed(evidence.NotRun, fmt.Errorf("the values.schema.json of %s refers to %s, which --offline keeps Helm 3 from "+
			"downloading: run with a network, or copy that schema into the file", c.Name(), redact.URLs(address)))
	}
	for _, sub := range c.Dependencies() {
		if err := checkOffline(p, sub); err != nil {
			return err
		}
	}
	return nil
}

// remoteReference compiles a schema as Helm does, and returns the first address that this would download.
func remoteReference(text []byte) (address string) {
	const name = "file:///values.schema.json"
	schema, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return ""
	}
	remote := loaderFunc(func(url string) (any, error) {
		address = url
		return nil, errors.ErrUnsupported
	})
	anything := loaderFunc(func(string) (any, error) { return true, nil })
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{"file": jsonschema.FileLoader{}, "http": remote, "https": remote, "urn": anything})
	if compiler.AddResource(name, schema) == nil {
		_, _ = compiler.Compile(name) // Helm reports whatever else is wrong with it
	}
	return address
}

type loaderFunc func(url string) (any, error)

func (f loaderFunc) Load(url string) (any, error) { return f(url) }
