// Package docs carries the pages of the manual that the binary prints.
package docs

import _ "embed" // for go:embed

// Causes is the text of causes.md.
//
//go:embed causes.md
var Causes string
