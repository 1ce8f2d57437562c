package manifest

import (
	"fmt"
	"strconv"

	"go.yaml.in/yaml/v3"
)

const (
	// MaxAliased bounds what the aliases of a document add to it.
	MaxAliased = 32 << 20
	// ValueSize is what a value counts beside its text, since a decoder needs memory for it however short it is.
	ValueSize = 64
)

var tooAliased = fmt.Sprintf("has aliases that add more than the limit of %d MiB to it", MaxAliased>>20)

// An outline holds what the decoder of kubectl and Helm does not tell about a YAML document.
type outline struct {
	// duplicateKey is the first key that a mapping has twice, in quotes.
	duplicateKey string
	// secondObject is the line at which the top mapping has its apiVersion or its kind again, or 0.
	secondObject int
	// aliased is the size of what the aliases stand for. Beyond the limit it is not exact.
	aliased int

	anchors map[*yaml.Node]int
}

func outlineOf(text string) outline {
	o := outline{anchors: map[*yaml.Node]int{}}
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) == nil { // otherwise the decoder says what is wrong
		o.measure(&root)
		for _, top := range root.Content {
			o.secondObject = secondObjectIn(top)
		}
	}
	return o
}

// secondObjectIn finds where two objects have run together: the kind and the metadata both stand twice.
func secondObjectIn(top *yaml.Node) int {
	lines := map[string][]int{}
	for i := 0; top.Kind == yaml.MappingNode && i < len(top.Content); i += 2 {
		lines[top.Content[i].Value] = append(lines[top.Content[i].Value], top.Content[i].Line)
	}
	if len(lines["kind"]) < 2 || len(lines["metadata"]) < 2 {
		return 0
	}
	if versions := lines["apiVersion"]; len(versions) > 1 {
		return min(versions[1], lines["kind"][1])
	}
	return lines["kind"][1]
}

func (o *outline) measure(node *yaml.Node) int {
	if node.Kind == yaml.AliasNode {
		o.aliased += o.anchors[node.Alias]
		return o.anchors[node.Alias]
	}
	size, keys := len(node.Value)+ValueSize, map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			if keys[child.Value] && o.duplicateKey == "" {
				o.duplicateKey = strconv.Quote(child.Value)
			}
			keys[child.Value] = true
		}
		size = min(size+o.measure(child), MaxAliased+1)
	}
	if node.Anchor != "" {
		o.anchors[node] = size
	}
	return size
}
