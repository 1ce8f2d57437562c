package spec

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// The bounds on a file once its aliases are written out.
const (
	maxExpandedNodes = 500_000
	maxExpandedBytes = 4 * maxFileSize
	maxDepth         = 200
)

// An expander copies a tree of nodes with its aliases and merge keys written out.
type expander struct {
	at           position
	nodes, bytes int
}

func (e *expander) expand(node *yaml.Node, depth int) (*yaml.Node, error) {
	e.nodes++
	e.bytes += len(node.Value)
	switch {
	case depth > maxDepth:
		return nil, e.at.of(node).errorf("nested deeper than %d levels, or an alias holds itself", maxDepth)
	case e.nodes > maxExpandedNodes || e.bytes > maxExpandedBytes:
		return nil, e.at.of(node).errorf("the file expands to more than %d values or %d MiB", maxExpandedNodes, maxExpandedBytes>>20)
	case node.Kind == yaml.AliasNode:
		return e.expand(node.Alias, depth+1)
	}
	// Block style and a spelt-out null keep a scalar's type when the node is written again.
	out := &yaml.Node{Kind: node.Kind, Style: node.Style &^ yaml.FlowStyle, Tag: node.Tag, Value: node.Value, Line: node.Line}
	if isNull(node) {
		out.Value = "null"
	}
	for i, child := range node.Content {
		copied, err := e.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		if node.Kind == yaml.MappingNode && i%2 == 1 && copied.Kind != yaml.ScalarNode {
			copied.Line = out.Content[i-1].Line // Errors about a block give the line of its key.
		}
		out.Content = append(out.Content, copied)
	}
	if out.Kind == yaml.MappingNode {
		return out, e.merge(out)
	}
	return out, nil
}

// merge replaces a mapping's << keys with the entries that it does not have itself.
func (e *expander) merge(mapping *yaml.Node) error {
	var own, sources []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch {
		case pair[0].ShortTag() != "!!merge":
			own = append(own, pair...)
			seen[pair[0].Value] = true
		case pair[1].Kind == yaml.SequenceNode:
			sources = append(sources, pair[1].Content...)
		default:
			sources = append(sources, pair[1])
		}
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			return e.at.of(source).errorf("<< merges only mappings")
		}
		for pair := range slices.Chunk(source.Content, 2) {
			if !seen[pair[0].Value] {
				own = append(own, pair...)
				seen[pair[0].Value] = true
			}
		}
	}
	mapping.Content = own
	return nil
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// valueOf returns a mapping's value for key, or nil.
func valueOf(node *yaml.Node, key string) *yaml.Node {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// describe names what a node holds, for a message.
func describe(node *yaml.Node) string {
	switch node.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	}
	return `"` + node.Value + `"`
}
