// Package scenarios holds the built-in scenarios.
package scenarios

import "embed"

// Files holds one YAML file for each scenario.
//
//go:embed *.yaml
var Files embed.FS
