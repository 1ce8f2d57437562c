// Package addons holds the ready add-on definitions.
package addons

import "embed"

// Files holds one YAML file for each add-on.
//
//go:embed *.yaml
var Files embed.FS

// Providers is a YAML mapping from well-known API groups to the projects that provide them.
//
//go:embed providers/groups.yaml
var Providers []byte

// CRDs is a YAML mapping from the definitions that hold only CRDs to their kinds, each as GROUP/VERSION/KIND.
//
//go:embed providers/crds.yaml
var CRDs []byte
