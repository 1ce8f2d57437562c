package install

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// An outline holds what the decoder of kubectl and Helm does not tell about a YAML document.
type outline struct {
	// duplicateKey is the first key that a mapping has twice, in quotes.
	duplicateKey string
	// size is about the length with all aliases written out. It stops counting beyond the limit.
	size int

	anchors map[*yaml.Node]int
}

func outlineOf(text string) outline {
	o := outline{anchors: map[*yaml.Node]int{}}
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) == nil { // otherwise the decoder says what is wrong
		o.size = o.measure(&root)
	}
	return o
}

func (o *outline) measure(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		return o.anchors[node.Alias]
	}
	size, keys := len(node.Value)+1, map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			if keys[child.Value] && o.duplicateKey == "" {
				o.duplicateKey = strconv.Quote(child.Value)
			}
			keys[child.Value] = true
		}
		size = min(size+o.measure(child), maxManifestSize+1)
	}
	if node.Anchor != "" {
		o.anchors[node] = size
	}
	return size
}
