package install

import (
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"
)

const (
	// maxAliased bounds what the aliases of a document add to it.
	maxAliased = 32 << 20
	// valueSize is what a value counts beside its text, since a decoder needs memory for it however short it is.
	valueSize = 64
)

var tooAliased = fmt.Sprintf("has aliases that add more than the limit of %d MiB to it", maxAliased>>20)

// An outline holds what the decoder of kubectl and Helm does not tell about a YAML document.
type outline struct {
	// duplicateKey is the first key that a mapping has twice, in quotes.
	duplicateKey string
	// aliased is the size of what the aliases stand for. Beyond the limit it is not exact.
	aliased int

	anchors map[*yaml.Node]int
}

func outlineOf(text string) outline {
	o := outline{anchors: map[*yaml.Node]int{}}
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) == nil { // otherwise the decoder says what is wrong
		o.measure(&root)
	}
	return o
}

func (o *outline) measure(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		o.aliased += o.anchors[node.Alias]
		return o.anchors[node.Alias]
	}
	size, keys := len(node.Value)+valueSize, map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			if keys[child.Value] && o.duplicateKey == "" {
				o.duplicateKey = strconv.Quote(child.Value)
			}
			keys[child.Value] = true
		}
		size = min(size+o.measure(child), maxAliased+1)
	}
	if node.Anchor != "" {
		o.anchors[node] = size
	}
	return size
}
